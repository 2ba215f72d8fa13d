import { z } from "zod";
import { isoTime } from "../../host/clock.ts";
import { validate } from "../../host/validate.ts";
import { requireTrueValues } from "../column-access.ts";
import {
  type Definition,
  describePartitioning,
  encryptionSchema,
  requireSameLayout,
  type TableRef,
} from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { requireUsableKey } from "../keys.ts";
import {
  appendPartitions,
  coarsenPartitionId,
  isIngestionTime,
  iterateRows,
  NO_PARTITIONS,
  type Partitions,
  partitionRows,
  requirePartitionId,
  totals,
} from "../partitions.ts";
import type { Quirks } from "../quirks.ts";
import { rowAccessDenied, seesAllRows } from "../row-access.ts";
import {
  type DecoratedRef,
  readAcrossReplacement,
  readSource,
  requireStored,
  type Source,
  splitDestination,
} from "../sources.ts";
import { refit, requireFit, type TableState, tableName, widen, withDefaultKey } from "../tables.ts";
import type { Warehouse } from "../warehouse.ts";
import {
  createDispositionSchema,
  findDestination,
  type JobContext,
  type JobKind,
  requireEmpty,
  requireLocation,
  tableRefSchema,
  type Work,
} from "./kind.ts";
import { authorizeCopy } from "./permissions.ts";

const configurationSchema = z.object({
  sourceTable: tableRefSchema.optional(),
  sourceTables: z.array(tableRefSchema).max(1200).default([]),
  destinationTable: tableRefSchema,
  operationType: z.enum(["COPY", "SNAPSHOT", "RESTORE", "CLONE"]).default("COPY"),
  createDisposition: createDispositionSchema,
  writeDisposition: z.enum(["WRITE_EMPTY", "WRITE_TRUNCATE", "WRITE_APPEND"]).default("WRITE_EMPTY"),
  destinationEncryptionConfiguration: encryptionSchema,
  destinationExpirationTime: z.iso.datetime({ offset: true }).optional(),
});

type Copy = z.output<typeof configurationSchema>;

const DISPOSITIONS = {
  COPY: ["WRITE_EMPTY", "WRITE_TRUNCATE", "WRITE_APPEND"],
  RESTORE: ["WRITE_EMPTY", "WRITE_TRUNCATE"],
  SNAPSHOT: ["WRITE_EMPTY"],
  CLONE: ["WRITE_EMPTY"],
};

export const copyJob: JobKind = (input) => {
  const copy = validate(configurationSchema, input);
  const [first, ...others] = copy.sourceTable ? [copy.sourceTable] : copy.sourceTables;
  if (!first) throw bigQueryError("invalid", "A copy job needs a source table.");
  if (others.length > 0 && copy.operationType !== "COPY")
    throw bigQueryError("invalid", `${copy.operationType} takes one source table.`);
  if (!DISPOSITIONS[copy.operationType].includes(copy.writeDisposition)) {
    throw bigQueryError("invalid", `${copy.writeDisposition} is not supported for ${copy.operationType}.`);
  }
  return { anchor: first, start: (context) => start(copy, first, others, context) };
};

function start(requested: Copy, first: TableRef, others: TableRef[], context: JobContext): Work {
  const { warehouse } = context;
  const { quirks } = warehouse.settings;
  const destination = splitDestination(requested.destinationTable);
  const source = readCopySource(requested, first, context);
  requireUsableKey(context, destination.ref.projectId, requested.destinationEncryptionConfiguration);
  const { location } = source.dataset.properties;
  if (requested.operationType !== "COPY" && destination.partition) throw partitionRefused(requested);
  if (!quirks.copiesAcrossLocations) requireLocation(warehouse, destination.ref, location);
  const isLocal = warehouse.datasets.get(destination.ref).properties.location === location;
  const copy: Copy = isLocal ? requested : { ...requested, operationType: "COPY" };

  let partitions = source.partitions;
  for (const ref of others) {
    requireLocation(warehouse, ref, location);
    const other = readCopySource(copy, ref, context);
    requireSameLayout(source.state.definition, other.state.definition);
    partitions = appendPartitions(
      partitions,
      widen(ref, { ...other.state, partitions: other.partitions, buffer: undefined }, source.state.definition)
        .partitions,
    );
  }
  const definition = copiedDefinition(copy, source, quirks);
  if (describePartitioning(definition) !== describePartitioning(source.state.definition)) {
    partitions = partitionRows(definition, [...iterateRows(partitions)], warehouse.now());
  }
  return {
    finish(): object {
      writeCopy(warehouse, copy, destination, {
        definition,
        partitions,
        policies: source.policies?.length ? source.policies : undefined,
      });
      const { rows, bytes } = totals(partitions);
      return { copiedRows: String(rows), copiedLogicalBytes: String(bytes) };
    },
  };
}

function partitionRefused({ operationType }: Copy): Error {
  return bigQueryError("invalid", `A partition decorator is not supported for ${operationType}.`);
}

function readCopySource(copy: Copy, ref: TableRef, context: JobContext): Source {
  const { warehouse, caller } = context;
  const { operationType } = copy;
  const source = (operationType === "COPY" ? readAcrossReplacement : readSource)(warehouse, ref, caller);
  authorizeCopy(context, copy, source);
  requireStored(source);
  if (source.partition && operationType !== "COPY") throw partitionRefused(copy);
  if (source.partition && source.time)
    throw bigQueryError("invalid", `Cannot copy a partition with a snapshot decorator: ${tableName(ref)}`);
  if (operationType === "RESTORE" && !source.state.definition.snapshotDefinition) {
    throw bigQueryError("invalid", `Cannot restore ${tableName(ref)}: it is not a SNAPSHOT.`);
  }
  if (operationType === "SNAPSHOT" && source.dataset.properties.type === "LINKED") {
    throw bigQueryError("invalid", `Cannot create a snapshot of ${tableName(ref)}: it is in a linked dataset.`);
  }
  if (!seesAllRows(warehouse, source.policies, caller)) throw rowAccessDenied(source.ref);
  requireTrueValues(context, source);
  return source;
}

/** What of the source's definition reaches a new table. Partition expiry survives only a plain copy, and its key never. */
function copiedDefinition(
  { operationType, destinationExpirationTime, destinationEncryptionConfiguration }: Copy,
  source: Source,
  quirks: Quirks,
): Definition {
  const {
    schema,
    timePartitioning,
    rangePartitioning,
    requirePartitionFilter,
    clustering,
    labels,
    description,
    friendlyName,
    tableConstraints,
  } = source.state.definition;
  const isPlain = operationType === "COPY";
  const keepsPartitioning =
    !source.time || (operationType === "SNAPSHOT" && quirks.timeTravelSnapshotKeepsPartitioning);
  const { expirationMs: _, ...unexpiring } = timePartitioning ?? { type: "DAY" };
  const [baseTableReference, time] = [source.ref, isoTime(source.instant)];
  return {
    schema,
    ...(destinationEncryptionConfiguration && { encryptionConfiguration: destinationEncryptionConfiguration }),
    ...(keepsPartitioning && {
      timePartitioning: isPlain ? timePartitioning : timePartitioning && unexpiring,
      rangePartitioning,
      requirePartitionFilter,
    }),
    ...((isPlain || quirks.snapshotKeepsMetadata) && {
      clustering,
      labels,
      description,
      friendlyName,
      tableConstraints,
    }),
    ...(destinationExpirationTime && { expirationTime: String(Date.parse(destinationExpirationTime)) }),
    ...(operationType === "SNAPSHOT" && { snapshotDefinition: { baseTableReference, snapshotTime: time } }),
    ...(operationType === "CLONE" && { cloneDefinition: { baseTableReference, cloneTime: time } }),
  };
}

type Content = Pick<TableState, "definition" | "partitions" | "policies">;

function writeCopy(warehouse: Warehouse, copy: Copy, { ref, partition }: DecoratedRef, content: Content): void {
  const { tables } = warehouse;
  const existing = findDestination(warehouse, ref, copy.createDisposition);
  const partitions = placePartitions(content, existing?.definition ?? content.definition, partition);
  if (!existing || copy.operationType === "SNAPSHOT" || copy.operationType === "CLONE") {
    tables.create(ref, content.definition, { partitions, policies: content.policies });
    return;
  }
  tables.writable(ref);
  if (!partition && !isFinerIngestion(content.definition, existing.definition))
    requireSameLayout(existing.definition, content.definition);
  if (copy.writeDisposition === "WRITE_EMPTY") requireEmpty(ref, existing, partition);
  const expirationTime = content.definition.expirationTime ?? existing.definition.expirationTime;
  const definition = { ...existing.definition, expirationTime };
  const isReplacing = copy.writeDisposition !== "WRITE_APPEND" && !partition;
  const taken = content.policies?.find(({ policyId }) => existing.policies?.some((own) => own.policyId === policyId));
  if (taken && !(isReplacing && warehouse.settings.quirks.replacesPoliciesOfSameName))
    throw bigQueryError("invalid", `Row access policy ${taken.policyId} already exists on table ${tableName(ref)}.`);
  if (isReplacing) {
    const policies = content.policies ?? (existing.policies && []);
    const { schema, encryptionConfiguration } = withDefaultKey(warehouse.datasets.get(ref), content.definition);
    tables.write(
      ref,
      { partitions, replace: "table" },
      { definition: { ...definition, schema, encryptionConfiguration }, policies },
    );
    return;
  }
  requireFit(ref, content.definition, definition);
  const replace = copy.writeDisposition === "WRITE_TRUNCATE" && partition ? { partition } : undefined;
  const policies = content.policies ? [...(existing.policies ?? []), ...content.policies] : existing.policies;
  tables.write(
    ref,
    { partitions: refit(partitions, content.definition, definition), replace },
    { definition, policies },
  );
}

function isFinerIngestion(source: Definition, destination: Definition): boolean {
  const rank = ({ timePartitioning }: Definition): number =>
    ["HOUR", "DAY", "MONTH", "YEAR"].indexOf(timePartitioning?.type ?? "");
  return isIngestionTime(source) && isIngestionTime(destination) && rank(source) < rank(destination);
}

/** The source's partitions under the ids that they get in the destination. */
function placePartitions(
  { definition, partitions }: Content,
  destination: Definition,
  target: string | undefined,
): Partitions {
  const rename = (idOf: (id: string) => string): Partitions =>
    appendPartitions(
      NO_PARTITIONS,
      [...partitions].map(([id, partition]) => [idOf(id), partition] as const),
    );
  if (!target)
    return isFinerIngestion(definition, destination) ? rename((id) => coarsenPartitionId(destination, id)) : partitions;
  requirePartitionId(destination, target);
  const isUnpartitioned = describePartitioning(definition) === "none";
  if (!isFinerIngestion(definition, destination) && !(isUnpartitioned && isIngestionTime(destination)))
    requireSameLayout(destination, definition);
  if (isIngestionTime(destination) ? partitions.size > 1 : [...partitions.keys()].some((id) => id !== target)) {
    throw bigQueryError("invalid", `The source has rows that do not belong to the destination partition ${target}.`);
  }
  return rename(() => target);
}
