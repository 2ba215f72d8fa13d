import { DAY_MS, formatName, HOUR_MS, parseScope, parseTable } from "@bqbm/core";
import {
  holdBackup,
  listBackups,
  planHold,
  planRestore,
  planUndo,
  restoreStatus,
  runRestore,
  storeRestore,
} from "@bqbm/recovery";
import { expect, test } from "vitest";
import { BOTH_POLICY, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { contextOf, plan, restore, sorted } from "./restoring.ts";

const LATER = { id: "3", note: "later" };
const LARGE_PAGES = { emulator: { pageSize: undefined } };
const actions = ({ tables }) =>
  Object.fromEntries(tables.map(({ source, action, reason }) => [source.table, reason ?? action]));

test("a dropped table comes back as it last was, and an older point saves that first", async () => {
  const deployment = await deploy(LARGE_PAGES);
  const { bigquery, clock } = deployment.emulator;
  const layout = { rangePartitioning: { field: "id", range: { start: "0", end: "9", interval: "2" } } };
  for (const name of ["a", "b"]) bigquery.createTable(`shop.sales.${name}`, { ...PLAIN, ...layout }, ROWS);
  await deployment.run();
  for (const name of ["a", "b"]) {
    bigquery.appendRows(`shop.sales.${name}`, [LATER]);
    clock.advance(5);
    bigquery.deleteTable(`shop.sales.${name}`);
  }
  clock.advance(HOUR_MS);
  await restore(deployment, "shop.sales.a");
  expect(bigquery.findTable("shop.sales.a")).toMatchObject({ ...layout, rows: 3 });

  const { outcome } = await restore(deployment, "shop.sales.b", { from: "snapshot" });
  const [saved] = await listBackups(contextOf(deployment), parseTable("shop.sales.b"));
  expect([outcome?.rows, outcome?.notes]).toEqual(["2", [expect.stringContaining(saved?.id ?? "?")]]);
  expect(sorted(bigquery.readRows(saved?.place ?? ""))).toEqual(sorted([...ROWS, LATER]));
});

test("an emptied table gets its last rows back, and a backup that was unchanged for days is the newest", async () => {
  const deployment = await deployWithOrders({
    ...LARGE_PAGES,
    policy: { ...SNAPSHOT_POLICY, backup_only_if_changed: "true" },
  });
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  for (const _ of [1, 2]) await deployment.nextDay();
  const [unchanged] = (await plan(deployment, ORDERS, { mode: "overwrite" })).tables;
  expect([unchanged?.warnings, Number(unchanged?.ageMs) < HOUR_MS]).toEqual([[], true]);

  for (const change of [
    () => bigquery.appendRows(ORDERS, [LATER]),
    () => bigquery.replaceRows(ORDERS, []),
    () => bigquery.patchTable(ORDERS, { description: "Do not use" }),
  ]) {
    clock.advance(5);
    change();
  }
  expect((await plan(deployment, ORDERS, { mode: "overwrite", newest: true })).tables[0]?.point?.rows).toBe("2");
  const { status } = await restore(deployment, ORDERS, { mode: "overwrite" });
  expect(sorted(bigquery.readRows(ORDERS))).toEqual(sorted([...ROWS, LATER]));

  const context = contextOf(deployment);
  await runRestore(context, await storeRestore(context, await planUndo(context, status.id)));
  await deployment.nextDay();
  const [{ why }] = (await plan(deployment, ORDERS, { mode: "overwrite" })).tables;
  expect(why).toMatch(/has 0 rows, but the time travel to \S+ \S+ UTC has 3 rows/);
});

test("many dropped tables are told from one query, and targets that are there from a listing", async () => {
  const deployment = await deploy(LARGE_PAGES);
  const { bigquery, clock, calls } = deployment.emulator;
  const names = Array.from({ length: 20 }, (_, index) => `shop.sales.t${index}`);
  for (const name of names) bigquery.createTable(name, PLAIN, ROWS);
  await deployment.run();
  calls.reset();
  expect(new Set(Object.values(actions(await plan(deployment, "shop.sales"))))).toEqual(new Set(["targetExists"]));
  expect(calls.count()).toBeLessThan(11);

  bigquery.appendRows("shop.sales.t0", [LATER]);
  clock.advance(5);
  for (const name of names) bigquery.deleteTable(name);
  calls.reset();
  const { tables } = await plan(deployment, "shop.sales.t*");
  expect(tables.map(({ point }) => point?.rows)).toEqual(["3", ...Array(19).fill("2")]);
  expect(calls.count({ method: "bigquery.tables.get" })).toBeLessThan(30);

  // The view lags, and knows only of the drop of an earlier table of this name.
  bigquery.createTable("shop.sales.t0", PLAIN, [...ROWS, LATER, LATER]);
  clock.advance(HOUR_MS);
  bigquery.deleteTable("shop.sales.t0");
  bigquery.settings.tableStorageLagMs = HOUR_MS / 2;
  expect((await plan(deployment, "shop.sales.t*")).tables[0]?.point?.rows).toBe("4");
});

test("does not guess when the newest point has lost rows, and the other tables go on", async () => {
  const deployment = await deploy(LARGE_PAGES);
  const { bigquery, clock } = deployment.emulator;
  const counts = [0, 5, 9];
  for (const rows of [...counts, "late"]) bigquery.createTable(`shop.sales.t${rows}`, PLAIN, Array(10).fill(LATER));
  await deployment.run();
  for (const rows of counts) bigquery.replaceRows(`shop.sales.t${rows}`, Array(rows).fill(LATER));
  await deployment.nextDay();
  bigquery.replaceRows("shop.sales.tlate", []);
  clock.advance(5);
  bigquery.deleteTable("shop.sales.tlate");
  const whole = await plan(deployment, "shop.sales", { to: "shop.back" });
  expect(actions(whole)).toEqual({ t0: "needsChoice", t5: "needsChoice", t9: "create", tlate: "needsChoice" });
  const [older, newer] = await deployment.backups("shop.sales.t5");
  expect(whole.tables[1]?.why).toMatch(new RegExp(`--backup ${older?.id} --to shop.back.t5.*--backup ${newer?.id}`));
});

test("a held snapshot is found behind many that have expired", async () => {
  const deployment = await deployWithOrders({ ...LARGE_PAGES, policy: SNAPSHOT_POLICY });
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  for (const target of await planHold(deployment, parseTable(ORDERS))) await holdBackup(deployment, target);
  const { catalog } = deployment.repository;
  const held = (await catalog.read((await deployment.backups(ORDERS))[0]))?.value;
  for (let hour = 1; hour <= 40; hour++) {
    const instant = new Date(Date.parse(held.instant) + hour * HOUR_MS).toISOString();
    const expiresAt = hour % 2 ? instant : undefined;
    const place = { ...held.place, table: { ...held.place.table, table: `gone${hour}` }, expiresAt };
    await catalog.add({ ...held, id: `gone${hour}`, instant, place, hold: undefined });
  }
  bigquery.deleteTable(ORDERS);
  clock.advance(30 * DAY_MS);
  expect((await plan(deployment, ORDERS)).tables[0]?.point?.id).toBe(held.id);
});

test("a dataset comes back as it stood, says what it left out, and can be undone", async () => {
  const deployment = await deployWithOrders(LARGE_PAGES);
  const { bigquery, clock } = deployment.emulator;
  const context = contextOf(deployment);
  for (const name of ["events_intraday_20240501", "lost", "items"])
    bigquery.createTable(`shop.sales.${name}`, PLAIN, ROWS);
  await deployment.run();
  for (const name of ["events_intraday_20240501", "lost"]) bigquery.deleteTable(`shop.sales.${name}`);
  bigquery.appendRows(ORDERS, [LATER]);
  await deployment.nextDay();
  const asOf = deployment.now();
  clock.advance(HOUR_MS);
  bigquery.createTable("shop.sales.young", PLAIN, ROWS);

  const then = {
    events_intraday_20240501: "dropped",
    lost: "dropped",
    items: "create",
    orders: "create",
    young: "notYetCreated",
  };
  expect(actions(await plan(deployment, "shop.sales", { asOf, to: "shop.then" }))).toEqual(then);
  const copy = await plan(deployment, "shop.sales", { to: "shop.copy" });
  expect(actions(copy)).toEqual({ ...then, lost: "create", young: "noBackup" });
  expect(copy.tables.find(({ source }) => source.table === "orders")?.point?.rows).toBe("3");

  bigquery.deleteTable("shop.sales.items");
  const { status } = await restore(deployment, "shop.sales", { reason: "Dropped by mistake" });
  const later = await restoreStatus(context, status.id);
  expect(later).toMatchObject({
    state: "succeeded",
    restored: 2,
    reason: "Dropped by mistake",
    by: [expect.stringContaining("test@")],
  });
  expect(later.skipped.map(({ reason }) => reason)).toEqual(["dropped", "targetExists", "targetExists"]);

  bigquery.appendRows("shop.sales.items", [LATER]);
  const undone = await runRestore(context, await storeRestore(context, await planUndo(context, status.id)));
  expect([undone.state, bigquery.findTable("shop.sales.items"), bigquery.findTable("shop.sales.lost")]).toEqual([
    "succeeded",
    undefined,
    undefined,
  ]);
  await runRestore(context, await storeRestore(context, await planUndo(context, undone.id)));
  expect(bigquery.readRows("shop.sales.items")).toEqual([...ROWS, LATER]);

  clock.advance(8 * DAY_MS);
  expect(actions(await plan(deployment, "shop.sales", { asOf, to: "shop.then" }))).toEqual(then);
});

test("an undo tells whether a table has changed since, also when this machine's clock is behind", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  const context = { ...contextOf(deployment), now: () => deployment.now() - HOUR_MS };
  const planned = await plan(deployment, ORDERS, { to: "shop.sales.copy" });
  const { id } = await runRestore(context, await storeRestore(context, planned));
  expect((await planUndo(context, id)).tables).toMatchObject([{ action: "drop", warnings: [] }]);
  clock.advance(5);
  bigquery.appendRows("shop.sales.copy", [LATER]);
  expect((await planUndo(context, id)).tables[0]?.warnings).toEqual([expect.stringContaining("has changed since")]);
});

test("asks before rows lose their partition times, and passes over a snapshot that the restorer may not read", async () => {
  const deployment = await deployWithOrders({ ...LARGE_PAGES, policy: BOTH_POLICY });
  const { bigquery, clock } = deployment.emulator;
  const grantees = ["bq", "gcs"].map(
    (kind) => `serviceAccount:snapshoter-${kind}@${deployment.cloud.connection.project}.iam.gserviceaccount.com`,
  );
  bigquery.addRowAccessPolicy(ORDERS, { policyId: "all", filterPredicate: "TRUE", grantees });
  bigquery.createTable("shop.sales.events", { ...PLAIN, timePartitioning: { type: "DAY" } });
  bigquery.appendRows("shop.sales.events$20200101", ROWS);
  await deployment.run();
  bigquery.appendRows("shop.sales.events", [LATER]);
  clock.advance(5);
  bigquery.deleteTable("shop.sales.events");
  const { plan: whole, status } = await restore(deployment, "shop.sales", { to: "shop.back" });
  expect(whole.tables).toMatchObject([
    { reason: "needsChoice", why: expect.stringMatching(/_PARTITIONTIME.*--backup.*--from time-travel/) },
    { point: { place: { method: "export" } } },
  ]);
  expect(status.restored).toBe(1);

  await restore(deployment, "shop.sales.events", { from: "export" });
  expect(bigquery.listPartitions("shop.sales.events").map(({ id }) => id)).toEqual(["20200101"]);
});

test("a misspelt name is bad input, and a short target is never a surprise project", async () => {
  const deployment = await deployWithOrders(LARGE_PAGES);
  await deployment.run();
  const planned = (source, to?, more = {}) =>
    planRestore(contextOf(deployment), { selections: [{ source: parseScope(source), to }], ...more });
  for (const [typed, meant] of [
    ["shop.sales.ordres", "orders"],
    ["shop.sale.orders", "sales"],
    ["shpo.sales", "shop"],
    ["shop.sale.*", "sales"],
  ]) {
    await expect(planned(typed, undefined, { from: "time-travel" })).rejects.toMatchObject({
      reason: "invalidInput",
      message: expect.stringMatching(`^No such .*Did you mean ${meant}\\?`),
    });
  }
  await expect(planned("sales.orders")).rejects.toThrow("project.dataset.table");
  expect((await planned(ORDERS)).tables[0]).toMatchObject({
    reason: "targetExists",
    why: expect.stringContaining("--as-of"),
  });
  for (const to of ["sales.old", "old"])
    expect(formatName((await planned(ORDERS, to)).tables[0].target)).toBe("shop.sales.old");
});

test("a grantee that no longer exists is left out, and masking and keys stay", async () => {
  const deployment = await deployWithOrders({ ...LARGE_PAGES, policy: BOTH_POLICY });
  const { bigquery, faults } = deployment.emulator;
  const account = (name) => `serviceAccount:${name}@${deployment.cloud.connection.project}.iam.gserviceaccount.com`;
  const living = ["snapshoter-bq", "snapshoter-gcs", "test"].map(account);
  bigquery.addRowAccessPolicy(ORDERS, {
    policyId: "all",
    filterPredicate: "TRUE",
    grantees: [...living, "user:left@example.com"],
  });
  await deployment.run();
  const key = "projects/p/locations/us/keyRings/r/cryptoKeys/k";
  const masked = { ...PLAIN.schema.fields[1], dataPolicies: [{ name: "projects/p/locations/us/dataPolicies/mask" }] };
  const encryptionConfiguration = { kmsKeyName: `${key}/cryptoKeyVersions/3` };
  bigquery.createTable("shop.sales.back", {
    schema: { fields: [PLAIN.schema.fields[0], masked] },
    encryptionConfiguration,
  });
  let refusals = 0;
  const fail = { status: 400, reason: "invalid", message: "User left@example.com does not exist." };
  faults.add(({ method }) =>
    method === "bigquery.rowAccessPolicies.insert" && refusals++ === 0 ? { fail } : undefined,
  );
  const before = bigquery.listJobs().length;
  const { outcome } = await restore(deployment, ORDERS, { from: "export", to: "shop.sales.back", mode: "overwrite" });

  expect(outcome?.notes).toEqual([expect.stringContaining("user:left@example.com no longer exists")]);
  expect(bigquery.findTable("shop.sales.back")).toMatchObject({
    rows: 2,
    policies: [{ grantees: living }],
    schema: { fields: [{}, masked] },
  });
  const writes = bigquery
    .listJobs()
    .slice(before)
    .flatMap(({ configuration: { copy, load } }) => copy ?? load ?? []);
  expect(writes.map((job) => job.destinationEncryptionConfiguration)).toEqual(Array(3).fill({ kmsKeyName: key }));
  expect(JSON.stringify(writes)).not.toContain("dataPolicies");
});
