import {
  everyRow,
  insertStatement,
  PARTITIONS_PER_JOB,
  partitionKey,
  sliceBoundsQuery,
  sliceConditions,
  type TableDefinition,
} from "@bqbm/core";
import type { Built, TableWork } from "@bqbm/table-writer";

/** Moves the rows of a table that we may read all of into a scratch table of the wanted definition and guards. */
export async function rewrite(work: TableWork, built: Built, staged: TableDefinition): Promise<Built> {
  const { definition, rowPolicies } = built;
  const scratch = await work.createScratch("table", definition, rowPolicies);
  await work.guard(scratch, rowPolicies);
  const insert = `${insertStatement(scratch, definition, built.scratch, staged)} WHERE ${everyRow(staged)}`;
  for (const [index, condition] of (await slicesOf(work, built, staged)).entries()) {
    await work.run(`insert${index}`, { query: { query: `${insert} AND (${condition})`, useLegacySql: false } });
  }
  return { ...built, scratch };
}

/** The condition of each statement that it takes to move the rows. */
async function slicesOf(
  work: TableWork,
  { definition, scratch, rows }: Built,
  staged: TableDefinition,
): Promise<string[]> {
  if (rows === "0") return [];
  const key = partitionKey(definition, staged);
  if (!key || Number(rows) <= PARTITIONS_PER_JOB) return ["TRUE"];
  const bounds = await work.query(sliceBoundsQuery(key, scratch, everyRow(staged)));
  return sliceConditions(
    key,
    bounds.map(([bound]) => BigInt(bound ?? 0)),
  );
}
