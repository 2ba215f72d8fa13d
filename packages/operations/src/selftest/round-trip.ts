import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import {
  type Column,
  definitionDifferences,
  EXPORT_FORMATS,
  formatName,
  MINUTE_MS,
  Refusal,
  type Settings,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import { planRestore, runRestore, storeRestore } from "@bqbm/recovery";
import { Repository } from "@bqbm/repository";
import { settingsOf } from "../config/stored.ts";
import { prepareRunHere, runHere } from "../runs/run-here.ts";
import { awkwardTable } from "./awkward-table.ts";
import type { Lab } from "./lab.ts";
import type { ScratchPlan } from "./scratch.ts";

type PolicyFields = Record<string, string>;

const SNAPSHOT: PolicyFields = { backup_method: "BigQuery Snapshot" };

const exportAs = (format: string): PolicyFields => ({
  backup_method: "GCS Snapshot",
  gcs_snapshot_format: format,
  ...(format.startsWith("AVRO") && { gcs_avro_use_logical_types: "true" }),
  ...(format.startsWith("CSV") && { gcs_csv_delimiter: ",", gcs_csv_export_header: "true" }),
});

/** Each way to back a table up, by its name in the report. */
export const METHODS: Record<string, PolicyFields> = {
  snapshot: SNAPSHOT,
  ...Object.fromEntries(EXPORT_FORMATS.map((format) => [format, exportAs(format)])),
  AVRO_without_logical_types: { ...exportAs("AVRO"), gcs_avro_use_logical_types: "false" },
  incremental: { ...exportAs("AVRO_SNAPPY"), gcs_incremental: "true" },
};

const sourceFor = ({ datasets: { main } }: ScratchPlan, name: string): TableRef => ({
  project: main.project,
  dataset: main.dataset,
  table: `awkward_${name}`,
});

/**
 * The scratch bucket stands in for all of the host's buckets, so that a real catalog is left alone. All runs have the
 * same settings, since one may finish a request that another has staged.
 */
function settingsFor(plan: ScratchPlan): Settings {
  const { project, bucket, datasets } = plan;
  const policyOf = (method: PolicyFields): PolicyFields => ({
    backup_cron: "0 0 0 * * *",
    backup_time_travel_offset_days: "0",
    backup_storage_project: project,
    backup_operation_project: project,
    ...(method.gcs_snapshot_format
      ? { gcs_snapshot_storage_location: `gs://${bucket}/exports/` }
      : { bq_snapshot_storage_dataset: datasets.main.dataset, bq_snapshot_expiration_days: "1" }),
    ...method,
  });
  const overrides = Object.entries(METHODS).map(([name, method]) => [
    formatName(sourceFor(plan, name)),
    policyOf(method),
  ]);
  const fallback_policy = { default_policy: policyOf(SNAPSHOT), table_overrides: Object.fromEntries(overrides) };
  // Settings need a scheduler, though nothing fires this one.
  const payload = { datasets_include_list: [formatName(datasets.main)] };
  const schedulers = [{ name: "selftest", cron: "0 0 * * *", payload }];
  // Under a name of its own, its exports pass by the log sink of a deployment in this project.
  const variables = { project, application_name: "bqbm_selftest", schedulers, fallback_policy };
  const buckets = { policies: bucket, flags: bucket, catalog: bucket };
  return { ...settingsOf(variables), buckets, cloneDataset: datasets.clones.dataset };
}

/** A value with the detail taken off that a restore's plan may say is lost. */
function blurred(value: unknown, { type }: Column): unknown {
  if (value === null || value === "") return null;
  if (type === "FLOAT") return Math.fround(Number(value));
  return type === "TIMESTAMP" ? BigInt(String(value)) / 1000n : value;
}

export interface RoundTripResult {
  /** The columns that came back changed, although the plan said nothing of it. */
  changed: string[];
  /** Those that changed as the plan announced. */
  announced: string[];
}

export function compareRows(
  fields: Column[],
  before: unknown[][],
  after: unknown[][],
  warnings: string[],
): RoundTripResult {
  const comparison: RoundTripResult = { changed: [], announced: [] };
  const named = new Set(warnings.join(" ").split(/\W+/));
  for (const [index, column] of fields.entries()) {
    const [was, is] = [before.map((row) => row[index]), after.map((row) => row[index])];
    if (isDeepStrictEqual(was, is)) continue;
    const blur = (values: unknown[]): unknown[] => values.map((value) => blurred(value, column));
    const isAnnounced = named.has(column.name) && isDeepStrictEqual(blur(was), blur(is));
    comparison[isAnnounced ? "announced" : "changed"].push(column.name);
  }
  return comparison;
}

async function backUp({ context }: Lab, table: TableRef, method: PolicyFields): Promise<void> {
  const { cloud, now, scratch, signal } = context;
  const settings = settingsFor(scratch.plan);
  const host = { cloud, now, settings, repository: new Repository(cloud, settings, now) };
  if (method.gcs_incremental) scratch.adopt("clones");
  const run = prepareRunHere(host, { tables: [formatName(table)] });
  const { counts, failures, unfinished } = await runHere(host, run, { signal, silenceMs: 10 * MINUTE_MS });
  if (counts.backedUp === 1) return;
  throw new Refusal("backupFailed", [...failures, ...unfinished][0]?.cause ?? "The run took no backup.");
}

/** @returns The plan's warnings. */
async function restore(
  { context }: Lab,
  source: TableRef,
  to: TableRef,
  from: "snapshot" | "export",
): Promise<string[]> {
  const { cloud, now, scratch, signal } = context;
  const host = { cloud, now, catalogBucket: scratch.plan.bucket };
  const plan = await planRestore(host, { selections: [{ source, to }], from });
  const { restored, tables } = await runRestore(host, await storeRestore(host, plan), { signal });
  if (restored !== 1) throw new Refusal("restoreFailed", tables[0]?.message ?? "The plan restored nothing.");
  return plan.tables.flatMap(({ warnings }) => warnings);
}

/** Backs the awkward table up as `bqbm run` does, restores it as `bqbm restore` does, and compares the two. */
export async function roundTrip(lab: Lab, name: string): Promise<RoundTripResult> {
  const method = METHODS[name] ?? {};
  const { scratch } = lab.context;
  const [copy] = await Promise.all([lab.freeName(), scratch.bucket()]);
  const source = sourceFor(scratch.plan, name);
  const { definition, rows } = awkwardTable(!name.startsWith("CSV"));
  const { at } = await lab.table(definition, rows, source);
  // A run takes its tables as of this machine's time, which must not lie before the rows.
  await sleep(Math.min(Math.max(at + 1 - lab.context.now(), 0), MINUTE_MS), undefined, { signal: lab.context.signal });

  await backUp(lab, source, method);
  const warnings = await restore(lab, source, copy, method.gcs_snapshot_format ? "export" : "snapshot");

  const [expected, actual] = [await lab.get(source), await lab.get(copy)].map((each) =>
    tableDefinitionSchema.parse(each),
  );
  if (!expected || !actual || definitionDifferences(expected, actual).length > 0) {
    return { changed: ["the schema or the layout"], announced: [] };
  }
  return compareRows(expected.schema.fields, await lab.rows(source), await lab.rows(copy), warnings);
}
