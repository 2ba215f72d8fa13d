import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import type { Figure, Scenario, Size } from "./scenario.ts";

const PAGE = new URL("../../../../docs/reference/performance.md", import.meta.url);
const HEADER = ["", "Measured", "Target", "Original (counted from its source)"];

/** Three digits: a second run repeats no more. */
export const rounded = (value: number): number => Number(value.toPrecision(3));
const shown = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

function targetOf({ value: exact, target }: Figure): string {
  const value = rounded(exact);
  if (!target) return "";
  const isMet = "atMost" in target ? value <= target.atMost : value >= target.atLeast;
  const bound = "atMost" in target ? `at most ${shown(target.atMost)}` : `at least ${shown(target.atLeast)}`;
  return isMet ? bound : `${bound}: MISSED`;
}

/** A header and one row a figure, without the columns that none of them fills. */
export function rowsOf({ title }: Scenario, figures: Figure[]): string[][] {
  const rows = figures.map((figure) => [figure.label, shown(figure.value), targetOf(figure), figure.original ?? ""]);
  return [HEADER.with(0, title), ...rows].map((row) => row.filter((_, column) => rows.some((each) => each[column])));
}

export function hardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${availableParallelism()} cores (${cpus()[0]?.model}, ${process.arch}), ${memory}, Node ${process.versions.node}`;
}

/** Replaces what stands between a scenario's two marks in the docs. */
export function writeToDocs(name: string, size: Size, rows: string[][]): void {
  const [open, close] = [`<!-- bench ${name} -->`, `<!-- end ${name} -->`];
  const page = readFileSync(PAGE, "utf8");
  const [from, to] = [page.indexOf(open), page.indexOf(close)];
  if (from < 0 || to < from) throw new Error(`Add the lines ${open} and ${close} to docs/reference/performance.md.`);
  const lines = rows.map((row) => `| ${row.join(" | ")} |`).toSpliced(1, 0, `|${"---|".repeat(rows[0]?.length ?? 0)}`);
  const load = `at a load average of ${loadavg()[0]?.toFixed(1)}`;
  const source = `\`npm run bench -- ${name}${size === "normal" ? "" : ` --${size}`}\` on ${hardware()}, ${load}.`;
  writeFileSync(PAGE, `${page.slice(0, from)}${[open, ...lines, "", source].join("\n")}\n${page.slice(to)}`);
}
