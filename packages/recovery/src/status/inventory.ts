import { formatName, keepsTable, pathSegment, Refusal } from "@bqbm/core";
import { allItems, fromTableReference, type ListedTable, type TablesApi, unlessStatus } from "@bqbm/gcp";
import type { Catalog } from "@bqbm/repository";
import { livingOf } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import type { DatasetWork } from "./datasets.ts";

/** Up to this many named tables are looked up one by one, and their dataset is not listed. */
const FEW_TABLES = 10;

export type InventoryEntry = Pick<ListedTable, "ref" | "type">;

/** What is in scope in one dataset. */
export interface Inventory {
  tables: InventoryEntry[];
  /** Names that the catalog or a scope has, and BigQuery has not. Long ones may be cut, as in the catalog's paths. */
  missing: string[];
  /** Every table of the dataset, in scope or not. Undefined if it was not listed. */
  living?: Map<string, number> | "gone";
  /** The same with views and snapshots. */
  listed?: ListedTable[] | "gone";
  /** The tables with records, by path segment. Undefined when there are so few that their records should be read. */
  catalogued?: Set<string>;
}

/** @param hasDefinitions Its definitions have been backed up, so its name is no mistake. */
export async function takeInventory(
  api: TablesApi,
  catalog: Catalog,
  work: DatasetWork,
  hasDefinitions: boolean,
): Promise<Inventory> {
  const { dataset, scopes, named } = work;
  const isWanted = (table: string): boolean =>
    named.has(table) || [...scopes].some((scope) => keepsTable(scope, { ...dataset, table }));
  const tables = new Map<string, InventoryEntry>();
  const missing = new Set<string>();
  let catalogued: Set<string> | undefined;
  let living: Inventory["living"];
  let all: Inventory["listed"];

  if (scopes.size > 0 || named.size > FEW_TABLES) {
    // The catalog is asked first, so that a table made and backed up in between does not look deleted.
    catalogued = new Set(await catalog.namesUnder(dataset));
    const listed = await unlessStatus(
      404,
      allItems((pageToken) => api.listTables(dataset, pageToken)),
    );
    if (!listed && catalogued.size === 0 && !hasDefinitions) {
      throw new Refusal("notFound", `${formatName(dataset)} does not exist. Check its spelling and letter case.`);
    }
    all = listed ?? "gone";
    living = listed ? livingOf(listed) : "gone";
    const present = new Set(listed?.map(({ ref }) => pathSegment(ref.table)));
    for (const table of listed ?? []) if (isWanted(table.ref.table)) tables.set(table.ref.table, table);
    for (const name of catalogued) if (!present.has(name) && isWanted(name)) missing.add(name);
  }

  const lookUp = async (name: string): Promise<void> => {
    const table = await api.findTable({ ...dataset, table: name });
    if (!table) return void missing.add(name);
    // Its own spelling, in a dataset that ignores letter case.
    const ref = fromTableReference(table.tableReference);
    tables.set(ref.table, { ref, type: table.type ?? "" });
  };
  const unseen = [...named].filter((name) => !tables.has(name));
  await pMap(unseen, lookUp, { concurrency: CALLS_AT_ONCE });
  return { tables: [...tables.values()], missing: [...missing], living, listed: all, catalogued };
}
