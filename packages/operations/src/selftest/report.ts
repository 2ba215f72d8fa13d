import { formatName } from "@bqbm/core";
import { counted } from "../reports/wording.ts";
import { ASSUMPTIONS } from "./assumptions/all.ts";
import { METHODS } from "./round-trip.ts";
import { RETAINED_SECONDS, type ScratchPlan } from "./scratch.ts";
import type { CheckResult, SelftestResult } from "./selftest.ts";

const WORDS: Record<CheckResult["outcome"], string> = {
  held: "held",
  differs: "differs",
  failed: "failed",
  notTried: "not tried",
};

export function scratchPlanLines({ project, bucket, keptBucket, datasets }: ScratchPlan, only?: string[]): string[] {
  const count = (ids: string[]): number => ids.filter((id) => only?.includes(id) ?? true).length;
  const probed = ASSUMPTIONS.filter(({ probe }) => !("needs" in probe)).map(({ id }) => id);
  return [
    `The selftest backs up and restores a made-up table in ${counted(count(Object.keys(METHODS)), "way")}, and tries ` +
      `${counted(count(probed), "assumption")} about Google Cloud.`,
    `It creates these in ${project} as it needs them, touches nothing else, and deletes them at its end or after Ctrl-C:`,
    ...Object.values(datasets).map((ref) => `  dataset ${formatName(ref)} (${ref.location})`),
    `  bucket  gs://${bucket} (${datasets.main.location})`,
    `  bucket  gs://${keptBucket} (${datasets.main.location}), which keeps each object for ${RETAINED_SECONDS} seconds and is never locked`,
    "Expect up to ten minutes, and a bill of a few cents.",
  ];
}

function summaryOf({ checks, isInterrupted, leftovers }: SelftestResult): string {
  const counts = Object.entries(WORDS).map(
    ([outcome, word]) => `${checks.filter((check) => check.outcome === outcome).length} ${word}`,
  );
  const faults = checks.filter(({ isFault }) => isFault).length;
  const cleaning = leftovers.length > 0 ? "Not everything could be deleted." : "Nothing is left behind.";
  return `${isInterrupted ? "Interrupted: " : ""}${counts.join(", ")}; ${faults} to act on. ${cleaning}`;
}

function checkLines({ id, question, outcome, note, detail, isFault }: CheckResult): string[] {
  const more = [note, detail].flatMap((text) => (text ? `            ${text}` : []));
  return [`${isFault ? "!" : " "} ${WORDS[outcome].padEnd(9)} ${id}: ${question}`, ...more];
}

export function resultLines(result: SelftestResult): string[] {
  return [
    ...result.checks.flatMap(checkLines),
    "",
    ...result.leftovers.flatMap(({ cause, command }) => [cause, `  Delete it with: ${command}`]),
    summaryOf(result),
  ];
}

/** The result without anything that names the user's project or account. */
export const anonymous = (result: SelftestResult): SelftestResult => ({
  ...result,
  checks: result.checks.map(({ detail, ...check }) => check),
});

/** Markdown for a bug report. @param about The versions, and where it ran. */
export function reportText(result: SelftestResult, about: string): string {
  const lines = anonymous(result).checks.flatMap(checkLines);
  return ["# bqbm selftest", "", about, "", summaryOf(result), "", "```text", ...lines, "```", ""].join("\n");
}
