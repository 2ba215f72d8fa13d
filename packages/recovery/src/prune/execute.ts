import {
  type DatasetRef,
  type Decision,
  formatName,
  type Loss,
  messageOf,
  needsLifting,
  placeName,
  Refusal,
  type RuleHistory,
  type TableRef,
  timeText,
} from "@bqbm/core";
import type { PolicyLookup } from "@bqbm/repository";
import { type RepositoryContext, readTableFiles, thisMachine, withPolicies } from "@bqbm/repository";
import pMap from "p-map";
import { type AuditContext, CALLS_AT_ONCE } from "../audit-context.ts";
import { pruneDefinitions } from "../definitions/prune.ts";
import { Inspector } from "../verify/inspect.ts";
import { isGone, isWhole } from "../verify/integrity.ts";
import { verifyBackups } from "../verify/verify.ts";
import { assess } from "./assess.ts";
import { liftExpiry } from "./expiry.ts";
import type { PrunedTable, PrunePlan, PruneProblem } from "./plan.ts";
import { deleteBackups, forget } from "./remove.ts";

export interface PruneResult {
  ok: boolean;
  deleted: number;
  forgotten: number;
  lifted: number;
  /** Versions of definitions. */
  deletedVersions: number;
  /** The plan's own, and what failed since. */
  problems: PruneProblem[];
}

interface Work extends RepositoryContext {
  plan: PrunePlan;
  policies: PolicyLookup;
  readLosses(table: TableRef): Promise<Loss[]>;
  result: PruneResult;
}

/** Carries a plan out. Each table is judged again first, and loses only what both judgements let go. */
export function runPrune(
  context: RepositoryContext,
  plan: PrunePlan,
  onProgress?: (result: PruneResult) => void,
  by: string = `upkeep on ${thisMachine()}`,
): Promise<PruneResult> {
  const versions = plan.definitions.map(({ dataset, versions }) => ({
    table: dataset,
    backups: versions.map((version) => ({ ...version, method: "definitions" })),
  }));
  const items = [...plan.tables, ...versions].flatMap(({ table, backups }) =>
    backups
      .filter(({ action }) => action === "delete")
      .map(
        ({ method, id, instant, reason }) =>
          `${method} ${id} of ${formatName(table)} as of ${timeText(instant)}: ${reason}`,
      ),
  );
  if (items.length === 0) return carryOut(context, plan, onProgress);
  return context.repository.audit.around(
    { action: "prune", by, what: "Prune backups", reason: "the retention rules", items },
    () => carryOut(context, plan, onProgress),
    ({ deleted, deletedVersions }) => `Deleted ${deleted + deletedVersions} of ${items.length}.`,
  );
}

function carryOut(
  context: RepositoryContext,
  plan: PrunePlan,
  onProgress?: (result: PruneResult) => void,
): Promise<PruneResult> {
  const result: PruneResult = {
    ok: true,
    deleted: 0,
    forgotten: 0,
    lifted: 0,
    deletedVersions: 0,
    problems: [...plan.problems],
  };
  const report =
    (ref: DatasetRef | TableRef) =>
    (error: unknown): void =>
      void result.problems.push({ table: formatName(ref), reason: messageOf(error) });

  return withPolicies(context, async (policies) => {
    await pMap(
      newHistories(plan),
      ({ dataset, changes }) => context.repository.rules.update(dataset, changes).catch(report(dataset)),
      {
        concurrency: CALLS_AT_ONCE,
      },
    );
    const readLosses = context.repository.catalog.losses.ofTablesFromNow();
    const busy = plan.tables.filter(({ backups }) => backups.some(({ action }) => action !== "keep"));
    const prune = async (table: PrunedTable): Promise<void> => {
      await pruneTable({ ...context, plan, policies, readLosses, result }, table).catch(report(table.table));
      onProgress?.(result);
    };
    await pMap(busy, prune, { concurrency: CALLS_AT_ONCE });
    await pMap(
      plan.definitions,
      (each) =>
        pruneDefinitions({ ...context, policies }, each, () => result.deletedVersions++).catch(report(each.dataset)),
      { concurrency: CALLS_AT_ONCE },
    );
    return { ...result, ok: result.problems.length === 0 };
  });
}

interface HistoryChanges {
  dataset: DatasetRef;
  changes: Map<string, RuleHistory | undefined>;
}

function newHistories({ tables }: PrunePlan): Iterable<HistoryChanges> {
  const datasets = new Map<string, HistoryChanges>();
  for (const { table, history } of tables.filter(({ isHistoryNew }) => isHistoryNew)) {
    const dataset = { project: table.project, dataset: table.dataset };
    const entry = datasets.get(formatName(dataset)) ?? { dataset, changes: new Map() };
    entry.changes.set(table.table, history);
    datasets.set(formatName(dataset), entry);
  }
  return datasets.values();
}

async function pruneTable(work: Work, { table, backups: planned, history: known }: PrunedTable): Promise<void> {
  const { repository, settings, plan, result } = work;
  let hasUnreadable = false;
  const listed = repository.catalog.backupsOf(table, () => {
    hasUnreadable = true;
  });
  const [backups, files] = await Promise.all([listed, readTableFiles(repository, table)]);
  const effective = await work.policies.of(table, files);
  const grace = { now: work.now(), graceDays: settings.retentionGraceDays };
  const facts = {
    table,
    backups,
    effective,
    known,
    knownLosses: await work.readLosses(table),
    grace,
    acceptsShrinkage: plan.acceptsShrinkage,
    hasUnreadable,
  };
  const { history, decisions, problem } = await assess(work, facts);
  if (problem) throw new Refusal("brokenPolicy", problem);
  const shown = new Map(planned.map(({ id, action }) => [id, action]));
  const agreed = decisions.filter(({ backup, action }) => action === shown.get(backup.id));

  for (const decision of decisions) {
    if (!needsLifting(decision, history, grace.now)) continue;
    if (!(await liftExpiry(work, decision.backup))) await reportLoss(work, decision);
    result.lifted++;
  }
  for (const { backup, action } of agreed) if (action === "forget" && (await forget(work, backup))) result.forgotten++;
  for (const method of ["snapshot", "export"] as const) {
    const isOfMethod = ({ backup }: Decision): boolean => backup.place.method === method;
    // State that still names an older backup is about to be moved on by the tagger, and must not be emptied first.
    const named = files.state.value[method]?.backup;
    const isStateBehind = decisions.some(
      (each) => named && isOfMethod(each) && each.action === "keep" && each.backup.instant > named.instant,
    );
    const doomed = agreed
      .filter(
        (each) => isOfMethod(each) && each.action === "delete" && !(isStateBehind && each.backup.id === named?.id),
      )
      .map(({ backup }) => backup);
    if (doomed.length === 0) continue;
    for (const decision of decisions) if (isOfMethod(decision) && decision.isRelied) await requireWhole(work, decision);
    await deleteBackups(work, { table, method, backups: doomed }, () => result.deleted++);
  }
}

const auditContext = (work: Work): AuditContext => ({
  ...work,
  catalog: work.repository.catalog,
});

/** A record may have outlived its backup, and the older ones are then all that the table has. */
async function requireWhole(work: Work, decision: Decision): Promise<void> {
  const found = await new Inspector(auditContext(work)).inspect(decision.backup);
  if (found && isWhole(found)) return;
  if (found && isGone(found)) return reportLoss(work, decision);
  const place = placeName(decision.backup.place);
  throw new Refusal("unchecked", `${place} could not be checked, so older backups stay. ${found?.reason ?? ""}`);
}

/** Marks what is lost, so that the table is due again and the next prune counts only what it has. */
async function reportLoss(work: Work, { backup }: Decision): Promise<never> {
  await verifyBackups(auditContext(work), { scope: backup.source });
  throw new Refusal("backupLost", `${placeName(backup.place)} was to be kept, but is lost, so older backups stay.`);
}
