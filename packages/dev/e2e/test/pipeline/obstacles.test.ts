import { DAY_MS, formatName, methodState, parseTable, runTimeOf, withFailure } from "@bqbm/core";
import { describe, expect, it } from "vitest";
import { EXPORT_BUCKET, EXPORT_POLICY, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deployWithOrders, ORDERS, stagedNames } from "../deploy.ts";

/** Refuses the calls that match. @returns What mends it. */
const deny = (deployment, matches) =>
  deployment.emulator.faults.add((call) =>
    call.caller !== "test" && matches(call) ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );
const jobs = (deployment) => deployment.emulator.bigquery.listJobs();

describe("a backup that was made but may not be looked at", () => {
  const cases = {
    snapshot: {
      policy: SNAPSHOT_POLICY,
      look: ({ method, resource }) => method === "bigquery.tables.get" && resource.includes("snapshots"),
      moved: { bq_snapshot_storage_dataset: "elsewhere" },
    },
    export: {
      policy: EXPORT_POLICY,
      look: ({ method, resource }) => method === "storage.objects.list" && resource.includes(EXPORT_BUCKET),
      moved: { gcs_snapshot_storage_location: "gs://elsewhere" },
    },
  };

  async function blocked(method) {
    const deployment = await deployWithOrders({ policy: cases[method].policy });
    const { bigquery, storage, logging } = deployment.emulator;
    // The snapshot of a table that is at rest needs no look.
    bigquery.streamRows(ORDERS, [{ id: "3" }]);
    bigquery.createDataset("vault.elsewhere");
    storage.createBucket("elsewhere", { project: "vault" });
    const mendSink = logging.sinkFaults.add(() => ({ drop: true }));
    const mend = deny(deployment, cases[method].look);
    await deployment.run();
    const errors = deployment.errors(await deployment.run());
    expect(errors).toEqual([expect.stringMatching(/shop.sales.orders: .*bqbm doctor/)]);
    expect((await deployment.state(ORDERS))[method].failure).toMatchObject({ reason: "accessDenied" });
    mendSink();
    return { deployment, mend };
  }

  it.each(Object.keys(cases))("is recorded once it may be, with no second job: %s", async (method) => {
    const { deployment, mend } = await blocked(method);
    mend();
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
    expect(jobs(deployment)).toHaveLength(1);
  });

  it.each(Object.keys(cases))("is given up once the policy names another place: %s", async (method) => {
    const { deployment } = await blocked(method);
    deployment.reconfigure({ ...cases[method].policy, ...cases[method].moved });
    expect(deployment.errors(await deployment.run())).toEqual([]);
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
    expect((await deployment.state(ORDERS))[method].uri).toContain("elsewhere");
    expect(stagedNames(deployment)).toEqual([]);
  });
});

it("backs up in another operation project when someone else's job has taken the id", async () => {
  const deployment = await deployWithOrders();
  const mend = deny(deployment, ({ method }) => method === "bigquery.jobs.insert");
  await deployment.run();
  mend();
  const { value } = await deployment.repository.staging.read(/staged\/(.*)\.json/.exec(stagedNames(deployment)[0])[1]);
  const tableOf = (tableId) => ({ projectId: "shop", datasetId: "sales", tableId });
  await deployment.cloud.jobs.start(value.job, {
    copy: { sourceTable: tableOf("orders"), destinationTable: tableOf("copy") },
  });
  const scope = { tableIncludeList: [ORDERS] };
  expect(deployment.errors(await deployment.run({ scope }))).toEqual([
    expect.stringContaining("Use another operation project"),
  ]);
  deployment.reconfigure({ ...SNAPSHOT_POLICY, backup_operation_project: undefined });
  await deployment.run({ scope });
  expect(await deployment.backups(ORDERS)).toMatchObject([{ job: { project: "shop" } }]);
});

it.each(["manifest.json", "backup_policy.json"])("records every backup though %s is refused", async (file) => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  deny(deployment, ({ method, resource }) => method === "storage.objects.insert" && resource.endsWith(file));
  expect(deployment.errors(await deployment.run())).toEqual([expect.stringContaining(file)]);
  expect(stagedNames(deployment)).toEqual([]);
  await deployment.nextDay();
  expect(await deployment.backups(ORDERS)).toHaveLength(2);
});

it("backs an unchanged table up anew when its last snapshot's expiry may not be moved", async () => {
  const deployment = await deployWithOrders({ policy: { ...SNAPSHOT_POLICY, backup_only_if_changed: "true" } });
  await deployment.run();
  deny(deployment, ({ method }) => method === "bigquery.tables.patch");
  const runId = await deployment.nextDay();
  expect(await deployment.backups(ORDERS)).toHaveLength(2);
  expect(deployment.errors(runId)).toEqual([expect.stringContaining("change the expiry")]);
});

it("keeps the last snapshot from expiring while the table's folder cannot be looked up", async () => {
  const policy = { ...SNAPSHOT_POLICY, bq_snapshot_expiration_days: "2.5" };
  const deployment = await deployWithOrders({ policy });
  await deployment.run();
  deployment.reconfigure(policy, { fallback_policy: { default_policy: policy, folder_overrides: { 1: policy } } });
  deny(deployment, ({ method }) => method === "resourcemanager.projects.get");
  // The table fails, and so do its dataset's definitions.
  const refused = expect.stringContaining("look up the folder");
  expect(deployment.errors(await deployment.nextDay())).toEqual([refused, refused]);
  const [{ place }] = await deployment.backups(ORDERS);
  const { expirationTime } = deployment.emulator.bigquery.findTable(formatName(place.table));
  expect(Number(expirationTime)).toBeGreaterThan(deployment.now() + 2 * DAY_MS);
});

describe("the next try after a failed job", () => {
  it("starts in the same run though the reply to staging it is lost", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    const { bigquery, faults } = deployment.emulator;
    let started = 0;
    bigquery.jobRules.add(() => (started++ ? undefined : { durationMs: 100, fail: { reason: "backendError" } }));
    let writes = 0;
    faults.add(({ method, resource }) =>
      method === "storage.objects.insert" && resource.includes("staged/") && ++writes === 2
        ? { loseReply: true }
        : undefined,
    );
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
  });

  it("waits for a rate limit to pass", async () => {
    const deployment = await deployWithOrders({ timing: { pauseMs: 100 } });
    let limitedUntil: number;
    deployment.emulator.bigquery.jobRules.add(() => {
      limitedUntil ??= deployment.now() + 1000;
      return deployment.now() < limitedUntil ? { fail: { reason: "rateLimitExceeded" } } : undefined;
    });
    expect(deployment.errors(await deployment.run())).toEqual([]);
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
  });
});

it("takes a table as it is now when BigQuery refuses the instant before it makes a job", async () => {
  const deployment = await deployWithOrders();
  const fail = { status: 400, reason: "invalid", message: "Invalid snapshot time 1. Cannot read before 2" };
  let inserts = 0;
  deployment.emulator.faults.add(({ method }) =>
    method === "bigquery.jobs.insert" && inserts++ === 0 ? { fail } : undefined,
  );
  const runId = await deployment.run();
  expect(deployment.errors()).toEqual([]);
  const [{ instant }] = await deployment.backups(ORDERS);
  expect(Date.parse(instant)).toBeGreaterThan(runTimeOf(runId));
});

it("starts no further job for a run that has failed, since another delivery would unstage it", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  const { bigquery, logging } = deployment.emulator;
  const hear = logging.sinkFaults.add(() => ({ drop: true }));
  const mend = bigquery.jobRules.add(() => ({ durationMs: 60_000, fail: { reason: "backendError" } }));
  const runId = await deployment.run();
  mend();
  hear();
  const failure = { runId, reason: "quotaExceeded", message: "A second delivery was refused." };
  await deployment.repository.states.update(parseTable(ORDERS), (state) => ({
    ...state,
    export: withFailure(methodState(state, "export"), failure),
  }));
  deployment.emulator.clock.advance(DAY_MS);
  await deployment.run({ scope: { tableIncludeList: ["shop.sales.other"] } });
  expect([jobs(deployment).length, stagedNames(deployment)]).toEqual([1, []]);
  const next = await deployment.run();
  expect(await deployment.backups(ORDERS)).toMatchObject([{ runId: next }]);
});

it("logs a failed job under its own run, though another run comes upon it", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  const { bigquery, logging } = deployment.emulator;
  logging.sinkFaults.add(() => ({ drop: true }));
  const mend = bigquery.jobRules.add(() => ({ durationMs: 400, fail: { reason: "invalid" } }));
  const first = await deployment.run();
  mend();
  // The sweep would get there first.
  deny(deployment, ({ caller, method }) => caller.startsWith("dispatcher") && method === "storage.objects.list");
  await deployment.run();
  expect(deployment.errors(first)).toEqual([expect.stringContaining(`export of ${ORDERS}`)]);
  expect(jobs(deployment)).toHaveLength(2);
});
