// BigQuery allows 100 looks a second. Looking first at the tables that have probably changed lets their jobs, and then
// the day's upkeep, run while the others wait their turn. Every table is still looked at.
import { type BackupRequest, formatName, methodState, type TableRef } from "@bqbm/core";
import { type LastWriteOf, recentWrites } from "@bqbm/gcp";
import type { Engine } from "../engine.ts";

/** Fewer are looked at in ten seconds, which leaves a query little to gain. */
const MIN_TABLES = 1000;
const LABELS = { app: "bqbm_forecast" };

export class Forecast {
  /** The tables under way that BigQuery has noted no write to. */
  private readonly quiet = new Set<string>();
  /** By project and location. */
  private readonly places = new Map<string, { asked: number; lastWriteOf?: LastWriteOf }>();
  private readonly ended = new AbortController();

  constructor(private readonly engine: Pick<Engine, "cloud" | "settings">) {}

  get quietCount(): number {
    return this.quiet.size;
  }

  /** Until BigQuery has answered, or if it may not be asked, a table is expected to do as it did last time. */
  expectsChange({ table, method, state, policy, isForceRun, isDryRun }: BackupRequest, location: string): boolean {
    const { backup } = methodState(state.value, method);
    if (!backup?.fingerprint || isForceRun || isDryRun || policy.fields.backup_only_if_changed !== "true") return true;
    const writtenAt = this.askedOf(table.project, location)?.(table);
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

  private askedOf(project: string, location: string): LastWriteOf | undefined {
    const { cloud, settings } = this.engine;
    const key = `${project} ${location}`;
    const place = this.places.get(key) ?? { asked: 0 };
    this.places.set(key, place);
    if (++place.asked === MIN_TABLES + 1) {
      const where = { project: settings.project, location, labels: LABELS };
      recentWrites(cloud.bigquery, project, where, { signal: this.ended.signal }).then(
        (lastWriteOf) => Object.assign(place, { lastWriteOf }),
        () => undefined,
      );
    }
    return place.lastWriteOf;
  }
}
