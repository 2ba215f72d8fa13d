import { type Command, Option } from "commander";
import { AFTER_ERROR, changesData, examples, lazily, wholeNumber } from "./declare.ts";
import { keyOption, maxGibOption } from "./rows.ts";

const withConcurrency = (command: Command): Command =>
  command.option(
    "--concurrency <tables>",
    "how many tables to restore at once (default: 100, or 50 with safety snapshots)",
    wholeNumber(1, 100),
  );

export function declareRestore(program: Command): void {
  program
    .command("backups")
    .description("list backups, newest first, also of tables that no longer exist")
    .argument("[table]", "project.dataset.table; or a dataset or a project; or nothing, for all")
    .option("--definitions", "list only the versions of datasets' definitions, also with --json")
    .addHelpText("after", examples("backups shop.sales.orders", "backups shop --json"))
    .action(lazily(async () => (await import("../commands/backups.ts")).backups));

  const restore = program
    .command("restore")
    .description("bring back a table, view, routine, dataset or project; shows its plan and asks")
    .argument("[source]", "project.dataset.table, project.dataset or project; the last part may end in *")
    .option("--to <target>", "another table, dataset or project (default: the original place)")
    .option("--as-of <time>", 'the closest point at or before this time: "2024-05-01 14:30" (UTC), "2 hours ago"')
    .addOption(new Option("--from <method>", "only this kind of source").choices(["snapshot", "export", "time-travel"]))
    .option("--backup <id>", "this backup, as `bqbm backups` lists it")
    .addOption(new Option("--list <file>", "lines of SOURCE[@BACKUP] [-> TARGET]").conflicts("backup"))
    .option("--where <condition>", "put back only the rows that meet this in the backup, and leave all others")
    .addOption(keyOption())
    .addOption(maxGibOption())
    .option("--partitions <ids>", "only these partitions, separated by commas")
    .option("--last-days <days>", "only the partitions of the last days, today included", wholeNumber(1, 4000))
    .addOption(new Option("--overwrite", "replace a target that exists, after a safety snapshot").conflicts("append"))
    .option("--append", "add the rows to a target that exists")
    .option("--skip-existing", "restore only what is missing")
    .option("--include-dropped", "also what had been dropped by then")
    .option("--newest", "each table's newest point, even if it has lost rows or mixes runs")
    .option("--create-dataset", "create a lost dataset anew, which gives up undeleting it")
    .option("--with-access", "give the access that the source had in another dataset or project too")
    .option("--location <location>", "rebuild in another region, from exports")
    .option("--drop-row-policies", "bring rows back without the row access policies that they had")
    .option("--job-project <id>", "where the jobs run (default: the target's project)")
    .option("--reason <text>", "why, for the restore's record")
    .addHelpText(
      "after",
      examples(
        "restore shop.sales.orders",
        'restore shop.sales.orders --as-of "2024-05-01 14:30" --to shop.sales.orders_before',
        "restore shop.sales",
        "restore shop --to shop-standby --location europe-west4 --with-access",
        "restore shop.sales.events --last-days 3 --overwrite",
        'restore shop.sales.orders --as-of "2 hours ago" --where "id BETWEEN 100 AND 109" --key id',
      ),
    )
    .action(lazily(async () => (await import("../commands/restore.ts")).restore));
  changesData(withConcurrency(restore));

  restore
    .command("status")
    .description("show a restore's progress and outcome, or list the latest")
    .argument("[id]", "the id that the restore printed")
    .option("--failures", "list only the tables that failed")
    .configureHelp({ showGlobalOptions: false })
    .addHelpText("after", examples("restore status", "restore status 20240501-031500-3fa9c1 --failures"))
    .action(lazily(async () => (await import("../commands/restore-status.ts")).restoreStatusCommand));

  changesData(withConcurrency(restore.command("resume")))
    .description("finish an interrupted restore, and try its failed tables again")
    .argument("<id>", "the id that the restore printed")
    .configureHelp({ showGlobalOptions: false })
    .addHelpText("after", examples("restore resume 20240501-031500-3fa9c1"))
    .action(lazily(async () => (await import("../commands/restore.ts")).resume));

  changesData(withConcurrency(restore.command("undo")))
    .description("take a whole restore back: put back what it replaced, and drop what it created")
    .argument("<id>", "the id that the restore printed")
    .option("--reason <text>", "why, for the undo's record")
    .configureHelp({ showGlobalOptions: false })
    .addHelpText("after", examples("restore undo 20240501-031500-3fa9c1"))
    .action(lazily(async () => (await import("../commands/restore.ts")).undo));

  // Last, or the subcommands would inherit it.
  restore.showHelpAfterError(
    `It takes one source, or the subcommand status, resume or undo. Put a time with spaces in quotes. ${AFTER_ERROR}`,
  );
}
