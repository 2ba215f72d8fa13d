// What a loss is. Runs, status, restore, prune and the console all ask here.

import { type BackupSummary, hasExpired, lastRunOf, mayBePartial } from "../backup/record.ts";
import type { Method } from "../policy/policy.ts";
import { DAY_MS, isoTime, timeText } from "../time.ts";
import { isShortLived } from "./families.ts";
import { isAbsence, type Loss, noteOfLastGood } from "./loss.ts";
import {
  countedAt,
  findShrinkages,
  HABIT_SPAN_MS,
  isHalved,
  type RowCount,
  routineUntil,
  rowsOf,
} from "./shrinkage.ts";

const METHODS: Method[] = ["snapshot", "export"];

export interface LossFacts {
  /** Its name within its dataset. */
  table: string;
  /** All its records. */
  backups: BackupSummary[];
  /** What was stored about it before. */
  known: Loss[];
  /** Left out where nobody has looked: what is known of a drop, or of leaving the scope, then stays as it is. */
  presence?: "inScope" | "outOfScope" | "dropped";
  /** Why it counts as out of scope, where that is not the schedulers' doing. */
  why?: string;
  /** The table's rows right now. */
  liveRows?: bigint;
  /** From its state, which may tell of a backup that has no record. */
  lastBackupAt?: string;
  /** Those of its policy. By default, both. */
  methods?: Method[];
  /** `loss_keep_days`. */
  keepDays: number;
  /** `retention_deleted_source_days`, which wins for a dropped table. */
  deletedSourceDays?: number;
  now: number;
}

/** A loss as the facts show it, before what was known of it is taken in. */
type Finding = Omit<Loss, "table" | "noticedAt" | "until"> & { routineUntil?: number };

const timeOf = Date.parse;
const isClosedByDecision = ({ status }: Loss): boolean => status === "accepted" || status === "lapsed";

/** All that is worth storing about one table: its losses, open or closed, and its routine events. */
export function findLosses(given: LossFacts): Loss[] {
  const { now } = given;
  const known = [...given.known, ...acceptedOnRecord(given)].map((loss) => withDeadline(loss, given));
  const facts = { ...given, known };
  const findings = [...shrinkages(facts), ...absence(facts)];
  const isWatched =
    facts.presence !== "dropped" || findings.some(({ kind, status }) => kind === "dropped" && status === "open");
  const found = [...findings, ...(isWatched ? vanished(facts) : [])].map((finding) => withHistory(finding, facts));

  const isSettled = (loss: Loss): boolean =>
    isClosedByDecision(loss) || (isAbsence(loss) && (loss.status !== "open" || !facts.presence));
  const isFoundAgain = (loss: Loss): boolean => found.some((each) => isSame(loss, each));
  const others = known.flatMap((loss): Loss[] => {
    if (isSettled(loss)) return [loss];
    if (isFoundAgain(loss)) return [];
    const back = facts.liveRows === undefined ? undefined : { at: isoTime(now), rows: String(facts.liveRows) };
    return [loss.status === "open" ? { ...loss, status: "recovered", back } : loss];
  });
  const isWorthKeeping = (loss: Loss): boolean =>
    loss.status === "open" ||
    isClosedByDecision(loss) ||
    (isAbsence(loss) && loss.status === "routine") ||
    Math.max(timeOf(loss.badAt), timeOf(loss.back?.at ?? loss.badAt)) > now - HABIT_SPAN_MS ||
    // Its last good backups may still have to give back the life that they were lent.
    timeOf(loss.until) > now;
  const isDouble = (loss: Loss): boolean => others.some((other) => other.status === "recovered" && isSame(other, loss));
  return [...others, ...found.filter((loss) => loss.status === "open" || !isDouble(loss))]
    .filter(isWorthKeeping)
    .sort((a, b) => timeOf(a.badAt) - timeOf(b.badAt));
}

/** A dropped table that comes back with few rows is still the same loss. */
function isSame(known: Loss, found: Pick<Loss, "kind" | "goodAt" | "badAt">): boolean {
  if (known.kind === "vanished" || found.kind === "vanished")
    return known.kind === found.kind && known.status === "open";
  if (isAbsence(found as Loss)) return isAbsence(known) && known.status === "open";
  return known.kind !== "leftScope" && found.goodAt < known.badAt && found.badAt > known.goodAt;
}

/** An acceptance is also noted on the last good backups, from where it outlives the host project. */
function acceptedOnRecord({ backups, known, table }: LossFacts): Loss[] {
  const notes = new Map(
    backups.flatMap((backup) =>
      (backup.accepted ?? []).map((note) => [note.kind + note.badAt, { note, backup }] as const),
    ),
  );
  return [...notes.values()]
    .filter(({ note }) => !known.some(({ accepted }) => accepted?.at === note.at))
    .map(({ note: { kind, badAt, ...accepted }, backup }) => ({
      table,
      kind,
      status: "accepted",
      goodAt: backup.instant,
      badAt,
      noticedAt: badAt,
      until: accepted.at,
      lastGood: [],
      accepted,
    }));
}

function withDeadline(loss: Loss, { keepDays, deletedSourceDays, now }: LossFacts): Loss {
  if (loss.status !== "open") return loss;
  const days = (loss.kind === "dropped" ? deletedSourceDays : undefined) ?? keepDays;
  const until = timeOf(loss.noticedAt) + Math.round(days * DAY_MS);
  return { ...loss, until: isoTime(until), status: until > now ? "open" : "lapsed" };
}

function withHistory({ routineUntil: patience = 0, ...finding }: Finding, facts: LossFacts): Loss {
  const { table, known, now, keepDays } = facts;
  const before = known.find(
    (loss) =>
      !isClosedByDecision(loss) && isSame(loss, finding) && (loss.status === "open" || finding.status !== "open"),
  );
  const lent = new Map(
    known
      .flatMap(({ lastGood }) => lastGood)
      .toReversed()
      .map((note) => [note.id, note]),
  );
  const lastGood = finding.lastGood.map((note) => lent.get(note.id) ?? note);
  // Found only now, long after its last backup has gone: there is nothing to keep, and nothing new to tell.
  const isHistory = lastGood.length === 0 && timeOf(finding.goodAt) < now - keepDays * DAY_MS;
  const noticedAt = before?.noticedAt ?? (isHistory ? finding.goodAt : isoTime(now));
  const badAt = before && isAbsence(finding as Loss) ? before.badAt : finding.badAt;
  // A day more, so that the last good backup is still there when the routine turns into a loss.
  const until =
    patience > now && Number.isFinite(patience) ? isoTime(patience + DAY_MS) : (before?.until ?? finding.badAt);
  const loss = withDeadline({ ...finding, table, badAt, noticedAt, until, lastGood }, facts);
  return loss.status === "routine" && patience === Number.POSITIVE_INFINITY ? { ...loss, status: "recovered" } : loss;
}

/** By each method, the newest of these that can be restored. */
function lastGoodOf(backups: BackupSummary[], now: number): Loss["lastGood"] {
  const usable = backups.filter((backup) => !backup.lost && !hasExpired(backup, now) && !mayBePartial(backup));
  const newestFirst = usable.toSorted((a, b) => timeOf(b.instant) - timeOf(a.instant));
  return METHODS.flatMap((method) => newestFirst.find(({ place }) => place.method === method) ?? []).map(
    noteOfLastGood,
  );
}

/** What happened before this time has been accepted, or has lapsed. */
export function settledBefore(
  losses: Loss[],
  isCounted: (loss: Loss) => boolean = ({ kind }) => kind !== "vanished",
): number {
  return Math.max(
    0,
    ...losses.filter((loss) => isClosedByDecision(loss) && isCounted(loss)).map(({ badAt }) => timeOf(badAt)),
  );
}

/** Known losses add their counts, so that they are found again after their backups have been pruned. */
function rowCounts({ backups, known, liveRows, now }: LossFacts): RowCount[] {
  const floor = settledBefore(known);
  const counts: RowCount[] = [];
  const add = (time: number, rows: bigint | string | undefined, life?: RowCount["life"]): void => {
    if (rows !== undefined && time >= floor) counts.push({ time, rows: BigInt(rows), life });
  };
  for (const backup of backups) add(countedAt(backup), rowsOf(backup), backup.sourceLife);
  for (const { status, kind, goodAt, rows } of known)
    if (kind !== "dropped" || status === "open") add(timeOf(goodAt), rows);
  for (const { badAt, rowsAfter, back } of known) {
    add(timeOf(badAt), rowsAfter);
    if (back) add(timeOf(back.at), back.rows);
  }
  add(Math.trunc(now), liveRows);
  return counts;
}

function shrinkages(facts: LossFacts): Finding[] {
  const { backups, now } = facts;
  const all = findShrinkages(rowCounts(facts));
  return all.map((shrinkage) => {
    const { good, bad, refill, recovery } = shrinkage;
    const patience = recovery ? undefined : routineUntil(shrinkage, all, now);
    const isRoutine = patience !== undefined && patience > now;
    const back = recovery ?? refill;
    const wasGood = (backup: BackupSummary): boolean =>
      countedAt(backup) <= good.time && !isHalved(good.rows, rowsOf(backup) ?? good.rows);
    return {
      kind: bad.rows === 0n ? "emptied" : "halved",
      status: recovery ? "recovered" : isRoutine ? "routine" : "open",
      goodAt: isoTime(good.time),
      badAt: isoTime(bad.time),
      rows: String(good.rows),
      rowsAfter: String(bad.rows),
      lastGood: lastGoodOf(backups.filter(wasGood), now),
      why: isRoutine ? "it empties and fills again as a habit" : undefined,
      back: back && { at: isoTime(back.time), rows: String(back.rows) },
      routineUntil: isRoutine ? patience : undefined,
    };
  });
}

export const wasScheduled = ({ sourceLife, runId }: BackupSummary): boolean =>
  sourceLife ? !sourceLife.isUnscheduled : runId.endsWith("-H");

function absence({ table, presence, why, backups, known, lastBackupAt, now }: LossFacts): Finding[] {
  if (presence === undefined || presence === "inScope") return [];
  // A backup that somebody asked for by name does not show that the table was ever in a scheduler's scope.
  const sightings = presence === "outOfScope" ? backups.filter(wasScheduled) : backups;
  const newest = sightings.toSorted((a, b) => lastRunOf(a) - lastRunOf(b)).at(-1);
  const open = known.find((loss) => isAbsence(loss) && loss.status === "open");
  const lastSeen = Math.max(
    newest ? lastRunOf(newest) : 0,
    lastBackupAt && sightings.length === backups.length ? timeOf(lastBackupAt) : 0,
    open ? timeOf(open.goodAt) : 0,
  );
  const excused = known
    .filter((loss) => isAbsence(loss) && loss.status === "routine")
    .map(({ badAt }) => timeOf(badAt));
  if (lastSeen <= Math.max(settledBefore(known, isAbsence), ...excused)) return [];

  const expiresAt = newest?.sourceLife?.expiresAt;
  const lastAway = Math.max(
    0,
    ...known.filter((loss) => isAbsence(loss) && loss !== open).map(({ badAt }) => timeOf(badAt)),
  );
  const createdAt = backups
    .filter((backup) => lastRunOf(backup) > lastAway)
    .map(({ sourceLife, instant }) => timeOf(sourceLife?.createdAt ?? instant));
  const isDropped = presence === "dropped";
  // A drop that was noticed before the table's own expiration time stays a loss after it.
  const hasExpiredItself = isDropped && open?.kind !== "dropped" && expiresAt !== undefined && timeOf(expiresAt) <= now;
  const rows = newest && rowsOf(newest);
  return [
    {
      kind: isDropped ? "dropped" : "leftScope",
      status: hasExpiredItself ? "routine" : "open",
      goodAt: isoTime(lastSeen),
      badAt: isoTime(Math.max(now, lastSeen)),
      rows: isDropped && rows !== undefined ? String(rows) : open?.rows,
      lastGood: lastGoodOf(backups, now),
      why: hasExpiredItself ? `it reached its own expiration time, ${timeText(expiresAt)}` : why,
      wasShortLived: (isDropped && isShortLived(table, createdAt, lastSeen)) || undefined,
    },
  ];
}

/** The data is back once a newer backup by the same method is there. */
function vanished({ backups, known, methods = METHODS, now }: LossFacts): Finding[] {
  if (!backups.some(({ lost }) => lost)) return [];
  const settled = known.filter((loss) => loss.kind === "vanished" && isClosedByDecision(loss));
  const [gone] = methods
    .flatMap(
      (method) =>
        backups
          .filter(({ place, lost }) => place.method === method && !lost?.isPruned)
          .sort((a, b) => lastRunOf(a) - lastRunOf(b))
          .at(-1) ?? [],
    )
    .filter(
      (backup) =>
        backup.lost &&
        !hasExpired(backup, timeOf(backup.lost.at)) &&
        !settled.some(({ badAt }) => timeOf(badAt) >= lastRunOf(backup)),
    );
  if (!gone?.lost) return [];
  const { at: badAt, cause: why } = gone.lost;
  return [{ kind: "vanished", status: "open", goodAt: gone.instant, badAt, lastGood: lastGoodOf(backups, now), why }];
}
