import {
  type CompiledScope,
  compileScope,
  coverageOf,
  type DatasetRef,
  formatName,
  formatProblems,
  isoTime,
  type Method,
  messageOf,
  methodState,
  methodsOf,
  parseFolder,
  parseResource,
  parseTrigger,
  pathSegment,
  shorteningNote,
  type TableRef,
  withRule,
} from "@bqbm/core";
import {
  ListedTableFiles,
  type PolicyLookup,
  type RepositoryContext,
  type RuleHistoryReader,
  type TableFilesReader,
  unlessNewer,
  withPolicies,
} from "@bqbm/repository";
import pMap, { pMapSkip } from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { type DatasetWork, findDatasets } from "./datasets.ts";
import { type Found, takeInventory } from "./inventory.ts";
import { livingTable, newestOf, type StatusReport, summarize, type TableReport, type Unlisted } from "./report.ts";
import { isLiving, judgeMethod, lastInState, type MethodFacts, type Recorded, withRecord } from "./verdict.ts";

export interface StatusOptions {
  /** `folders/NUMBER`, a project, a dataset or a table. By default, all that the schedulers cover. */
  scope?: string;
  onProgress?(tables: number): void;
  /** Gives up once the datasets in hand are done. */
  signal?: AbortSignal;
}

/** Only files that a listing cannot answer for, such as the original tool's, are read one by one. */
const READS_AT_ONCE = 8;

/**
 * Compares what is in BigQuery with what has been backed up. It works from listings: of tables, of their state and
 * policy files, and of the catalog's folders. Records are listed only for tables whose state shows no usable backup.
 */
export async function protectionStatus(context: RepositoryContext, options: StatusOptions = {}): Promise<StatusReport> {
  const { cloud, repository } = context;
  const asked = options.scope === undefined ? undefined : scopeOf(options.scope);
  return withPolicies(context, async (policies) => {
    const { resources } = policies;
    const check = new StatusCheck(context, policies);
    const scopes = asked ? [asked] : check.schedulers.map(({ scope }) => scope);
    const { datasets, unlisted } = await findDatasets({ resources, tables: cloud.tables }, repository.catalog, scopes);
    if (scopes.length === 0) unlisted.push({ scope: "schedulers", reason: "Every scheduler makes dry runs only." });
    else if (datasets.length + unlisted.length === 0) {
      // BigQuery lists a project whose datasets are all forbidden as one that has none.
      const reason = "No dataset was found. Check the spelling, and that you have bigquery.datasets.get there.";
      unlisted.push({ scope: options.scope?.trim() ?? "schedulers", reason });
    }
    const visit = async (work: DatasetWork): Promise<void> => {
      if (options.signal?.aborted) return;
      await check.visit(work).catch((error: unknown) => {
        unlisted.push({ scope: formatName(work.dataset), reason: messageOf(error) });
      });
      options.onProgress?.(check.tables.length);
    };
    await pMap(datasets, visit, { concurrency: CALLS_AT_ONCE });
    options.signal?.throwIfAborted();
    const { tables, snapshots, now } = check;
    return summarize({ at: isoTime(now), tables, snapshots, unlisted: [...unlisted, ...check.unlisted] });
  });
}

export const isFolderName = (text: string): boolean => /^\s*(folders\/|\d+\s*$)/.test(text);

function scopeOf(text: string): CompiledScope {
  const including = (list: string, name: string): CompiledScope => compileScope(parseTrigger({ [list]: [name] }).scope);
  if (isFolderName(text)) return including("folderIncludeList", parseFolder(text.trim()));
  const ref = parseResource(text);
  const level = ref.table ? "table" : ref.dataset ? "dataset" : "project";
  return including(`${level}IncludeList`, formatName(ref));
}

interface LivingTable {
  ref: TableRef;
  methods: MethodFacts[];
  notes: string[];
}

type RecordedTable = { source: TableRef } & Partial<Record<Method, Recorded>>;

/** Collects the verdicts on one dataset after another. */
class StatusCheck {
  readonly tables: TableReport[] = [];
  readonly unlisted: Unlisted[] = [];
  snapshots = 0;
  readonly now: number;
  readonly schedulers: { cron: string; scope: CompiledScope }[];
  private readonly readFiles: TableFilesReader;
  private readonly readHistory: RuleHistoryReader;

  constructor(
    private readonly context: RepositoryContext,
    private readonly policies: PolicyLookup,
  ) {
    const { cloud, settings, repository } = context;
    this.now = context.now();
    this.readFiles = new ListedTableFiles(cloud.storage, repository).fromNow();
    this.readHistory = repository.rules.ofTablesFromNow();
    this.schedulers = settings.schedulers
      .filter(({ trigger }) => !trigger.isDryRun)
      .map(({ cron, trigger }) => ({ cron, scope: compileScope(trigger.scope) }));
  }

  async visit(work: DatasetWork): Promise<void> {
    const { cloud, repository } = this.context;
    const { tables, missing, catalogued } = await takeInventory(cloud.tables, repository.catalog, work);
    const plain = tables.filter(({ type }) => type === "TABLE");
    const read = async ({ ref }: Found): Promise<LivingTable | typeof pMapSkip> => {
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

    for (const { ref, methods, notes } of living) {
      const recordedFor = (method: Method): Recorded | undefined =>
        doubtful.has(ref.table) ? (records.get(pathSegment(ref.table))?.[method] ?? {}) : undefined;
      const verdicts = methods.map((facts) => judgeMethod({ ...facts, recorded: recordedFor(facts.method) }));
      this.tables.push(livingTable(formatName(ref), verdicts, notes));
    }
    for (const table of tables) {
      if (table.type === "SNAPSHOT" && !work.named.has(table.ref.table)) this.snapshots++;
      else if (table.type !== "TABLE") this.tables.push(notCoverable(table));
    }
    for (const table of missing) {
      const recorded = records.get(pathSegment(table));
      const reason = "It does not exist, and has no backups. Check its spelling and letter case.";
      if (recorded) this.tables.push(sourceDeleted(recorded, this.now));
      else if (work.named.has(table)) this.unlisted.push({ scope: formatName({ ...work.dataset, table }), reason });
    }
  }

  private async factsOf(table: TableRef): Promise<LivingTable> {
    const { settings } = this.context;
    const folders = (): Promise<string[]> => this.policies.foldersOf(table.project);
    const { state, file } = await this.readFiles(table);
    const { policy, problems } = await this.policies.of(table, { state, file });
    const grace = { now: this.now, graceDays: settings.retentionGraceDays };
    const note =
      problems.length > 0
        ? `Its policy file is broken, and not used: ${formatProblems(problems)}`
        : policy.retention && shorteningNote(withRule(await this.readHistory(table), policy, grace), grace);
    const heartbeats: string[] = [];
    for (const { cron, scope } of this.schedulers) {
      if ((await coverageOf(scope, table, folders)) === "covered") heartbeats.push(cron);
    }
    const common = { policy, heartbeats, now: this.now };
    return {
      ref: table,
      methods: methodsOf(policy).map((method) => ({ ...common, method, state: methodState(state.value, method) })),
      notes: note ? [note] : [],
    };
  }

  private async recordsOf(dataset: DatasetRef, tables: string[]): Promise<Map<string, RecordedTable>> {
    const records = new Map<string, RecordedTable>();
    const listed = this.context.repository.catalog.listSome(dataset, tables, ({ uri, message }) =>
      this.unlisted.push({ scope: uri, reason: message }),
    );
    for await (const backup of listed) {
      const { source, place } = backup;
      const table = records.get(pathSegment(source.table)) ?? { source };
      table[place.method] = withRecord(table[place.method] ?? {}, backup, this.now);
      records.set(pathSegment(source.table), table);
    }
    return records;
  }
}

function notCoverable({ ref, type }: Found): TableReport {
  const reason = `It is of type ${type}. BigQuery can snapshot and export only tables that it stores.`;
  return { table: formatName(ref), status: "notCoverable", reason, methods: [], notes: [] };
}

function sourceDeleted(recorded: RecordedTable, now: number): TableReport {
  const lasts = [recorded.snapshot?.last, recorded.export?.last];
  const recoveryPoint = newestOf(lasts.map((last) => (isLiving(last, now) ? last?.instant : undefined)));
  const reason = recoveryPoint ? "It is gone, and can be restored." : "It is gone, and no whole backup is left.";
  return { table: formatName(recorded.source), status: "sourceDeleted", reason, recoveryPoint, methods: [], notes: [] };
}
