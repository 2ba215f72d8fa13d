import { gzipSync } from "node:zlib";
import { DAY_MS, formatGcsUri, parseTable } from "@bqbm/core";
import { holdBackup, planHold, protectionStatus, verifyBackups } from "@bqbm/recovery";
import { asMetadata } from "@bqbm/repository";
import { describe, expect, it } from "vitest";
import { type Deployment, SNAPSHOT_POLICY } from "../../src/index.ts";
import { cli, contextOf } from "../audit/tools.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS, stagedNames, storedJson } from "../deploy.ts";
import { restore } from "../restore/restoring.ts";
import { idsOf, prune, withHistory } from "../retention/pruning.ts";

const TABLE = parseTable(ORDERS);
const OTHER = "shop.sales.returns";
const KEEP_ONE = { ...SNAPSHOT_POLICY, retention_keep_last: "1" };

const read = ({ emulator }: Deployment, { bucket, path }) => emulator.storage.getObject(bucket, path);

/** Changes a stored document, and its copy in the object's metadata, as a later release would. */
function rewrite(deployment: Deployment, location, change: (json) => void) {
  const json = JSON.parse(String(read(deployment, location).data));
  change(json);
  const text = JSON.stringify(json);
  deployment.emulator.storage.writeObject(location.bucket, location.path, text, { metadata: asMetadata(text) });
}

describe("a key that only a later release knows", () => {
  it("stays in state that reaches the tagger in a message", async () => {
    const deployment = await deployWithOrders();
    await deployment.run();
    rewrite(deployment, deployment.repository.states.location(TABLE), (json) => {
      json.later = json.methods.snapshot.later = json.methods.snapshot.backup.later = { a: [1] };
    });
    await deployment.nextDay();
    const { later, methods } = storedJson(deployment, "state");
    expect([later, methods.snapshot.later]).toEqual([{ a: [1] }, { a: [1] }]);
    // That one was about the backup before.
    expect(methods.snapshot.backup).not.toHaveProperty("later");
    expect(methods.snapshot.backup.id).toBe((await idsOf(deployment))[1]);
  });

  it("stays in a record, and in the summary that listings give", async () => {
    const deployment = await withHistory(SNAPSHOT_POLICY, 1);
    const location = deployment.repository.catalog.location((await deployment.backups(ORDERS))[0]);
    rewrite(deployment, location, (json) => {
      json.later = json.place.later = json.definition.later = 1;
    });
    await holdBackup(deployment, (await planHold(deployment, TABLE))[0], "Audit");
    const { data, metadata } = read(deployment, location);
    const kept = { later: 1, place: { later: 1 }, hold: { reason: "Audit" } };
    expect(JSON.parse(String(data))).toMatchObject({ ...kept, definition: { later: 1 } });
    expect(JSON.parse(metadata.bqbm)).toMatchObject(kept);
  });

  it("stays in a staged request", async () => {
    const deployment = await deployWithOrders();
    const { staging } = deployment.repository;
    deployment.emulator.pubsub.subscription(deployment.config.stages.tagger.subscription).pause();
    await deployment.run();
    const location = { bucket: staging.bucket, path: stagedNames(deployment)[0] };
    rewrite(deployment, location, (json) => {
      json.later = json.plan.contents.later = 1;
    });
    let staged = await staging.read(location.path.slice("staged/".length, -".json".length));
    for (const retry of [1, 2]) staged = await staging.put({ ...staged.value, retry }, staged);
    const json = JSON.parse(String(read(deployment, location).data));
    expect(json).toMatchObject({ retry: 2, later: 1, plan: { contents: { later: 1 } } });
  });

  it("stays with its tables in a rule history", async () => {
    const deployment = await deployWithOrders();
    const { rules, catalog } = deployment.repository;
    const history = { current: { retention: { keepLast: 1 }, cron: "0 0 0 * * *" }, earlier: [] };
    const set = (value, ...tables) => rules.update(TABLE, new Map(tables.map((table) => [table, value])));
    await set(history, "a", "b");
    const location = { bucket: catalog.bucket, path: "retention/project=shop/dataset=sales/rules.json" };
    rewrite(deployment, location, (json) => {
      json.later = json.groups[0].later = json.groups[0].history.later = 1;
    });
    const goneSince = "2024-05-01T00:00:00.000Z";
    await set({ ...history, goneSince }, "b", "c");
    const { later, groups } = JSON.parse(String(read(deployment, location).data));
    expect([later, ...groups.map((group) => [group.later, group.history.later, group.history.goneSince])]).toEqual([
      1,
      [1, 1, undefined],
      [1, 1, goneSince],
      [undefined, undefined, goneSince],
    ]);
  });
});

it.each([
  ["is from a later release", { formatVersion: 2 }, "Upgrade bqbm"],
  ["is damaged", { instant: "yesterday" }, "is damaged"],
])("a record that %s is named, and only its own table is not pruned", async (_, change, advice) => {
  const deployment = await deployWithOrders({ policy: KEEP_ONE, variables: { retention_grace_days: 0 } });
  deployment.emulator.bigquery.createTable(OTHER, PLAIN, ROWS);
  for (let day = 0; day < 3; day++) await deployment.nextDay();
  const location = deployment.repository.catalog.location((await deployment.backups(ORDERS))[2]);
  rewrite(deployment, location, (json) => Object.assign(json, change));
  const { generation } = read(deployment, location);
  const uri = formatGcsUri(location);

  const verified = await verifyBackups(contextOf(deployment));
  expect(verified).toMatchObject({ ok: false, damagedRecords: [uri], counts: { whole: 5 } });
  const problems = [{ table: uri, reason: expect.stringContaining(advice) }];
  expect(await prune(deployment)).toMatchObject({ ok: false, deleted: 2, problems });
  expect([(await idsOf(deployment)).length, (await idsOf(deployment, OTHER)).length]).toEqual([2, 1]);
  expect(read(deployment, location).generation).toBe(generation);
});

it("state from a later release is named and left alone, and the other tables go on", async () => {
  const deployment = await deployWithOrders();
  deployment.emulator.bigquery.createTable(OTHER, PLAIN, ROWS);
  await deployment.run();
  rewrite(deployment, deployment.repository.states.location(TABLE), (json) => {
    json.format_version = 2;
  });
  deployment.emulator.clock.advance(DAY_MS);
  await deployment.run();

  expect(deployment.errors()).toEqual([expect.stringContaining("is a table state of format 2")]);
  expect(storedJson(deployment, "state").format_version).toBe(2);
  expect(await protectionStatus(deployment)).toMatchObject({
    ok: false,
    tables: [{ table: OTHER, status: "protected" }],
    unlisted: [{ scope: ORDERS, reason: expect.stringContaining("Upgrade bqbm") }],
  });
});

it("a dataset's notes from a later release end no listing", async () => {
  const policy = { ...KEEP_ONE, backup_only_if_changed: "true" };
  const deployment = await deployWithOrders({ policy, variables: { retention_grace_days: 0 } });
  const [{ bigquery, storage }, { catalog }] = [deployment.emulator, deployment.repository];
  bigquery.createDataset("shop.web");
  bigquery.createTable("shop.web.visits", PLAIN, ROWS);
  await deployment.run();
  for (const table of [ORDERS, "shop.web.visits"]) bigquery.appendRows(table, ROWS);
  await deployment.nextDay();
  const location = catalog.unchanged.location(TABLE);
  storage.writeObject(location.bucket, location.path, '{"formatVersion": 2}');
  const uri = formatGcsUri(location);
  expect(await verifyBackups(contextOf(deployment))).toMatchObject({ damagedRecords: [uri], counts: { whole: 4 } });
  expect(await prune(deployment)).toMatchObject({ ok: false, deleted: 1 });
  expect(await idsOf(deployment)).toHaveLength(2);

  storage.writeObject(location.bucket, catalog.losses.location(TABLE).path, '{"formatVersion": 2}');
  const listed = [];
  for await (const { dataset } of catalog.losses.all()) listed.push(dataset);
  expect(listed).toEqual(["web"]);
});

it("a restore and a run's log from a later release are named, and the others are listed", async () => {
  const deployment = await withHistory(SNAPSHOT_POLICY, 1);
  await restore(deployment, ORDERS, { to: OTHER });
  const [{ storage }, { bucket }] = [deployment.emulator, deployment.repository.catalog];
  storage.writeObject(bucket, "restores/heads/20240501-000000-abcdef.json", '{"formatVersion": 2}');
  storage.writeObject(bucket, "runs/1714543200000-H/000000_a.json.gz", gzipSync('{"formatVersion": 2}'));

  expect(await cli(deployment, "restore", "status")).toMatchObject({
    stdout: expect.stringContaining("succeeded"),
    stderr: expect.stringContaining("abcdef.json is a restore journal of format 2"),
  });
  expect((await cli(deployment, "logs")).stdout).toMatch(/Done: shop.sales.orders.*is a run log of format 2/s);
});
