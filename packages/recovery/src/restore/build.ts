// From a point to a scratch table that holds its rows under their proper types and partitioning.
import { isDeepStrictEqual } from "node:util";
import {
  decorated,
  describePartitioning,
  type ExistingTable,
  encryptionOf,
  policiesToKeep,
  Refusal,
  type RowPolicy,
  storageOf,
  type TableDefinition,
  type TableRef,
  tableDefinitionSchema,
  taggedColumns,
  withColumnGuards,
} from "@bqbm/core";
import { policiesNotIn } from "@bqbm/gcp";
import { type Built, ownPolicies, type TableWork } from "@bqbm/table-writer";
import pMap from "p-map";
import { JOBS_PER_TABLE, loadExport, sum } from "./load-export.ts";
import { describePoint, type RestorePoint } from "./restore-point.ts";
import { rewrite } from "./rewrite.ts";

const PICKING_POLICY = "bqbm_temporary_picking";

export interface BuildOptions {
  partitions?: string[];
  /** True when the partitions are to replace their namesakes one by one, so need no table of their own. */
  replacesPartitions?: boolean;
  /** Also empties a chosen partition that the point has no rows for, as an undo must. */
  emptiesPartitions?: boolean;
  dropRowPolicies?: boolean;
  /** The table that the rows are for. Its row access policies and policy tags guard the scratch tables too. */
  existing?: ExistingTable;
}

export async function build(work: TableWork, chosen: RestorePoint, options: BuildOptions): Promise<Built> {
  const { place, definition } = chosen;
  const { existing, dropRowPolicies, partitions } = options;
  const fields = withColumnGuards(definition.schema.fields, existing?.definition.schema.fields ?? []);
  const encryptionConfiguration = encryptionOf(existing?.definition ?? {}) ?? encryptionOf(definition);
  const guarded = { ...definition, schema: { ...definition.schema, fields }, encryptionConfiguration };
  const point = { ...chosen, definition: guarded };
  const policiesFor = (had: RowPolicy[] = []): RowPolicy[] => policiesToKeep(dropRowPolicies ? [] : had, existing);
  const whole = await (place.method === "export"
    ? loadExport(work, { ...point, place }, policiesFor(point.rowPolicies), partitions)
    : place.method === "snapshot"
      ? copySnapshot(work, point, place.table, policiesFor)
      : copyHistory(work, point, policiesFor));
  return partitions ? pickPartitions(work, whole, partitions, options) : whole;
}

type PoliciesFor = (had?: RowPolicy[]) => RowPolicy[];

/** The point's definition, with the columns and any partitioning that BigQuery really has. */
function definitionOf({ definition }: RestorePoint, stored: TableDefinition): TableDefinition {
  const schema = { fields: withColumnGuards(stored.schema.fields, definition.schema.fields) };
  const { timePartitioning, rangePartitioning } =
    stored.timePartitioning || stored.rangePartitioning ? stored : definition;
  return { ...definition, schema, timePartitioning, rangePartitioning };
}

/** A copy has its snapshot's guards and partitioning. Where those will not do, a query fills a table that has the right ones. */
async function copySnapshot(
  work: TableWork,
  point: RestorePoint,
  snapshot: TableRef,
  policiesFor: PoliciesFor,
): Promise<Built> {
  const table = await work.tables.findTable(snapshot);
  if (!table) return builtBefore(work, point, policiesFor);
  const found = await work.tables.rowPolicies(snapshot);
  const carried = ownPolicies(found);
  const rowPolicies = policiesFor(carried.length > 0 ? carried : point.rowPolicies);
  const stored = tableDefinitionSchema.parse(table);
  const definition = definitionOf(point, stored);
  const built = { scratch: snapshot, definition, rowPolicies, rows: point.exact ? point.rows : table.numRows };
  const isLooser = rowPolicies.length > 0 && (carried.length === 0 || policiesNotIn(rowPolicies, carried).length > 0);
  const isAlike =
    describePartitioning(definition) === describePartitioning(stored) &&
    isDeepStrictEqual(definition.schema.fields, stored.schema.fields);
  if (isLooser || !isAlike) return rewrite(work, built, stored);

  const scratch = await work.copyToScratch("copy", snapshot, "RESTORE", definition);
  if (rowPolicies.length > 0) await work.guard(scratch, rowPolicies);
  else if (found.length > 0) await work.guards.set(scratch, []);
  return { ...built, scratch };
}

/** A snapshot may expire or be pruned while its restore lies interrupted, perhaps with the target already dropped. */
async function builtBefore(work: TableWork, point: RestorePoint, policiesFor: PoliciesFor): Promise<Built> {
  for (const scratch of [work.scratch("table"), work.scratch("copy")]) {
    const table = await work.tables.findTable(scratch);
    if (!table) continue;
    const carried = ownPolicies(await work.tables.rowPolicies(scratch));
    const rowPolicies = policiesFor(carried.length > 0 ? carried : point.rowPolicies);
    return {
      scratch,
      definition: definitionOf(point, tableDefinitionSchema.parse(table)),
      rowPolicies,
      rows: point.rows,
    };
  }
  throw new Refusal("noBackup", `The ${describePoint(point)} is gone since the plan was made. Start a new restore.`);
}

/** No query reaches a dropped table. So guarded rows are appended to a table that has the guards already. */
async function copyHistory(work: TableWork, point: RestorePoint, policiesFor: PoliciesFor): Promise<Built> {
  const from = decorated(point.source, `@${Date.parse(point.instant)}`);
  const isGuarded = policiesFor(point.rowPolicies).length > 0 || taggedColumns(point.definition).length > 0;
  const flat = { ...storageOf(point.definition), timePartitioning: undefined, rangePartitioning: undefined };
  let scratch: TableRef;
  if (isGuarded && flat.schema.fields.length > 0) {
    scratch = await work.createScratch("copy", flat, []);
    if (policiesFor(point.rowPolicies).length > 0 && !(await work.hasStarted("copy"))) await work.seal(scratch);
    const copy = { writeDisposition: "WRITE_APPEND", destinationEncryptionConfiguration: flat.encryptionConfiguration };
    await work.copy("copy", from, scratch, copy);
  } else scratch = await work.copyToScratch("copy", from, "COPY", point.definition);

  const [table, found] = await Promise.all([work.read(scratch), work.tables.rowPolicies(scratch)]);
  const carried = ownPolicies(found);
  const rowPolicies = policiesFor(carried.length > 0 ? carried : point.rowPolicies);
  if (rowPolicies.length > 0) await work.guard(scratch, rowPolicies);
  else await work.edits.setRowPolicies(scratch, [], found);
  const copied = tableDefinitionSchema.parse(table);
  const built = { scratch, definition: definitionOf(point, copied), rowPolicies, rows: table.numRows };
  return describePartitioning(built.definition) === describePartitioning(copied) ? built : rewrite(work, built, copied);
}

/** A partition that the point has no rows for is left alone: today's, above all, must not be emptied. */
async function pickPartitions(
  work: TableWork,
  whole: Built,
  wanted: string[],
  { replacesPartitions, emptiesPartitions }: BuildOptions,
): Promise<Built> {
  const { definition, rowPolicies } = whole;
  const partitionOf = (table: TableRef, id: string): TableRef => decorated(table, `$${id}`);
  const { numRows = "0", clustering } = await work.read(whole.scratch);
  if (BigInt(numRows) < BigInt(whole.rows ?? 0)) {
    throw new Refusal("rowsMissing", `Only ${numRows} of ${whole.rows} rows arrived in the scratch table.`);
  }
  const rowsOf = async (id: string): Promise<string> =>
    (await work.tables.findTable(partitionOf(whole.scratch, id)))?.numRows ?? "0";
  const counts = await pMap(wanted, rowsOf, { concurrency: 8 });
  const partitions = wanted.filter((_, index) => counts[index] !== "0" || (emptiesPartitions && replacesPartitions));
  if (partitions.length === 0)
    throw new Refusal("noSuchPartition", "The backup has no rows in any of these partitions.");
  const rows = sum(counts);
  if (replacesPartitions) return { ...whole, partitions, rows };

  const stored = tableDefinitionSchema.parse({ ...definition, clustering });
  const scratch = await work.createScratch("picked", stored, rowPolicies);
  await work.guard(whole.scratch, rowPolicies);
  const isGuarded = rowPolicies.length > 0;
  await pMap(
    partitions,
    async (id) => {
      if (isGuarded) await work.seal(scratch, PICKING_POLICY);
      await work.copy(`pick_${id}_p`, partitionOf(whole.scratch, id), partitionOf(scratch, id), {
        writeDisposition: "WRITE_APPEND",
        destinationEncryptionConfiguration: encryptionOf(definition),
      });
    },
    { concurrency: isGuarded ? 1 : JOBS_PER_TABLE },
  );
  return { ...whole, scratch, rows };
}
