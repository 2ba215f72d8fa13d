import { memberOfAccount } from "@bqbm/cli/local/grants";
import { DAY_MS, HOUR_MS, parseScope } from "@bqbm/core";
import { statusFindings } from "@bqbm/operations/reports/status";
import { applyImport, listDefinitions, planImport, verifyBackups } from "@bqbm/recovery";
import { describe, expect, it } from "vitest";
import { type Deployment, EXPORT_BUCKET, EXPORT_POLICY, SNAPSHOT_POLICY, startProcess } from "../../src/index.ts";
import { cli, contextOf, emptyBucket } from "../audit/tools.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN } from "../deploy.ts";
import { accept, openLosses, prune, runAfter, status } from "../losses/losing.ts";
import { plan } from "../restore/restoring.ts";

const SALES = { project: "shop", dataset: "sales" };
const MARTS = { project: "shop", dataset: "marts" };
const ANN = "user:ann@example.com";
const VIEWER = "roles/bigquery.dataViewer";
const view = (query = "SELECT 1 AS one") => ({ view: { query, useLegacySql: false } });
const FUNCTION = { routineType: "SCALAR_FUNCTION", language: "SQL", definitionBody: "1" };

async function versions({ repository }: Deployment, dataset = SALES) {
  const listed = await repository.definitions.versionsOf(dataset);
  return Promise.all(listed.map(async (each) => (await repository.definitions.read(each)).definitions));
}
const names = (items) => items.map(({ name }) => name);

const grantOn = ({ cloud }: Deployment, path: string, members: string[]) =>
  cloud.bigquery.request("grant", {
    method: "POST",
    project: "shop",
    path: `datasets/sales/${path}:setIamPolicy`,
    body: { policy: { bindings: members.length > 0 ? [{ role: VIEWER, members }] : [] } },
  });

describe.each([
  ["the five services", false],
  ["one process", true],
])("in %s", (_, isHere) => {
  it("stores all that the scope leaves in, on the policy's schedule, and only when it has changed", async () => {
    const payload = { projects_include_list: ["shop"], tables_exclude_list: ["regex:secret"] };
    const deployment = await deployWithOrders({
      variables: { schedulers: [{ name: "beat", cron: "0 * * * *", payload }] },
    });
    const { bigquery, calls, clock } = deployment.emulator;
    const run = async (afterMs: number) => {
      const scope = { projectIncludeList: ["shop"], tableExcludeList: ["regex:secret"] };
      clock.advance(afterMs);
      calls.reset();
      await (isHere ? startProcess(deployment, { scope }).ended : deployment.run({ scope }));
    };
    const conditional = { role: VIEWER, userByEmail: "bob@example.com", condition: { title: "t", expression: "true" } };
    const authorized = { view: { projectId: "shop", datasetId: "sales", tableId: "recent" } };
    bigquery.createTable("shop.sales.recent", view());
    bigquery.createTable("shop.sales.secret", view());
    bigquery.createTable("shop.sales.totals", { materializedView: { query: `SELECT id FROM ${ORDERS}` } });
    const externalDataConfiguration = { sourceFormat: "CSV", sourceUris: [`gs://${EXPORT_BUCKET}/x.csv`] };
    bigquery.createTable("shop.sales.sheet", { ...PLAIN, externalDataConfiguration });
    bigquery.createRoutine("shop.sales.one", FUNCTION);
    bigquery.createModel("shop.sales.churn");
    bigquery.patchDataset("shop.sales", { labels: { team: "data" }, access: [conditional, authorized] });
    for (const path of ["tables/orders", "routines/one"]) await grantOn(deployment, path, [ANN]);

    await run(0);
    const [first] = await versions(deployment);
    expect(first).toMatchObject({
      settings: { labels: { team: "data" } },
      access: expect.arrayContaining([conditional, authorized]),
      views: [{ name: "recent", resource: view() }, { type: "EXTERNAL" }, { type: "MATERIALIZED_VIEW" }],
      routines: [{ name: "one", resource: FUNCTION }],
      grants: ["one", "orders"].map((name) => ({ name, bindings: [{ role: VIEWER, members: [ANN] }] })),
      contents: expect.arrayContaining([
        { name: "churn", type: "MODEL" },
        { name: "secret", type: "VIEW", isExcluded: true },
      ]),
      unread: [],
    });

    await run(DAY_MS);
    bigquery.patchTable("shop.sales.recent", view("SELECT 2 AS one"));
    await grantOn(deployment, "tables/orders", []);
    await run(HOUR_MS);
    expect(calls.count({ method: "bigquery.tables.get" }) + calls.count({ method: "bigquery.routines.list" })).toBe(0);
    expect(await versions(deployment)).toHaveLength(1);

    await run(DAY_MS);
    const [second, ...older] = await versions(deployment);
    expect([second.views[0].resource.view.query, names(second.grants), older.length]).toEqual([
      "SELECT 2 AS one",
      ["one"],
      1,
    ]);
    expect(deployment.errors()).toEqual([]);
    expect(await status(deployment)).toMatchObject({
      ok: true,
      counts: { protected: 1 },
      views: { counts: { protected: 3 } },
      definitions: { protected: 1, unprotected: 0 },
    });
    bigquery.createTable("shop.sales.new", view());
    const report = await status(deployment);
    expect([report.ok, report.unprotected, statusFindings(report)]).toEqual([false, 0, ["1 view is unprotected."]]);
  });
});

it("keeps the last version that held a dropped view, routine or dataset until the loss is closed", async () => {
  const deployment = await deploy({ policy: { ...EXPORT_POLICY, retention_keep_last: "1" } });
  const { bigquery, storage } = deployment.emulator;
  bigquery.createDataset("shop.marts");
  for (const name of ["sales.gone", "sales.edited", "sales.x__dbt_tmp", "marts.only"])
    bigquery.createTable(`shop.${name}`, view());
  bigquery.createRoutine("shop.sales.one", FUNCTION);
  await deployment.run();
  for (const name of ["gone", "x__dbt_tmp"]) bigquery.deleteTable(`shop.sales.${name}`);
  bigquery.deleteRoutine("shop.sales.one");
  bigquery.deleteDataset("shop.marts");

  const lost = ["dropped shop.sales.gone", "dropped shop.sales.one", "droppedDataset shop.marts"];
  expect(await openLosses(deployment)).toEqual(lost);
  expect(await runAfter(deployment, 0.01)).toEqual(lost);
  for (const query of ["SELECT 2 AS one", "SELECT 3 AS one"]) {
    bigquery.patchTable("shop.sales.edited", view(query));
    expect(await runAfter(deployment, 1)).toEqual([]);
  }
  await runAfter(deployment, 30);
  expect(await openLosses(deployment)).toEqual(lost);
  expect(await openLosses(deployment, "shop.marts")).toEqual([lost[2]]);
  expect(await prune(deployment)).toMatchObject({ ok: true, deletedVersions: 2 });
  expect((await versions(deployment)).map(({ routines }) => names(routines))).toEqual([[], ["one"]]);

  bigquery.createTable("shop.sales.gone", view());
  await accept(deployment, "shop.sales.one");
  await runAfter(deployment, 1);
  expect(await openLosses(deployment)).toEqual([lost[2]]);
  await runAfter(deployment, 8);
  await prune(deployment);
  expect([(await versions(deployment)).length, (await versions(deployment, MARTS)).length]).toEqual([1, 1]);
  expect(storage.listObjects(EXPORT_BUCKET, "bq/definitions/")).toHaveLength(2);
});

it("goes on without a permission, says how to grant it, and loses nothing that it knew", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, iam, faults, clock } = deployment.emulator;
  bigquery.createRoutine("shop.sales.one", FUNCTION);
  await grantOn(deployment, "routines/one", [ANN]);
  await deployment.run();
  const grant = [memberOfAccount(deployment.config, "dispatcher"), "projects/shop/roles/bqbmDefinitionsReader", "shop"];
  iam.revoke(grant[0], grant[1], "projects/shop");
  await deployment.nextDay();
  expect((await status(deployment)).definitions.datasets).toMatchObject([
    { status: "failing", reason: expect.stringMatching(/bigquery.routines.getIamPolicy.*bqbm doctor/) },
  ]);

  const allow = faults.add(({ method }) =>
    method === "bigquery.routines.list" ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );
  clock.advance(DAY_MS);
  expect(await startProcess(deployment).ended).toMatchObject({
    ok: true,
    counts: { backedUp: 1 },
    warnings: [expect.stringMatching(/^Definitions of shop.sales: The routines .* bigquery.routines.list/)],
  });
  expect((await versions(deployment))[0]).toMatchObject({ routines: [{ name: "one" }], grants: [{ name: "one" }] });

  allow();
  await deployment.run();
  bigquery.deleteRoutine("shop.sales.one");
  expect((await plan(deployment, "shop.sales.one")).definitions).toMatchObject([
    { kind: "routine", action: "create" },
    { kind: "routineGrants", action: "skip", reason: "unsure" },
  ]);
  bigquery.createRoutine("shop.sales.one", FUNCTION);
  iam.grant(grant[0], grant[1], "projects/shop");
  await deployment.run();
  expect((await status(deployment)).ok).toBe(true);
});

it("calls no view protected that it could not read, and writes an unchanged dataset's state once a day, unread", async () => {
  const deployment = await deploy();
  const { bigquery, faults, calls } = deployment.emulator;
  bigquery.createTable("shop.sales.hidden", view());
  const allow = faults.add(({ method }) =>
    method === "bigquery.tables.get" ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );
  await deployment.run();
  allow();
  expect(JSON.stringify(await status(deployment))).toContain("No backup of the definition has been recorded");

  await deployment.run();
  const methods = [];
  calls.observe(({ method, resource }) => resource.endsWith("losses.json") && methods.push(method));
  await deployment.nextDay();
  expect(methods).toEqual(["storage.objects.insert"]);
});

it("lists, verifies and imports versions, whose copies outlive the host project", async () => {
  const deployment = await deploy({ policy: SNAPSHOT_POLICY });
  const { bigquery, storage } = deployment.emulator;
  bigquery.createTable("shop.sales.recent", view());
  await deployment.run();
  deployment.reconfigure(EXPORT_POLICY);
  await deployment.run();
  const context = contextOf(deployment);
  const [copied] = await listDefinitions(context, parseScope("shop.sales.recent"));
  expect((await cli(deployment, "backups", "shop.sales")).stdout).toContain(copied.copy);
  expect(await verifyBackups(context)).toMatchObject({ ok: true, definitions: { whole: 2 } });

  const { bucket, path } = context.catalog.definitions.location({ ...copied, source: SALES });
  storage.writeObject(bucket, path, storage.getObject(bucket, path).data.toString().replace("SELECT 1", "SELECT 7"));
  expect(await verifyBackups(context)).toMatchObject({ ok: false, definitions: { whole: 1 } });
  await applyImport(context, await planImport(context));
  expect((await verifyBackups(context)).ok).toBe(true);

  emptyBucket(deployment, EXPORT_BUCKET);
  expect((await verifyBackups(context)).definitions.notes).toEqual([expect.stringContaining("lack their copy")]);
  await deployment.nextDay();
  for (const each of Object.values(deployment.config.buckets)) emptyBucket(deployment, each);
  const imported = await cli(deployment, "catalog", "import", `gs://${EXPORT_BUCKET}/`, "--yes");
  expect(imported).toMatchObject({ code: 0, stdout: expect.stringContaining("Imported 1 version of definitions") });
  expect(names((await versions(deployment))[0].views)).toEqual(["recent"]);
});
