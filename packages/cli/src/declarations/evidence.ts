import type { Command } from "commander";
import { changesData, examples, lazily } from "./declare.ts";

export function declareEvidence(program: Command): void {
  changesData(program.command("erase"))
    .description("delete every backup of some tables, with a receipt; shows its plan and asks")
    .argument("<scope>", "project, project.dataset, a table, or a name that ends in *")
    .requiredOption("--reason <text>", "recorded, with who erased")
    .option("--before <time>", "only the backups of earlier moments")
    .addHelpText(
      "after",
      examples('erase shop.crm.leads --reason "Request 4711"', 'erase shop.crm --before 2024-05-01 --reason "Purge"'),
    )
    .action(lazily(async () => (await import("../commands/erase.ts")).erase));

  program
    .command("report")
    .description("show coverage, failures, losses, drills, who did what, and cost, for a period")
    .option("--since <time>", "when the period begins", "30 days ago")
    .option("--out <file>", "write one self-contained, printable HTML page")
    .option("--price <name=usd...>", "a price per GiB and month, in place of the list price")
    .addHelpText("after", examples("report --since 2024-10-01 --out q4.html", "report --price standard=0.023 --json"))
    .action(lazily(async () => (await import("../commands/report.ts")).report));
}
