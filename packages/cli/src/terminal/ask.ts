import { InputError } from "@bqbm/core/errors";
import { printable } from "@bqbm/operations/reports/printable";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "./exit.ts";
import { printerFor, printJson, printNotice } from "./output.ts";

/** Declared by `changesData`. */
export interface AskOptions extends GlobalOptions {
  yes?: boolean;
  dryRun?: boolean;
}

/**
 * Shows a plan (on stderr under --json) and asks whether to carry it out.
 * @throws InputError when there is no terminal to ask on.
 */
export async function approve(
  plan: string[],
  question: string,
  { yes, dryRun, json }: AskOptions,
): Promise<"approved" | "dryRun" | "declined"> {
  for (const line of plan) printerFor(json)(line);
  if (dryRun) {
    printNotice("This was a dry run. Nothing was changed.");
    return "dryRun";
  }
  if (yes) return "approved";
  if (!process.stdin.isTTY) {
    throw new InputError("Nothing was changed: there is no terminal to ask on. Add --yes to go ahead, or --dry-run.");
  }
  const { default: confirm } = await import("@inquirer/confirm");
  // Ctrl-C rejects, and means no.
  const agreed = await confirm({ message: printable(question), default: false }, { output: process.stderr }).catch(
    () => false,
  );
  if (!agreed) printNotice("Nothing was changed.");
  return agreed ? "approved" : "declined";
}

/** As `approve`, for a plan that is one value under --json. @returns The exit code if the command ends there. */
export async function unlessAgreed(
  lines: string[],
  plan: object,
  question: string,
  options: AskOptions,
): Promise<ExitCode | undefined> {
  const answer = await approve(lines, question, options);
  if (answer === "approved") return undefined;
  if (options.json) printJson({ plan });
  return answer === "dryRun" ? EXIT.ok : EXIT.failed;
}
