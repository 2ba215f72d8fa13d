// What the vault should hold, when a copy is locked for longer, and when it counts as erased.
import { z } from "zod";
import { type BackupSummary, hasExpired } from "../backup/record.ts";
import { keepsLastGood, type Loss } from "../loss/loss.ts";
import { isInScope, type ResourceRef } from "../names.ts";
import { DAY_MS, isoTimeSchema } from "../time.ts";

/** Upkeep syncs once a day, so this allows for one sync that fails. */
export const VAULT_OVERDUE_MS = 2 * DAY_MS;

/** How the names of a project's staging buckets start. scripts/prepare_vault_source_projects.sh has it too. */
export const stagingBucketPrefix = (project: string): string =>
  `${project.replace(/\W/g, "-").slice(0, 30)}-bqbm-staging-`;

/** The IAM condition that keeps a grant on a project to its staging buckets. */
export const stagingBucketCondition = (project: string): string =>
  `resource.name.startsWith("projects/_/buckets/${stagingBucketPrefix(project)}")`;

/** An order to restore no copy of a scope that is older than `before`. Its copies stay until their locks lapse. */
export const erasureMarkSchema = z.object({
  formatVersion: z.literal(1),
  scope: z.object({ project: z.string(), dataset: z.string().optional(), table: z.string().optional() }),
  before: isoTimeSchema,
  reason: z.string(),
  by: z.string().optional(),
});
export type ErasureMark = z.infer<typeof erasureMarkSchema> & {
  /** Cloud Storage's date, which no writer can choose. */
  markedAt: string;
  /** Its address, if only its name and its date could be read. */
  unreadable?: string;
};

/** The first mark that covers a copy. No mark reaches past its own date, so none can hide the copies still to come. */
export const erasureOf = (
  marks: ErasureMark[],
  { source, instant }: { source: ResourceRef; instant: string },
): ErasureMark | undefined =>
  marks.find(
    ({ scope, before, markedAt }) =>
      isInScope(scope, source) && Date.parse(instant) < Math.min(Date.parse(before), Date.parse(markedAt)),
  );

/**
 * How long a sync locks a new copy, and one that is still current. Most copies are replaced the next day, so a new one
 * gets little more than was asked for. Extending costs a call for each file, so it goes well past that.
 */
export const lockSpans = (lockDays: number): { newDays: number; extendedDays: number } => ({
  newDays: lockDays + 0.5,
  extendedDays: lockDays + Math.min(Math.max(Math.ceil(lockDays / 2), 2), 30),
});

/** Any sync may be the last, so each leaves every current copy locked for at least `lockDays`. */
export function isExtensionDue(lockedUntil: number, lockDays: number, now: number): boolean {
  const daysLeft = (lockedUntil - now) / DAY_MS;
  // No sync locks for longer. Whoever did may have left the files out, so that they would lapse unnoticed.
  const isSuspect = daysLeft > lockSpans(lockDays).extendedDays + 1;
  return isSuspect || daysLeft < lockDays;
}

const currentUntil = ({ instant, unchangedUntil }: BackupSummary): number =>
  Date.parse(unchangedUntil?.instant ?? instant);

/** Of two that are as recent, the export: it only has to be copied. */
const newest = (backups: BackupSummary[]): BackupSummary | undefined =>
  backups.toSorted((a, b) => currentUntil(b) - currentUntil(a) || a.place.method.localeCompare(b.place.method)).at(0);

/** What the vault should hold of one table. */
export interface VaultWants {
  /** The newest backup, then the last good one of each open loss. */
  backups: BackupSummary[];
  /** For each open loss whose last good backup is gone: the vault's last copy up to this time has to do. */
  goodTimes: string[];
}

export function vaultWants(backups: BackupSummary[], losses: Loss[], now: number): VaultWants {
  const usable = backups.filter((backup) => !backup.lost && !hasExpired(backup, now));
  const kept = losses
    .filter((loss) => keepsLastGood(loss, now))
    .map(({ lastGood, goodAt, kind, badAt }) => ({
      // A backup that vanished says nothing against the rows.
      goodAt: kind === "vanished" ? badAt : goodAt,
      backup: newest(usable.filter(({ id }) => kind !== "vanished" && lastGood.some((good) => good.id === id))),
    }));
  return {
    backups: [...new Set([newest(usable), ...kept.map(({ backup }) => backup)])].flatMap((backup) => backup ?? []),
    goodTimes: kept.flatMap(({ backup, goodAt }) => (backup ? [] : goodAt)),
  };
}
