import { type Command, InvalidArgumentError, Option } from "commander";
import { changesData, examples, lazily, wholeNumber } from "./declare.ts";

function gibibytes(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text.trim()) && Number(text) <= 10_000_000) return Number(text);
  throw new InvalidArgumentError("Write a number of GiB, such as 500 or 0.5.");
}

export const maxGibOption = (): Option =>
  new Option("--max-gib <number>", "the most that its queries may be billed for (default: 100)").argParser(gibibytes);

export const keyOption = (): Option =>
  new Option("--key <column...>", "the columns that tell one row from another (default: the primary key)");

const readsRows = (command: Command): Command =>
  changesData(
    command
      .option("--where <condition>", "read only these rows")
      .addOption(maxGibOption())
      .option("--job-project <id>", "where the jobs run (default: the table's project)"),
  );

export function declareRows(program: Command): void {
  const bisect = program
    .command("bisect")
    .description("find when a table went bad, in its backups and in time travel")
    .argument("<table>", "project.dataset.table")
    .requiredOption("--good <expression>", "an aggregate expression that is true of a good table")
    .addHelpText("after", examples('bisect shop.sales.orders --good "COUNTIF(total = 0) = 0"'))
    .action(lazily(async () => (await import("../commands/bisect.ts")).bisect));
  readsRows(bisect);

  const diff = program
    .command("diff")
    .description("show what differs from a backup: a table's rows, or a dataset's contents")
    .argument("<scope>", "project.dataset.table, project.dataset or project; the last part may end in *")
    .option("--backup <id>", "this backup, as `bqbm backups` lists it (default: the newest)")
    .option("--as-of <time>", "the closest point at or before this time")
    .addOption(new Option("--from <method>", "only this kind of source").choices(["snapshot", "export", "time-travel"]))
    .option("--against <point>", "a backup's id or a time (default: the table now)")
    .addOption(keyOption())
    .option("--samples <rows>", "how many rows of each kind to show (default: 5)", wholeNumber(0, 100))
    .addHelpText("after", "\nExit status: 0 nothing differs, 1 something does, 2 it could not be compared.")
    .addHelpText(
      "after",
      examples("diff shop.sales.orders --key id", 'diff shop.sales.orders --as-of "2 hours ago"', "diff shop.sales"),
    )
    .action(lazily(async () => (await import("../commands/diff.ts")).diff));
  readsRows(diff);
}
