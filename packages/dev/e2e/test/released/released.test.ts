import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { deserialize, serialize } from "node:v8";
import { gunzipSync } from "node:zlib";
import { createExportSink, provision } from "@bqbm/cli/local/provision";
import { DAY_MS, parseConfig, parseTable } from "@bqbm/core";
import { startEmulator } from "@bqbm/emulator";
import { backupKeys } from "@bqbm/repository";
import { expect, onTestFinished, test } from "vitest";
import { formatState } from "../../../../repository/src/state-format.ts";
import { Deployment } from "../../src/index.ts";
import { cliAt, emptyFolder } from "../cli/processes.ts";
import { ORDERS, stagedNames } from "../deploy.ts";
import { FOLDER, queryAt } from "../monitoring/monitor.ts";

const fixture = (name: string) => fileURLToPath(new URL(`fixture/${name}`, import.meta.url));
const LEFT_AT = Date.parse("2027-01-03T06:06:00Z");
const MAX_ID = "9223372036854775807";
const [CUSTOMERS, EVENTS, RETURNS] = ["customers", "events", "returns"].map((name) => `shop.sales.${name}`);

/** Today's services on what the first release left, at the moment when it left it. */
async function upgraded() {
  const dir = emptyFolder();
  const parts = new Map(deserialize(gunzipSync(readFileSync(fixture("emulator.state.gz")))));
  writeFileSync(join(dir, "emulator.state"), serialize(parts.set("clock", serialize(LEFT_AT - Date.now()))));
  const variables = JSON.parse(readFileSync(fixture("settings.tfvars.json"), "utf8"));
  const { config } = parseConfig(variables);
  const emulator = await startEmulator({ hostProject: config.project, dir });
  provision(emulator, config, variables, FOLDER);
  const deployment = await Deployment.startOn(emulator, config);
  onTestFinished(() => deployment.close());
  const bqbm = cliAt(emulator.address);
  const succeed = async (...args: string[]) => {
    const { code, stderr, value } = await bqbm.json(...args);
    expect(code, `${args.join(" ")}\n${stderr}\n${JSON.stringify(value)}`).toBe(0);
    return value;
  };
  const ids = (table: string) =>
    emulator.bigquery
      .readRows(table)
      .map(({ id }) => id)
      .sort();
  return { deployment, emulator, succeed, ids };
}

test("every record, manifest, state, staged request and rule history opens whole", async () => {
  const { deployment, emulator } = await upgraded();
  const { catalog, states, staging, rules, policies } = deployment.repository;
  const stored = (bucket: string, pattern: RegExp) =>
    emulator.storage
      .listObjects(bucket)
      .filter(({ name }) => pattern.test(name))
      .map(({ name }) => ({
        bucket,
        path: name,
        json: JSON.parse(String(emulator.storage.getObject(bucket, name).data)),
      }));

  const records = [...stored(catalog.bucket, /^(backups|safety)\//), ...stored("vault-exports", /manifest\.json$/)];
  expect(records).toHaveLength(8 + 1 + 5);
  for (const { json, ...location } of records) {
    expect(backupKeys.toStored((await catalog.readAt(location))?.value)).toMatchObject(json);
  }
  const tables = stored(states.bucket, /^state\//);
  expect(tables).toHaveLength(3);
  for (const { json } of tables) {
    expect(JSON.parse(formatState(json, (await states.read(json)).value))).toMatchObject(json);
    expect((await policies.read(json))?.result.ok).toBe(true);
  }
  const requests = stored(staging.bucket, /^staged\//);
  expect(requests).toHaveLength(2);
  for (const { json } of requests)
    expect(backupKeys.toStored((await staging.read(json.key))?.value)).toMatchObject(json);
  const [{ json }] = stored(catalog.bucket, /^retention\//);
  expect(await rules.ofTablesFromNow()(parseTable(EVENTS))).toEqual(json.groups[0].history);
});

test("runs finish what was staged, and take no backup that is not needed", async () => {
  const { deployment, emulator, succeed } = await upgraded();
  const copies = () => emulator.bigquery.listJobs().filter(({ configuration: { copy, extract } }) => copy || extract);
  const before = copies().length;
  const scope = { datasetIncludeList: ["shop.sales"] };
  createExportSink(emulator, deployment.config, "shop");

  await deployment.run({ scope });
  expect([copies().length - before, stagedNames(deployment)]).toEqual([0, []]);
  expect(await deployment.backups(RETURNS)).toMatchObject([{ rows: "1" }, { rows: "1" }]);

  await deployment.nextDay({ scope });
  expect(deployment.errors()).toEqual([]);
  const held = { hold: { reason: "Audit" }, unchangedUntil: { instant: expect.stringMatching(/^2027-01-04/) } };
  expect(await deployment.backups(CUSTOMERS)).toMatchObject([held, held]);
  const exported = copies()
    .slice(before)
    .flatMap(({ configuration }) => configuration.extract?.sourceTable.tableId ?? []);
  // The restore changed it. No partition of `events` is exported again.
  expect(exported).toEqual([expect.stringMatching(/^orders@/)]);
  expect((await succeed("status", "shop.sales")).tables).toMatchObject(Array(4).fill({ status: "protected" }));
  expect((await succeed("verify")).counts).toMatchObject({ lost: 1, unchecked: 0 });
});

test("backups, the safety snapshot and downloaded files come back, and a restore resumes", async () => {
  const { succeed, ids } = await upgraded();
  const restores = await succeed("restore", "status");
  expect(restores).toMatchObject([{ state: "unfinished" }, { state: "succeeded" }]);
  await succeed("restore", "resume", restores[0].id, "--yes");
  expect(["customers", "events", "orders"].map((name) => ids(`vault.restored.${name}`))).toEqual([
    ["1", MAX_ID],
    ["1", "3", MAX_ID],
    ["1", "3", MAX_ID],
  ]);

  await succeed("restore", ORDERS, "--from", "export", "--as-of", "2027-01-02 12:00", "--to", `${ORDERS}_old`, "--yes");
  expect(ids(`${ORDERS}_old`)).toEqual(["1", MAX_ID]);
  // The undo, as that release printed it.
  await succeed("restore", ORDERS, "--backup", "shop.sales.bqbm_before_orders_e63cb3d4f17b", "--overwrite", "--yes");
  expect(ids(ORDERS)).toEqual(["1", "3", "4", MAX_ID]);
  for (const [index, file] of ["orders.arrow", "orders.ndjson.gz"].entries()) {
    await succeed("upload", fixture(file), `${ORDERS}_${index}`, "--yes");
    expect(ids(`${ORDERS}_${index}`)).toEqual(["1", "3", MAX_ID]);
  }
});

test("prune goes by the stored rule history, and leaves the partitions that are still needed", async () => {
  const { deployment, emulator, succeed, ids } = await upgraded();
  emulator.clock.advance(6 * DAY_MS);
  expect(await succeed("prune", EVENTS, "--yes")).toMatchObject({ deleted: 0 });
  emulator.clock.advance(DAY_MS);
  expect(await succeed("prune", EVENTS, "--yes")).toMatchObject({ deleted: 1 });
  expect(await deployment.backups(EVENTS)).toMatchObject([{ rows: "3" }]);
  await succeed("restore", EVENTS, "--from", "export", "--to", `${EVENTS}_again`, "--yes");
  expect(ids(`${EVENTS}_again`)).toEqual(["1", "3", MAX_ID]);
});

test("v_backups shows its renewals and its loss", async () => {
  const { emulator } = await upgraded();
  const query = `SELECT \`table\`, COUNT(*) AS backups, COUNT(unchanged_until) AS renewed, COUNTIF(NOT is_available) AS lost
    FROM bq_backup_manager.v_backups GROUP BY 1 ORDER BY 1`;
  expect(await queryAt(emulator.address, emulator.hostProject, query)).toEqual([
    { table: "customers", backups: 2, renewed: 2, lost: 0 },
    { table: "events", backups: 2, renewed: 0, lost: 0 },
    { table: "orders", backups: 4, renewed: 0, lost: 1 },
  ]);
});
