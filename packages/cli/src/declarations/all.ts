// Declarations only. Each implementation is loaded when it runs, so that --help stays instant.
import { type Command, Option } from "commander";
import { changesData, examples, lazily, refuseCommand, wholeNumber } from "./declare.ts";
import { declareEvidence } from "./evidence.ts";
import { declareJobCommands, declareRun } from "./jobs.ts";
import { declareOffcloud } from "./offcloud.ts";
import { declareRestore } from "./restore.ts";
import { declareRows } from "./rows.ts";
import { declareSetup } from "./setup.ts";
import { groupByTask } from "./tasks.ts";
import { declareVault } from "./vault.ts";

export function declareCommands(program: Command): void {
  program
    .command("demo")
    .description("take a short tour on the emulator; needs no credentials")
    .option("--ui", "then leave it running, with the web console")
    .addHelpText("after", examples("demo", "demo --ui"))
    .action(lazily(async () => (await import("../commands/demo.ts")).demo));

  program
    .command("emulator")
    .description("run a local Google Cloud, bare or with the five services, until stopped")
    .option("--config <file>", "deploy the services from Terraform's variables: *.tfvars or *.tfvars.json")
    .option("--port <number>", "the port on 127.0.0.1; 0 takes a free one", wholeNumber(0, 65_535), 9050)
    .option("--dir <folder>", "keep the state here across restarts")
    .option("--iam", "refuse the services whatever Terraform and the scripts do not grant them")
    .addHelpText(
      "after",
      examples("emulator --project my-backups", "emulator --config docs/examples/emulator.tfvars.json --port 9050"),
    )
    .action(lazily(async () => (await import("../commands/emulator.ts")).emulator));

  declareSetup(program);
  declareRun(program);

  program
    .command("explain")
    .description("show which policy applies to a table, why, and when its next backup is due")
    .argument("<table>", "project.dataset.table")
    .addHelpText("after", examples("explain shop.sales.orders"))
    .action(lazily(async () => (await import("../commands/explain.ts")).explain));

  program
    .command("doctor")
    .description("find missing destinations and access, and print each fix")
    .addHelpText("after", examples("doctor", "doctor --json"))
    .action(lazily(async () => (await import("../commands/doctor.ts")).doctor));

  program
    .command("logs")
    .description("read the log entries of runs")
    .option("--run <id>", "only of this run")
    .option("--table <table>", "only of this project.dataset.table")
    .option("--errors", "only errors, including those that were retried")
    .option("--limit <number>", "how many of the newest entries to show", wholeNumber(1, 50_000), 1000)
    .addHelpText("after", examples("logs --errors", "logs --run 1714543203512-H --table shop.sales.orders"))
    .action(lazily(async () => (await import("../commands/logs.ts")).logs));

  program
    .command("ui")
    .description("serve the web console on this machine, until stopped")
    .option("--port <number>", "the port on 127.0.0.1; 0 takes a free one", wholeNumber(0, 65_535), 0)
    .addHelpText("after", examples("ui", "ui --port 9060"))
    .action(lazily(async () => (await import("../commands/ui.ts")).ui));

  declareRestore(program);
  declareRows(program);
  declareOffcloud(program);

  changesData(program.command("load"))
    .description("load files from Cloud Storage into BigQuery, each exactly once, and archive them")
    .argument("<uri>", "gs://bucket/object, or gs://bucket/prefix for every file below it")
    .addOption(new Option("--dataset <name>", "dataset or project.dataset, in place of Staging").env("DATASET_ID"))
    .option("--allow-dataset <dataset...>", "a further dataset that names, mappings and metadata may choose")
    .option("--set <option=value...>", "a load option, on top of all others")
    .addHelpText("after", examples("load gs://drop/cities.csv --dry-run", "load gs://drop/in/ --set skipLeadingRows=1"))
    .action(lazily(async () => (await import("../commands/load.ts")).load));

  program
    .command("status")
    .description("show open losses, what is protected, what is not, and why")
    .argument("[scope]", "folders/NUMBER, project, project.dataset or a table; by default what the schedulers cover")
    .option("--all", "list every table")
    .addHelpText("after", examples("status", "status shop.sales --all"))
    .action(lazily(async () => (await import("../commands/status.ts")).status));

  changesData(program.command("accept"))
    .description(
      "close open losses that were meant, so that their backups may expire and be pruned; shows its plan and asks",
    )
    .argument("<scope>", "project, project.dataset or a table; the last part may end in *")
    .option("--reason <text>", "recorded, with who accepted")
    .addHelpText("after", examples('accept shop.sales.orders_old --reason "Replaced by orders"'))
    .action(lazily(async () => (await import("../commands/accept.ts")).accept));

  declareJobCommands(program);
  declareVault(program);

  const catalog = program
    .command("catalog")
    .description("look after the catalog of backups")
    .addHelpText("after", examples("catalog import --dry-run"));
  changesData(catalog.command("import"))
    .description("add the backups found in storage to the catalog, the original tool's included")
    .argument("[place...]", "gs://bucket/folder/, project.dataset or project; by default the configured destinations")
    .option("--job-project <id...>", "where else the original tool's export jobs ran")
    .addHelpText("after", examples("catalog import", "catalog import gs://vault-exports/ vault.snapshots --yes"))
    .action(lazily(async () => (await import("../commands/catalog-import.ts")).catalogImport));

  program
    .command("hold")
    .description("keep backups from being pruned and from expiring")
    .argument("<scope>", "project, project.dataset, a table, or a name that ends in *")
    .option("--backup <id...>", "as `bqbm backups` lists it (default: each table's newest by each method)")
    .option("--reason <text>", "shown by `bqbm backups`")
    .option("--dry-run", "show which backups, and stop")
    .addOption(new Option("-y, --yes", "accepted for scripts; hold asks no question").hideHelp())
    .addHelpText("after", examples('hold shop.sales.orders --reason "Audit of 2024"'))
    .action(lazily(async () => (await import("../commands/hold.ts")).hold));

  changesData(program.command("release"))
    .description("end holds; shows its plan and asks")
    .argument("<scope>", "project, project.dataset, a table, or a name that ends in *")
    .option("--backup <id...>", "as `bqbm backups` lists it (default: all that are on hold)")
    .option("--reason <text>", "recorded, with who released")
    .addHelpText("after", examples("release shop.sales.orders"))
    .action(lazily(async () => (await import("../commands/hold.ts")).release));

  declareEvidence(program);

  program
    .command("check")
    .description("validate policy files and Terraform variables offline")
    .argument("<file...>", "policy files, *.tfvars or *.tfvars.json")
    .addHelpText("after", examples("check backup_policy.json", "check prod.tfvars --json"))
    .action(lazily(async () => (await import("../commands/check.ts")).check));

  program
    .command("help")
    .description("show a command's options and examples")
    .argument("[command...]")
    .addHelpText("after", examples("help restore status"))
    .action((names: string[]) => showHelp(program, names));

  groupByTask(program);
}

/** Commander's own help command stops at the first name, and suggests nothing. */
async function showHelp(command: Command, [name, ...rest]: string[]): Promise<void> {
  if (name === undefined || command.commands.length === 0) return command.help();
  const named = command.commands.find((each) => each.name() === name || each.aliases().includes(name));
  if (named) return showHelp(named, rest);
  return refuseCommand(command, name);
}
