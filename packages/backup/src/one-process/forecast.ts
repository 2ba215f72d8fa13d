// BigQuery allows 100 looks a second. Looking first at the tables that have probably changed lets their jobs, and then
// the day's upkeep, run while the others wait their turn. Every table is still looked at.
import { type BackupRequest, formatName, groupBy, methodState, type TableRef } from "@bqbm/core";
import { allItems, type LastWriteOf, recentWrites } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import type { Engine } from "../engine.ts";

/** Fewer tables of a project are looked at in ten seconds, which leaves a query little to gain. */
const MIN_TABLES = 1000;
/** Projects come one after another, a few at a time. */
const MAX_PROJECTS = 32;
const LABELS = { app: "bqbm_forecast" };

interface Project {
  /** Those asked about, until there are enough. */
  tables: Set<string>;
  byDataset: Map<string, LastWriteOf>;
}

export class Forecast {
  /** The tables under way that BigQuery has noted no write to. */
  private readonly quiet = new Set<string>();
  private readonly projects = new LRUCache<string, Project>({
    max: MAX_PROJECTS,
    memoMethod: () => ({ tables: new Set(), byDataset: new Map() }),
  });
  private readonly ended = new AbortController();

  constructor(private readonly engine: Pick<Engine, "cloud" | "settings">) {}

  get quietCount(): number {
    return this.quiet.size;
  }

  /** Until BigQuery has answered, or if it may not be asked, a table is expected to do as it did last time. */
  expectsChange({ table, method, state, policy, isForceRun, isDryRun }: BackupRequest): boolean {
    const { backup } = methodState(state.value, method);
    if (!backup?.fingerprint || isForceRun || isDryRun || policy.fields.backup_only_if_changed !== "true") return true;
    const { tables, byDataset } = this.projects.memo(table.project);
    if (tables.size <= MIN_TABLES && tables.add(formatName(table)).size > MIN_TABLES)
      this.ask(table.project, byDataset).catch(() => undefined);
    const writtenAt = byDataset.get(table.dataset)?.(table);
    if (writtenAt === undefined) return !backup.unchangedUntil;
    if (writtenAt > Date.parse(backup.instant)) return true;
    this.quiet.add(formatName(table));
    return false;
  }

  onTableDone(table: TableRef): void {
    if (this.quiet.size > 0) this.quiet.delete(formatName(table));
  }

  /** Stops waiting for answers. */
  close(): void {
    this.ended.abort();
  }

  private async ask(project: string, byDataset: Project["byDataset"]): Promise<void> {
    const { cloud, settings } = this.engine;
    const datasets = await allItems((pageToken) => cloud.tables.listDatasets(project, pageToken));
    const askIn = async ([location, group]: [string, typeof datasets]): Promise<void> => {
      const where = { project: settings.project, location, labels: LABELS };
      const lastWriteOf = await recentWrites(cloud.bigquery, project, where, { signal: this.ended.signal });
      for (const { ref } of group) byDataset.set(ref.dataset, lastWriteOf);
    };
    await Promise.all([...groupBy(datasets, ({ location }) => location)].map(askIn));
  }
}
