// BigQuery allows 100 looks a second. Among a run's last tables, those that have probably changed are looked at first, so
// that their jobs, and then the day's upkeep, run while the others wait their turn. Every table is still looked at.
import { type BackupRequest, datasetName, formatName, groupBy, methodState, type TableRef } from "@bqbm/core";
import { allItems, MAX_WRITTEN_TABLES, recentWrites } from "@bqbm/gcp";
import type { Engine } from "../engine.ts";

/** Unless this many tables wait for their look, and as many to begin, the answer would come too late. */
const MIN_TABLES = 400;
/** Each is billed as 10 MB. */
const MAX_DATASETS = 50;
const LABELS = { app: "bqbm_forecast" };

export class Forecast {
  /** The tables under way whose backup may be skipped, and those of them that BigQuery has noted no write to. */
  private readonly skippable = new Set<string>();
  private readonly quiet = new Set<string>();
  private readonly writtenAt = new Map<string, number>();
  private readonly ended = new AbortController();
  private lastTables: ReadonlySet<TableRef> | undefined;

  constructor(private readonly engine: Pick<Engine, "cloud" | "settings">) {}

  get quietCount(): number {
    return this.quiet.size;
  }

  /** @param waiting The tables that have yet to begin, at any moment from now on. */
  onListed(waiting: ReadonlySet<TableRef>): void {
    this.lastTables = waiting;
  }

  /** Where BigQuery has not answered, a table is expected to do as it did last time. */
  expectsChange({ table, method, state, policy, isForceRun, isDryRun }: BackupRequest): boolean {
    const { backup } = methodState(state.value, method);
    if (!backup?.fingerprint || isForceRun || isDryRun || policy.fields.backup_only_if_changed !== "true") return true;
    const name = formatName(table);
    if (this.skippable.add(name).size >= MIN_TABLES && this.lastTables && this.lastTables.size >= MIN_TABLES) {
      this.ask([...this.lastTables].slice(-MAX_WRITTEN_TABLES)).catch(() => undefined);
      this.lastTables = undefined;
    }
    const writtenAt = this.writtenAt.get(name);
    if (writtenAt === undefined) return !backup.unchangedUntil;
    if (writtenAt > Date.parse(backup.instant)) return true;
    this.quiet.add(name);
    return false;
  }

  onTableDone(table: TableRef): void {
    if (this.skippable.size > 0 && this.skippable.delete(formatName(table))) this.quiet.delete(formatName(table));
  }

  /** Stops waiting for answers. */
  close(): void {
    this.ended.abort();
  }

  private async ask(last: TableRef[]): Promise<void> {
    const { cloud, settings } = this.engine;
    const tables = [...groupBy(last, datasetName).values()].slice(-MAX_DATASETS).flat();
    const datasets = await Promise.all(
      [...new Set(tables.map(({ project }) => project))].map((project) =>
        allItems((pageToken) => cloud.tables.listDatasets(project, pageToken)),
      ),
    );
    const locations = new Map(datasets.flat().map(({ ref, location }) => [datasetName(ref), location]));
    const askIn = async ([location, group]: [string, TableRef[]]): Promise<void> => {
      const where = { project: settings.project, location, labels: LABELS };
      const times = await recentWrites(cloud.bigquery, group, where, { signal: this.ended.signal });
      for (const [name, time] of times) this.writtenAt.set(name, time);
    };
    await Promise.all([...groupBy(tables, (table) => locations.get(datasetName(table)))].map(askIn));
  }
}
