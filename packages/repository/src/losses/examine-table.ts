import {
  type BackupRecord,
  type BackupSummary,
  findLosses,
  groupBy,
  guardedBackups,
  hasExpired,
  isAbsence,
  isPermanent,
  isShrinkage,
  keepsLastGood,
  type Loss,
  type LossFacts,
  lastRunOf,
  methodsOf,
  policyOf,
  rowsOf,
  type TableRef,
  wasScheduled,
} from "@bqbm/core";
import { contentsOf } from "@bqbm/gcp";
import type { RepositoryContext } from "../repository.ts";
import { EXPIRY_MARGIN_MS, type StoredBackups } from "../stored-backups.ts";
import { originalSnapshot } from "./original.ts";

/** What the examiner can find out beyond the catalog. The tagger can find out nothing. */
export interface Lookups {
  /** When each table of the dataset was created; or that the dataset is gone; or why it cannot be listed. */
  living?: Map<string, number> | "gone" | { unreachable: string };
  isCovered(table: TableRef): Promise<boolean>;
  /** Counts the rows of each table that is examined, and not only of those with an open loss. */
  isLive?: boolean;
  /** To see that last backups, and last good ones, are there. */
  stored?: StoredBackups;
  /** A backup that may not be looked for counts as there. */
  onUnchecked?(error: Error): void;
}

interface TableHistory {
  ref: TableRef;
  backups: BackupSummary[];
  known: Loss[];
}

export interface TableFindings {
  losses: Loss[];
  /** The snapshots that any of its losses names. */
  kept: BackupSummary[];
  vanished: BackupSummary[];
  adopted: BackupRecord[];
}

export async function examineTable(
  context: RepositoryContext,
  history: TableHistory,
  lookups: Lookups,
  budget: { confirmations: number },
): Promise<TableFindings> {
  const { cloud, repository, settings, now } = context;
  const { ref, known } = history;
  const seen = await lookAt(context, history, lookups, budget);
  const backups = new Map(history.backups.map((backup) => [backup.id, backup]));
  const isAway = seen.presence !== undefined && seen.presence !== "inScope";
  const lasts = isAway ? [] : lastByMethod(history.backups);
  const check = checker(backups, lookups, now());
  await check(lasts.map(({ id }) => id));

  const vanished = lasts.flatMap(({ id, lost }) => (!lost && backups.get(id)?.lost ? (backups.get(id) ?? []) : []));
  const needsState =
    isAway ||
    known.some(({ status }) => status === "open") ||
    [...backups.values()].some(({ lost }) => lost && !lost.isPruned);
  const state = needsState ? (await repository.states.read(ref)).value : {};
  const original = isAway ? await unlessUnchecked(lookups, originalSnapshot(cloud, ref, state, now())) : undefined;
  const adopted = original && !backups.has(original.id) ? [original] : [];
  for (const record of adopted) backups.set(record.id, record);
  const policy = state.policy && policyOf(state.policy);
  const facts = {
    ...seen,
    table: ref.table,
    known,
    lastBackupAt: [state.snapshot?.lastBackupAt, state.export?.lastBackupAt].filter(Boolean).sort().at(-1),
    methods: policy && methodsOf(policy),
    keepDays: settings.lossKeepDays,
    deletedSourceDays: policy?.retention?.deletedSourceDays,
    now: now(),
  };
  let losses: Loss[];
  // A last good backup that is gone gives way to the one before.
  do losses = findLosses({ ...facts, backups: [...backups.values()] });
  while (await check([...guardedBackups(losses, now()).keys()]));

  const needsImport = (state.export?.uri !== undefined && !state.export.backup) || undefined;
  const named = new Set([...known, ...losses].flatMap(({ lastGood }) => lastGood.map(({ id }) => id)));
  return {
    losses: losses.map((loss) => (loss.status === "open" && isAbsence(loss) ? { ...loss, needsImport } : loss)),
    kept: [...backups.values()].filter(({ id, place }) => named.has(id) && place.method === "snapshot"),
    vanished,
    adopted: adopted.filter(({ id }) => named.has(id)),
  };
}

const lastByMethod = (backups: BackupSummary[]): BackupSummary[] =>
  [...groupBy(backups, ({ place }) => place.method).values()].map((group) =>
    group.reduce((a, b) => (lastRunOf(b) >= lastRunOf(a) ? b : a)),
  );

function unlessUnchecked<T>({ onUnchecked }: Lookups, look: Promise<T>): Promise<T | undefined> {
  return look.catch((error: unknown) => {
    if (!isPermanent(error) || !onUnchecked) throw error;
    return void onUnchecked(error);
  });
}

/** Replaces backups with what storage shows of them, each once. @returns Whether any is gone. */
function checker(
  backups: Map<string, BackupSummary>,
  lookups: Lookups,
  now: number,
): (ids: string[]) => Promise<boolean> {
  const checked = new Set<string>();
  return async (ids) => {
    let isAnyGone = false;
    for (const backup of ids.flatMap((id) => (checked.has(id) ? [] : (backups.get(id) ?? [])))) {
      checked.add(backup.id);
      if (!lookups.stored || backup.lost || hasExpired(backup, now + EXPIRY_MARGIN_MS)) continue;
      const found = (await unlessUnchecked(lookups, lookups.stored.check(backup, now))) ?? backup;
      backups.set(backup.id, found);
      isAnyGone ||= found.lost !== undefined;
    }
    return isAnyGone;
  };
}

/** A look at the table itself confirms a new drop, since a listing may have met a rebuild, and shows whether rows are back. */
async function lookAt(
  { cloud, now }: RepositoryContext,
  { ref, known, backups }: TableHistory,
  { living, isCovered, isLive }: Lookups,
  budget: { confirmations: number },
): Promise<Pick<LossFacts, "presence" | "why" | "liveRows">> {
  if (living === undefined) return {};
  if (living === "gone") return { presence: "dropped" };
  if (!(living instanceof Map))
    return { presence: "outOfScope", why: (await isCovered(ref).catch(() => true)) ? living.unreachable : undefined };
  const isListed = living.has(ref.table);
  const isWorthLook = isListed
    ? isLive || known.some((loss) => keepsLastGood(loss, now()) && (loss.kind === "dropped" || isShrinkage(loss)))
    : !known.some(({ kind, status }) => kind === "dropped" && status !== "recovered") && budget.confirmations-- > 0;
  const table = isWorthLook ? await cloud.tables.findTable(ref) : undefined;
  if (isWorthLook ? table?.type !== "TABLE" : !isListed) return { presence: "dropped" };
  // A table that was only ever backed up by name has no scope to leave.
  const hadScope = backups.length === 0 || backups.some(wasScheduled) || known.some(isAbsence);
  return {
    presence: hadScope && !(await isCovered(ref)) ? "outOfScope" : "inScope",
    liveRows: table && rowsOf(contentsOf(table, true)),
  };
}
