import {
  allColumns,
  type Column,
  fileSetsOf,
  formatName,
  isoTime,
  placeName,
  planPartitions,
  Refusal,
  type StagedRequest,
  type TableRef,
} from "@bqbm/core";
import { contentsOf, listExportFiles, listPartitions, type RunOptions } from "@bqbm/gcp";
import type { BackupContext } from "../../take/method.ts";
import { lastBackup } from "../../take/unchanged.ts";

const shapeOf = (columns: Column[]): string =>
  allColumns(columns)
    .map(({ path, column }) => `${path} ${column.type}`)
    .join();

/** Works out, from the finished clone, which partitions there are and which of them have to be exported. */
export async function findChangedPartitions(
  { cloud, repository, settings }: BackupContext,
  staged: StagedRequest,
  clone: TableRef,
  waiting: RunOptions,
): Promise<StagedRequest> {
  const { request, plan } = staged;
  const where = { project: plan.project, location: plan.location, labels: { app: settings.applicationName } };
  const [table, cloned, live, last] = await Promise.all([
    cloud.tables.findTable(clone),
    listPartitions(cloud.bigquery, clone, where, waiting),
    listPartitions(cloud.bigquery, request.table, where, waiting),
    lastBackup(repository, request),
  ]);
  if (!table?.cloneDefinition?.cloneTime) throw new Refusal("notFound", `Clone ${formatName(clone)} is gone.`);
  const { rows, bytes, definition } = contentsOf(table, true);
  const listedRows = String(cloned.reduce((sum, partition) => sum + BigInt(partition.rows), 0n));
  if (listedRows !== rows) {
    const message = `BigQuery lists ${listedRows} rows in the partitions of a table of ${rows}. If this lasts, turn gcs_incremental off.`;
    throw new Refusal("partitionsUnlisted", message);
  }

  // The columns may have changed between the plan and the clone.
  const isAsPlanned = shapeOf(definition.schema.fields) === shapeOf(plan.contents.definition.schema.fields);
  const fingerprint = isAsPlanned ? plan.fingerprint : undefined;
  const isSameSet = fingerprint?.partitions !== undefined && fingerprint.partitions === last?.fingerprint?.partitions;
  const base = isSameSet && !last?.lost?.isPruned ? last : undefined;
  const instant = Date.parse(table.cloneDefinition.cloneTime);
  const stored = await listExportFiles(cloud.storage, base ? fileSetsOf(base) : []);
  const previous = base?.partitions ?? [];
  const { schema } = isAsPlanned ? plan.contents.definition : definition;
  const contents = { ...plan.contents, rows, bytes, exact: true, definition: { ...plan.contents.definition, schema } };
  return {
    ...staged,
    plan: { ...plan, instant: isoTime(instant), fingerprint, contents },
    partitions: planPartitions({ cloned, live, instant, folder: placeName(plan.place), previous, stored }),
  };
}
