import { lockSpans, timeText } from "@bqbm/core";
import type { SyncReport } from "@bqbm/recovery";
import type { VaultState } from "@bqbm/repository";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";
import type { VaultPlan } from "../vault/init.ts";
import { counted } from "./wording.ts";

/** Standard storage in us-central1, for a month. */
const DOLLARS_PER_GIB = 0.02;
const MAX_PROBLEMS_SHOWN = 50;

const sizeText = (bytes: number): string => prettyBytes(bytes, { binary: true });
const costText = (bytes: number): string => `$${((bytes / 2 ** 30) * DOLLARS_PER_GIB).toFixed(2)}`;

export function vaultPlanLines(plan: VaultPlan, host: string): string[] {
  const { bucket, project, location, lockDays, isLocked, writer, tables, logicalBytes, replaces } = plan;
  const days = counted(lockDays, "day");
  const lines = [
    project ? `Create gs://${bucket} in project ${project}, in ${location}.` : `Update gs://${bucket}, in ${location}.`,
    `Grant ${writer} the right to add and read copies and to extend their locks, and no other.`,
    plan.kmsKey
      ? `Encrypt new copies with ${plan.kmsKey}. Whoever disables that key makes them unreadable.`
      : "Leave out, and report, each table or export that has a customer-managed key. --kms-key lets them in.",
    plan.otherLocations.length > 0 &&
      `Keep the rows of tables in ${plan.otherLocations.join(", ")} in ${location} too.`,
    "Whoever can read the bucket can read every row, whatever row access policies and policy tags its table has.",
    replaces && `Stop syncing to gs://${replaces}. Its copies are deleted as their locks lapse.`,
    "",
    ...(isLocked
      ? [
          `Lock it. THIS CANNOT BE UNDONE: nobody, not even an owner, can delete or replace an object in it for ${days},`,
          "shorten that time, or delete the bucket while it holds one. You pay for each copy until then, also after",
          "`bqbm erase`. Google puts a lien on the bucket's project. --unlocked gives a trial instead.",
        ]
      : [
          `This is a trial. Objects are kept for ${days}, but the bucket's administrators can lift that, so it does not`,
          "protect against them. The same command without --unlocked locks it.",
        ]),
    `Each sync leaves every current copy locked for at least ${days}, and one that stays current for up to ${lockSpans(lockDays).extendedDays}.`,
    "",
    `The newest backups of ${counted(tables, "table")} hold ${sizeText(logicalBytes)} before compression. At $${DOLLARS_PER_GIB} a GiB that costs about`,
    `${costText(logicalBytes)} a month if none changes, and ${costText(logicalBytes * (lockDays + 1))} if each gets a whole new backup every day.`,
    "Copies from another location also cost $0.02 to $0.20 a GiB, once each.",
    project === host && "",
    project === host &&
      `Whoever owns ${host} can lift the lien and delete the project, vault and all. Give --vault-project one that others administer.`,
  ];
  return lines.filter((line) => typeof line === "string");
}

export function syncLines(report: SyncReport, isDryRun: boolean): string[] {
  const { bucket, lockDays, isLocked, tables, copied, copiedDefinitions, extended, optedOut, bytes, problems } = report;
  const rest = problems.length - MAX_PROBLEMS_SHOWN;
  const lines = [
    ...problems.slice(0, MAX_PROBLEMS_SHOWN).map((problem) => `not in the vault: ${problem}`),
    rest > 0 && `and ${rest} more; --json lists all`,
    `${isDryRun ? "It would copy" : "Copied"} ${counted(copied, "backup")} and the definitions of ${counted(copiedDefinitions, "dataset")}, ` +
      `and ${isDryRun ? "extend" : "extended"} ${counted(extended, "lock")}.`,
    optedOut > 0 && `${counted(optedOut, "table")} opted out.`,
    !isDryRun &&
      `gs://${bucket} is current for ${counted(tables, "table")}, and holds ${sizeText(bytes)}. ` +
        (isLocked ? `It locks for ${counted(lockDays, "day")}.` : "It is a trial, and not locked."),
  ];
  return lines.filter((line) => typeof line === "string");
}

export function vaultFinding({ bucket, lastSync, lagSeconds, isOverdue }: VaultState): string {
  const lag =
    lagSeconds === undefined
      ? "has had no complete sync"
      : `lags by ${prettyMs(lagSeconds * 1000, { verbose: true, unitCount: 2 })}`;
  return [
    `The vault gs://${bucket} ${lag}${isOverdue ? ", and is overdue. Run `bqbm vault sync`." : "."}`,
    lastSync?.behind &&
      `The sync of ${timeText(lastSync.finishedAt)} had ${counted(lastSync.behind, "problem")}, such as ${lastSync.problems[0]}`,
    lastSync?.isLocked === false && "It is a trial, and not locked.",
  ]
    .filter(Boolean)
    .join(" ");
}
