// Takes the five services down every path that makes a call of its own.

import { DAY_MS, MINUTE_MS, placeName, STAGES } from "@bqbm/core";
import type { PermissionUse } from "@bqbm/emulator";
import { expect } from "vitest";
import {
  BOTH_POLICY,
  Deployment,
  type DeploymentOptions,
  EXPORT_POLICY,
  HOST,
  isProcess,
  SNAPSHOT_POLICY,
  startProcess,
} from "../../src/index.ts";
import { ORDERS, PLAIN, ROWS, stagedNames, writeState } from "../deploy.ts";

/** Where each of access.json's places is. `shop` lies in folder 20, `branch` below 30, and folder 10 holds them all. */
export const PLACES = {
  dataProject: "projects/shop",
  dataFolder: "folders/30",
  topFolder: "folders/10",
  operationProject: "projects/jobs",
  storageProject: "projects/vault",
  hostProject: `projects/${HOST}`,
  firestore: `projects/${HOST}`,
};

const PATIENCE_MS = 60_000;
const BOTH = { ...BOTH_POLICY, backup_operation_project: undefined };
const IN_JOBS = { backup_operation_project: "jobs" };
const BY_PARTITION = { ...EXPORT_POLICY, backup_operation_project: undefined, gcs_incremental: "true" };
const BY_ID = { ...PLAIN, rangePartitioning: { field: "id", range: { start: "0", end: "10", interval: "5" } } };
const BRANCH = { scope: { folderIncludeList: [30] } };
const only = (table: string, isForceRun = true) => ({ isForceRun, scope: { tableIncludeList: [table] } });

export async function tour() {
  const variables = {
    fallback_policy: { default_policy: { ...SNAPSHOT_POLICY, ...IN_JOBS }, folder_overrides: { 10: BOTH } },
    additional_backup_operation_projects: ["shop", "branch"],
    dispatcher_service_timeout_seconds: 100,
  };
  const options = { variables, patienceMs: PATIENCE_MS };
  const deployment = await Deployment.start(options);
  try {
    const uses: PermissionUse[] = [];
    deployment.emulator.iam.onUse.add((use) => uses.push(use));
    await Promise.all(STAGES.map((stage) => deployment.restart(stage)));
    createEstate(deployment);
    for (const leg of [
      ordinaryDays,
      handOver,
      lostEvents,
      begunByHand,
      retries,
      damagedState,
      longPartition,
      byLocation,
      losses,
      failingTable,
      manyViews,
    ]) {
      await leg(deployment, options);
    }
    return { uses, config: deployment.config, roles: deployment.emulator.iam.roles };
  } finally {
    await deployment.close();
  }
}

function createEstate(deployment: Deployment) {
  const { bigquery, resourceManager } = deployment.emulator;
  resourceManager.createFolder({ id: 10 });
  for (const [id, parent] of Object.entries({ 20: 10, 30: 10, 31: 30 })) {
    resourceManager.createFolder({ id, parent: `folders/${parent}` });
  }
  resourceManager.placeProject("shop", "folders/20");
  resourceManager.placeProject("branch", "folders/31");
  bigquery.createDataset("branch.sales");
  const tables = {
    [ORDERS]: undefined,
    "branch.sales.orders": undefined,
    "shop.sales.same": { ...BOTH, ...IN_JOBS, backup_only_if_changed: "true" },
    "shop.sales.secret": { ...BOTH, backup_time_travel_offset_days: "1" },
    "shop.sales.parts": BY_PARTITION,
    "shop.sales.parts_elsewhere": { ...BY_PARTITION, ...IN_JOBS },
    "branch.sales.parts": BY_PARTITION,
  };
  for (const [table, policy] of Object.entries(tables)) {
    bigquery.createTable(table, policy?.gcs_incremental ? BY_ID : PLAIN, [{ id: "1" }]);
    if (policy) deployment.uploadPolicy(table, policy);
  }
  for (const project of ["shop", "branch"]) {
    bigquery.createRoutine(`${project}.sales.one`, { routineType: "SCALAR_FUNCTION", definitionBody: "1" });
  }
  const grantees = ["allAuthenticatedUsers"];
  bigquery.addRowAccessPolicy("shop.sales.secret", { policyId: "all", filterPredicate: "TRUE", grantees });
  deployment.emulator.clock.advance(2 * DAY_MS);
  bigquery.appendRows("shop.sales.secret", ROWS);
}

const outcomes = ({ entries }: Deployment) =>
  entries.map((entry) => JSON.parse(entry.unified_output_json || "{}").outcome);

async function ordinaryDays(deployment: Deployment) {
  await deployment.run({ isDryRun: true });
  await deployment.run();
  await deployment.run(BRANCH);
  // The tagger writes its note of the fallback again.
  const folder_overrides = { 10: { ...BOTH, bq_snapshot_expiration_days: "2.5" } };
  deployment.reconfigure(
    {},
    { fallback_policy: { default_policy: { ...SNAPSHOT_POLICY, ...IN_JOBS }, folder_overrides } },
  );
  await deployment.nextDay();
  await deployment.nextDay(only("shop.sales.same", false));
  expect(deployment.errors()).toEqual([]);
  expect(outcomes(deployment)).toEqual(expect.arrayContaining(["dryRun", "recorded", "unchanged"]));
  expect(await deployment.backups("branch.sales.parts")).toMatchObject([{ place: { partitionCount: 1 } }]);
}

async function handOver(deployment: Deployment) {
  const { faults, clock } = deployment.emulator;
  const after = () => clock.advance(MINUTE_MS);
  const remove = faults.add(({ method }) => (method === "bigquery.tables.list" ? { after } : undefined));
  await deployment.run();
  remove();
}

/** The sink stays silent and the tagger is refused, so a sweep has to finish both methods. */
async function lostEvents(deployment: Deployment) {
  const { faults, logging } = deployment.emulator;
  const removers = [
    logging.sinkFaults.add(() => ({ drop: true })),
    faults.add(({ method, resource }) =>
      method === "storage.objects.insert" && resource.includes("/backups/")
        ? { fail: { status: 400, reason: "invalid" } }
        : undefined,
    ),
  ];
  const before = (await deployment.backups(ORDERS)).length;
  await deployment.run(only(ORDERS));
  await deployment.run(BRANCH);
  expect(stagedNames(deployment).length).toBeGreaterThanOrEqual(2);
  for (const remove of removers) remove();

  // The first sweep has written the manifest, and the tagger may not replace an object there.
  await deployment.run(BRANCH);
  expect(await deployment.backups(ORDERS)).toHaveLength(before + 2);
}

/** `bqbm run --here` starts jobs under its user's account and cannot finish. The services take them over. */
async function begunByHand(deployment: Deployment) {
  const { faults, logging } = deployment.emulator;
  const removers = [
    logging.sinkFaults.add(() => ({ drop: true })),
    faults.add(({ caller, method, resource }) =>
      isProcess(caller) && method === "storage.objects.insert" && resource.includes("/backups/")
        ? { fail: { status: 400, reason: "invalid" } }
        : undefined,
    ),
  ];
  const scope = { tableIncludeList: [ORDERS, "shop.sales.same", "branch.sales.orders"] };
  deployment.emulator.bigquery.appendRows("shop.sales.same", ROWS);
  await startProcess(deployment, { isForceRun: true, scope }).ended;
  expect(stagedNames(deployment)).toHaveLength(6);
  for (const remove of removers) remove();
  await deployment.run(BRANCH);
  expect(stagedNames(deployment)).toEqual([]);
}

async function retries(deployment: Deployment) {
  const failed = new Set<string>();
  const remove = deployment.emulator.bigquery.jobRules.add(({ kind }) =>
    !failed.has(kind) && failed.add(kind) ? { fail: { reason: "backendError" } } : undefined,
  );
  const runId = await deployment.run(only(ORDERS));
  remove();
  expect([...failed].sort()).toEqual(["copy", "extract"]);
  expect(deployment.errors(runId)).toEqual([]);
}

/** Each service that reads the state finds it damaged, and has to go to the catalog. */
async function damagedState(deployment: Deployment) {
  const before = () => writeState(deployment, "{ not json");
  const met = new Set<string>();
  before();
  const remove = deployment.emulator.faults.add(({ caller, method, resource }) => {
    const isRead = method === "storage.objects.get" && resource.endsWith("table=orders/backup_state.json");
    return isRead && !met.has(caller) && met.add(caller) ? { before } : undefined;
  });
  await deployment.nextDay(only(ORDERS, false));
  remove();
  expect(met.size).toBe(4);
}

/** A spent quota pauses an export. Its next job outlasts the request, and has ended when the snapshoter looks again. */
async function longPartition(deployment: Deployment, options: DeploymentOptions) {
  const { bigquery, faults, clock } = deployment.emulator;
  const table = "shop.sales.parts";
  const fates = [{ fail: { reason: "quotaExceeded" } }, { durationMs: MINUTE_MS / 3 }];
  bigquery.jobRules.add(({ kind }) => (kind === "extract" ? fates.shift() : undefined));
  bigquery.appendRows(table, [{ id: "7" }]);
  const runId = await deployment.nextDay(only(table, false));

  options.patienceMs = 20;
  await deployment.restart("snapshoter_gcs");
  const remove = faults.add(({ caller, method, resource }) => {
    if (deployment.stageOf(caller) !== "snapshoter_gcs") return undefined;
    if (method === "storage.objects.insert") return { before: () => clock.advance(MINUTE_MS / 3) };
    if (!resource.endsWith(deployment.config.stages.snapshoter_gcs.topic)) return undefined;
    options.patienceMs = PATIENCE_MS;
    return { before: () => deployment.restart("snapshoter_gcs") };
  });
  await deployment.run(only(table, false));
  remove();
  expect((await deployment.backups(table)).at(-1)).toMatchObject({ runId, place: { partitionCount: 2 } });
}

/** The configurator needs each table's location, and the exporter has to see whose bucket that makes. */
async function byLocation(deployment: Deployment) {
  const { storage, bigquery } = deployment.emulator;
  storage.createBucket("vault-us", { project: "vault" });
  bigquery.createDataset("vault.snapshots_us");
  const places = {
    gcs_snapshot_storage_location: "gs://vault-{location}/",
    bq_snapshot_storage_dataset: "snapshots_{location}",
  };
  deployment.reconfigure({}, { fallback_policy: { default_policy: { ...BOTH, ...places } } });
  for (const table of [ORDERS, "branch.sales.orders"]) {
    deployment.uploadPolicy(table, {
      ...BOTH,
      gcs_snapshot_storage_location: "gs://vault-us/",
      bq_snapshot_storage_dataset: "snapshots_us",
    });
  }
  await deployment.restart("snapshoter_gcs");
  const runIds = [await deployment.nextDay(only(ORDERS)), await deployment.run(BRANCH)];
  expect(runIds.flatMap((runId) => deployment.errors(runId))).toEqual([]);
  expect((await deployment.state(ORDERS)).export?.uri).toContain("gs://vault-us/");
  deployment.reconfigure({});
}

/** The tagger notices the emptied table, and the dispatcher the missing snapshot. */
async function losses(deployment: Deployment) {
  const { bigquery } = deployment.emulator;
  const [emptied, unlucky] = ["shop.sales.emptied", "shop.sales.unlucky"];
  for (const table of [emptied, unlucky]) {
    bigquery.createTable(table, PLAIN, ROWS);
    deployment.uploadPolicy(table, { ...SNAPSHOT_POLICY, ...IN_JOBS });
  }
  await deployment.run();
  bigquery.replaceRows(emptied, []);
  for (const { place } of await deployment.backups(unlucky)) bigquery.deleteTable(placeName(place));
  await deployment.nextDay();
  expect(deployment.entries.map((entry) => entry.loss_scope)).toEqual(expect.arrayContaining([emptied, unlucky]));
}

async function failingTable(deployment: Deployment) {
  deployment.emulator.bigquery.jobRules.add(() => ({ fail: { reason: "accessDenied" } }));
  await deployment.nextDay(only(ORDERS, false));
  // With exports alone, it is the configurator that asks for the last snapshot to be kept.
  deployment.uploadPolicy(ORDERS, { ...EXPORT_POLICY, ...IN_JOBS });
  await deployment.nextDay(only(ORDERS, false));
  expect(outcomes(deployment)).toContain("kept");
}

/** Enough for the dispatcher to ask by query whether they have changed. */
async function manyViews(deployment: Deployment) {
  const { bigquery } = deployment.emulator;
  const views = Array.from({ length: 100 }, (_, index) => `view${index}`);
  bigquery.createDataset("branch.marts");
  bigquery.createTables("branch.marts", views, { view: { query: "SELECT 1 AS one", useLegacySql: false } });
  await deployment.run({ scope: { datasetIncludeList: ["branch.marts"] } });
}
