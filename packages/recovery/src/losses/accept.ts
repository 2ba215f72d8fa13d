import {
  type BackupSummary,
  type DatasetRef,
  expiryChanges,
  groupBy,
  isOpenLoss,
  isoTime,
  type Loss,
  type LossReport,
  type NameScope,
  reportDefinitionLosses,
  type TableRef,
  togetherByScope,
} from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import { annotateBackup, checkReason, markLost, type RepositoryContext, withPolicies } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { acceptDefinitionLosses, droppedDefinitions } from "../definitions/accept.ts";
import type { PresentDefinitions } from "../definitions/losses.ts";
import { recordExpiry } from "../prune/expiry.ts";
import { datasetsToExamine, type FoundLosses, LossFinder, openLossReports } from "./finder.ts";

export interface AcceptPlan {
  /** What is to be closed. */
  losses: LossReport[];
  datasets: (FoundLosses & { closing: Loss[] })[];
  definitions: PresentDefinitions[];
}

/**
 * Finds the open losses in a scope, also those that no run has noticed yet.
 * @param isMeant Takes only some losses of tables, and none of views or routines.
 */
export function planAccept(
  context: RepositoryContext,
  scope: NameScope,
  isMeant?: (loss: Loss) => boolean,
): Promise<AcceptPlan> {
  return withPolicies(context, async (policies) => {
    const finder = new LossFinder(context, policies, scope);
    const examine = async (dataset: DatasetRef): Promise<AcceptPlan["datasets"][number]> => {
      const found = await finder.examine(dataset, await context.repository.catalog.losses.read(dataset));
      return {
        ...found,
        closing: found.losses.filter((loss) => isOpenLoss(loss, context.now()) && isMeant?.(loss) !== false),
      };
    };
    const all = await pMap(await datasetsToExamine(context, scope), examine, { concurrency: CALLS_AT_ONCE });
    const datasets = all.filter(({ closing }) => closing.length > 0);
    const definitions = isMeant ? [] : await droppedDefinitions(context, scope);
    const isApart = scope.table !== undefined;
    const losses = [
      ...datasets.flatMap((found) => openLossReports({ ...found, losses: found.closing }, context.now())),
      ...definitions.flatMap(({ dataset, losses, isGone }) => reportDefinitionLosses(dataset, losses, isGone, isApart)),
    ];
    return { datasets, definitions, losses: togetherByScope(losses) };
  });
}

/**
 * Closes the losses of a plan, and no others. If it is cut short, the last good backups only last longer.
 * @param by Who accepts them.
 */
export async function acceptLosses(
  context: RepositoryContext,
  plan: AcceptPlan,
  by: string,
  reason?: string,
): Promise<void> {
  checkReason(reason);
  await context.repository.audit.around(
    { action: "accept", by, what: "Accept losses", reason, items: plan.losses.map(({ what }) => what) },
    () => closeLosses(context, plan, by, reason),
    () => "Done.",
  );
}

async function closeLosses(context: RepositoryContext, plan: AcceptPlan, by: string, reason?: string): Promise<void> {
  const accepted = { at: isoTime(context.now()), by, reason };
  const { catalog } = context.repository;
  for (const found of plan.definitions) await acceptDefinitionLosses(context, found, accepted);
  for (const { dataset, losses, closing, vanished } of plan.datasets) {
    const closed = new Map(closing.map((loss): [Loss, Loss] => [loss, { ...loss, status: "accepted", accepted }]));
    const tables = groupBy(losses, ({ table }) => table);
    const isClosing = (table: string): boolean => tables.get(table)?.some((loss) => closed.has(loss)) === true;
    const after = losses.map((loss) => closed.get(loss) ?? loss).filter(({ table }) => isClosing(table));
    await pMap(
      vanished.filter(({ source }) => isClosing(source.table)),
      (backup) => markLost(context.repository, backup),
      { concurrency: CALLS_AT_ONCE },
    );
    await catalog.losses.update(dataset, (stored) => {
      // A loss that a run has noticed since the plan was shown stays open.
      const isNewer = (loss: Loss): boolean =>
        loss.status === "open" &&
        !tables.get(loss.table)?.some(({ kind, badAt }) => kind === loss.kind || badAt >= loss.badAt);
      return {
        ...stored,
        losses: [
          ...stored.losses.filter((loss) => !isClosing(loss.table)),
          ...after,
          ...stored.losses.filter((loss) => isClosing(loss.table) && isNewer(loss)),
        ],
      };
    });
    await pMap(
      groupBy(after, ({ table }) => table),
      ([table, own]) => tellBackups(context, { ...dataset, table }, own, accepted.at),
      { concurrency: CALLS_AT_ONCE },
    );
  }
}

/** Notes the acceptance with the last good backups, and takes back the life that their snapshots were lent. */
async function tellBackups(
  context: RepositoryContext,
  source: TableRef,
  losses: Loss[],
  acceptedAt: string,
): Promise<void> {
  const {
    cloud,
    repository: { catalog },
    settings,
    now,
  } = context;
  const backups: BackupSummary[] = [];
  for (const { kind, badAt, accepted, lastGood } of losses) {
    if (accepted?.at !== acceptedAt) continue;
    for (const { id, instant } of lastGood) {
      const record = await annotateBackup({ cloud, catalog }, { source, id, instant }, (current) => ({
        accepted: [...(current.accepted ?? []).filter((note) => note.kind !== kind), { ...accepted, kind, badAt }],
      }));
      if (record) backups.push(record);
    }
  }
  for (const { backup, from, to } of expiryChanges(losses, losses, backups, {
    now: now(),
    graceDays: settings.retentionGraceDays,
  })) {
    if (from === undefined || backup.place.method !== "snapshot") continue;
    await recordExpiry(context, backup, Date.parse(to));
    await changeExpiry(cloud.bigquery, backup.place.table, (present) =>
      present === Date.parse(from) ? Date.parse(to) : present,
    );
  }
}
