import { expect, test } from "vitest";
import { http, start } from "./platform.ts";

const ANN = "user:ann@example.com";
const SALES = "/bigquery/v2/projects/shop/datasets/sales";
const TAG = "projects/rules/locations/us/taxonomies/1/policyTags/2";
const ref = (tableId) => ({ projectId: "shop", datasetId: "sales", tableId });

async function asAnn() {
  const emulator = await start();
  const { iam, bigquery } = emulator;
  for (const dataset of ["sales", "hr"]) bigquery.createDataset(`shop.${dataset}`);
  const fields = [
    { name: "id", type: "INTEGER" },
    { name: "card", type: "STRING", policyTags: { names: [TAG] } },
  ];
  bigquery.createTable(ref("t"), { schema: { fields } }, [{ id: "1", card: "4111" }]);
  for (const caller of ["test", "unknown"]) iam.members.set(caller, ANN);
  iam.grant(ANN, "roles/bigquery.jobUser", "shop");
  iam.grant(ANN, "roles/bigquery.dataOwner", "shop.sales");
  const call = async (method, path, body?) => {
    const response = await fetch(`http://${emulator.address}${path}`, { method, body: body && JSON.stringify(body) });
    return response.json();
  };
  const errorOf = async (configuration) => {
    await call("POST", "/bigquery/v2/projects/shop/jobs", { configuration });
    emulator.clock.advance(10);
    return bigquery.listJobs().at(-1).error;
  };
  return { emulator, iam, bigquery, call, errorOf };
}

test("a listing leaves out what may not be got, and a condition on names allows no listing", async () => {
  const { emulator, iam, call } = await asAnn();
  expect((await call("GET", "/bigquery/v2/projects/shop/datasets")).datasets).toMatchObject([{ id: "shop:sales" }]);
  emulator.storage.createBucket("files");
  for (const name of ["mine", "theirs"]) emulator.storage.writeObject("files", name, "x");
  iam.grant(
    ANN,
    "roles/storage.objectViewer",
    "gs://files",
    'resource.name.startsWith("projects/_/buckets/files/objects/mi")',
  );
  const statuses = ["/mine", "/theirs", "/missing", "?prefix=mi"].map((path) =>
    http(emulator, "GET", `/storage/v1/b/files/o${path}`),
  );
  expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([200, 403, 403, 403]);
});

test("a guarded column is closed or masked, and only where it is read", async () => {
  const { iam, call } = await asAnn();
  const select = (column) =>
    call("POST", "/bigquery/v2/projects/shop/queries", { useLegacySql: false, query: `SELECT ${column} FROM sales.t` });
  expect((await select("id")).rows).toEqual([{ f: [{ v: "1" }] }]);
  expect((await select("card")).error.message).toContain(TAG);
  iam.grant(ANN, "roles/bigquerydatapolicy.maskedReader", TAG);
  expect((await select("card")).rows).toEqual([{ f: [{ v: null }] }]);
  expect((await call("GET", `${SALES}/tables/t/data`)).error.code).toBe(403);
});

test("a key's version and a deleted grantee are refused", async () => {
  const { iam, call } = await asAnn();
  const encryptionConfiguration = { kmsKeyName: "projects/k/locations/us/keyRings/r/cryptoKeys/k/cryptoKeyVersions/1" };
  const created = await call("POST", `${SALES}/tables`, { tableReference: ref("new"), encryptionConfiguration });
  expect(created.error.message).toContain("key version");
  iam.deletedMembers.add("user:gone@example.com");
  const policy = {
    rowAccessPolicyReference: { policyId: "p" },
    filterPredicate: "TRUE",
    grantees: ["user:gone@example.com"],
  };
  expect((await call("POST", `${SALES}/tables/t/rowAccessPolicies`, policy)).error.message).toContain("does not exist");
});

test("a table takes 50 snapshots a day", async () => {
  const { emulator, iam, bigquery, errorOf } = await asAnn();
  iam.members.clear();
  bigquery.settings.hasQuotas = true;
  const snapshot = (name) =>
    errorOf({ copy: { operationType: "SNAPSHOT", sourceTable: ref("t"), destinationTable: ref(name) } });
  for (let count = 0; count < 50; count++) expect(await snapshot(`s${count}`)).toBeUndefined();
  expect(await snapshot("over")).toMatchObject({ reason: "quotaExceeded" });
  emulator.clock.advance(86_400_000);
  expect(await snapshot("over")).toBeUndefined();
});
