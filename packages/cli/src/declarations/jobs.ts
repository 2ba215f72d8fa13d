import { type Command, Option } from "commander";
import { AFTER_ERROR, changesData, examples, lazily, wholeNumber } from "./declare.ts";

export function declareRun(program: Command): void {
  program
    .command("run")
    .alias("backup")
    .description("back up what is due: through the services where they are deployed, or else in this process")
    .addOption(
      new Option("--scheduler <name>", "whose scope to run (default: those that are neither dry nor forced)").conflicts(
        "table",
      ),
    )
    .option("--table <table...>", "only this project.dataset.table, which may end in *; may be repeated")
    .option("--force", "back up tables that are not due, too")
    .option("--dry-run", "make every check, and write nothing")
    .option("--here", "work in this process, with your credentials, although services are deployed")
    .addOption(
      new Option("--follow <run-id>", "follow a run that has already started").conflicts([
        "scheduler",
        "table",
        "force",
        "dryRun",
        "here",
      ]),
    )
    .addOption(
      new Option("--webhook <url>", "post failures and new losses there, as Slack-compatible JSON").env("BQBM_WEBHOOK"),
    )
    .option("--timeout <seconds>", "stop after this long without news", wholeNumber(1, 86_400), 900)
    // It asks nothing, but people add this to every command of a script.
    .addOption(new Option("--yes").hideHelp())
    .showHelpAfterError(`Tables go after --table. ${AFTER_ERROR}`)
    .addHelpText("after", examples("run", "run --table shop.sales.orders --force", "run --scheduler nightly --dry-run"))
    .action(lazily(async () => (await import("../commands/run.ts")).run));
}

/** The commands that Terraform can schedule. */
export function declareJobCommands(program: Command): void {
  program
    .command("verify")
    .description("prove that backups exist and are whole, and with --drill that they restore")
    .argument("[scope]", "project, project.dataset, a table, or a name that ends in *; by default the whole catalog")
    .option("--newest", "check only each table's newest backup by each method")
    .option("--drill", "also restore a sample into a scratch dataset, and compare it")
    .addOption(
      new Option("--sample <tables>", "how many tables a drill restores (default: 5)")
        .argParser(wholeNumber(1, 10_000))
        .implies({ drill: true }),
    )
    .addOption(
      new Option("--max-gib <number>", "keep larger tables out of the sample (default: 10)")
        .argParser(wholeNumber(1, 10_000_000))
        .implies({ drill: true }),
    )
    .addOption(
      new Option("--scratch-project <id>", "where a drill restores and queries (default: the host project)").implies({
        drill: true,
      }),
    )
    .option("--dry-run", "mark no backup as lost, and restore none")
    .addOption(new Option("-y, --yes", "accepted for scripts; verify asks no question").hideHelp())
    .addHelpText("after", examples("verify", "verify shop.sales --drill"))
    .action(lazily(async () => (await import("../commands/verify.ts")).verify));

  changesData(program.command("prune"))
    .description("apply the retention rules; shows its plan and asks")
    .argument("[scope]", "project, project.dataset, a table, or a name that ends in *; by default the whole catalog")
    .option("--all", "list every backup with its reason, also those that stay")
    .option("--accept-shrinkage", "as `bqbm accept`, for the rows that this one table has lost")
    .addHelpText("after", examples("prune --dry-run", "prune shop.sales.orders"))
    .action(lazily(async () => (await import("../commands/prune.ts")).prune));

  program
    .command("upkeep")
    .description("verify, prune and clear leftovers, if that is due; it runs by itself about once a day")
    .option("--force", "do it now, although it is not due")
    .addOption(new Option("-y, --yes", "accepted for scripts; upkeep asks no question").hideHelp())
    .addHelpText("after", examples("upkeep --force"))
    .action(lazily(async () => (await import("../commands/upkeep.ts")).upkeep));
}
