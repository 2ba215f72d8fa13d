import { print, printJson, printNotice } from "@bqbm/cli/terminal/output";
import { tableLines } from "@bqbm/operations/reports/table";
import { Argument, Command, Option } from "commander";
import { hardware, rounded, rowsOf, writeToDocs } from "./report.ts";
import { SCENARIOS } from "./scenarios.ts";

const program = new Command("npm run bench --")
  .description("Measures the service processes against the emulator. See docs/reference/performance.md.")
  .addArgument(new Argument("[scenario...]", "all by default").choices(Object.keys(SCENARIOS)))
  .addOption(new Option("--quick", "the main figures on small estates, within 45 seconds").conflicts("full"))
  .option("--full", "the largest estates")
  .option("--json", "print one object of all figures")
  .option("--docs", "also write the figures into docs/reference/performance.md")
  .parse();
const { quick, full, json, docs } = program.opts<Record<string, boolean | undefined>>();
const size = quick ? "quick" : full ? "full" : "normal";
const chosen = Object.entries(SCENARIOS).filter(([name, { isQuick }]) =>
  program.args.length > 0 ? program.args.includes(name) : !quick || isQuick,
);

printNotice(hardware());
const values: Record<string, number> = {};
for (const [name, scenario] of chosen) {
  printNotice(`Measuring ${name}`);
  const figures = await scenario.measure(size);
  for (const { key, value } of figures) values[key] = rounded(value);
  const rows = rowsOf(scenario, figures);
  if (!json) print("", ...tableLines(rows), "");
  if (docs) writeToDocs(name, size, rows);
}
if (json) printJson(values);
