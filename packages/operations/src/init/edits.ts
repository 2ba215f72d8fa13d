// The changes that `init` makes to the variables. All else stays as its author wrote it.
import { formatName, formatPayload, type Scheduler } from "@bqbm/core";
import type { Variables } from "../config/stored.ts";
import { withEntries } from "./scopes.ts";
import type { SourceDataset } from "./sources.ts";

/** A run would fail on each of their tables, day after day. */
export function withoutUnfit(schedulers: Scheduler[], sources: SourceDataset[]): Scheduler[] {
  return schedulers.map((scheduler) => {
    const unfit = sources.filter((source) => source.unfitBecause && source.schedulers.includes(scheduler.name));
    const datasetExcludeList = unfit.map(({ dataset }) => formatName(dataset));
    return unfit.length > 0 ? withEntries(scheduler, { datasetExcludeList }) : scheduler;
  });
}

/** @param before The schedulers as they were read from the variables. */
export function withSchedulers(variables: Variables, before: Scheduler[], after: Scheduler[]): Variables {
  const written = variables.schedulers as unknown[];
  const schedulers = after.map(
    (each) =>
      written[before.indexOf(each)] ?? { name: each.name, cron: each.cron, payload: formatPayload(each.trigger) },
  );
  return { ...variables, schedulers };
}

export function withSnapshotsOnly(variables: Variables, tables: string[]): Variables {
  if (tables.length === 0) return variables;
  const fallback = variables.fallback_policy as { table_overrides?: Record<string, object> };
  const overrides = { ...fallback.table_overrides };
  for (const table of tables)
    overrides[table] = { ...(overrides[table] ?? { inherit: true }), backup_method: "BigQuery Snapshot" };
  return { ...variables, fallback_policy: { ...fallback, table_overrides: overrides } };
}
