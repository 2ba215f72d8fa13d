import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { DAY_MS, isoTime, parseTable, placeUri, timeText } from "@bqbm/core";
import { explainTable } from "@bqbm/operations/explain";
import { explanationLines } from "@bqbm/operations/reports/explain";
import { detailLines, summaryLines } from "@bqbm/operations/reports/status";
import { applyImport, planImport } from "@bqbm/recovery";
import { describe, expect, it, onTestFinished } from "vitest";
import { gatherer } from "../../../../backup/src/gather.ts";
import { bqbm } from "../../../../cli/test/process.ts";
import { BOTH_POLICY, EXPORT_BUCKET, publishTrigger, SNAPSHOT_POLICY, SNAPSHOTS } from "../../src/index.ts";
import { cli, contextOf, emptyBucket } from "../audit/tools.ts";
import { envFor } from "../cli/processes.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS, writeState } from "../deploy.ts";
import { bareCloud } from "../setup/bare.ts";
import { accept, openLosses, prune, rows, rowsKept, runAfter, status } from "./losing.ts";

const only = (payload) => ({
  schedulers: [{ name: "heart_beat", cron: "0 * * * *", payload: { projects_include_list: ["shop"], ...payload } }],
});

describe.each([
  ["five services, under plain expiry", false, SNAPSHOT_POLICY],
  ["one process, under a rule", true, { ...SNAPSHOT_POLICY, retention_keep_last: "1" }],
])("with %s", (_, isHere, policy) => {
  it("each loss is told once, and its last good backup outlives it until the deadline", async () => {
    const deployment = await deploy({ policy, variables: { retention_grace_days: 0 } });
    const { bigquery } = deployment.emulator;
    for (const dataset of ["shop.gone", "shop.away"]) bigquery.createDataset(dataset);
    const victims = ["sales.dropped", "sales.emptied", "sales.halved", "gone.a", "gone.b", "away.a"].map(
      (name) => `shop.${name}`,
    );
    for (const table of [...victims, "shop.sales.fine"]) bigquery.createTable(table, PLAIN, rows(4));
    expect(await runAfter(deployment, 0, isHere)).toEqual([]);

    bigquery.deleteTable("shop.sales.dropped");
    bigquery.replaceRows("shop.sales.emptied", []);
    bigquery.replaceRows("shop.sales.halved", rows(2));
    bigquery.deleteDataset("shop.gone");
    deployment.reconfigure(policy, only({ datasets_exclude_list: ["shop.away"] }));
    const atOnce = ["dropped shop.sales.dropped", "droppedDataset shop.gone", "leftScope shop.away.a"];
    const withBackup = ["emptied shop.sales.emptied", "halved shop.sales.halved"];
    expect(await openLosses(deployment)).toEqual(atOnce);
    // The tests' heartbeat still takes in the excluded dataset, as one published by hand may.
    bigquery.patchTable("shop.away.a", { description: "Last seen" });
    expect(await runAfter(deployment, 0.01, isHere)).toEqual(atOnce);
    expect(await runAfter(deployment, 1, isHere)).toEqual(withBackup);

    for (const days of [20, 20]) {
      expect(await runAfter(deployment, days, isHere)).toEqual([]);
      await prune(deployment);
    }
    expect(await status(deployment)).toMatchObject({ ok: false, counts: { openLoss: 2, protected: 1 } });
    expect(await openLosses(deployment)).toEqual([...atOnce, ...withBackup].sort());
    for (const table of victims) expect(await rowsKept(deployment, table), table).toContain(4);

    expect(await runAfter(deployment, 51, isHere)).toEqual([]);
    await prune(deployment);
    expect(await rowsKept(deployment, "shop.sales.halved")).toEqual([2]);
  });

  it.each(["false", "true"])(
    "vanished backups are unprotected at once, and the next run takes new ones: only if changed %s",
    async (skips) => {
      const deployment = await deployWithOrders({ policy: { ...BOTH_POLICY, backup_only_if_changed: skips } });
      const { bigquery, storage } = deployment.emulator;
      bigquery.createTable("shop.sales.lines", PLAIN, ROWS);
      await runAfter(deployment, 0, isHere);
      await runAfter(deployment, 1, isHere);
      for (const name of bigquery.listTables(SNAPSHOTS))
        if (name.includes("orders")) bigquery.deleteTable(`${SNAPSHOTS}.${name}`);
      for (const { name } of storage.listObjects(EXPORT_BUCKET, "bq/shop/sales/lines/"))
        storage.deleteObject(EXPORT_BUCKET, name);

      const lost = ["vanished shop.sales.lines", `vanished ${ORDERS}`];
      const before = await status(deployment);
      expect([before.unprotected, await openLosses(deployment)]).toEqual([2, lost]);
      expect(before.losses.map(({ lastGood }) => lastGood.map(({ method }) => method))).toEqual([
        ["snapshot"],
        ["export"],
      ]);
      expect(await runAfter(deployment, 0.01, isHere)).toEqual(lost);
      expect(await status(deployment)).toMatchObject({ ok: true, counts: { protected: 2 } });
      expect(await runAfter(deployment, 1, isHere)).toEqual([]);
    },
  );
});

it("looks at few snapshots that no listing gets to, and at each of them once when one is gone", async () => {
  const deployment = await deploy();
  const { bigquery, calls } = deployment.emulator;
  const names = (prefix: string, length: number) => Array.from({ length }, (_, index) => `${prefix}${100 + index}`);
  bigquery.createTables(SNAPSHOTS, names("a", 40), PLAIN);
  bigquery.createTables("shop.sales", names("t", 40), PLAIN);
  await runAfter(deployment, 0);
  await runAfter(deployment, 0.01);
  const snapshotOf = (table: string) =>
    `${SNAPSHOTS}.${bigquery.listTables(SNAPSHOTS).find((name) => name.includes(`_${table}_`))}`;
  const [first, last, kept] = ["t100", "t139", "t138"].map(snapshotOf);
  const looksAtKept = async (losses: string[]) => {
    let looks = 0;
    calls.observe(({ method, resource }) => method === "bigquery.tables.get" && resource === kept && looks++);
    expect(await runAfter(deployment, 0.01)).toEqual(losses);
    return looks;
  };
  expect(await looksAtKept([])).toBe(0);
  for (const snapshot of [first, last]) bigquery.deleteTable(snapshot);
  expect(await looksAtKept(["vanished shop.sales.t100", "vanished shop.sales.t139"])).toBe(1);
});

it("closes a loss when the data is back or it is accepted, and then lets its snapshot expire", async () => {
  const deployment = await deploy();
  const { bigquery, clock } = deployment.emulator;
  const [back, meant] = ["shop.sales.back", "shop.sales.meant"];
  for (const table of [back, meant]) bigquery.createTable(table, PLAIN, rows(4));
  await deployment.run();
  for (const table of [back, meant]) bigquery.deleteTable(table);
  await deployment.run();
  bigquery.createTable(back, PLAIN);
  expect(await openLosses(deployment)).toEqual([`dropped ${meant}`, `emptied ${back}`]);

  bigquery.appendRows(back, rows(4));
  await accept(deployment, "shop.sales.m*");
  expect(await runAfter(deployment, 0.01)).toEqual([]);
  const report = await status(deployment);
  expect([...detailLines(report, "host"), ...summaryLines(report)]).toHaveLength(6);
  expect(report.ok).toBe(true);
  clock.advance(16 * DAY_MS);
  expect([await rowsKept(deployment, back), await rowsKept(deployment, meant)]).toEqual([[], []]);

  await prune(deployment);
  const explained = explanationLines(await explainTable({ ...deployment, onClose: () => {} }, parseTable(meant))).join(
    "\n",
  );
  const fate = /was dropped (at|between) .* user:ops@example.com accepted that at .*: meant/;
  expect(explained).toMatch(fate);
  expect(explained).not.toMatch(/last backup +never|spelling/);
  expect((await status(deployment, meant)).tables[0].reason).toMatch(fate);
  expect(await cli(deployment, "restore", meant, "--yes")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(fate),
  });
});

it("tells of many tables of a dataset that are emptied together as one loss", async () => {
  const deployment = await deploy();
  const { bigquery } = deployment.emulator;
  const tables = [1, 2, 3, 4, 5, 6, 7, 8].map((index) => `shop.sales.t${index}`);
  for (const table of tables) bigquery.createTable(table, PLAIN, rows(4));
  await runAfter(deployment, 0, true);
  for (const table of tables) bigquery.replaceRows(table, []);
  // How many reach the run's batch together depends on when their snapshots end.
  expect(await runAfter(deployment, 1, true)).toContainEqual(expect.stringMatching(/^emptied shop.sales/));
  expect((await status(deployment)).losses).toMatchObject([{ scope: "shop.sales", tables: { length: 8 } }]);

  const batches: string[][] = [];
  const gather = gatherer<string>(deployment, async (items) => void batches.push(items));
  await Promise.all([...tables.map((table) => gather("sales", table)), gather("other", "shop.other.t")]);
  expect(batches).toEqual([tables, ["shop.other.t"]]);
});

it("says as of when rows are known, and shows a loss in small steps as soon as a backup has it", async () => {
  const deployment = await deploy({ policy: { ...SNAPSHOT_POLICY, backup_cron: "0 0 * * * *" } });
  const { bigquery, faults } = deployment.emulator;
  const [told, unnoted] = ["shop.sales.told", "shop.sales.unnoted"];
  for (const table of [told, unnoted]) bigquery.createTable(table, PLAIN, rows(10));
  await runAfter(deployment, 0, true);
  for (const table of [told, unnoted]) bigquery.replaceRows(table, rows(7));
  expect(await runAfter(deployment, 0.05, true)).toEqual([]);

  bigquery.replaceRows(told, rows(4));
  const [{ instant }] = (await deployment.backups(told)).slice(-1);
  expect(summaryLines(await status(deployment)).slice(-2)).toEqual([
    expect.stringContaining(`last counted at each table's last backup, the oldest as of ${timeText(instant)}.`),
    "Every table in scope is protected, as of its last backup.",
  ]);
  expect(summaryLines(await status(deployment, unnoted)).at(-1)).toBe("Every table in scope is protected.");
  expect(await runAfter(deployment, 0.05, true)).toEqual([`halved ${told}`]);

  bigquery.replaceRows(unnoted, []);
  faults.add(({ method, resource }) =>
    method === "storage.objects.insert" && resource.endsWith("losses.json")
      ? { fail: { status: 403, reason: "forbidden" } }
      : undefined,
  );
  await runAfter(deployment, 0.05, true);
  expect(await openLosses(deployment)).toEqual([`emptied ${unnoted}`, `halved ${told}`]);
});

it("calls no table protected whose snapshot is gone, also where losses are not kept open", async () => {
  const deployment = await deployWithOrders({ variables: { loss_keep_days: 0 } });
  const { bigquery } = deployment.emulator;
  await runAfter(deployment, 0, true);
  for (const name of bigquery.listTables(SNAPSHOTS)) bigquery.deleteTable(`${SNAPSHOTS}.${name}`);
  expect(await status(deployment)).toMatchObject({ ok: false, unprotected: 1 });
});

it("reports a loss again in one process, until a report of it has been delivered", async () => {
  const bare = await bareCloud();
  await bare.init("shop");
  await bare.run();
  bare.emulator.bigquery.deleteTable(ORDERS);
  // Its report reaches nobody, as that of a process that is killed during upkeep.
  expect((await bare.run()).losses).toHaveLength(1);
  const refusing = createServer((_, response) => response.writeHead(404).end());
  await once(refusing.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void refusing.close());

  const run = (...more) => cli(bare, "run", "--project", "my-backups", ...more);
  const told = { code: 1, stdout: expect.stringMatching(/shop.sales.orders was dropped.*1 new loss/s) };
  expect(await run("--webhook", `http://127.0.0.1:${refusing.address().port}/`)).toMatchObject(told);
  expect(await run()).toMatchObject(told);
  expect(await run()).toMatchObject({ code: 0 });
});

it("fails for a loss of any kind again after a run that was killed or failed, and in each try of a job", async () => {
  const deployment = await deployWithOrders({ variables: { loss_keep_days: 0 } });
  const { bigquery, faults, address } = deployment.emulator;
  bigquery.createTable("shop.sales.view", { view: { query: "SELECT 1 AS one", useLegacySql: false } });
  await runAfter(deployment, 0, true);
  for (const table of [ORDERS, "shop.sales.view"]) bigquery.deleteTable(table);
  const lost = [ORDERS, "shop.sales.view"];
  // Nobody gets the report of this run.
  expect(await runAfter(deployment, 0.01, true)).toEqual(lost.map((name) => `dropped ${name}`));

  const run = async (CLOUD_RUN_EXECUTION: string) => {
    const { code, stdout } = await bqbm(["run", "--here", "--json"], {
      env: { ...envFor(address), CLOUD_RUN_EXECUTION },
    });
    return [code, JSON.parse(stdout).losses.map(({ scope }) => scope)];
  };
  bigquery.createTable("shop.sales.new", PLAIN, ROWS);
  const mend = faults.add(({ method, resource }) =>
    method === "bigquery.tables.get" && resource === "shop.sales.new"
      ? { fail: { status: 403, reason: "accessDenied" } }
      : undefined,
  );
  expect(await run("")).toEqual([1, lost]);
  mend();
  for (const _ of ["first try", "retry"]) expect(await run("job-1")).toEqual([1, lost]);
  expect(await run("job-2")).toEqual([0, []]);
});

it("remembers an acceptance when the host project's buckets are lost", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  bigquery.createTable("shop.sales.open", PLAIN, ROWS);
  await deployment.run();
  for (const table of [ORDERS, "shop.sales.open"]) bigquery.deleteTable(table);
  await accept(deployment, ORDERS);
  for (const bucket of Object.values(deployment.config.buckets)) emptyBucket(deployment, bucket);
  deployment.reconfigure(SNAPSHOT_POLICY);
  await applyImport(contextOf(deployment), await planImport(contextOf(deployment)));
  expect(await runAfter(deployment, 0.01)).toEqual(["dropped shop.sales.open"]);
});

it("keeps the original tool's last snapshot of a table that was dropped or emptied before the upgrade", async () => {
  const deployment = await deploy();
  const { bigquery, clock } = deployment.emulator;
  bigquery.createDataset("shop.old");
  for (const table of ["shop.old.dropped", "shop.sales.emptied"]) {
    const snapshot = `${SNAPSHOTS}.${table.replaceAll(".", "_")}_${deployment.now()}-H_${deployment.now()}`;
    bigquery.createTable(table, PLAIN, rows(4));
    bigquery.createSnapshot(snapshot, table);
    bigquery.patchTable(snapshot, { expirationTime: String(deployment.now() + 15 * DAY_MS) });
    const uri = placeUri({ method: "snapshot", table: parseTable(snapshot) });
    writeState(
      deployment,
      JSON.stringify({ last_backup_at: isoTime(deployment.now()), last_bq_snapshot_storage_uri: uri }),
      table,
    );
  }
  bigquery.deleteDataset("shop.old");
  bigquery.replaceRows("shop.sales.emptied", []);
  expect(await openLosses(deployment)).toEqual(["droppedDataset shop.old"]);
  expect(await runAfter(deployment, 1)).toEqual(["droppedDataset shop.old", "emptied shop.sales.emptied"]);
  clock.advance(30 * DAY_MS);
  for (const table of ["shop.old.dropped", "shop.sales.emptied"])
    expect(await rowsKept(deployment, table)).toEqual([4]);
});

it("fails for a project whose datasets are all hidden, and after a day keeps its backups", async () => {
  const deployment = await deployWithOrders();
  const { faults, bigquery, clock } = deployment.emulator;
  await deployment.run();
  bigquery.createDataset("bare.nothing");
  const ungranted = publishTrigger(deployment.emulator, deployment.config, { scope: { projectIncludeList: ["bare"] } });
  await deployment.settle();
  expect(deployment.errors(ungranted)).toEqual([expect.stringContaining("lacks bigquery.datasets.get")]);

  faults.add(({ method, resource }) =>
    method === "bigquery.tables.list" && resource === "shop.sales"
      ? { fail: { status: 403, reason: "accessDenied" } }
      : undefined,
  );
  expect(await runAfter(deployment, 0.1)).toEqual([]);
  expect(await runAfter(deployment, 1)).toEqual([`leftScope ${ORDERS}`]);
  clock.advance(30 * DAY_MS);
  expect(await rowsKept(deployment, ORDERS)).toEqual([2]);
});

it("exits 1, tells the webhook, and prints commands that work", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  deployment.emulator.bigquery.deleteTable(ORDERS);
  const posted = [];
  const server = createServer(async (request, response) => response.end(void posted.push(await json(request))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  const ran = await cli(deployment, "run", "--here", "--webhook", `http://127.0.0.1:${server.address().port}/secret`);
  expect(ran).toMatchObject({ code: 1, stdout: expect.stringContaining("1 new loss") });
  expect(posted).toMatchObject([{ text: expect.stringContaining(`${ORDERS} was dropped`) }]);
  const shown = await cli(deployment, "status");
  expect(shown).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Open losses:\n {2}shop.sales.orders was dropped.*\n.*kept until/),
  });
  expect(await cli(deployment, "accept", "shop.sales.order")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean orders?"),
  });
  const command = /If it was meant: bqbm (.*)/.exec(shown.stdout)[1].split(" ");
  expect(await cli(deployment, ...command, "--yes")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Accepted 1 loss as serviceAccount:cli@"),
  });
  expect(await openLosses(deployment)).toEqual([]);
});
