// All printing goes through here: names, paths and messages hold text that other people wrote.

import { printable } from "@bqbm/operations/reports/printable";

const joined = (lines: string[]): string => lines.map((line) => `${printable(line)}\n`).join("");

/** A command's result, on stdout. */
export function print(...lines: string[]): void {
  process.stdout.write(joined(lines));
}

/** Progress, warnings and errors, on stderr. */
export function printNotice(...lines: string[]): void {
  process.stderr.write(joined(lines));
}

/** For text that accompanies a result. Under --json it keeps off stdout. */
export const printerFor = (json: boolean | undefined): typeof print => (json ? printNotice : print);

/** The one value that --json prints. `printable` writes JSON escapes, so the value is unchanged. */
export function printJson(value: unknown): void {
  process.stdout.write(joined(JSON.stringify(value, null, 2).split("\n")));
}
