// The JSON forms of datasets, tables, rows and jobs.

import { hash } from "node:crypto";
import type { RestRequest } from "../../host/rest.ts";
import { type Dataset, datasetName } from "../datasets.ts";
import { type TableRef, typeOf } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { type Job, jobName } from "../jobs/jobs.ts";
import { withKeyVersion } from "../keys.ts";
import { totals } from "../partitions.ts";
import { type TableState, tableName } from "../tables.ts";
import { fromUnscaled } from "../values/decimal.ts";
import type { Row, Value } from "../values/rows.ts";
import { mapRange } from "../values/scalars.ts";
import type { Field } from "../values/schema.ts";
import { timestampToMicros } from "../values/time.ts";

function etagOf(value: Dataset | TableState): string {
  return hash(
    "md5",
    JSON.stringify([value.modifiedAt, "definition" in value ? value.definition : value.properties]),
    "base64",
  );
}

export function requireEtag({ headers }: Pick<RestRequest, "headers">, value: Dataset | TableState): void {
  const expected = headers["if-match"];
  if (expected && expected !== etagOf(value)) throw bigQueryError("conditionNotMet", "Precondition check failed.");
}

/** Google leaves an empty list out of its answer. */
export function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

export function datasetListItem(dataset: Dataset): object {
  const { projectId, datasetId, properties } = dataset;
  const { location, type, labels, friendlyName } = properties;
  return {
    kind: "bigquery#dataset",
    id: datasetName(dataset),
    datasetReference: { projectId, datasetId },
    location,
    type,
    labels,
    friendlyName,
  };
}

export function datasetResource(dataset: Dataset): object {
  return {
    ...datasetListItem(dataset),
    ...dataset.properties,
    etag: etagOf(dataset),
    creationTime: String(dataset.createdAt),
    lastModifiedTime: String(dataset.modifiedAt),
  };
}

const LISTED_SETTINGS = [
  "expirationTime",
  "labels",
  "friendlyName",
  "timePartitioning",
  "rangePartitioning",
  "clustering",
  "requirePartitionFilter",
] as const;

export function tableListItem(ref: TableRef, { definition, createdAt }: TableState): object {
  return {
    kind: "bigquery#table",
    id: tableName(ref),
    tableReference: ref,
    type: typeOf(definition),
    creationTime: String(createdAt),
    ...Object.fromEntries(LISTED_SETTINGS.map((key) => [key, definition[key]])),
  };
}

export function tableResource(ref: TableRef, state: TableState, location: string, view?: string): object {
  const basic = {
    ...tableListItem(ref, state),
    ...state.definition,
    encryptionConfiguration: withKeyVersion(state.definition.encryptionConfiguration),
    etag: etagOf(state),
    location,
  };
  if (view === "BASIC") return basic;
  const { rows, bytes } = totals(state.partitions);
  const buffered = state.buffer && { ...totals(state.buffer.partitions), since: state.buffer.since };
  const isPartitioned = state.definition.timePartitioning ?? state.definition.rangePartitioning;
  return {
    ...basic,
    lastModifiedTime: String(state.modifiedAt),
    numRows: String(rows),
    numBytes: String(bytes),
    numTotalLogicalBytes: String(bytes),
    numPartitions: isPartitioned && String(state.partitions.size),
    streamingBuffer: buffered && {
      estimatedRows: String(buffered.rows),
      estimatedBytes: String(buffered.bytes),
      oldestEntryTime: String(buffered.since),
    },
  };
}

/** FLOAT64 is the API's default: seconds as a double, which cannot hold every microsecond. */
export type TimestampFormat = "FLOAT64" | "INT64" | "ISO8601_STRING";

export function rowResource(fields: Field[], row: Row, timestamps: TimestampFormat): object {
  const scalar = (value: string, field: Field): string => {
    if (field.type === "RANGE") return mapRange(value, field, scalar);
    if (field.type !== "TIMESTAMP" || timestamps === "ISO8601_STRING") return value;
    const micros = timestampToMicros(value);
    return timestamps === "INT64"
      ? String(micros)
      : Number(fromUnscaled(micros, 6)).toExponential().replace(/e\+?/, "E");
  };
  const cell = (value: Value, field: Field): { v: unknown } => {
    if (value === null) return { v: null };
    if (typeof value === "string") return { v: scalar(value, field) };
    return {
      v: Array.isArray(value)
        ? value.map((item) => cell(item, field))
        : rowResource(field.fields ?? [], value as Row, timestamps),
    };
  };
  return { f: fields.map((field) => cell(row[field.name] ?? null, field)) };
}

export function jobResource(job: Job, userEmail: string): object {
  const { projectId, jobId, location, state, error, createdAt, endedAt } = job;
  const { rowLevelSecurityStatistics, ...ofKind } = (job.statistics ?? {}) as Record<string, unknown>;
  return {
    kind: "bigquery#job",
    id: jobName(job),
    jobReference: { projectId, jobId, location },
    user_email: userEmail,
    configuration: { ...job.configuration, jobType: job.kind.toUpperCase() },
    status: { state, errorResult: error, errors: error && [error] },
    statistics: {
      creationTime: String(createdAt),
      startTime: String(createdAt),
      endTime: endedAt && String(endedAt),
      rowLevelSecurityStatistics,
      [job.kind]: job.statistics && ofKind,
    },
  };
}
