// The report's headline facts, for the terminal and the top of the page.
import { DAY_MS, groupBy, timeText } from "@bqbm/core";
import type { CostRow, DailyCoverage, Evidence, Range } from "@bqbm/recovery";
import prettyBytes from "pretty-bytes";
import prettyMs from "pretty-ms";
import { tableLines } from "./table.ts";
import { counted, numberText } from "./wording.ts";

const USD = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export const bytesText = (bytes: number): string => prettyBytes(bytes, { binary: true });
export const usdText = (usd: number): string => (usd > 0 && usd < 0.005 ? "under $0.01" : USD.format(usd));

const rangeText = ({ low, high }: Range, textOf: (value: number) => string): string =>
  [...new Set([textOf(low), textOf(high)])].join(" to ");

export const recoveryAgeMs = ({ at, worstRecoveryPoint }: DailyCoverage): number =>
  Math.max(Date.parse(at) - Date.parse(worstRecoveryPoint?.instant ?? at), 0);

const tally = (names: string[]): string =>
  [...groupBy(names, (name) => name)].map(([name, { length }]) => `${numberText(length)} ${name}`).join(", ") || "none";

function worstText(coverage: DailyCoverage[]): string {
  const [worst] = coverage.filter((day) => day.worstRecoveryPoint).sort((a, b) => recoveryAgeMs(b) - recoveryAgeMs(a));
  if (!worst) return "no table had a backup";
  const age = prettyMs(recoveryAgeMs(worst), { unitCount: 2, verbose: true });
  return `${age} old: ${worst.worstRecoveryPoint?.table}, at ${timeText(worst.at)}`;
}

/** Checks run with the backups, so when those stop, no check finds a table overdue. */
export function uncheckedText(coverage: Pick<DailyCoverage, "at">[]): string {
  const times = coverage.map(({ at }) => Date.parse(at));
  const longest = Math.max(0, ...times.slice(1).map((time, index) => time - (times[index] ?? time)));
  return longest >= 2 * DAY_MS ? `, but for ${counted(Math.floor(longest / DAY_MS), "day")} there was no check` : "";
}

export const lagText = (seconds: number): string => prettyMs(seconds * 1000, { unitCount: 2, verbose: true });

function vaultText({ vault }: Evidence): string {
  if (!vault) return "none is set";
  const { bucket, lastSync, lagSeconds, isOverdue } = vault;
  if (!lastSync) return `gs://${bucket}: OVERDUE, never synced`;
  const { isLocked, lockDays, tables, behind } = lastSync;
  const lag = lagSeconds === undefined ? "no sync has been complete" : `lags ${lagText(lagSeconds)}`;
  const facts = [
    isOverdue && "OVERDUE",
    lag,
    isLocked ? `locked for ${counted(lockDays, "day")}` : "NOT locked",
    `${counted(tables, "table")} current and ${numberText(behind)} behind`,
  ];
  return `gs://${bucket}: ${facts.filter(Boolean).join(", ")}`;
}

export function headlines(evidence: Evidence): [string, string][] {
  const { now, coverage, failures, unnamedFailures, losses, drills, records, cost, vault } = evidence;
  const unlisted = now.unlisted > 0 ? `; ${counted(now.unlisted, "part")} of the scope could not be listed` : "";
  const whole = coverage.filter(
    (day) => day.unprotected + day.unprotectedDefinitions + day.unlisted + day.openLosses === 0,
  );
  const unnamed = unnamedFailures > 0 ? `; up to ${numberText(unnamedFailures)} more a day are not named` : "";
  const { exportBytes, snapshotBytes, usdPerMonth } = cost.total;
  const inVault = vault?.lastSync ? `, ${bytesText(vault.lastSync.bytes)} in the vault` : "";
  const forVault = vault?.usdPerMonth === undefined ? "" : `, and ${usdText(vault.usdPerMonth)} for the vault`;
  return [
    [
      "Protected now",
      `${numberText(now.protected)} of ${counted(now.protected + now.unprotected, "table")}${unlisted}`,
    ],
    [
      "All was protected",
      `at ${numberText(whole.length)} of ${counted(coverage.length, "check")}${uncheckedText(coverage)}`,
    ],
    ["Worst recovery point at a daily check", worstText(coverage)],
    ["Failures", tally(failures.map(({ endedBy }) => (endedBy ? "ended" : "ongoing"))) + unnamed],
    ["Losses", tally(losses.map(({ status }) => status))],
    ["Drills", tally(drills.map(({ ok }) => (ok ? "passed" : "failed")))],
    ["Records", tally(records.map(({ action }) => action))],
    ["Vault", vaultText(evidence)],
    ["Stored", `${bytesText(exportBytes)} in exports, ${rangeText(snapshotBytes, bytesText)} in snapshots${inVault}`],
    ["Cost a month", rangeText(usdPerMonth, usdText) + forVault],
  ];
}

export function costNotes({ notes, prices }: Evidence["cost"]): string[] {
  const listed = Object.entries(prices).map(([name, usd]) => `${name} ${usd}`);
  return [
    [
      "Exports are the exact size of their files. BigQuery bills a snapshot only for what its table has changed since.",
      "Where its usage view does not tell that, the range runs from nothing to a whole copy.",
      ...notes,
    ].join(" "),
    `US dollars per GiB and month: ${listed.join(", ")}. Jobs, calls and transfer are not counted.`,
  ];
}

export function costTables(cost: Evidence["cost"]): { title: string; header: string[]; rows: string[][] }[] {
  const tables: [string, string, CostRow[]][] = [
    ["By project", "Project", cost.projects],
    ["The dearest tables", "Table", cost.dearestTables],
    ["By dataset", "Dataset", cost.datasets],
  ];
  return tables.map(([title, heading, rows]) => ({
    title,
    header: [heading, "Exports", "Export size", "Snapshots", "Snapshot size", "A month"],
    rows: rows.map((row) => [
      row.name,
      numberText(row.exports),
      bytesText(row.exportBytes),
      numberText(row.snapshots),
      rangeText(row.snapshotBytes, bytesText),
      rangeText(row.usdPerMonth, usdText),
    ]),
  }));
}

export const evidenceLines = (evidence: Evidence): string[] => [
  `Backups of ${evidence.project}, ${timeText(evidence.since)} to ${timeText(evidence.at)}`,
  ...tableLines(headlines(evidence).map(([label, text]) => [`  ${label}`, text])),
  ...evidence.gaps.map((gap) => `Missing from this report: ${gap}`),
];
