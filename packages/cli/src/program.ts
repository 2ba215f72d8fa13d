import { printable } from "@bqbm/operations/reports/printable";
import { Command, CommanderError, Help, Option } from "commander";
import { version } from "../../../package.json";
import { AFTER_ERROR, refuseCommand, subcommandGuess } from "./declarations/declare.ts";
import { EXIT, reportError } from "./terminal/exit.ts";
import { printNotice } from "./terminal/output.ts";

export function createProgram(declareCommands: (program: Command) => void): Command {
  const program = new Command("bqbm")
    .description("Back up every BigQuery table of an organisation on a policy, and get it back.")
    .version(version)
    .addOption(new Option("--project <id>", "the host project").env("BQBM_PROJECT"))
    .option("--json", "print one JSON value on stdout")
    .configureHelp({
      showGlobalOptions: true,
      // Without aliases, which the command's own help shows.
      subcommandTerm: (command) => new Help().subcommandTerm(command).replace(/\|\S+/, ""),
    })
    .configureOutput({ outputError: (text, write) => write(text.split("\n").map(printable).join("\n")) })
    .showHelpAfterError(AFTER_ERROR)
    .addHelpText(
      "after",
      "\nExit status: 0 all good, 1 something failed or is unprotected, 2 bad usage or input." +
        "\nRun bqbm <command> --help for its options and an example.",
    )
    .exitOverride();
  declareCommands(program);
  return program;
}

/** Runs the command that the process was started with, and sets its exit code. */
export async function runProgram(declareCommands: (program: Command) => void): Promise<void> {
  const program = createProgram(declareCommands);

  // A reader such as `head` may leave early. The command still finishes, and its status stays true.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

  let unknownCommand: string | undefined;
  program.on("command:*", ([name]: string[]) => {
    unknownCommand = name;
  });

  try {
    await program.parseAsync();
    if (unknownCommand !== undefined) await refuseCommand(program, unknownCommand);
  } catch (error) {
    const askedForHelp = error instanceof CommanderError && error.exitCode === 0;
    process.exitCode = askedForHelp ? EXIT.ok : reportError(error, program.opts().json === true);
    if (process.exitCode === EXIT.badInput) printNotice(...(await subcommandGuess(program)));
  }
}
