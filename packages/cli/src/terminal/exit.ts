// The whole of core would be loaded for --help too.
import { InputError, isForeseen, messageOf } from "@bqbm/core/errors";
import { CommanderError } from "commander";
import { printJson, printNotice } from "./output.ts";

export const EXIT = { ok: 0, failed: 1, badInput: 2 } as const;
/** As diff(1) has them. */
export const DIFF_EXIT = { same: 0, differs: 1, trouble: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Tells the user what ended a command. Only an error that nobody foresaw shows its stack. */
export function reportError(error: unknown, json: boolean): ExitCode {
  const usage = error instanceof CommanderError;
  if (json) printJson({ error: usage ? usageError(error) : { reason: reasonOf(error), message: messageOf(error) } });
  // Commander has printed its own message.
  if (usage) return EXIT.badInput;
  const stack = error instanceof Error && !isForeseen(error) ? error.stack : undefined;
  printNotice(...`error: ${stack ?? messageOf(error)}`.split("\n"));
  return error instanceof InputError ? EXIT.badInput : EXIT.failed;
}

function usageError({ code, message }: CommanderError): { reason: string; message: string } {
  const text = code === "commander.help" ? "Name a command. --help lists them." : message.replace(/^error: /, "");
  return { reason: "badUsage", message: text };
}

function reasonOf(error: unknown): string {
  if (!isForeseen(error)) return "unexpected";
  // The gRPC services give a status and no reason.
  return error.reason || ("status" in error && error.status === 403 ? "accessDenied" : "cloudError");
}
