// The losses that show when a scope is listed. A dataset whose tables are the same as at the last run costs no call.

import { isDeepStrictEqual } from "node:util";
import { crc32 } from "node:zlib";
import {
  type DatasetRef,
  datasetName,
  groupBy,
  HOUR_MS,
  isoTime,
  isPermanent,
  type KnownState,
  type Loss,
  messageOf,
  methodState,
  ScheduledScope,
  type TableRef,
  type Trace,
} from "@bqbm/core";
import type { ListedTable } from "@bqbm/gcp";
import {
  backedUpDatasets,
  type DatasetLosses,
  type DatasetReader,
  type Examination,
  examineDataset,
  ListedTableFiles,
  listLiving,
  livingOf,
  StoredBackups,
} from "@bqbm/repository";
import pLimit from "p-limit";
import pMap from "p-map";
import type { Engine } from "../engine.ts";
import { noticeLosses } from "./notice.ts";

/** All of a dataset's records and last backups are gone through this often. Under a day, so that a daily run always does. */
const EXAMINE_EVERY_MS = 23 * HOUR_MS;
/** In each location, every run sees that the last backups of so many tables are there. If one is not, it sees to all. */
const SAMPLE_TABLES = 500;

/** A digest of table names that can be added to page by page, in any order. */
export const censusOf = (tables: Iterable<string>, soFar = 0): number =>
  [...tables].reduce((sum, table) => (sum + crc32(table)) % 2 ** 48, soFar);

/** Looks for losses on behalf of one step of the dispatcher. */
export class LossWatch {
  /** Why some backups could not be looked for. */
  unchecked: string | undefined;
  readonly scheduled: ScheduledScope;
  readonly readLosses: DatasetReader<DatasetLosses>;
  private readonly readState: (table: TableRef) => Promise<KnownState>;
  private readonly readNotes: Examination["readNotes"];
  private readonly stored: StoredBackups;
  private readonly lookups: Pick<Examination, "stored" | "isCovered" | "onUnchecked">;
  private readonly sampled = new Map<string, number>();
  /** Shared by all datasets, so that few looks are under way when it turns out that snapshots are hard to find. */
  private readonly whenRoom = pLimit(16);
  private isAlarmed = false;
  private hasExamined = false;

  constructor(
    private readonly engine: Engine,
    private readonly trace: Trace,
    foldersOf: (project: string) => Promise<string[]>,
  ) {
    const { cloud, repository, settings } = engine;
    this.scheduled = new ScheduledScope(settings.schedulers);
    this.readLosses = repository.catalog.losses.fromNow();
    this.readState = new ListedTableFiles(cloud.storage, repository).statesFromNow();
    this.readNotes = repository.catalog.unchanged.fromNow();
    this.stored = new StoredBackups(cloud, repository.catalog);
    this.lookups = {
      stored: this.stored,
      isCovered: (table): Promise<boolean> => this.scheduled.covers(table, () => foldersOf(table.project)),
      onUnchecked: (error): void => this.onUnchecked(error),
    };
  }

  /**
   * Makes due again those of some tables whose last backups have vanished. A failure must not hold up backups, so it
   * leaves them to the daily examination.
   * @returns Their names.
   */
  async checkLastBackups(dataset: DatasetRef, tables: TableRef[], location = ""): Promise<Set<string>> {
    const taken = this.sampled.get(location) ?? 0;
    this.sampled.set(location, taken + tables.length);
    const seesAll = this.isAlarmed;
    const sample = tables.slice(0, seesAll ? undefined : Math.max(SAMPLE_TABLES - taken, 0));
    const suspects = new Set<string>();
    const check = async (table: TableRef): Promise<void> => {
      const { value } = await this.readState(table);
      for (const method of ["snapshot", "export"] as const) {
        const last = methodState(value, method);
        if (!this.isAlarmed && this.stored.isHardToFind(last)) continue;
        if (!(await this.stored.seemsThere(table, method, last, this.engine.now()))) suspects.add(table.table);
      }
    };
    try {
      await this.whenRoom.map(sample, check);
      if (suspects.size === 0) return suspects;
      this.isAlarmed = true;
      const others = seesAll ? [] : tables.filter(({ table }) => !suspects.has(table));
      await this.whenRoom.map(others, check);
      await this.notice(dataset, { suspects: [...suspects] });
    } catch (error) {
      if (isPermanent(error)) this.onUnchecked(error);
    }
    return suspects;
  }

  /** Whether a dataset that has just been listed needs examining. */
  async isDue(dataset: DatasetRef, census: number): Promise<boolean> {
    const stored = await this.readLosses(dataset);
    return this.isOutdated(stored) || stored.census !== String(census);
  }

  /** @param listed Its tables, if they have all just been listed. */
  async examine(dataset: DatasetRef, listed?: ListedTable[]): Promise<{ isGone: boolean }> {
    const { examinedAt, census, scopes, losses: known } = await this.readLosses(dataset);
    const isThorough = this.isOld(examinedAt);
    const living = listed
      ? livingOf(listed)
      : await listLiving(this.engine, dataset).catch((error: unknown) => {
          // For a day the run only fails. After that its backups are kept, as those of any table that is not backed up.
          if (!isPermanent(error) || !isThorough) throw error;
          return { unreachable: messageOf(error) };
        });
    this.hasExamined ||= isThorough;
    const head = {
      examinedAt: isThorough ? isoTime(this.engine.now()) : examinedAt,
      census: living instanceof Map ? String(censusOf(living.keys())) : undefined,
      scopes: this.scheduled.digest,
      isGone: living === "gone" || undefined,
    };
    const isAsBefore = isThorough && listed && head.census === census && head.scopes === scopes;
    if (isAsBefore && (await this.findsNothingNew({ dataset, living, known })))
      this.engine.repository.catalog.losses.noteExamined(dataset, isoTime(this.engine.now()));
    else await this.notice(dataset, { living, suspects: isThorough ? undefined : [] }, head);
    return { isGone: living === "gone" };
  }

  /** Stores that the datasets were examined, where no capture has done so. A failure only has them examined again. */
  async finish(): Promise<void> {
    const { losses } = this.engine.repository.catalog;
    const store = (dataset: DatasetRef): Promise<void> =>
      losses.update(dataset, (stored) => stored).catch(() => undefined);
    await pMap(losses.awaitingUpdate(), store, { concurrency: 16 });
  }

  /**
   * The datasets with backups that a listing has not met, and that need examining: they may have been dropped, or have
   * left the scope.
   * @param wasExpected The listing should have met it.
   * @param isWhole This step sees to the datasets that no listing is expected to meet, too.
   */
  async unmet(
    wasMet: (dataset: DatasetRef) => boolean,
    wasExpected: (dataset: DatasetRef) => boolean,
    isWhole: boolean,
  ): Promise<DatasetRef[]> {
    const due: DatasetRef[] = [];
    const watched = new Set<string>();
    for await (const { project, dataset, ...stored } of this.engine.repository.catalog.losses.all(wasMet)) {
      const ref = project && dataset && { project, dataset };
      if (!ref || wasMet(ref)) continue;
      watched.add(datasetName(ref));
      if ((wasExpected(ref) && !stored.isGone) || (isWhole && this.isOutdated(stored))) due.push(ref);
    }
    // About once a day: those that no run has examined yet, as after an upgrade.
    if (!isWhole || !(this.hasExamined || due.length > 0 || watched.size + this.sampled.size === 0)) return due;
    const known = await backedUpDatasets(this.engine);
    return [...due, ...known.filter((ref) => !wasMet(ref) && !watched.has(datasetName(ref)))];
  }

  private isOld(examinedAt: string | undefined): boolean {
    return examinedAt === undefined || Math.abs(this.engine.now() - Date.parse(examinedAt)) > EXAMINE_EVERY_MS;
  }

  private isOutdated({ examinedAt, scopes }: Pick<DatasetLosses, "examinedAt" | "scopes">): boolean {
    return this.isOld(examinedAt) || scopes !== this.scheduled.digest;
  }

  /** The usual day's examination, from shared listings. They may be out of date, so whatever it finds is looked at again. */
  private async findsNothingNew(what: Pick<Examination, "dataset" | "living" | "known">): Promise<boolean> {
    // The same tables are there, so none that only a state file names has gone.
    const examination = { ...what, ...this.lookups, catalogued: [], readNotes: this.readNotes };
    const { losses, expiries, vanished, adopted } = await examineDataset(this.engine, examination);
    const byTable = (all: Loss[]): Map<string, Loss[]> => groupBy(all, ({ table }) => table);
    return (
      expiries.length + vanished.length + adopted.length === 0 &&
      isDeepStrictEqual(byTable(losses), byTable(what.known))
    );
  }

  private async notice(
    dataset: DatasetRef,
    what: Pick<Examination, "living" | "suspects">,
    head?: Partial<DatasetLosses>,
  ): Promise<void> {
    const { engine, lookups, trace } = this;
    // The shared listing may be older than what this very run has stored since.
    const { losses: known } = await engine.repository.catalog.losses.read(dataset);
    await noticeLosses(engine, { ...what, ...lookups, dataset, known }, trace, head);
  }

  private onUnchecked(error: Error): void {
    if (this.unchecked) return;
    this.unchecked = `Whether the last backups are still there was not checked. ${error.message}`;
    this.trace.warn(this.unchecked);
  }
}
