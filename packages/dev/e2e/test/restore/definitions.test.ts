import { ANALYTICS_DATASETS, createAnalytics, pictureOf } from "@bqbm/cli/demo/analytics";
import {
  DAY_MS,
  definitionsAsOf,
  definitionsVersion,
  HOUR_MS,
  isoTime,
  parseTable,
  runTimeOf,
  timeText,
} from "@bqbm/core";
import { BigQueryRest } from "@bqbm/gcp";
import { explainTable } from "@bqbm/operations/explain";
import { explanationLines } from "@bqbm/operations/reports/explain";
import { planLines, statusLines } from "@bqbm/operations/reports/restore";
import { isWrite, planHold, planUndo, runRestore, storeRestore } from "@bqbm/recovery";
import { expect, test } from "vitest";
import { SavedDefinitions } from "../../../../recovery/src/restore/definitions/saved.ts";
import { BOTH_POLICY, type DeploymentOptions } from "../../src/index.ts";
import { cliAt } from "../cli/processes.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { contextOf, plan, restore } from "./restoring.ts";

const REVENUE = "shop.marts.revenue";
const VIEW = { view: { query: "SELECT 1 AS one", useLegacySql: false } };

async function analytics(options?: DeploymentOptions, prepare = (..._) => {}) {
  const deployment = await deploy(options);
  const { emulator } = deployment;
  const { bigquery } = emulator;
  createAnalytics(emulator, "shop");
  prepare(bigquery, emulator);
  await deployment.run();
  const picture = (project = "shop") => pictureOf(new BigQueryRest(deployment.cloud.connection), project);
  return {
    deployment,
    emulator,
    bigquery,
    picture,
    before: await picture(),
    lose: (datasets = ANALYTICS_DATASETS) => datasets.map((dataset) => bigquery.deleteDataset(`shop.${dataset}`)),
    undo: async (id) => {
      const context = contextOf(deployment);
      return runRestore(context, await storeRestore(context, await planUndo(context, id)));
    },
  };
}

const problems = ({ tables, definitions }) =>
  [...tables, ...definitions.outcomes]
    .filter(({ state }) => state !== "restored")
    .map(({ target, message }) => `${target.table ?? target.dataset}: ${message}`);

test("a deleted project comes back whole with one command, in another project and in place", async () => {
  const { emulator, bigquery, picture, before, lose } = await analytics();
  const bqbm = cliAt(emulator.address);
  expect(before.rows).toMatchObject({ "marts.revenue": ["0,7140", "1,4840"], "marts.board": ["11980"] });
  lose();
  emulator.clock.advance(8 * DAY_MS);

  const elsewhere = await bqbm("restore", "shop", "--to", "standby", "--with-access", "--yes");
  expect(elsewhere).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("gains access: analysts@example.com as READER"),
  });
  expect(await picture("standby")).toEqual(before);
  expect(bigquery.findTable("standby.marts.revenue").view.query).toContain("`standby.staging.orders`");

  expect(await bqbm("restore", "shop", "--yes")).toMatchObject({ code: 0 });
  expect(await picture()).toEqual(before);
});

test("--with-access on a second try gives copies the grants that the first try withheld", async () => {
  const { deployment, bigquery } = await analytics({}, (_, { iam }) =>
    iam.grant("user:cfo@example.com", "roles/bigquery.dataViewer", "shop.raw.orders"),
  );
  const grants = (project) =>
    ["raw.orders", "marts.board"].map((name) => bigquery.findTable(`${project}.${name}`).bindings ?? []);
  await restore(deployment, "shop", { to: "standby" });
  expect(grants("standby")).toEqual([[], []]);
  const again = { to: "standby", withAccess: true, skipExisting: true };
  await restore(deployment, "shop", again);
  expect(grants("standby")).toMatchObject([
    [{ members: ["user:cfo@example.com"] }],
    [{ members: ["user:board@example.com"] }],
  ]);
  expect((await plan(deployment, "shop", again)).definitions.filter(isWrite)).toEqual([]);
  expect((await plan(deployment, REVENUE)).definitions[0].why).toContain(
    `\`bqbm backups ${REVENUE}\` lists the others`,
  );
});

test("a view with its own list of columns comes back with those names, or not at all", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  const view = { query: "SELECT 1 AS one", useLegacySql: false, useExplicitColumnNames: true };
  for (const name of ["one", "renamed"]) {
    const fields = [{ name, type: "INTEGER", description: "Counted" }];
    bigquery.createTable(`shop.sales.${name}`, { view, schema: { fields } });
  }
  await deployment.run();
  for (const name of ["one", "renamed"]) bigquery.deleteTable(`shop.sales.${name}`);
  const { status } = await restore(deployment, "shop.sales");
  expect(problems(status)).toEqual([expect.stringContaining("VIEW `shop.sales.renamed` (`renamed`) AS SELECT 1")]);
  expect(bigquery.findTable("shop.sales.renamed")).toBeUndefined();
  expect(bigquery.findTable("shop.sales.one")?.schema.fields).toMatchObject([{ name: "one", description: "Counted" }]);
});

test("what was dropped 40 days ago is made anew, by the command that its loss prints or table by table", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  bigquery.createDataset("shop.old", { labels: { team: "data" } });
  bigquery.createTable("shop.old.orders", PLAIN, ROWS);
  bigquery.createDataset("shop.landing");
  await deployment.run();
  for (const dataset of ["old", "sales", "landing"]) bigquery.deleteDataset(`shop.${dataset}`);
  await deployment.nextDay();
  clock.advance(38 * DAY_MS);
  await deployment.nextDay();
  const actions = async (scope) =>
    (await plan(deployment, scope)).definitions.flatMap(({ kind, action }) => (kind === "dataset" ? action : []));
  expect(await actions("shop")).toEqual(["create", "create", "create"]);

  const { code, stdout } = await cliAt(deployment.emulator.address)("restore", "shop.old", "--yes");
  expect([code, /undelet|undrop/i.test(stdout)]).toEqual([0, false]);
  await restore(deployment, ORDERS);
  expect([bigquery.readRows("shop.old.orders"), bigquery.readRows(ORDERS)]).toEqual([ROWS, ROWS]);
  expect(bigquery.findDataset("shop.old").labels).toEqual({ team: "data" });
  // No run has seen it since, but this drop is new.
  bigquery.deleteDataset("shop.old");
  expect(await actions("shop.old")).toEqual(["undelete"]);
});

test("the result of an undelete says in one line what is already there, and its status names each", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  for (const name of ["a", "b"]) bigquery.createTable(`shop.sales.${name}`, VIEW);
  await deployment.run();
  bigquery.deleteDataset("shop.sales");
  const { status } = await restore(deployment, "shop.sales");
  const there = (isFull) => statusLines(status, isFull).filter((line) => line.includes("already there"));
  expect(there(false)).toEqual([`skipped: ${ORDERS} and 2 others: It is already there.`]);
  expect(there(true)).toHaveLength(3);
});

test("an undelete is filled in, also by a second try: a view that had gone before, and lapsed authorizations", async () => {
  const { deployment, emulator, bigquery, picture, before, lose } = await analytics({}, (bigquery) =>
    bigquery.createModel("shop.marts.churn"),
  );
  bigquery.deleteTable("shop.marts.board");
  lose(["marts"]);
  await deployment.nextDay();
  const elsewhere = planLines(await plan(deployment, "shop.marts", { to: "shop.copy" }), true).join("\n");
  expect(elsewhere).toMatch(/skipped: shop.marts.churn: .* models are not backed up/);
  expect(elsewhere).not.toContain("gains access");

  const allow = emulator.faults.add(({ method }) =>
    method === "storage.objects.insert" && bigquery.findDataset("shop.marts")
      ? { fail: { status: 403, reason: "forbidden" } }
      : undefined,
  );
  await expect(restore(deployment, "shop.marts")).rejects.toThrow("plan-definitions");
  allow();
  const { status } = await restore(deployment, "shop.marts");
  expect(status.by).toHaveLength(1);
  expect(status.definitions.outcomes.map(({ action, kind }) => `${action} ${kind}`)).toEqual([
    "undelete dataset",
    "create view",
    "grant tableGrants",
    "grant authorizations",
  ]);
  expect(await picture()).toEqual(before);
  expect((await plan(deployment, "shop.marts")).definitions.filter(isWrite)).toEqual([]);
  expect(statusLines(status, false).at(-1)).toMatch(/^To take all but the undelete back: /);
  expect((await planUndo(contextOf(deployment), status.id)).warnings).toEqual([
    "Dataset shop.marts stays, with all that its undelete brought back.",
  ]);
});

test("what was taken away stays away, and a view that a run found dropped comes back", async () => {
  const { deployment, bigquery, emulator } = await analytics();
  const members = bigquery.findDataset("shop.marts").access.slice(0, 1);
  const asOf = emulator.clock.now();
  bigquery.patchDataset("shop.staging", { access: members });
  await deployment.nextDay();
  bigquery.deleteTable(REVENUE);
  await deployment.nextDay();
  bigquery.patchDataset("shop.marts", { access: members });
  const explained = await explainTable({ ...deployment, onClose: () => {} }, parseTable(REVENUE));
  expect(explanationLines(explained)[0]).toContain("Its backups are in its dataset's definitions");
  expect(explanationLines(explained).join("\n")).not.toContain("last backup");
  await expect(planHold(deployment, parseTable(REVENUE))).rejects.toThrow("Only snapshots and exports can be held");
  await expect(plan(deployment, "shop.marts.revenu")).rejects.toThrow("Did you mean revenue?");
  await expect(plan(deployment, "shop.marts", { asOf: asOf - DAY_MS })).rejects.toThrow("lists the later ones");
  const [early] = (await plan(deployment, "shop.marts.board", { asOf: asOf - 9 * DAY_MS, to: "shop.x" })).tables;
  expect(early.why).toContain("first backed up after that time");

  const { status } = await restore(deployment, "shop.marts", { withAccess: true });
  expect(status.definitions.outcomes).toMatchObject([{ state: "restored", target: { table: "revenue" } }]);
  await restore(deployment, "shop.marts", { asOf, to: "shop.copy", withAccess: true });
  for (const dataset of ["marts", "staging", "copy"])
    expect(bigquery.findDataset(`shop.${dataset}`).access).toEqual(members);
});

test.each([
  ["view", (bigquery) => bigquery.deleteTable(REVENUE)],
  ["dataset", (bigquery) => bigquery.deleteDataset("shop.marts")],
])("an authorization that a run saw taken away stays away, although its %s's backup is older", async (_, drop) => {
  const { deployment, bigquery, emulator } = await analytics();
  const access = bigquery.findDataset("shop.staging").access.filter(({ view }) => !view);
  const heartbeat = () => {
    emulator.clock.advance(HOUR_MS);
    return deployment.run();
  };
  bigquery.patchDataset("shop.staging", { access });
  // A new view makes the next heartbeat capture this dataset alone.
  bigquery.createTable("shop.staging.one", VIEW);
  await heartbeat();
  drop(bigquery);
  await heartbeat();
  const { plan: shown } = await restore(deployment, "shop.marts");
  expect(bigquery.findTable(REVENUE)).toBeDefined();
  expect(bigquery.findDataset("shop.staging").access).toEqual(access);
  expect(planLines(shown, true).join("\n")).toContain("Not given to view shop.marts.revenue");
});

test("authorizations that lapsed with a dataset go to views made anew, and are only named after one's own UNDROP", async () => {
  const { deployment, bigquery, lose } = await analytics();
  const { access } = bigquery.findDataset("shop.staging");
  lose(["marts"]);
  await deployment.nextDay();
  bigquery.createDataset("shop.marts");
  await deployment.nextDay();
  await restore(deployment, "shop.marts");
  expect(bigquery.findDataset("shop.staging").access).toEqual(access);

  await deployment.nextDay();
  lose(["marts"]);
  const request = { method: "POST", project: "shop", path: "datasets/marts:undelete", body: {} };
  await deployment.cloud.bigquery.request("undelete", request);
  expect((await plan(deployment, "shop.marts", { withAccess: true })).definitions).toContainEqual(
    expect.objectContaining({ kind: "authorizations", action: "skip", why: expect.stringContaining(REVENUE) }),
  );
});

test("of the things that have had one name, a restore takes the last table or view, and the routine", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  const created = async (scope) => {
    const { tables, definitions } = await plan(deployment, scope);
    return [...tables, ...definitions].filter(isWrite).map(({ kind = "table", target }) => `${kind} ${target.table}`);
  };
  const heartbeat = async (change) => {
    change();
    clock.advance(HOUR_MS);
    await deployment.run();
  };
  await deployment.run();
  bigquery.deleteTable(ORDERS);
  bigquery.createRoutine("shop.sales.net", { routineType: "SCALAR_FUNCTION", definitionBody: "1" });
  const names = ["orders", "net", "items"].map((name) => `shop.sales.${name}`);
  await heartbeat(() => names.map((name) => bigquery.createTable(name, VIEW)));
  await heartbeat(() => names.map((name) => bigquery.deleteTable(name)));
  await heartbeat(() => bigquery.createTable("shop.sales.items", PLAIN, ROWS));
  bigquery.deleteTable("shop.sales.items");
  expect(await Promise.all(names.map(created))).toEqual([["view orders"], ["view net"], ["table items"]]);
  expect(await created("shop.sales")).toEqual(["table items", "view net", "view orders"]);
});

test("a dataset that someone has made anew gets its members when asked, and only once", async () => {
  const { deployment, emulator, bigquery, lose } = await analytics();
  const members = async (options) => {
    await restore(deployment, "shop.marts", options);
    return bigquery.findDataset("shop.marts").access.flatMap(({ groupByEmail }) => groupByEmail ?? []);
  };
  lose(["marts"]);
  emulator.clock.advance(1);
  bigquery.createDataset("shop.marts");
  expect(await members({})).toEqual([]);
  expect(await members({ withAccess: true })).toContain("analysts@example.com");
  bigquery.patchDataset("shop.marts", { access: [{ role: "OWNER", specialGroup: "projectOwners" }] });
  expect(await members({ withAccess: true })).toEqual([]);
});

test("a view is replaced only with --overwrite, stays authorized, also on a second try, and has an undo", async () => {
  const { deployment, emulator, bigquery, picture, before, undo } = await analytics();
  const { access } = bigquery.findDataset("shop.staging");
  bigquery.patchTable(REVENUE, { view: { query: "SELECT 0 AS gross" }, description: "Hotfix" });
  bigquery.patchDataset("shop.staging", { access });
  const changed = await picture();
  expect((await plan(deployment, REVENUE)).definitions).toMatchObject([{ action: "refuse", reason: "targetExists" }]);

  const [{ id: backup }] = await deployment.repository.definitions.versionsOf({ project: "shop", dataset: "marts" });
  await deployment.nextDay();
  const allow = emulator.faults.add(({ method }) =>
    method === "bigquery.tables.update" ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );
  const { plan: shown, status } = await restore(deployment, REVENUE, { mode: "overwrite", backup });
  expect([status.state, await picture()]).toEqual([expect.stringMatching(/fail/i), changed]);
  allow();
  expect((await runRestore(contextOf(deployment), status.id)).state).toBe("succeeded");
  expect(planLines(shown, false).join("\n")).toMatch(
    /-SELECT 0 AS gross\n +-description: "Hotfix"\n +\+SELECT country/,
  );
  expect(await picture()).toEqual(before);
  expect(problems(await undo(status.id))).toEqual([]);
  expect(await picture()).toEqual(changed);
});

test("a broken view fails with those that need it, a member who has left fails nothing, and resuming ends it", async () => {
  const { deployment, emulator, bigquery, picture, before, lose, undo } = await analytics();
  lose(["staging", "marts"]);
  const vat = bigquery.findTable("shop.raw.vat");
  bigquery.deleteTable("shop.raw.vat");
  emulator.iam.deletedMembers.add("group:analysts@example.com");
  const context = contextOf(deployment);
  const selections = ["staging", "marts"].map((dataset) => ({ source: { project: "shop", dataset } }));
  const { status } = await restore(deployment, "shop", { selections, createDataset: true });
  expect(problems(status)).toEqual([
    expect.stringMatching(/^orders: .*Not found: Table shop:raw.vat/),
    "revenue: It needs view shop.staging.orders, which failed.",
    "board: It needs view shop.marts.revenue, which failed.",
    "board: It needs view shop.marts.board, which failed.",
    "staging: It waits for view shop.marts.revenue.",
  ]);
  expect(status.definitions.outcomes.flatMap(({ notes = [] }) => notes)).toContainEqual(
    expect.stringContaining("Not given to analysts@"),
  );

  bigquery.createTable("shop.raw.vat", vat);
  // The view is made, and nobody hears of it.
  let inserts = 0;
  emulator.faults.add(({ method }) => ({ loseReply: method === "bigquery.tables.insert" && inserts++ === 0 }));
  expect((await runRestore(context, status.id)).state).toBe("succeeded");
  expect((await picture()).rows).toEqual(before.rows);
  expect(bigquery.findDataset("shop.marts").access).toContainEqual(
    expect.objectContaining({ userByEmail: "auditor@example.com" }),
  );
  expect(problems(await undo(status.id))).toEqual([]);
  expect([bigquery.listTables("shop.marts"), bigquery.findRoutine("shop.staging.gross")]).toEqual([[], undefined]);
});

test("an undo removes the datasets that --to created, once they are empty and if they are still its own", async () => {
  const { deployment, emulator, bigquery, undo } = await analytics({}, (bigquery) => {
    for (const dataset of ["used", "remade"]) {
      bigquery.createDataset(`shop.${dataset}`);
      bigquery.createTable(`shop.${dataset}.one`, VIEW);
    }
  });
  const there = () =>
    ["raw", "staging", "marts", "used", "remade"].filter((dataset) => bigquery.findDataset(`standby.${dataset}`));
  const { status } = await restore(deployment, "shop", { to: "standby", withAccess: true });
  const { access, labels } = bigquery.findDataset("standby.marts");
  emulator.clock.advance(HOUR_MS);
  bigquery.createModel("standby.used.churn");
  bigquery.deleteDataset("standby.remade");
  bigquery.createDataset("standby.remade");

  const undone = await undo(status.id);
  expect([problems(undone), there()]).toEqual([[], ["raw", "used", "remade"]]);
  const redone = await undo(undone.id);
  expect(problems(redone)).toEqual([]);
  expect(bigquery.findDataset("standby.marts")).toMatchObject({ labels, access: expect.arrayContaining(access) });
  expect(bigquery.findTable("standby.marts.revenue")).toBeDefined();

  const { status: one } = await restore(deployment, "shop.raw.orders", { to: "shop.copy.orders" });
  await undo(one.id);
  emulator.clock.advance(15 * DAY_MS);
  expect(problems(await undo(one.id))).toEqual([]);
  expect(bigquery.findDataset("shop.copy")).toBeUndefined();
});

test("the moment before a version has the one before, though --as-of takes in a whole second", async () => {
  const { deployment, emulator } = await analytics();
  const { definitions } = deployment.repository;
  const marts = { project: "shop", dataset: "marts" };
  const first = await definitions.read((await definitions.versionsOf(marts))[0]);
  const second = Math.ceil(deployment.now() / 1000) * 1000 + HOUR_MS;
  const changed = { ...first.definitions, settings: { description: "later" } };
  const later = definitionsVersion(marts, { runId: first.runId, instant: isoTime(second + 1) }, changed);
  await definitions.add(later);
  emulator.clock.advance(2 * HOUR_MS);
  const before = await new SavedDefinitions(contextOf(deployment), []).asOf(marts, second);
  expect([before.id, definitionsAsOf([later, first], second).id]).toEqual([first.id, first.id]);
  const made = await plan(deployment, "shop.marts", { asOf: second, to: "shop.copy" });
  expect(made.definitions[0]).toMatchObject({ kind: "dataset", definition: { description: "later" } });
});

test("the plan says when a run last read the access that comes from a backup", async () => {
  const { deployment, lose } = await analytics();
  const seenAt = isoTime(runTimeOf(await deployment.nextDay()));
  const grants = async (request) => {
    const made = await plan(deployment, "shop.marts", request);
    const lines = made.definitions.filter(({ action }) => action === "grant");
    return { times: lines.map(({ kind, instant }) => [kind, instant]), text: planLines(made, true).join("\n") };
  };
  const kinds = ["tableGrants", "authorizations", "access"];
  const living = await grants({ to: "shop.copy", withAccess: true });
  expect(living.times).toEqual(kinds.map((kind) => [kind, undefined]));
  expect(living.text).not.toContain("comes back too");

  lose(["marts"]);
  const gone = await grants({ createDataset: true });
  expect(gone.times).toEqual(kinds.map((kind) => [kind, seenAt]));
  expect(gone.text).toContain(`on shop.marts (as of ${timeText(seenAt)})`);
  expect(gone.text).toContain("comes back too");
});

test("a materialized view over a restored table is rebuilt, with its grants and its columns' descriptions", async () => {
  const TOTAL = "shop.marts.total";
  const schema = { fields: [{ name: "cents", type: "INTEGER", description: "Net" }] };
  const { deployment, emulator, bigquery, picture, undo } = await analytics({}, (bigquery, { iam }) => {
    bigquery.createTable(TOTAL, { schema, materializedView: { query: "SELECT SUM(cents) AS cents FROM raw.orders" } });
    iam.grant("user:clerk@example.com", "roles/bigquery.dataViewer", "shop.raw.orders");
  });
  emulator.iam.grant("user:cfo@example.com", "roles/bigquery.dataViewer", TOTAL);
  const { bindings } = bigquery.findTable(TOTAL);
  bigquery.deleteTable("shop.raw.orders");
  expect(problems((await restore(deployment, "shop.raw.orders")).status)).toEqual([]);
  expect((await picture()).rows["marts.total"]).toEqual(["10000"]);
  expect(bigquery.findTable(TOTAL)).toMatchObject({ bindings, schema });
  expect(bigquery.findTable("shop.raw.orders").bindings).toMatchObject([{ members: ["user:clerk@example.com"] }]);

  const { status } = await restore(deployment, "shop.raw.orders", { to: "shop.raw.copy", withAccess: true });
  const undone = await undo(status.id);
  expect([undone.state, (await undo(undone.id)).state]).toEqual(["succeeded", "succeeded"]);
  expect(bigquery.findTable("shop.raw.copy").bindings).toMatchObject([{ members: ["user:clerk@example.com"] }]);
});

test("--location rebuilds a project from its exports, and asks the source's region nothing", async () => {
  const { deployment, emulator, bigquery, picture, before } = await analytics({ policy: BOTH_POLICY });
  await expect(plan(deployment, "shop", { location: "us-east4" })).rejects.toThrow("a dataset cannot move");
  emulator.faults.add(({ method, resource }) =>
    method.startsWith("bigquery.") && /^(shop|vault)\b/.test(resource)
      ? { fail: { status: 503, reason: "backendError" } }
      : undefined,
  );
  const { status } = await restore(deployment, "shop", { to: "standby", location: "us-east4", withAccess: true });
  expect(problems(status)).toEqual([]);
  expect(bigquery.findDataset("standby.marts").location).toBe("us-east4");
  expect((await picture("standby")).rows).toEqual(before.rows);
});

test("--as-of --overwrite puts back settings and routines of every type, and its undo can be undone", async () => {
  const rows = { routineType: "TABLE_VALUED_FUNCTION", definitionBody: "SELECT * FROM staging.orders" };
  const { deployment, emulator, bigquery, picture, before, undo } = await analytics({}, (bigquery) => {
    bigquery.createRoutine("shop.marts.all_orders", rows);
    bigquery.createRoutine("shop.marts.tidy", { routineType: "PROCEDURE", definitionBody: "SELECT 1; SELECT 2" });
  });
  const asOf = emulator.clock.now();
  bigquery.patchDataset("shop.marts", { description: null, labels: { tier: null, owner: "me" } });
  for (const name of ["all_orders", "tidy"]) bigquery.deleteRoutine(`shop.marts.${name}`);
  bigquery.createRoutine("shop.marts.tidy", rows);
  await deployment.nextDay();
  const changed = await picture();

  const { status } = await restore(deployment, "shop.marts", { asOf, mode: "overwrite" });
  expect(await picture()).toEqual(before);
  const undone = await undo(status.id);
  expect(await picture()).toEqual(changed);
  await undo(undone.id);
  expect(await picture()).toEqual(before);
});
