import {
  type BackupSummary,
  byKey,
  DAY_MS,
  type DatasetRef,
  type DefinitionsSummary,
  datasetName,
  definitionsAsOf,
  erasureOf,
  formatName,
  groupBy,
  InputError,
  isAbsence,
  isExtensionDue,
  isInScope,
  isoTime,
  keepsLastGood,
  type Loss,
  lockSpans,
  messageOf,
  Refusal,
  type ResourceRef,
  type TableRef,
  timeText,
  type UnchangedUntil,
  vaultWants,
} from "@bqbm/core";
import type { ObjectLock } from "@bqbm/gcp";
import {
  bySource,
  byTable,
  type CopySummary,
  type DatasetLosses,
  DEFINITIONS_SUMMARY,
  ListedTableFiles,
  lockedUntil,
  noteVaultUsed,
  type RepositoryContext,
  recordSync,
  type SyncNote,
  VAULT_ROOTS,
  type VaultDocument,
  vaultOf,
} from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { readErasures } from "../erase/erasures.ts";
import { didCount, type TaskResult, type UpkeepContext, type UpkeepTask } from "../upkeep/task.ts";
import type { SyncContext } from "./context.ts";
import { copyBackup, extendCopy } from "./copy.ts";
import { SnapshotExporter } from "./export-snapshot.ts";
import { type Pair, pairs } from "./pairs.ts";

const MAX_STORED_PROBLEMS = 20;

export interface SyncOptions {
  /** Count what there is to do, and change nothing. */
  dryRun?: boolean;
  signal?: AbortSignal;
  onProgress?(tables: number): void;
}

export interface SyncReport {
  ok: boolean;
  bucket: string;
  lockDays: number;
  isLocked: boolean;
  /** The tables that the vault has a current copy of. */
  tables: number;
  /** Backups, and versions of datasets' definitions. */
  copied: number;
  copiedDefinitions: number;
  /** Copies whose locks were extended. */
  extended: number;
  optedOut: number;
  /** Of all copies in the vault. */
  bytes: number;
  problems: string[];
}

/** Brings the vault in line with the catalog. It can be cut off at any point, and repeated. */
export async function syncVault(given: RepositoryContext, options: SyncOptions = {}): Promise<SyncReport> {
  const { cloud, now } = given;
  const startedAt = isoTime(now());
  const vault = vaultOf(given);
  if (!vault) throw new InputError("No vault is set. Make one: bqbm vault init gs://BUCKET --lock-days 30");
  const bucket = await cloud.storage.findBucket(vault.bucket);
  const lockDays = Number(bucket?.retentionPolicy?.retentionPeriod) / (DAY_MS / 1000);
  if (!bucket?.objectRetention || !(lockDays > 0)) {
    const fault = bucket ? "does not lock its objects" : "does not exist";
    throw new Refusal("noVault", `The vault gs://${vault.bucket} ${fault}. Run \`bqbm vault init\` on it.`);
  }
  const isLocked = bucket.retentionPolicy?.isLocked === true;
  const { newDays, extendedDays } = lockSpans(lockDays);
  const lockFor = (days: number): ObjectLock => ({
    mode: isLocked ? "Locked" : "Unlocked",
    retainUntilTime: isoTime(now() + days * DAY_MS),
  });
  const context: SyncContext = {
    ...given,
    vault,
    hasKey: Boolean(bucket.encryption?.defaultKmsKeyName),
    marks: await vault.erasures(),
    erasures: await readErasures(cloud, given.repository.catalog.bucket),
    exporter: new SnapshotExporter(given, options.signal),
    signal: options.signal,
    lockFromNow: () => lockFor(newDays),
    extendedLock: () => lockFor(extendedDays),
    isLockedAsWanted: ({ retention }) => !isLocked || retention?.mode === "Locked",
    needsExtension: (object) => isExtensionDue(Date.parse(lockedUntil(object)), lockDays, now()),
  };
  if (!options.dryRun) await noteVaultUsed(given, vault);
  const sync = new Sync(context, options);
  await sync.run();
  const { counts, problems } = sync;
  const facts = { bucket: vault.bucket, lockDays, isLocked };
  if (!options.dryRun) {
    await vault.addSyncNote(sync.note(), context.lockFromNow(), context.needsExtension);
    await recordSync(given, {
      ...{ ...facts, startedAt, finishedAt: isoTime(now()), storageClass: bucket.storageClass ?? "STANDARD" },
      ...{ tables: counts.tables, bytes: counts.bytes, behind: problems.length },
      problems: problems.slice(0, MAX_STORED_PROBLEMS),
    });
  }
  return { ok: problems.length === 0, ...facts, ...counts, problems };
}

export const vaultTask: UpkeepTask = {
  name: "vault",
  async run(context: UpkeepContext): Promise<TaskResult> {
    if (!context.settings.vault) return { counts: {}, summary: "", problems: [] };
    // What the run has yet to store would wait a day for its copy.
    await context.runUnderWay?.();
    const { copied, copiedDefinitions, extended, problems } = await syncVault(context, { signal: context.signal });
    const summary = didCount("locked", copied, "new backup");
    return { counts: { copied, copiedDefinitions, extended }, summary: summary && `${summary} in the vault`, problems };
  },
};

/** Copies of a table may share files, which then count once. */
const bytesOf = (copies: VaultDocument<CopySummary>[]): number =>
  copies.reduce((total, { summary }, index) => total + (index === 0 ? summary.storedBytes : summary.addedBytes), 0);

class Sync {
  readonly counts = { tables: 0, copied: 0, copiedDefinitions: 0, extended: 0, optedOut: 0, bytes: 0 };
  readonly problems: string[] = [];
  private readonly unchanged: (UnchangedUntil & { id: string })[] = [];
  private readonly losses = new Map<string, Loss[]>();
  private readonly definitions = new Map<string, SyncNote["definitions"][string]>();

  constructor(
    private readonly context: SyncContext,
    private readonly options: SyncOptions,
  ) {}

  async run(): Promise<void> {
    const { cloud, repository, vault, settings } = this.context;
    const { catalog, definitions } = repository;
    const tell = (message: string): void => void this.problems.push(message);
    this.problems.push(...this.context.erasures.unreadable);
    const [lossesOfTable, lossesOfDataset] = [catalog.losses.ofTablesFromNow(), catalog.losses.fromNow()];
    const stateOf = new ListedTableFiles(cloud.storage, repository).statesFromNow();
    const hasOptedOut = async (table: TableRef): Promise<boolean> =>
      settings.vault?.optOutScopes.some((scope) => isInScope(scope, table)) === true &&
      (await stateOf(table)).value.policy?.fields.vault_opt_out === "true";

    const backups = byTable(catalog.list(undefined, ({ message }) => tell(message)));
    await this.each(pairs(backups, bySource(vault.copies())), async (pair) => {
      const table = pair.source as TableRef;
      this.counts.bytes += bytesOf(pair.inVault);
      if (await hasOptedOut(table)) this.counts.optedOut++;
      else await this.table(pair, await lossesOfTable(table));
      this.options.onProgress?.(this.counts.tables);
    });
    const versions = definitions.byDataset(undefined, {
      onNewer: tell,
      onDamaged: (uri) => tell(`${uri} is damaged.`),
    });
    await this.each(pairs(versions, bySource(vault.definitions())), async (pair) =>
      this.dataset(pair, await lossesOfDataset(pair.source as DatasetRef)),
    );
  }

  /** In an order of its own, so that a note that says the same is the same. */
  note(): SyncNote {
    const unchanged = this.unchanged.sort((a, b) => a.id.localeCompare(b.id));
    return {
      formatVersion: 1,
      unchanged: [...groupBy(unchanged, ({ runId, instant }) => runId + instant).values()].map((group) => ({
        ...{ runId: group[0].runId, instant: group[0].instant },
        ids: group.map(({ id }) => id),
      })),
      definitions: Object.fromEntries([...this.definitions].sort(byKey)),
      losses: Object.fromEntries(
        [...this.losses.keys()]
          .sort()
          .map((name) => [name, this.losses.get(name)?.sort((a, b) => a.table.localeCompare(b.table)) ?? []]),
      ),
    };
  }

  /** One that fails does not stop the others. */
  private async each<T extends { source: ResourceRef }>(
    all: AsyncIterable<T>,
    sync: (one: T) => Promise<void>,
  ): Promise<void> {
    const attempt = async (one: T): Promise<void> => {
      this.context.signal?.throwIfAborted();
      await sync(one).catch((error) => this.fail(one.source, error));
    };
    await pMap(all, attempt, { concurrency: CALLS_AT_ONCE });
    this.context.signal?.throwIfAborted();
  }

  private async table(
    { source, inCatalog, inVault }: Pair<BackupSummary, VaultDocument<CopySummary>>,
    losses: Loss[],
  ): Promise<void> {
    const { marks, now, isLockedAsWanted } = this.context;
    const { backups, goodTimes } = vaultWants(inCatalog, losses, now());
    const noted = losses.filter((loss) => isAbsence(loss) || keepsLastGood(loss, now()));
    if (noted.length > 0) {
      const name = datasetName(source as TableRef);
      this.losses.set(name, this.losses.get(name) ?? []);
      this.losses.get(name)?.push(...noted);
    }
    const copies = inVault.toSorted((a, b) => Date.parse(a.object.timeCreated) - Date.parse(b.object.timeCreated));
    // What is there comes first, so that a new backup that cannot be copied costs no old copy its lock.
    for (const goodAt of goodTimes) {
      const last = inVault.findLast(({ summary }) => summary.instant <= goodAt && !erasureOf(marks, summary));
      const same = copies.filter(({ summary }) => summary.instant === last?.summary.instant);
      if (last && !(await this.keep(same))) this.problems.push(`${formatName(source)}: Its last good copy is damaged.`);
    }
    const hold = async (backup: BackupSummary): Promise<void> => {
      // A snapshot and an export of one instant hold the same rows.
      const same = copies.filter(
        ({ summary, object }) => summary.instant === backup.instant && isLockedAsWanted(object),
      );
      const kept = await this.keep(same);
      if (!kept && this.mayBeErased(backup)) return;
      const id = kept?.summary.id ?? (await this.copy(backup, inVault));
      if (backup.unchangedUntil) this.unchanged.push({ ...backup.unchangedUntil, id });
      const mark = erasureOf(marks, backup);
      if (mark) {
        throw new Refusal(
          "erased",
          `Its copy was marked as erased at ${timeText(mark.markedAt)}, but the catalog still has the backup. Run that erase again. ` +
            "If nobody ran one, the vault's writer may be in other hands.",
        );
      }
      if (backup === backups[0]) this.counts.tables++;
    };
    // A loss's last good backup that cannot be copied must not keep the newest one out.
    for (const backup of backups.toReversed())
      if (!this.isLeftByErase(backup)) await hold(backup).catch((error) => this.fail(source, error));
  }

  private fail(source: ResourceRef, error: unknown): void {
    this.problems.push(`${formatName(source)}: ${messageOf(error)}`);
  }

  /**
   * What an erase has not finished with is neither copied nor locked for longer. An erase marks the vault before it
   * deletes, so where its record cannot be read, only the copies with a mark are left to lapse.
   */
  private isLeftByErase(backup: { source: ResourceRef; instant: string }): boolean {
    const { source, instant } = backup;
    const erasure = this.context.erasures.of(source, instant);
    if (!erasure) return false;
    if (erasure.isUnreadable) return erasureOf(this.context.marks, backup) !== undefined;
    this.problems.push(
      `${formatName(source)}: Its backup as of ${timeText(instant)} is to be gone: ${erasure.text}. Run that erase again.`,
    );
    return true;
  }

  /** A new copy could not be deleted again, so it waits until the record is mended. The sync's problems name that. */
  private mayBeErased({ source, instant }: { source: ResourceRef; instant: string }): boolean {
    return this.context.erasures.of(source, instant) !== undefined;
  }

  /** @returns The first of a backup's copies that is whole, now locked for long enough. */
  private async keep(copies: VaultDocument<CopySummary>[]): Promise<VaultDocument<CopySummary> | undefined> {
    for (const copy of copies) {
      if (!this.context.needsExtension(copy.object)) return copy;
      if (!this.options.dryRun && (await extendCopy(this.context, copy, this.context.extendedLock()))) continue;
      this.counts.extended++;
      return copy;
    }
    return undefined;
  }

  /** While a backup cannot be copied, the copy before it stays locked. */
  private async copy(backup: BackupSummary, inVault: VaultDocument<CopySummary>[]): Promise<string> {
    try {
      if (!this.options.dryRun) {
        const { summary } = await copyBackup(this.context, backup);
        this.counts.bytes += summary.addedBytes;
      }
      this.counts.copied++;
      return backup.id;
    } catch (error) {
      const earlier = inVault.filter(({ summary }) => summary.instant < backup.instant);
      await this.keep(earlier.filter(({ summary }) => !erasureOf(this.context.marks, summary)).reverse());
      throw error;
    }
  }

  private async dataset(
    { source, inCatalog, inVault }: Pair<DefinitionsSummary, VaultDocument<DefinitionsSummary>>,
    { losses, definitions: { goneAt, losses: dropped = [] } = {} }: DatasetLosses,
  ): Promise<void> {
    const { repository, vault, marks, now, isLockedAsWanted, needsExtension, lockFromNow, extendedLock } = this.context;
    this.counts.bytes += inVault.reduce((total, { object }) => total + Number(object.size), 0);
    if (goneAt || dropped.length > 0) this.definitions.set(formatName(source), { goneAt, losses: dropped });
    const held = inVault.filter(({ summary }) => !erasureOf(marks, summary)).map(({ summary }) => summary);
    const good = losses
      .filter((loss) => keepsLastGood(loss, now()))
      .map(({ goodAt }) => Date.parse(goodAt))
      .map((goodAt) => definitionsAsOf(inCatalog, goodAt) ?? definitionsAsOf(held.toReversed(), goodAt));
    const lastHolders = dropped
      .filter(({ status, until }) => status === "open" && Date.parse(until) > now())
      .map(({ version }) => [...inCatalog, ...held].find(({ id }) => id === version));
    for (const version of new Set([inCatalog[0], ...good, ...lastHolders].flatMap((each) => each ?? []))) {
      if (this.isLeftByErase(version)) continue;
      // Erasing a view changes a version's checksum, and the copy that still has the view is left to lapse.
      const copies = inVault.filter(
        ({ summary, object }) =>
          summary.id === version.id && summary.checksum === version.checksum && isLockedAsWanted(object),
      );
      for (const { object } of copies.filter((copy) => needsExtension(copy.object))) {
        if (!this.options.dryRun) await vault.objects.extend(vault.bucket, object, extendedLock());
        this.counts.extended++;
      }
      if (copies.length > 0 || !inCatalog.includes(version) || this.mayBeErased(version)) continue;
      if (!this.options.dryRun) {
        const text = await repository.definitions.textOf(version);
        if (!text) throw new Refusal("damagedRecord", "Its definitions are damaged. `bqbm verify` says more.");
        await vault.add(VAULT_ROOTS.definitions, DEFINITIONS_SUMMARY, version, text, lockFromNow());
        this.counts.bytes += Buffer.byteLength(text);
      }
      this.counts.copiedDefinitions++;
    }
  }
}
