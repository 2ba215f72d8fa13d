import { allColumns, formatName, type Policy, type TableRef, tableDefinitionSchema } from "@bqbm/core";
import { type Cloud, unlessStatus } from "@bqbm/gcp";
import { CALLS_AT_ONCE } from "@bqbm/recovery";
import pMap from "p-map";

/** One call each. A run names any other such table, with the command that has it looked at. */
const MAX_TABLES_LOOKED_AT = 1000;
const UNEXPORTABLE_TYPES = ["RANGE", "INTERVAL"];

export interface Unexportable {
  table: string;
  column: string;
  type: string;
}

/** The tables whose export would fail in every run, although a snapshot can hold them. */
export async function findUnexportable(
  cloud: Cloud,
  tables: TableRef[],
  policyOf: (table: TableRef) => Promise<Policy>,
): Promise<Unexportable[]> {
  async function lookAt(table: TableRef): Promise<Unexportable[]> {
    const policy = await policyOf(table);
    const found = policy.snapshot && policy.export && (await unlessStatus(403, cloud.tables.findTable(table)));
    const columns = found ? allColumns(tableDefinitionSchema.parse(found).schema.fields) : [];
    const unfit = columns.find(({ column }) => UNEXPORTABLE_TYPES.includes(column.type));
    return unfit ? [{ table: formatName(table), column: unfit.path, type: unfit.column.type }] : [];
  }
  const distinct = [...new Map(tables.map((table) => [formatName(table), table])).values()];
  return (await pMap(distinct.slice(0, MAX_TABLES_LOOKED_AT), lookAt, { concurrency: CALLS_AT_ONCE })).flat();
}
