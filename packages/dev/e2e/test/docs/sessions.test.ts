import { join } from "node:path";
import { HOUR_MS } from "@bqbm/core";
import { startEmulator } from "@bqbm/emulator";
import { expect, onTestFinished, test, vi } from "vitest";
import { declareCommands } from "../../../../cli/src/declarations/all.ts";
import { createProgram } from "../../../../cli/src/program.ts";
import { BOTH_POLICY } from "../../src/estate.ts";
import type { Deployment } from "../../src/index.ts";
import { emptyFolder } from "../cli/processes.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { dropBucket } from "../load/bucket.ts";
import { blocksIn, commandsIn, runCurl, sectionOf, tokensOf } from "./pages.ts";

/** Runs a command in this process, since starting one for each line would take most of the time. */
async function succeed({ emulator }: Pick<Deployment, "emulator">, args: string[]) {
  let output = "";
  const spies = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockImplementation((text) => {
      output += text;
      return true;
    }),
  );
  vi.stubEnv("BQBM_EMULATOR", emulator.address).stubEnv("BQBM_PROJECT", "");
  try {
    const asks = /^(restore|bisect|diff|catalog|prune|release|upload|load)$/.test(args[0] ?? "");
    await createProgram(declareCommands).parseAsync(asks ? [...args, "--yes"] : args, { from: "user" });
    expect(process.exitCode, `bqbm ${args.join(" ")}\n${output}`).toBe(args[0] === "diff" ? 1 : 0);
    // Only a command to copy has the exact time.
    if (!args.includes("--json"))
      expect(output, `bqbm ${args.join(" ")}`).not.toMatch(
        /(?<!--[a-z-]+ |\/|_)\b\d{4}-\d\d-\d\dT\d\d:|\d \d\d:\d\d UTC/,
      );
  } finally {
    process.exitCode = undefined;
    vi.unstubAllEnvs();
    for (const spy of spies) spy.mockRestore();
  }
}

/** Backs up shop.sales and lets an hour pass on each side of `then`, which stands in for the docs' times. */
async function backedUp(prepare?: (deployment: Deployment) => void) {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, storage, clock } = deployment.emulator;
  prepare?.(deployment);
  await deployment.run();
  clock.advance(HOUR_MS);
  const then = new Date(clock.now()).toISOString();
  clock.advance(HOUR_MS);
  const backup = (await deployment.backups(ORDERS))[0]?.id ?? "";
  const folder = emptyFolder();
  const actual = (word: string) =>
    word
      .replace(/^2024-05-01[ T].*/, then)
      .replace(/^[0-9a-f]{16}$/, backup)
      .replace(/^orders\.(arrow|ndjson\.gz)$/, (file) => join(folder, file));

  /** Runs the bqbm lines of a page or section, or those that `only` picks. */
  async function follow(page: string, heading?: string, only = (_args: string[]) => true) {
    const commands = blocksIn(heading ? sectionOf(page, heading) : tokensOf(page), "sh")
      .flatMap(commandsIn)
      .filter(only);
    expect(commands).not.toEqual([]);
    for (const args of commands) await succeed(deployment, args.map(actual));
  }
  return { deployment, bigquery, storage, follow };
}

const RUNBOOK = "docs/runbook.md";

test("the runbook brings back a dropped table with every row", async () => {
  const { deployment, bigquery, follow } = await backedUp();
  bigquery.replaceRows(ORDERS, [...ROWS, { id: "3", note: "since the backup" }]);
  deployment.emulator.clock.advance(HOUR_MS);
  bigquery.deleteTable(ORDERS);
  await follow(RUNBOOK, "A table is gone");
  expect(bigquery.readRows(ORDERS)).toEqual([...ROWS, { id: "3", note: "since the backup" }]);
});

test("the runbook finds and repairs damaged rows, and keeps the newer ones", async () => {
  const order = (id: string, total: string) => ({ id, total });
  const fields = ["id", "total"].map((name) => ({ name, type: "INTEGER" }));
  const { bigquery, follow } = await backedUp(({ emulator }) => {
    emulator.bigquery.deleteTable(ORDERS);
    emulator.bigquery.createTable(ORDERS, { schema: { fields } }, [order("100", "5")]);
  });
  bigquery.replaceRows(ORDERS, [order("200", "7"), order("100", "0")]);
  await follow(RUNBOOK, "A table has bad rows");
  expect(bigquery.readRows(ORDERS)).toEqual([order("200", "7"), order("100", "5")]);
});

test("the runbook mends bad rows, bad partitions and missing tables", async () => {
  const events = "shop.sales.events";
  const days = (note: string) => ["2024-04-28", "2024-04-29", "2024-04-30"].map((day) => ({ day, note }));
  const fields = [{ name: "day", type: "DATE" }, ...PLAIN.schema.fields.slice(1)];
  const { deployment, bigquery, follow } = await backedUp(({ emulator }) =>
    emulator.bigquery.createTable(
      events,
      { schema: { fields }, timePartitioning: { type: "DAY", field: "day" } },
      days("good"),
    ),
  );
  bigquery.replaceRows(ORDERS, []);
  await follow(RUNBOOK, "All of a table is bad");
  expect(bigquery.readRows(`${ORDERS}_before`)).toEqual(ROWS);

  bigquery.replaceRows(events, days("later"));
  await follow(RUNBOOK, "Some partitions are bad");
  expect(bigquery.readRows(events)).toEqual([days("later")[0], ...days("good").slice(1)]);

  bigquery.replaceRows(ORDERS, ROWS);
  deployment.emulator.clock.advance(HOUR_MS);
  bigquery.deleteTable(ORDERS);
  await follow(RUNBOOK, "Many tables are gone");
  expect([bigquery.readRows(ORDERS), bigquery.readRows(events)[0]]).toEqual([ROWS, days("later")[0]]);
});

test("the runbook brings back a view and a dataset, also elsewhere and when only the backups are left", async () => {
  const revenue = "shop.sales.revenue";
  const { deployment, bigquery, storage, follow } = await backedUp(({ emulator }) =>
    emulator.bigquery.createTable(revenue, { view: { query: "SELECT id FROM sales.orders" } }),
  );
  bigquery.deleteTable(revenue);
  await follow(RUNBOOK, "A view or routine is gone or wrong");
  expect(bigquery.findTable(revenue)?.type).toBe("VIEW");

  await follow(RUNBOOK, "A region is down");
  expect(bigquery.listTables("shop-standby.sales")).toEqual(["orders", "revenue"]);
  expect(bigquery.findDataset("shop-standby.sales")?.location).toBe("europe-west4");

  bigquery.deleteDataset("shop.sales");
  await follow(RUNBOOK, "A dataset is gone");
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);

  bigquery.deleteDataset("shop.sales");
  for (const bucket of Object.values(deployment.config.buckets)) {
    for (const { name } of storage.listObjects(bucket)) storage.deleteObject(bucket, name);
    storage.deleteBucket(bucket);
  }
  await follow(RUNBOOK, "Only the backups are left");
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
});

test("the commands of the task pages, and on importing, succeed", async () => {
  const { deployment, bigquery, follow } = await backedUp();
  await follow("docs/checking-backups.md");
  await follow("docs/reference/restoring.md", "Importing backups");
  await follow("docs/keeping-backups.md", undefined, ([command]) => command !== "erase");
  await follow("docs/setting-policies.md", "See what applies");
  await follow("docs/daily-backups.md", "Back up now");
  await follow("docs/moving-files.md", "Take a table out of the cloud");
  expect(await deployment.backups(ORDERS)).toHaveLength(4);
  expect(bigquery.readRows(`${ORDERS}_again`)).toEqual(ROWS);
});

test("the commands and the mapping on loading files succeed", async () => {
  const tokens = tokensOf("docs/reference/loading.md");
  const bucket = await dropBucket();
  bucket.drop("mappings/exports.hbs", blocksIn(tokens, "handlebars")[0]);
  const names = ["cities_20240131.csv", "incoming/export_towns_20240131.csv", "orders-1.csv", "orders-2.csv"];
  for (const name of names) bucket.drop(name, "name\nOslo\n");
  const examples = blocksIn(sectionOf("docs/moving-files.md", "Load files from a bucket"), "sh");
  for (const args of examples.flatMap(commandsIn)) await succeed(bucket, args);
  expect(bucket.rows("Staging.towns")).toEqual([{ name: "Oslo" }]);
  expect(bucket.rows("Staging.orders")).toHaveLength(2);
  expect(bucket.names()).toContain("cities_20240131.csv");
});

test("the emulator's curl examples put rows in and sum them", async () => {
  const emulator = await startEmulator({ hostProject: "host-project" });
  onTestFinished(() => emulator.close());
  const script = ["With curl", "BigQuery", "SQL"]
    .flatMap((heading) => blocksIn(sectionOf("docs/reference/emulator.md", heading), "sh"))
    .filter((block) => block.includes("curl "))
    .join("\n")
    .replace("127.0.0.1:9050", emulator.address);
  expect(await runCurl(script)).toContain('"24.9"');
});
