import {
  allColumns,
  CloudError,
  formatName,
  isIngestionPartitioned,
  isoTime,
  Refusal,
  shellWord,
  type TableRef,
  tableDefinitionSchema,
  taggedColumns,
} from "@bqbm/core";
import { type Cloud, listRows, type SnapshotRecord, type TableResource, unlessStatus } from "@bqbm/gcp";
import { columnsOf, type Header } from "../files/copy.ts";
import { checkDestination } from "../files/disk.ts";

/** When the Storage Read API is worth opening a session for. */
interface Thresholds {
  minRows: number;
  /** The rows must fill more than this many pages. */
  pageRatio: number;
  pageSize: number;
}

export interface DownloadRequest extends Thresholds {
  table: TableRef;
  /** One of the table's snapshots, to read in its place. */
  snapshot?: SnapshotRecord;
  file: string;
  overwrite?: boolean;
  /** False keeps to REST. */
  readApi: boolean;
  streams: number;
}

export interface DownloadPlan {
  request: DownloadRequest;
  /** The table or snapshot that is read. */
  from: TableRef;
  path: "readApi" | "rest";
  estimatedRows: number;
  replacesFile: boolean;
  warnings: string[];
}

export interface DownloadSource {
  ref: TableRef;
  table: TableResource;
  header: Header;
}

const isWorthASession = (rows: number, { minRows, pageRatio, pageSize }: Thresholds): boolean =>
  rows >= minRows && rows > pageSize && rows / pageSize > pageRatio;

/** Reads no more than one row, and writes nothing. @throws Refusal when the download could not be whole. */
export async function planDownload(cloud: Cloud, request: DownloadRequest): Promise<DownloadPlan> {
  const replacesFile = await checkDestination(request.file, request.overwrite === true);
  const { ref, table, header } = await inspectSource(cloud, request, 0);
  columnsOf(header);
  await requireAllRows(cloud, ref);
  const estimatedRows = Number(table.numRows ?? 0) + Number(table.streamingBuffer?.estimatedRows ?? 0);
  const { bufferedRows } = request.snapshot ?? {};
  const warnings = [
    bufferedRows && `The snapshot lacks the rows that were in the streaming buffer, about ${bufferedRows}.`,
    !header.rowPolicies &&
      "You may not read the table's row access policies, so the file cannot record whether it has any. " +
        "Uploading it to a table without any will need --drop-row-policies.",
    isIngestionPartitioned(header.definition) &&
      !header.hasPartitionTime &&
      "The snapshot has no _PARTITIONTIME, so an upload will put all rows in that day's partition.",
  ].flatMap((warning) => warning || []);
  // The Read API refuses columns that have a collation.
  const isCollated = allColumns(header.definition.schema.fields).some(({ column }) => column.collation);
  const path = request.readApi && !isCollated && isWorthASession(estimatedRows, request) ? "readApi" : "rest";
  return { request, from: ref, path, estimatedRows, replacesFile, warnings };
}

/** The table as it is at `now`, or at its last change if this machine's clock is behind that. */
export async function inspectSource(cloud: Cloud, request: DownloadRequest, now: number): Promise<DownloadSource> {
  const { snapshot } = request;
  const ref = snapshot?.place.table ?? request.table;
  const name = formatName(ref);
  const table = await cloud.tables.findTable(ref);
  if (!table) {
    const backups = `\`bqbm backups ${shellWord(formatName(request.table))}\` lists the backups that there are.`;
    throw new Refusal("tableNotFound", `${name} does not exist. Check the name. ${backups}`);
  }
  if (table.type !== "TABLE" && table.type !== "SNAPSHOT") {
    throw new Refusal("notATable", `${name} is of type ${table.type}. Save its rows as a table, and download that.`);
  }
  const stored = tableDefinitionSchema.parse(table);
  if (stored.schema.fields.length === 0) throw new Refusal("noColumns", `${name} has no columns, and so no rows.`);
  const taken = Date.parse(table.snapshotDefinition?.snapshotTime ?? "");
  // Most readers may not list the policies. They then get a file without them, of rows that they may see anyway.
  const rowPolicies = await unlessStatus(403, cloud.tables.rowPolicies(ref));
  const header: Header = {
    formatVersion: 1,
    source: request.table,
    instant: isoTime(taken || Math.max(Math.floor(now), Number(table.lastModifiedTime))),
    // A snapshot forgets some of its table's options, which its record has.
    definition: { ...stored, ...snapshot?.definition, schema: stored.schema },
    rowPolicies: rowPolicies ?? null,
    hasPartitionTime: isIngestionPartitioned(stored),
  };
  return { ref, table, header };
}

/** A read session or a query would hide rows and mask values without a word. Listing rows refuses instead. */
export async function requireAllRows(cloud: Cloud, table: TableRef): Promise<void> {
  try {
    await listRows(cloud.bigquery, table, 1);
  } catch (error) {
    // A table with fine-grained DML cannot be listed. Its row count still shows hidden rows, but nothing shows masking.
    if (error instanceof CloudError && error.status === 400) {
      if (taggedColumns(tableDefinitionSchema.parse((await cloud.tables.findTable(table)) ?? {})).length === 0) return;
    }
    if (!(error instanceof CloudError && error.reason === "accessDenied")) throw error;
    throw new Refusal(
      "accessDenied",
      `You may not read all of ${formatName(table)}, so a copy would be incomplete. You need bigquery.tables.getData, ` +
        "a row access policy with the filter TRUE if it has any, and Fine-Grained Reader on tagged columns. " +
        `BigQuery said: ${(error.cause as Error).message}`,
      { cause: error },
    );
  }
}
