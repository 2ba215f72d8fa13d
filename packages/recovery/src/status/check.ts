import {
  type BackupSummary,
  compileScope,
  coverageOf,
  DAY_MS,
  type DatasetRef,
  formatName,
  formatProblems,
  groupBy,
  hasShrunk,
  isInScope,
  isPermanent,
  type LossReport,
  type Method,
  messageOf,
  methodState,
  methodsOf,
  type NameScope,
  pathSegment,
  shorteningNote,
  type TableRef,
  withRule,
} from "@bqbm/core";
import {
  type DatasetFindings,
  type DatasetLosses,
  type DatasetReader,
  type Examination,
  IN_ORDER_BYTES,
  ListedTableFiles,
  type PolicyLookup,
  type RepositoryContext,
  type RuleHistoryReader,
  type TableFilesReader,
  unlessNewer,
  whatIsBroken,
} from "@bqbm/repository";
import pMap, { pMapSkip } from "p-map";
import { DefinitionsCheck } from "../definitions/status.ts";
import { LossFinder, openLossReports } from "../losses/finder.ts";
import type { DatasetWork } from "./datasets.ts";
import { type InventoryEntry, takeInventory } from "./inventory.ts";
import { briefly, livingTable, newestOf, type TableReport, type Unlisted, withLosses } from "./report.ts";
import {
  type Heartbeat,
  isLiving,
  judgeMethod,
  lastInState,
  type MethodFacts,
  type Recorded,
  withRecord,
} from "./verdict.ts";

/** Only files that a listing cannot answer for, such as the original tool's, are read one by one. */
const READS_AT_ONCE = 8;

/** A run goes through all records once a day. */
const TRUSTED_FOR_MS = 2 * DAY_MS;

/** Several datasets are gone through at once, each in order. */
const LISTING_BYTES = 2 * IN_ORDER_BYTES;

interface LivingTable {
  ref: TableRef;
  methods: MethodFacts[];
  notes: string[];
  isPolicyBroken: boolean;
  /** A last backup that its state names may be gone. */
  isMissingBackup: boolean;
}

type RecordedTable = { source: TableRef } & Partial<Record<Method, Recorded>>;

/** Collects the verdicts on one dataset after another. */
export class StatusCheck {
  readonly tables: TableReport[] = [];
  readonly unlisted: Unlisted[] = [];
  readonly losses: LossReport[] = [];
  snapshots = 0;
  readonly now: number;
  readonly schedulers: Heartbeat[];
  readonly definitions: DefinitionsCheck;
  private readonly readFiles: TableFilesReader;
  private readonly readHistory: RuleHistoryReader;
  private readonly readLosses: DatasetReader<DatasetLosses>;
  private readonly finder: LossFinder;
  private readonly reasons = new Map<string, string>();

  constructor(
    private readonly context: RepositoryContext,
    private readonly policies: PolicyLookup,
    private readonly named?: NameScope,
    private readonly isApart?: boolean,
    private readonly isBrief?: boolean,
  ) {
    const { cloud, settings, repository } = context;
    this.now = context.now();
    this.readFiles = new ListedTableFiles(cloud.storage, repository).fromNow(LISTING_BYTES);
    this.readHistory = repository.rules.ofTablesFromNow();
    this.readLosses = repository.catalog.losses.fromNow();
    this.finder = new LossFinder(context, policies, named);
    this.schedulers = settings.schedulers
      .filter(({ trigger }) => !trigger.isDryRun)
      .map(({ cron, trigger }) => ({ cron, scope: compileScope(trigger.scope) }));
    this.definitions = new DefinitionsCheck(context, policies, this.schedulers, named, isApart);
  }

  get unchecked(): Unlisted[] {
    return this.finder.unchecked ? [{ scope: "the backups in storage", reason: this.finder.unchecked }] : [];
  }

  /** A dataset that cannot be looked into keeps the losses that runs have noticed. */
  async giveUp(dataset: DatasetRef, error: unknown): Promise<void> {
    this.unlisted.push({ scope: formatName(dataset), reason: messageOf(error) });
    const { losses = [], isGone = false } = (await this.readLosses(dataset).catch(() => undefined)) ?? {};
    const wanted = losses.filter(({ table }) => isInScope(this.named, { ...dataset, table }));
    this.losses.push(...openLossReports({ dataset, losses: wanted, isGone, expiries: [] }, this.now, this.isApart));
  }

  /** All its records are gone through only where no run has lately, or where the question is about this dataset. */
  async examine(
    dataset: DatasetRef,
    given: Pick<Examination, "living" | "suspects" | "catalogued"> = {},
  ): Promise<Pick<DatasetFindings, "losses" | "vanished">> {
    try {
      const document = await this.readLosses(dataset);
      const isThorough =
        this.named?.dataset !== undefined || !(Date.parse(document.examinedAt ?? "") > this.now - TRUSTED_FOR_MS);
      const found = await this.finder.examine(
        dataset,
        document,
        isThorough ? { living: given.living } : { suspects: [], ...given },
      );
      this.losses.push(...openLossReports(found, this.now, this.isApart));
      return found;
    } catch (error) {
      await this.giveUp(dataset, error);
      return { losses: [], vanished: [] };
    }
  }

  async visit(work: DatasetWork): Promise<void> {
    const { cloud, repository } = this.context;
    // A list of losses that cannot be read is reported below.
    const { definitions: state = {}, losses: known = [] } =
      (await this.readLosses(work.dataset).catch(() => undefined)) ?? {};
    const inventory = await takeInventory(cloud.tables, repository.catalog, work, state.version !== undefined);
    const { tables, missing, catalogued } = inventory;
    const defined = await this.definitions.visit(work, state, inventory).catch((error: unknown) => {
      this.unlisted.push({ scope: `definitions of ${formatName(work.dataset)}`, reason: messageOf(error) });
      return new Map<string, TableReport>();
    });
    const plain = tables.filter(({ type }) => type === "TABLE");
    const read = async ({ ref }: InventoryEntry): Promise<LivingTable | typeof pMapSkip> => {
      const leaveOut = (reason: string): unknown => this.unlisted.push({ scope: formatName(ref), reason });
      return (await unlessNewer(() => this.factsOf(ref), leaveOut)) ?? pMapSkip;
    };
    const living = await pMap(plain, read, { concurrency: READS_AT_ONCE });

    const isInDoubt = ({ ref, methods }: LivingTable): boolean =>
      !catalogued ||
      methods.some((facts) =>
        catalogued.has(pathSegment(ref.table)) ? !isLiving(lastInState(facts), this.now) : facts.state.backup,
      );
    const doubtful = new Set(living.filter(isInDoubt).map(({ ref }) => ref.table));
    const records = await this.recordsOf(work.dataset, [...doubtful, ...missing]);
    // A run may have been cut off between recording a backup and noting the loss that it shows.
    const noted = groupBy(known, ({ table }) => table);
    const hasUnnotedShrinkage = ({ ref, methods }: LivingTable): boolean =>
      methods.some(
        ({ state }) =>
          hasShrunk(state) && !noted.get(ref.table)?.some(({ badAt }) => badAt >= (state.backup?.instant ?? "")),
      );
    const suspects = living
      .filter((each) => each.isMissingBackup || records.has(pathSegment(each.ref.table)) || hasUnnotedShrinkage(each))
      .map(({ ref }) => ref.table);
    const found = await this.examine(work.dataset, { living: inventory.living, suspects, catalogued });
    const losses = groupBy(found.losses, ({ table }) => table);
    // A backup that is gone protects nothing, even where that is no open loss, as under `loss_keep_days = 0`.
    const bereft = found.vanished.map(({ source }) => source.table);
    for (const table of bereft) doubtful.add(table);
    for (const [key, table] of await this.recordsOf(work.dataset, bereft, found.vanished)) records.set(key, table);
    const add = (table: string, report: TableReport): void => {
      const whole = withLosses(report, losses.get(table), this.now);
      this.tables.push(this.isBrief ? briefly(whole) : this.sharingReasons(whole));
    };

    for (const { ref, methods, notes, isPolicyBroken } of living) {
      const recordedFor = (method: Method): Recorded | undefined =>
        doubtful.has(ref.table) ? (records.get(pathSegment(ref.table))?.[method] ?? {}) : undefined;
      const verdicts = methods.map((facts) => judgeMethod({ ...facts, recorded: recordedFor(facts.method) }));
      const report = livingTable(formatName(ref), verdicts, notes);
      add(ref.table, isPolicyBroken ? { ...report, isPolicyBroken } : report);
    }
    for (const table of tables) {
      if (table.type === "SNAPSHOT" && !work.named.has(table.ref.table)) this.snapshots++;
      else if (table.type !== "TABLE") this.tables.push(defined.get(table.ref.table) ?? notCoverable(table));
    }
    for (const table of missing) {
      const recorded =
        records.get(pathSegment(table)) ?? (losses.has(table) ? { source: { ...work.dataset, table } } : undefined);
      const reason = "It does not exist, and has no backups. Check its spelling and letter case.";
      const definition = defined.get(table);
      if (recorded) add(recorded.source.table, sourceDeleted(recorded, this.now));
      else if (definition) this.tables.push(definition);
      else if (work.named.has(table)) this.unlisted.push({ scope: formatName({ ...work.dataset, table }), reason });
    }
  }

  /** Most tables have one of a few reasons, so each text is kept once. */
  private sharingReasons(report: TableReport): TableReport {
    for (const each of [report, ...report.methods]) {
      each.reason = this.reasons.get(each.reason) ?? each.reason;
      this.reasons.set(each.reason, each.reason);
    }
    return report;
  }

  private async factsOf(table: TableRef): Promise<LivingTable> {
    const { settings } = this.context;
    const folders = (): Promise<string[]> => this.policies.foldersOf(table.project);
    const { state, file } = await this.readFiles(table);
    const { policy, problems, isFileBroken } = await this.policies.of(table, { state, file });
    const grace = { now: this.now, graceDays: settings.retentionGraceDays };
    const note =
      problems.length > 0
        ? `${whatIsBroken({ isFileBroken })}, and not used: ${formatProblems(problems)}`
        : policy.retention && shorteningNote(withRule(await this.readHistory(table), policy, grace), grace);
    const heartbeats: string[] = [];
    for (const { cron, scope } of this.schedulers) {
      if ((await coverageOf(scope, table, folders)) === "covered") heartbeats.push(cron);
    }
    const isThere = (method: Method): Promise<boolean> =>
      this.finder.stored
        .seemsThere(table, method, methodState(state.value, method), this.now)
        .catch((error: unknown) => {
          if (!isPermanent(error)) throw error;
          this.finder.onUnchecked(error);
          return true;
        });
    let isMissingBackup = false;
    for (const method of methodsOf(policy)) isMissingBackup ||= !(await isThere(method));
    const common = { policy, heartbeats, now: this.now };
    return {
      ref: table,
      isMissingBackup,
      methods: methodsOf(policy).map((method) => ({ ...common, method, state: methodState(state.value, method) })),
      notes: note ? [note] : [],
      isPolicyBroken: problems.length > 0,
    };
  }

  /** @param vanished Take the place of their records, which do not say so yet. */
  private async recordsOf(
    dataset: DatasetRef,
    tables: string[],
    vanished: BackupSummary[] = [],
  ): Promise<Map<string, RecordedTable>> {
    const gone = new Map(vanished.map((backup) => [backup.id, backup]));
    const records = new Map<string, RecordedTable>();
    const listed = this.context.repository.catalog.listSome(dataset, tables, ({ uri, message }) =>
      this.unlisted.push({ scope: uri, reason: message }),
    );
    for await (const backup of listed) {
      const { source, place } = backup;
      const table = records.get(pathSegment(source.table)) ?? { source };
      table[place.method] = withRecord(table[place.method] ?? {}, gone.get(backup.id) ?? backup, this.now);
      records.set(pathSegment(source.table), table);
    }
    return records;
  }
}

function notCoverable({ ref, type }: InventoryEntry): TableReport {
  const reason = `It is of type ${type}. BigQuery can snapshot and export only tables that it stores.`;
  return { table: formatName(ref), status: "notCoverable", reason, methods: [], notes: [] };
}

function sourceDeleted(recorded: RecordedTable, now: number): TableReport {
  const lasts = [recorded.snapshot?.last, recorded.export?.last];
  const recoveryPoint = newestOf(lasts.map((last) => (isLiving(last, now) ? last?.instant : undefined)));
  const reason = recoveryPoint ? "It is gone, and can be restored." : "It is gone, and no whole backup is left.";
  return { table: formatName(recorded.source), status: "sourceDeleted", reason, recoveryPoint, methods: [], notes: [] };
}
