import { provision } from "@bqbm/cli/local/provision";
import { startConsole } from "@bqbm/console/server";
import { DAY_MS, HOUR_MS, parseConfig, parseDataset } from "@bqbm/core";
import { planReplacement } from "@bqbm/operations/config/replace";
import { findVariables, storeVariables } from "@bqbm/operations/config/stored";
import { describe, expect, it } from "vitest";
import { cliAt, fromRoot } from "../cli/processes.ts";
import { clientOf } from "../console/console.ts";
import { ORDERS } from "../deploy.ts";
import { bareCloud, HOST } from "./bare.ts";

const EXPORTS = `${HOST}-bqbm-us`;
const SNAPSHOTS = `${HOST}.bqbm_snapshots_us`;

const set = ({ command }, variables) =>
  command(async ({ cloud }) => storeVariables(cloud, variables, (await planReplacement(cloud, variables)).stored));

describe("init", () => {
  it("finishes after a stop at any write, and leaves every destination closed", async () => {
    for (let stopAt = 1, isStopped = true; isStopped; stopAt++) {
      const { emulator, init, plan, command } = await bareCloud();
      let writes = 0;
      const heal = emulator.faults.add(({ method }) =>
        /insert|patch|setIamPolicy/.test(method) && ++writes >= stopAt
          ? { fail: { status: 400, reason: "invalid" } }
          : undefined,
      );
      isStopped = await init("shop").then(
        () => false,
        () => true,
      );
      heal();
      await init("shop");
      expect(await plan("shop")).toMatchObject({ steps: [], changes: [], findings: [] });
      const members = emulator.storage.getBucket(EXPORTS).iamPolicy.bindings?.flatMap((binding) => binding.members);
      expect([...new Set(members)]).toEqual([`projectOwner:${HOST}`]);
      const dataset = await command(({ cloud }) => cloud.tables.findDatasetWithAccess(parseDataset(SNAPSHOTS)));
      expect(dataset.access).toEqual([{ role: "OWNER", specialGroup: "projectOwners" }]);
      if (!isStopped) expect(stopAt).toBe(12);
    }
  });

  it("adds scopes and locations when repeated, and keeps what was set", async () => {
    const cloud = await bareCloud();
    await cloud.init("shop");
    const variables = await cloud.variables();
    variables.fallback_policy.default_policy.retention_keep_daily = "30";
    variables.schedulers[0].payload.tables_exclude_list = ["regex:_tmp$"];
    await set(cloud, variables);
    cloud.addTable("shop.tokyo.visits", { location: "asia-northeast1" });
    cloud.addTable("web.site.pages");
    const advice = { cause: expect.stringContaining(`run init again: bqbm init --project ${HOST}`) };
    expect((await cloud.run()).failures).toMatchObject([advice, advice]);

    const { steps, changes } = await cloud.init("shop", "web");
    expect(steps.map(({ name }) => name)).toEqual([
      `${HOST}.bqbm_snapshots_asia_northeast1`,
      `gs://${HOST}-bqbm-asia-northeast1`,
    ]);
    expect(changes).toEqual([{ path: "schedulers.projects.payload.projects_include_list", after: "web" }]);
    expect(await cloud.run()).toMatchObject({ ok: true, counts: { backedUp: 2, notDue: 1 } });
  });

  it("leaves out what BigQuery cannot back up or export, so that the first run is clean", async () => {
    const { emulator, addTable, init, run, plan } = await bareCloud();
    const stay = { schema: { fields: [{ name: "stay", type: "RANGE", rangeElementType: { type: "DATE" } }] } };
    addTable("shop.shared.prices", { type: "LINKED" });
    emulator.bigquery.createDataset("shop.omni", { location: "aws-us-east-1" });
    addTable("shop.sales.stays", {}, stay, []);
    emulator.bigquery.createDataset(`${HOST}.own`, { location: "europe-west1" });
    addTable(`${HOST}.own.notes`);
    expect((await init("shop", HOST)).notes).toEqual([
      expect.stringContaining("An outage of europe-west1 takes its backups down"),
      expect.stringContaining("shop.omni is left out"),
      expect.stringContaining("shop.shared is left out"),
      expect.stringContaining("shop.sales.stays gets snapshots only"),
      expect.stringContaining("holds both tables and their backups"),
    ]);
    expect(await run()).toMatchObject({ ok: true, counts: { tables: 3, backedUp: 3 } });
    const locations = ["europe-west1", "US"].map((location) => ({ location, datasets: 1 }));
    expect(await plan()).toMatchObject({ steps: [], changes: [], locations });

    addTable("shop.sales.later", {}, stay, []);
    expect((await run()).failures).toMatchObject([{ cause: expect.stringContaining("bqbm init shop.sales.later") }]);
    await init("shop.sales.later");
    expect(await run()).toMatchObject({ ok: true });
  });

  it("is named as the cure for a table that gets an INTERVAL column later", async () => {
    const { addTable, init, run } = await bareCloud();
    await init("shop");
    addTable("shop.sales.spans", {}, { schema: { fields: [{ name: "span", type: "INTERVAL" }] } }, []);
    expect((await run()).failures).toMatchObject([{ cause: expect.stringContaining("bqbm init shop.sales.spans") }]);
    await init("shop.sales.spans");
    expect(await run()).toMatchObject({ ok: true });
  });

  it("stores no scope that is a slip, and takes an empty project or a folder", async () => {
    const { emulator, init, addTable, run } = await bareCloud();
    addTable("shop.shared.prices", { type: "LINKED" });
    await expect(init("shop.sale")).rejects.toThrow("shop.sale does not exist. Did you mean sales?");
    await expect(init("shop.sales.order")).rejects.toThrow("shop.sales.order does not exist");
    await expect(init("shop.shared")).rejects.toThrow("linked dataset");
    await expect(init("folders/700")).rejects.toThrow("folders/700 cannot be listed");
    expect(emulator.storage.listBuckets(HOST)).toEqual([]);

    expect((await init("empty")).notes).toEqual([expect.stringContaining("empty holds no table")]);
    emulator.resourceManager.createFolder({ id: 700 });
    emulator.resourceManager.placeProject("shop", "folders/700");
    await init("folders/700");
    expect(await run()).toMatchObject({ ok: true, counts: { backedUp: 1 } });
  });

  it("goes around a stranger's bucket, and refuses one that it cannot, or a public one", async () => {
    const { emulator, init, run, addTable } = await bareCloud();
    const { storage } = emulator;
    storage.createBucket(EXPORTS, { project: "stranger" });
    await init("shop");
    expect(await run()).toMatchObject({ ok: true });
    expect(storage.listObjects(EXPORTS)).toEqual([]);

    addTable("shop.eu.orders", { location: "EU" });
    storage.createBucket(`${HOST}-bqbm2-eu`, { project: "stranger", location: "EU" });
    storage.setIamPolicy(`${HOST}-bqbm2-us`, {
      bindings: [{ role: "roles/storage.objectViewer", members: ["allUsers"] }],
    });
    expect(await init()).toMatchObject({
      isBlocked: true,
      findings: [{ reason: "bucketTaken" }, { reason: "openDestination" }],
    });

    const other = await bareCloud();
    other.emulator.storage.createBucket(`${HOST}-bq-backup-manager-catalog`, { project: "stranger" });
    await expect(other.init("shop")).rejects.toThrow("belongs to another project");
  });

  it("names each missing permission with its grant, as doctor does", async () => {
    const { emulator, init, doctor } = await bareCloud();
    const { iam } = emulator;
    const member = "user:ann@example.com";
    iam.members.set("cli", member);
    iam.grant(member, "roles/bigquery.metadataViewer", "shop");
    const grant = (role: string, on = HOST) => ({
      reason: "missingPermission",
      fix: expect.stringMatching(
        `^gcloud projects add-iam-policy-binding ${on} --member=user:\\S+ --role=roles/${role}`,
      ),
    });
    const blocked = await init("shop");
    expect(blocked).toMatchObject({ isBlocked: true, findings: [grant("storage.admin"), grant("bigquery.user")] });
    expect(blocked.findings[1].message).toBe(`You lack bigquery.datasets.create, bigquery.jobs.create on ${HOST}.`);
    expect(emulator.storage.listBuckets(HOST)).toEqual([]);

    for (const role of ["roles/storage.admin", "roles/bigquery.user"]) iam.grant(member, role, HOST);
    expect(await init("shop")).toMatchObject({ isBlocked: false, findings: [grant("bigquery.dataOwner", "shop")] });
    expect(await doctor()).toMatchObject({
      ok: false,
      findings: [grant("bigquery.dataOwner", "shop")],
      notChecked: [],
    });
    iam.members.clear();
    expect(await doctor()).toMatchObject({ ok: true, findings: [], notChecked: [] });
  });
});

describe("the settings", () => {
  it("are replaced only by valid ones for this host, and not over someone else's change", async () => {
    const cloud = await bareCloud();
    await cloud.init("shop");
    const variables = await cloud.variables();
    await expect(set(cloud, { ...variables, schedulers: [] })).rejects.toThrow("needs at least one scheduler");
    await expect(set(cloud, { ...variables, project: "other" })).rejects.toThrow("the host project is my-backups");
    await expect(set(cloud, { ...variables, gcs_flags_bucket_name: "x" })).rejects.toThrow("leaves gs://");
    const stale = await cloud.command(({ cloud }) => findVariables(cloud));
    await set(cloud, { ...variables, retention_grace_days: 3 });
    const late = cloud.command(({ cloud }) => storeVariables(cloud, { ...variables, retention_grace_days: 9 }, stale));
    await expect(late).rejects.toThrow("Someone else has just changed");
    expect(await cloud.variables()).toMatchObject({ retention_grace_days: 3 });
  });

  it("pass to Terraform with all history, and are then Terraform's alone", async () => {
    const cloud = await bareCloud();
    await cloud.init("shop");
    await cloud.run();
    const variables = { ...(await cloud.variables()), compute_region: "us-central1" };
    provision(cloud.emulator, parseConfig(variables).config, variables);
    expect(await cloud.run()).toMatchObject({ ok: true, counts: { notDue: 1 } });
    expect(await cloud.variables()).toEqual(variables);
    await expect(cloud.init("web")).rejects.toThrow("Terraform keeps this project's settings");
    await expect(set(cloud, variables)).rejects.toThrow("run terraform apply");
  });
});

describe("one process", () => {
  it("is not overdue while the day's run is still to come, and is once a day has none", async () => {
    const { emulator, init, run } = await bareCloud();
    const { clock } = emulator;
    await init("shop");
    await run();
    const status = async () => (await cliAt(emulator.address)("status")).code;
    clock.advance(2 * DAY_MS - (clock.now() % DAY_MS) - 60_000);
    expect(await status()).toBe(0);
    clock.advance(2 * HOUR_MS);
    expect(await status()).toBe(1);
  });

  it("backs a table up from the console, and lists the run", async () => {
    const { init, command } = await bareCloud();
    await init("shop");
    await command(async (session) => {
      const server = await startConsole(session, { port: 0, assets: fromRoot("dist/console") });
      session.onClose(() => server.close());
      const { act, until, read } = clientOf(server.url);
      await act("back-up", { table: ORDERS });
      await until("runs", {}, [{ state: { text: "complete" }, counts: [{ key: "backedUp", count: 1 }] }]);
      expect((await read("backups", { table: ORDERS, limit: 10 })).items).toHaveLength(2);
      for (const view of ["policy", "verdict", "errors"]) await read(view, { table: ORDERS });
    });
  });
});
