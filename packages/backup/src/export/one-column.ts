import {
  type BackupRequest,
  type Contents,
  type ExportOptions,
  everyRow,
  isIngestionPartitioned,
  quoteTable,
  Refusal,
  writesBlankLines,
} from "@bqbm/core";
import { queryRows } from "@bqbm/gcp";
import type { BackupContext } from "../take/method.ts";
import type { SourcePlan } from "../take/source.ts";

/**
 * In a CSV file of one column a NULL is a blank line, which a load skips. A restore puts those rows back by their
 * number, so the record needs the exact count.
 * @throws Refusal where no count would tell how many there are, or which partition they belong in.
 */
export async function withExactRows(
  { cloud, settings }: BackupContext,
  { table, isDryRun }: BackupRequest,
  plan: SourcePlan & { options: ExportOptions; isPartitionWise: boolean },
): Promise<Contents> {
  const { contents, options, isPartitionWise, project, location, instant } = plan;
  const { definition } = contents;
  if (!writesBlankLines(options, definition.schema.fields)) return contents;
  const isUncountable = !contents.exact && contents.bufferedRows !== undefined;
  if (isPartitionWise ? isIngestionPartitioned(definition) : isUncountable) {
    throw new Refusal(
      "blankLines",
      `gcs_snapshot_format is ${options.format}, but this table has only one column, and its NULL rows would not ` +
        "restore. Use AVRO, PARQUET or JSON.",
    );
  }
  if (contents.exact || isPartitionWise || isDryRun) return contents;
  const filter = definition.requirePartitionFilter ? ` WHERE ${everyRow(definition)}` : "";
  const sql = `SELECT COUNT(*) FROM ${quoteTable(table)} FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${Date.parse(instant)})${filter}`;
  const [[rows] = []] = await queryRows(cloud.bigquery, {
    project,
    location,
    sql,
    labels: { app: settings.applicationName },
  });
  return rows ? { ...contents, rows, exact: true } : contents;
}
