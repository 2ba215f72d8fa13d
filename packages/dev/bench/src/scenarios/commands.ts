import { backUpModel } from "@bqbm/e2e";
import { meterCommand } from "../command.ts";
import { createEstate, examineEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const NAMES = { TABLE: "estate-0.sales1.customer_orders_1", DATASET: "estate-0.sales1", PROJECT: "estate-0" };

/** The commands that no other scenario times on a large estate. */
const COMMANDS = [
  "explain TABLE",
  "status TABLE",
  "backups TABLE",
  "logs",
  "config get",
  "verify DATASET",
  "diff DATASET",
  "restore TABLE --to DATASET.copy --dry-run",
  "restore DATASET --to PROJECT.copy --dry-run",
  "hold PROJECT --dry-run",
  "release PROJECT --dry-run",
  "accept PROJECT --dry-run",
  "erase DATASET --reason test --dry-run",
  "prune --dry-run",
  "catalog import --dry-run",
  "upkeep",
];

export const commands: Scenario = {
  title: "Seconds for a command",
  async measure(size): Promise<Figure[]> {
    const large = size === "quick" ? 10_000 : 100_000;
    const [few, many] = [await timeEach(1000), await timeEach(large)];
    return few.flatMap((figure, index) => [figure, ...many.slice(index, index + 1)]);
  },
};

function timeEach(tables: number): Promise<Figure[]> {
  return Rig.use({}, async (rig) => {
    const estate = createEstate(rig, "estate", { datasets: tables / 100, tables: 100 });
    (await backUpModel(rig)).copyTo(estate.tables);
    await examineEstate(rig, estate.trigger);
    const figures: Figure[] = [];
    for (const command of COMMANDS) {
      const line = command.replace(/TABLE|DATASET|PROJECT/g, (name) => NAMES[name as keyof typeof NAMES]);
      // The estate's versions of definitions are empty, so a dataset differs from its own.
      const exitCode = command.startsWith("diff") ? 1 : 0;
      const { seconds } = await meterCommand(rig.emulator, line.split(" "), { exitCode });
      const key = `${command.toLowerCase().replace(/\W+/g, "_")}_${tables}_seconds`;
      figures.push({ key, label: `\`${command}\`, ${count(tables)} tables`, value: seconds });
    }
    return figures;
  });
}
