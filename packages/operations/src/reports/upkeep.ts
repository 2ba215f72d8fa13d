import { timeText } from "@bqbm/core";
import type { LastUpkeep, UpkeepReport } from "@bqbm/recovery";
import { numberText } from "./wording.ts";

const MAX_SHOWN = 10;

function indented(lines: string[]): string[] {
  const rest = lines.length - MAX_SHOWN;
  const shown = [...lines.slice(0, MAX_SHOWN), ...(rest > 0 ? [`and ${numberText(rest)} more`] : [])];
  return shown.flatMap((text) => text.split("\n").map((line, index) => `${index ? "    " : "  "}${line}`));
}

const outcomeText = ({ ok, summary }: Pick<UpkeepReport, "ok" | "summary">): string =>
  ok ? `: ${summary || "nothing to do"}.` : ` FAILED${summary && `: ${summary}`}.`;

/** Nothing for an upkeep that had no reason to start. */
export function upkeepLines(report: UpkeepReport): string[] {
  const { state, ok, problems, notes } = report;
  if (state !== "done" && state !== "stopped") return [];
  const head =
    state === "stopped" && ok ? "Upkeep was stopped, and will be taken up again." : `Upkeep${outcomeText(report)}`;
  return [head, ...indented(problems), ...indented(notes)];
}

export const lastUpkeepLines = (last: LastUpkeep): string[] => [
  `Upkeep of ${timeText(last.finishedAt)}${outcomeText(last)}`,
  ...indented(last.problems),
];
