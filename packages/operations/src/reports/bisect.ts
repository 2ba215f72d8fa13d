import { formatName, shellWord, timeText } from "@bqbm/core";
import type { Bisection, BisectPlan, BisectRequest, ListedBackup } from "@bqbm/recovery";
import { billedText, counted, warningLines } from "./wording.ts";

export const bisectPlanJson = ({ request, backups, queries, bytes }: BisectPlan): object => ({
  table: formatName(request.table),
  backups: backups.length,
  queries,
  bytes,
});

export function bisectPlanLines({ request, backups, windowStart, queries, bytes }: BisectPlan): string[] {
  const since = backups[0] ? ` since ${timeText(backups[0].instant)}` : "";
  const history =
    windowStart === undefined ? ". The table is gone, so time travel is not searched" : ", and time travel";
  return [
    `Searching ${formatName(request.table)}: ${counted(backups.length, "backup")}${since}${history}.`,
    ...(backups.some(({ place }) => place.method === "export")
      ? ["Each export that is tried is loaded into a scratch table, which is free."]
      : []),
    `Up to ${queries} ${queries === 1 ? "query" : "queries"}, billed for about ${billedText(bytes)} in all.`,
  ];
}

type Carried = Pick<BisectRequest, "where" | "jobProject">;

/** What shows the damage, and what repairs it. Words in capitals are for the user to fill in. */
export function nextCommands(found: Bisection, host: string, { where, jobProject }: Carried = {}): string[] {
  const { table, verdict, lastGood, firstBad, goodAt, isGoodInTimeTravel, isGoodNow, primaryKey } = found;
  if (verdict !== "found") return [];
  const point = isGoodInTimeTravel || !lastGood ? `--as-of ${goodAt}` : `--backup ${lastGood.id}`;
  const option = (name: string, value?: string): string => (value === undefined ? "" : ` ${name} ${shellWord(value)}`);
  const common = `${shellWord(table)} --project ${shellWord(host)}${option("--job-project", jobProject)} ${point}`;
  const diff = `bqbm diff ${common}${option("--where", where)}`;
  const key = primaryKey ? "" : " --key COLUMN";
  if (isGoodNow === undefined) return [`${diff} --against ${firstBad?.id}${key}`, `bqbm restore ${common}`];
  return [diff + key, `bqbm restore ${common} --where CONDITION${key}`];
}

export function bisectLines(found: Bisection, host: string, request?: Carried): string[] {
  const { verdict, lastGood, firstBad, goodAt, badAt, isGoodNow, queries, billedBytes, warnings } = found;
  const named = (backup: ListedBackup | null): string =>
    backup ? `${backup.method} ${backup.id} of ${timeText(backup.instant)}` : "none";
  const said = {
    allGood: [
      `No damage was found: the expression is true of ${[isGoodNow && "the table now", lastGood && "the newest backup"].filter(Boolean).join(" and of ")}.`,
      "Earlier points were not checked, so damage that has since been overwritten does not show here.",
    ],
    noneGood: [
      `No good point was found: the expression is not true of the oldest that could be checked, of ${timeText(badAt ?? "")}.`,
      "Either the damage is older than that, or the expression does not describe a good table.",
    ],
    found: [
      `Last good backup: ${named(lastGood)}`,
      `First bad backup: ${firstBad ? named(firstBad) : "none yet"}`,
      `It went bad between ${timeText(goodAt ?? "")} and ${timeText(badAt ?? "")}.${isGoodNow ? " It is good again now." : ""}`,
    ],
  };
  const commands = nextCommands(found, host, request);
  return [
    "",
    ...said[verdict],
    `This assumes that once bad, the table stayed bad. It took ${queries} ${queries === 1 ? "query" : "queries"}, billed for ${billedText(billedBytes)}.`,
    ...warningLines(warnings),
    ...(commands.length > 0
      ? ["", "Next, see what changed, and then put it back:", ...commands.map((line) => `  ${line}`)]
      : []),
  ];
}
