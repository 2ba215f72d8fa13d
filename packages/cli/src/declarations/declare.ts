import { type Command, InvalidArgumentError } from "commander";
import type { ExitCode } from "../terminal/exit.ts";

/** The options that every command has. */
export interface GlobalOptions {
  project?: string;
  json?: boolean;
}

/**
 * A command's action. The implementation gets the declared arguments, then its own and the global options as one
 * object. It returns its exit code, or throws a Refusal.
 */
export function lazily<Parameters extends unknown[]>(
  load: () => Promise<(...parameters: Parameters) => Promise<ExitCode>>,
): (this: Command) => Promise<void> {
  return async function (this: Command): Promise<void> {
    const run = await load();
    process.exitCode = await run(...([...this.processedArgs, this.optsWithGlobals()] as Parameters));
  };
}

export const AFTER_ERROR = "Add --help for usage and an example.";

/** Commander's own guesses can be far, such as `bisect` for `list`, and never name a subcommand. */
export async function refuseCommand(command: Command, name: string): Promise<never> {
  const { didYouMean } = await import("@bqbm/core");
  const namesIn = (parent: Command): string[] => parent.commands.map((each) => each.name());
  const parent = command.commands.find((each) => namesIn(each).includes(name));
  const advice = parent ? `Did you mean ${parent.name()} ${name}?` : didYouMean(name, namesIn(command));
  return command.error(`error: unknown command '${name}'\n(${advice})`);
}

/** A command that takes a name as well as subcommands reads a misspelt subcommand as that name. */
export async function subcommandGuess(program: Command): Promise<string[]> {
  const command = program.commands.find((each) => each.name() === program.args[0]);
  const names = command?.registeredArguments.length ? command.commands.map((each) => each.name()) : [];
  const [typed] = command?.args ?? [];
  if (typed === undefined || names.length === 0 || names.includes(typed) || typed.includes(".")) return [];
  const meant = (await import("@bqbm/core")).nearestName(typed, names);
  return meant ? [`Did you mean \`bqbm ${command?.name()} ${meant}\`?`] : [];
}

export function examples(...commandLines: string[]): string {
  return ["", "Examples:", ...commandLines.map((line) => `  bqbm ${line}`)].join("\n");
}

/** Reads an option's value. */
export function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    throw new InvalidArgumentError(`Write a whole number from ${lowest} to ${highest}.`);
  };
}

/** Adds the options of a command that shows its plan and asks. */
export function changesData(command: Command): Command {
  return command.option("-y, --yes", "do not ask").option("--dry-run", "show the plan and stop");
}
