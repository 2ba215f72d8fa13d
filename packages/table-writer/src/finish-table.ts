import { isDeepStrictEqual } from "node:util";
import {
  allColumns,
  type Column,
  definitionDifferences,
  encryptionOf,
  formatName,
  Refusal,
  type TableDefinition,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import type { JobResource, TableResource } from "@bqbm/gcp";
import type { TableWork } from "./table-work.ts";

/** The options that a job may not carry along, and that can be set on a table with rows. */
const OPTIONS = [
  "description",
  "friendlyName",
  "clustering",
  "requirePartitionFilter",
  "tableConstraints",
  "defaultCollation",
  "defaultRoundingMode",
] as const;

const columnFacts = (columns: Column[]): unknown =>
  allColumns(columns).map(({ column: { fields: _, ...column } }) => ({ ...column, mode: column.mode ?? "NULLABLE" }));

/** The patch that gives a table these options of a definition, and its columns' descriptions and tags. */
export function changesTowards(
  wanted: TableDefinition,
  present: TableDefinition,
  options: readonly (keyof TableDefinition)[] = OPTIONS,
): Record<string, unknown> {
  const differing = options.filter((key) => !isDeepStrictEqual(wanted[key] || null, present[key] || null));
  const hasColumns = isDeepStrictEqual(columnFacts(wanted.schema.fields), columnFacts(present.schema.fields));
  return {
    ...Object.fromEntries(differing.map((key) => [key, wanted[key] ?? null])),
    ...(!hasColumns && { schema: wanted.schema }),
  };
}

export function patchIfAny(
  work: TableWork,
  ref: TableRef,
  table: TableResource,
  changes: object,
): Promise<TableResource> {
  return Object.keys(changes).length > 0 ? work.edits.patch(ref, changes) : Promise.resolve(table);
}

/**
 * Gives the target everything that a copy may have left out, and checks it.
 * @param job The job that wrote the rows.
 * @throws Refusal when it still differs.
 */
export async function finishTable(
  work: TableWork,
  definition: TableDefinition,
  rows: string | undefined,
  job: JobResource,
  expiresAt: number | undefined,
): Promise<void> {
  const { target } = work.options;
  const table = await work.read(target);
  const present = tableDefinitionSchema.parse(table);
  const changes = changesTowards(definition, present);
  const labels = {
    ...Object.fromEntries(Object.keys(table.labels ?? {}).map((key) => [key, null])),
    ...definition.labels,
  };
  if (!isDeepStrictEqual(table.labels ?? {}, definition.labels ?? {})) changes.labels = labels;
  // Tags and keys guard the table, so the target's own are not taken away.
  if (definition.resourceTags && !present.resourceTags) changes.resourceTags = definition.resourceTags;
  if (encryptionOf(definition) && !encryptionOf(present)) changes.encryptionConfiguration = encryptionOf(definition);
  if (table.expirationTime !== expiresAt?.toString()) changes.expirationTime = expiresAt?.toString() ?? null;

  const finished = await patchIfAny(work, target, table, changes);
  work.modifiedAt = Number(finished.lastModifiedTime);
  const [difference] = definitionDifferences(definition, tableDefinitionSchema.parse(finished));
  if (difference)
    throw new Refusal("definitionDiffers", `${formatName(target)} is not as it should be: ${difference}.`);
  // A writer that is back at work may have added rows, or deleted some.
  const isUntouched = Number(table.lastModifiedTime) <= Number(job.statistics?.endTime);
  if (isUntouched && BigInt(table.numRows ?? 0) < BigInt(rows ?? 0)) {
    throw new Refusal("rowsMissing", `${formatName(target)} has ${table.numRows} of the ${rows} rows written to it.`);
  }
}
