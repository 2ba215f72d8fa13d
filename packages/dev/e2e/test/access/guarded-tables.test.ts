// What Google Cloud refuses, met by backups under exactly their grants.
import { memberOfAccount } from "@bqbm/cli/local/grants";
import { formatName } from "@bqbm/core";
import { Cloud } from "@bqbm/gcp";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, HOST } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { copying, SOURCE } from "../offcloud/copies.ts";

const KEY = "projects/keys/locations/us/keyRings/ring/cryptoKeys/sales";
const TAXONOMY = "projects/rules/locations/us/taxonomies/1";
const [ID, NOTE] = PLAIN.schema.fields;
const TAGGED = { schema: { fields: [ID, { ...NOTE, policyTags: { names: [`${TAXONOMY}/policyTags/2`] } }] } };
const BY_ID = { rangePartitioning: { field: "id", range: { start: "0", end: "10", interval: "5" } } };

const describing = (description: string) =>
  ({ method: "PATCH", project: "shop", path: "datasets/sales/tables/orders", body: { description } }) as const;

it("encrypts a snapshot and an export's clone as their source, or fails with the grant to make", async () => {
  const deployment = await deploy({ policy: { ...BOTH_POLICY, gcs_incremental: "true" } });
  const { bigquery, iam } = deployment.emulator;
  const encryptionConfiguration = { kmsKeyName: KEY };
  bigquery.createTable(ORDERS, { ...PLAIN, ...BY_ID, encryptionConfiguration }, [{ id: "1" }]);
  const grant = expect.stringMatching(/cryptoKeys\/sales in project vault.*cryptoKeyEncrypterDecrypter/);
  expect(deployment.errors(await deployment.run())).toEqual([grant, grant]);

  iam.grant(bigquery.encryptionAgent("vault"), "roles/cloudkms.cryptoKeyEncrypterDecrypter", KEY);
  const clones = [];
  bigquery.jobObservers.add(({ configuration: { extract } }) => {
    if (extract)
      clones.push(bigquery.findTable({ ...extract.sourceTable, tableId: extract.sourceTable.tableId.split("$")[0] }));
  });
  expect(deployment.errors(await deployment.nextDay())).toEqual([]);
  const { place } = (await deployment.backups(ORDERS)).find(({ place }) => place.method === "snapshot");
  expect([bigquery.findTable(formatName(place.table)), ...clones]).toMatchObject([
    { encryptionConfiguration },
    { encryptionConfiguration },
  ]);
});

it("backs up no masked value, and says which role is missing", async () => {
  const deployment = await deploy({ policy: BOTH_POLICY });
  const { bigquery, iam } = deployment.emulator;
  bigquery.createTable(ORDERS, TAGGED, ROWS);
  const members = ["snapshoter_bq", "snapshoter_gcs"].map((account) => memberOfAccount(deployment.config, account));
  for (const member of members) iam.grant(member, "roles/bigquerydatapolicy.maskedReader", TAXONOMY);
  const advice = expect.stringContaining("roles/datacatalog.categoryFineGrainedReader");
  expect(deployment.errors(await deployment.run())).toEqual([advice, advice]);
  expect(await deployment.backups(ORDERS)).toEqual([]);

  for (const member of members) iam.grant(member, "roles/datacatalog.categoryFineGrainedReader", TAXONOMY);
  expect(deployment.errors(await deployment.nextDay())).toEqual([]);
  expect(await deployment.backups(ORDERS)).toHaveLength(2);
});

it("exports a table with fine-grained DML, unless that hides whether it is masked", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  const { bigquery } = deployment.emulator;
  bigquery.createTable("shop.sales.tagged", TAGGED, ROWS);
  bigquery.settings.tablesWithFineGrainedDml = [ORDERS, "shop.sales.tagged"];
  expect(deployment.errors(await deployment.run())).toEqual([expect.stringMatching(/tagged: .*fine-grained DML/)]);
  expect(await deployment.backups(ORDERS)).toHaveLength(1);
});

it("downloads a table that neither a read session nor a listing will give", async () => {
  const rig = await copying({ schema: { fields: [ID, { ...NOTE, collation: "und:ci" }] } }, ROWS);
  rig.bigquery.settings.tablesWithFineGrainedDml = [SOURCE];
  await rig.download("t.arrow", { readApi: true, minRows: 1, pageRatio: 1, pageSize: 1 });
  await rig.upload("t.arrow");
  rig.expectEqualTables();
});

it("passes over a folder's project that has BigQuery off, but not one that the scope names", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, resourceManager } = deployment.emulator;
  resourceManager.createFolder({ id: 7 });
  for (const project of ["shop", "website"]) resourceManager.placeProject(project, "folders/7");
  bigquery.settings.projectsWithoutBigQuery = ["website"];
  expect(deployment.errors(await deployment.run({ scope: { folderIncludeList: [7] } }))).toEqual([]);
  expect(await deployment.backups(ORDERS)).toHaveLength(1);
  expect(deployment.errors(await deployment.run({ scope: { projectIncludeList: ["website"] } }))).toEqual([
    expect.stringContaining("has not enabled BigQuery"),
  ]);
});

it("names the permission and the resource that a service lacks", async () => {
  const deployment = await deployWithOrders();
  deployment.emulator.iam.revoke(memberOfAccount(deployment.config, "snapshoter_bq"), "bqbmSnapshotWriter", "vault");
  expect(deployment.errors(await deployment.run())).toEqual([
    expect.stringMatching(/Permission bigquery.datasets.get denied on dataset vault:snapshots.*bqbm doctor/),
  ]);
});

it("outlasts the limit of five updates to a table in ten seconds", async () => {
  const { emulator } = await deployWithOrders();
  emulator.bigquery.settings.hasQuotas = true;
  // The pauses are a fortieth of the real ones, so the clock runs forty times as fast.
  const cloud = new Cloud({ project: HOST, caller: "test", emulator: emulator.address, timing: { pauseMs: 10 } });
  const change = () => cloud.bigquery.request("describe", describing("Orders"));
  for (let count = 0; count < 5; count++) await change();
  let last = performance.now();
  emulator.calls.observe(() => {
    emulator.clock.advance(Math.round((performance.now() - last) * 39));
    last = performance.now();
  });
  await change();
  expect(emulator.calls.count({ method: "bigquery.tables.patch" })).toBeGreaterThan(6);
});

it("sends {{projectId}} as the text that it is", async () => {
  const { cloud, emulator } = await deployWithOrders();
  await cloud.bigquery.request("describe", describing("Of {{projectId}}"));
  expect(emulator.bigquery.findTable(ORDERS).description).toBe("Of {{projectId}}");
});
