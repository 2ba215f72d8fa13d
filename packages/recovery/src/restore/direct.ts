import { describePartitioning, encryptionOf, type TableRef } from "@bqbm/core";
import { toTableReference } from "@bqbm/gcp";
import { createTable, type TableCreation, type TableWork, type Written } from "@bqbm/table-writer";
import { isTooWide, loadAsTable } from "./load-export.ts";
import type { RestorePoint } from "./restore-point.ts";

/** Restores a whole table to a free name with one job and no scratch table. @returns undefined where one job will not do. */
export async function restoreDirectly(work: TableWork, point: RestorePoint): Promise<Written | undefined> {
  const { place, definition } = point;
  const { target, datasetExpiresPartitions } = work.options;
  if (place.method === "time-travel" || (datasetExpiresPartitions && definition.timePartitioning)) return undefined;
  const creation =
    place.method === "export" ? loadAsTable({ ...point, place }, target) : copyAsTable(point, place.table, target);
  try {
    return creation && (await createTable(work, creation));
  } catch (error) {
    if (!isTooWide(error)) throw error;
    return undefined;
  }
}

/** The copy has the snapshot's columns, guards and partitioning, so the plan must have found those right. */
function copyAsTable(point: RestorePoint, snapshot: TableRef, target: TableRef): TableCreation | undefined {
  const { definition, storedAs, rowPolicies, rows = "0" } = point;
  if (storedAs !== describePartitioning(definition) || rowPolicies?.length) return undefined;
  const copy = {
    operationType: "RESTORE",
    writeDisposition: "WRITE_EMPTY",
    sourceTable: toTableReference(snapshot),
    destinationTable: toTableReference(target),
    destinationEncryptionConfiguration: encryptionOf(definition),
  } as const;
  return { job: { copy }, definition, rowsOf: () => rows };
}
