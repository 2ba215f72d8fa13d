import { type Command, Option } from "commander";
import { changesData, examples, lazily, wholeNumber } from "./declare.ts";

export function declareVault(program: Command): void {
  const vault = program
    .command("vault")
    .description("keep a second copy of the backups that nobody can delete")
    .addHelpText("after", examples("vault init gs://acme-vault --lock-days 30 --unlocked", "vault sync"));
  changesData(vault.command("init"))
    .description("create the locked bucket, or make its lock longer or final; shows its plan and asks")
    .argument("<bucket>", "gs://BUCKET")
    .requiredOption("--lock-days <days>", "how long nobody can delete or replace a copy", wholeNumber(1, 3650))
    .option("--unlocked", "a trial, which the bucket's administrators can undo")
    .option("--vault-project <id>", "the bucket's project, best one that others administer (default: the host project)")
    .option("--location <location>", "the bucket's location (default: the catalog's)")
    .option(
      "--kms-key <key>",
      "the bucket's customer-managed key; without one, tables that have such a key are not copied",
    )
    .option("--writer <account>", "the account that syncs (default: that of the upkeep job, or else yours)")
    .addHelpText("after", examples("vault init gs://acme-vault --lock-days 30 --vault-project acme-security"))
    .action(lazily(async () => (await import("../commands/vault.ts")).initVault));
  vault
    .command("sync")
    .description("copy each table's newest backup and each dataset's definitions; upkeep does this once a day")
    .option("--dry-run", "count what there is to copy, and stop")
    .addOption(new Option("-y, --yes", "accepted for scripts; sync asks no question").hideHelp())
    .addHelpText("after", examples("vault sync"))
    .action(lazily(async () => (await import("../commands/vault.ts")).sync));

  for (const command of program.commands.filter((each) => ["backups", "restore", "verify"].includes(each.name()))) {
    command.option("--vault <bucket>", "read gs://BUCKET in place of the catalog; nothing else need be left");
    if (command.name() !== "restore") {
      command.option("--as-of <time>", "with --vault: trust only what it held at this time");
      command.hook("preAction", () => {
        const { asOf, vault } = command.opts();
        if (asOf !== undefined && vault === undefined) command.error("error: --as-of needs --vault here.");
      });
    }
    command.option("--ignore-later-erasures", "with --vault and --as-of: take later erasures for a thief's");
  }
}
