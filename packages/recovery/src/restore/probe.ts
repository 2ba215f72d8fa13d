// Whether a candidate is really there, before a plan relies on it.
import { isDeepStrictEqual } from "node:util";
import {
  type BackupRecord,
  describePartitioning,
  fileSetsOf,
  firstDamage,
  formatName,
  hasExpired,
  isoTime,
  type RowPolicy,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import { contentsOf, listExportFiles, type TablesApi, unlessStatus } from "@bqbm/gcp";
import { tableAt } from "@bqbm/table-writer";
import { judgeSnapshot } from "../verify/integrity.ts";
import { catalogOf, type RestoreContext } from "./context.ts";
import type { RestorePoint } from "./restore-point.ts";

/** A backup as it is found in storage, or why it cannot be restored from. */
export async function storedPoint(
  { cloud, now }: RestoreContext,
  tables: TablesApi,
  record: BackupRecord,
): Promise<RestorePoint | string> {
  const { place } = record;
  if (place.method === "snapshot") {
    const found = await tables.findTable(place.table);
    if (!found) return `${formatName(place.table)} ${hasExpired(record, now()) ? "has expired" : "is gone"}`;
    // One that inherited a partition expiry is known to lose rows. What is left of it is better than nothing.
    const { reason } = judgeSnapshot({ ...record, rows: record.exact ? record.rows : undefined }, place, found, now());
    const isFlat = !found.timePartitioning && !found.rangePartitioning;
    const stored = tableDefinitionSchema.parse(found);
    const hasColumns =
      isDeepStrictEqual(stored.schema, record.definition.schema) && !stored.timePartitioning?.expirationMs;
    const storedAs = hasColumns ? describePartitioning(stored) : undefined;
    return reason?.replace(/\.$/, "") ?? { ...record, rows: found.numRows, isFlat, storedAs };
  }
  const sets = fileSetsOf(record);
  const stored = await listExportFiles(cloud.storage, sets);
  return firstDamage(sets, stored) ?? record;
}

/** The table as BigQuery's history has it at that instant, if it does. */
export async function pointInHistory(
  tables: TablesApi,
  source: TableRef,
  instant: number,
): Promise<RestorePoint | undefined> {
  const table = await tableAt(tables, source, instant);
  if (table?.type !== "TABLE" || Number(table.creationTime) > instant) return undefined;
  // Nothing promises that these counts are of the instant, so nothing is checked against them.
  return { ...historyCandidate(source, instant), ...contentsOf(table, false), location: table.location ?? "" };
}

/** Nothing promises that a copy from history has policies. These are the table's, or else its newest backup's. */
export async function lastRowPolicies(
  context: RestoreContext,
  tables: TablesApi,
  source: TableRef,
): Promise<RowPolicy[] | undefined> {
  const policiesOf = (table: TableRef): Promise<RowPolicy[] | undefined> =>
    unlessStatus(403, unlessStatus(404, tables.rowPolicies(table)));
  const present = await policiesOf(source);
  if (present) return present;
  const catalog = catalogOf(context, "backups");
  const newest = (await catalog.backupsOf(source)).at(-1);
  if (newest?.place.method === "snapshot") return policiesOf(newest.place.table);
  return newest && (await catalog.read(newest))?.value.rowPolicies;
}

export function historyCandidate(source: TableRef, instant: number): Omit<RestorePoint, "definition"> {
  const place = { method: "time-travel" } as const;
  return {
    formatVersion: 1,
    id: place.method,
    source,
    location: "",
    runId: "",
    instant: isoTime(instant),
    place,
    exact: false,
  };
}

/** True when BigQuery's history still holds something of a table. */
export const isInHistory = async (tables: TablesApi, table: TableRef): Promise<boolean> =>
  (await tableAt(tables, table, 0)) !== undefined;
