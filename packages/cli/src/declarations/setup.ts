import type { Command } from "commander";
import { changesData, examples, lazily, wholeNumber } from "./declare.ts";

/** The commands that set up one process, and try the cloud first. */
export function declareSetup(program: Command): void {
  changesData(program.command("init"))
    .description("create the buckets, destinations and settings that `run` needs; shows its plan and asks")
    .argument("[scope...]", "folders/NUMBER, project, project.dataset or a table, whose last part may end in *")
    .option("--location <location>", "where the catalog is kept (default: where most datasets are)")
    .addHelpText("after", examples("init shop analytics.marts --project my-backups", "init --dry-run"))
    .action(lazily(async () => (await import("../commands/init.ts")).init));

  changesData(program.command("selftest"))
    .description("try backups, restores and our assumptions on the cloud at hand, in scratch resources; asks first")
    .option("--location <location>", "where the scratch datasets and the bucket go", "US")
    .option("--only <check...>", "run only these checks")
    .option("--wait <minutes>", "how long to wait for a streaming buffer's flush (default: 5)", wholeNumber(0, 120))
    .option("--out <file>", "where the report goes (default: a new file in this folder)")
    .addHelpText("after", examples("selftest --project my-sandbox", "selftest --location EU --only snapshot AVRO"))
    .action(lazily(async () => (await import("../commands/selftest.ts")).selftest));

  const config = program
    .command("config")
    .description("read and replace the settings: scope, policies and allowed destinations")
    .addHelpText("after", examples("config get", "config set bqbm.tfvars.json"));
  config
    .command("get")
    .description("print the settings, as .tfvars.json")
    .addHelpText("after", examples("config get"))
    .action(lazily(async () => (await import("../commands/config.ts")).getConfig));
  changesData(config.command("set"))
    .description("replace the settings that `init` made; shows the difference and asks")
    .argument("<file>", "*.tfvars.json or *.tfvars")
    .option("--reason <text>", "recorded, with who changed the settings")
    .addHelpText("after", examples("config set bqbm.tfvars.json"))
    .action(lazily(async () => (await import("../commands/config.ts")).setConfig));
}
