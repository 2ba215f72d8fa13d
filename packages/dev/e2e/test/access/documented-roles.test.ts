// Commands and scheduled jobs, under exactly the roles that the docs and access.json name.
import { formatName } from "@bqbm/core";
import { startEmulator } from "@bqbm/emulator";
import { prepareRunHere, runHere } from "@bqbm/operations/runs/run-here";
import { findSettings } from "@bqbm/repository";
import { expect, it, onTestFinished } from "vitest";
import { bqbm as command } from "../../../../cli/test/process.ts";
import { BOTH_POLICY, HOST, SNAPSHOTS } from "../../src/index.ts";
import { cliAt, envFor } from "../cli/processes.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS, stagedNames } from "../deploy.ts";
import { restore, sorted } from "../restore/restoring.ts";
import { ANN, asRestorer } from "./restorer.ts";

const KEY = "projects/keys/locations/us/keyRings/ring/cryptoKeys/sales";
const TAXONOMY = "projects/rules/locations/us/taxonomies/1";

it("backs up and restores from one process under the roles of docs/reference/access.md", async () => {
  const emulator = await startEmulator({ hostProject: HOST });
  onTestFinished(() => emulator.close());
  const { iam, bigquery } = emulator;
  bigquery.createDataset("shop.sales");
  bigquery.createTable(ORDERS, PLAIN, ROWS);
  const bqbm = cliAt(emulator.address);
  iam.members.set("cli", ANN);
  for (const role of ["storage.admin", "bigquery.user"]) iam.grant(ANN, `roles/${role}`, HOST);
  iam.grant(ANN, "roles/bigquery.metadataViewer", "shop");
  await bqbm("init", "shop", "--yes");
  iam.grant(ANN, "roles/bigquery.dataOwner", "shop");
  expect(await bqbm.json("run")).toMatchObject({ code: 0, value: { counts: { backedUp: 1 }, warnings: [] } });

  iam.grant(ANN, "roles/bigquery.user", "shop");
  bigquery.deleteTable(ORDERS);
  expect(await bqbm("restore", ORDERS, "--yes")).toMatchObject({ code: 0 });
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
});

it("finishes from one process what the services began, under the roles of docs/reference/access.md", async () => {
  const deployment = await deployWithOrders();
  const { iam, bigquery, faults } = deployment.emulator;
  const stop = faults.add(({ method, resource }) =>
    method === "storage.objects.insert" && resource.includes("/backups/")
      ? { fail: { status: 400, reason: "invalid" } }
      : undefined,
  );
  await deployment.run();
  stop();
  expect(stagedNames(deployment)).toHaveLength(1);
  const [{ projectId }] = bigquery.listJobs();
  for (const project of [HOST, "shop", "vault"])
    for (const role of ["storage.admin", "bigquery.user", "bigquery.dataOwner"])
      iam.grant(ANN, `roles/${role}`, project);
  const context = { ...deployment.as(ANN), ...(await findSettings(deployment.cloud)) };
  const run = () => runHere(context, prepareRunHere(context, {}), { silenceMs: 10_000 });

  const refused = await run();
  expect([refused.ok, JSON.stringify(refused)]).toEqual([false, expect.stringContaining("bigquery.jobs.get")]);
  iam.grant(ANN, "roles/bigquery.resourceViewer", projectId);
  expect(await run()).toMatchObject({ ok: true });
  expect([stagedNames(deployment), bigquery.listTables(SNAPSHOTS).length]).toEqual([[], 1]);
  expect(await deployment.backups(ORDERS)).toHaveLength(1);
});

it.each(["snapshot", "export"])(
  "overwrites a guarded table from its %s under the roles of docs/reference/access.md",
  async (method) => {
    const deployment = await deploy({ policy: BOTH_POLICY });
    const { bigquery, iam } = deployment.emulator;
    const [id, note] = PLAIN.schema.fields;
    const guards = { policyTags: { names: [`${TAXONOMY}/policyTags/2`] } };
    const definition = {
      schema: {
        fields: [
          { ...id, dataPolicies: [{ name: "projects/rules/locations/us/dataPolicies/ids" }] },
          { ...note, ...guards },
        ],
      },
      encryptionConfiguration: { kmsKeyName: KEY },
    };
    bigquery.createTable(ORDERS, definition, ROWS);
    for (const project of ["shop", "vault"])
      iam.grant(bigquery.encryptionAgent(project), "roles/cloudkms.cryptoKeyEncrypterDecrypter", KEY);
    for (const role of ["datacatalog.categoryFineGrainedReader", "bigquerydatapolicy.rawDataReader"])
      iam.grant("allAuthenticatedUsers", `roles/${role}`, "rules");
    iam.grant(ANN, "roles/datacatalog.viewer", TAXONOMY);
    expect(deployment.errors(await deployment.run())).toEqual([]);
    const backup = (await deployment.backups(ORDERS)).find(({ place }) => place.method === method);
    bigquery.replaceRows(ORDERS, [{ id: "5" }]);
    bigquery.settings.hasQuotas = true;

    const { outcome } = await restore(asRestorer(deployment), ORDERS, { backup: backup.id, mode: "overwrite" });
    expect(outcome, JSON.stringify(outcome)).toMatchObject({ state: "restored" });
    expect(sorted(bigquery.readRows(ORDERS))).toEqual(sorted(ROWS));
    expect(bigquery.findTable(ORDERS)).toMatchObject(definition);
    for (const table of bigquery.listTables("shop.sales")) {
      expect(bigquery.findTable(`shop.sales.${table}`).encryptionConfiguration, table).toEqual({ kmsKeyName: KEY });
    }
  },
);

it("runs each scheduled job under its own grants", async () => {
  const policy = { ...BOTH_POLICY, retention_keep_last: "1" };
  const deployment = await deployWithOrders({ policy, variables: { retention_grace_days: 0 } });
  const { emulator } = deployment;
  const refused = new Set();
  emulator.iam.onUse.add(({ member, permission, resource, grantedBy }) => {
    if (grantedBy.length === 0) refused.add(`${member} ${permission} ${resource}`);
  });
  const jobs = {
    upkeep: ["upkeep"],
    prune: ["prune", "--yes"],
    verify: ["verify"],
    drill: ["verify", "--newest", "--drill"],
  };
  await deployment.run();
  for (const [account, args] of Object.entries(jobs)) {
    if (args[0] !== "verify") await deployment.nextDay();
    deployment.as(account);
    const env = { ...envFor(emulator.address), CLOUD_RUN_JOB: account };
    expect(await command(args, { env }), account).toMatchObject({ code: 0 });
  }
  const { place } = (await deployment.backups(ORDERS)).findLast(({ place }) => place.method === "snapshot");
  expect(emulator.bigquery.listTables(SNAPSHOTS).map((table) => `${SNAPSHOTS}.${table}`)).toEqual([
    formatName(place.table),
  ]);
  expect([...refused]).toEqual([]);
  expect((await deployment.repository.audit.list("prune")).map(({ by }) => by)).toEqual([
    "upkeep on Cloud Run job upkeep",
    "Cloud Run job prune",
  ]);
});

it("restores row access policies without a grantee who has been deleted since", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, iam } = deployment.emulator;
  const [everyone, gone] = ["allAuthenticatedUsers", "user:gone@example.com"];
  bigquery.addRowAccessPolicy(ORDERS, { policyId: "all", filterPredicate: "TRUE", grantees: [everyone, gone] });
  await deployment.run();
  iam.deletedMembers.add(gone);
  const { outcome } = await restore(asRestorer(deployment), ORDERS, { from: "export", to: "shop.sales.back" });
  expect(outcome, JSON.stringify(outcome)).toMatchObject({ state: "restored" });
  expect(JSON.stringify(outcome)).toContain("gone@example.com");
  expect(bigquery.findTable("shop.sales.back").policies).toMatchObject([{ policyId: "all", grantees: [everyone] }]);
});
