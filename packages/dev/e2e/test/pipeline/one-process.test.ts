import { DAY_MS, HOUR_MS, parseTable, settingsLocation } from "@bqbm/core";
import { followRun } from "@bqbm/operations/runs/follow-run";
import { listRuns, readLogs } from "@bqbm/operations/runs/logs";
import { prepareRunHere, runHere } from "@bqbm/operations/runs/run-here";
import { openSession } from "@bqbm/operations/session";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, HOST, startProcess, variablesFor } from "../../src/index.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS, stagedNames } from "../deploy.ts";

/** A host project with settings, and nothing deployed as far as the commands can tell. */
async function withoutServices(policy, more = {}) {
  const deployment = await deployWithOrders({ policy });
  const { emulator, cloud, now } = deployment;
  const { bucket, path } = settingsLocation(HOST);
  emulator.storage.deleteObject(bucket, "config/deployment.json");
  emulator.storage.writeObject(bucket, path, JSON.stringify(variablesFor(policy, more)));
  for (const subscription of emulator.pubsub.subscriptions()) subscription.pause();
  const session = await openSession({ cloud, now, onClose: () => {} });
  const run = (request = {}, options = {}) => {
    emulator.clock.advance(2);
    return runHere(session, prepareRunHere(session, request), { silenceMs: 20_000, ...options });
  };
  return { deployment, emulator, session, run };
}

it("backs up the scopes of all schedulers, each table once, through BigQuery and Cloud Storage alone", async () => {
  const scheduler = (name, payload) => ({ name, cron: "0 * * * *", payload });
  const { deployment, emulator, run } = await withoutServices(BOTH_POLICY, {
    schedulers: [
      scheduler("projects", { projects_include_list: ["shop"] }),
      scheduler("datasets", { datasets_include_list: ["shop.sales", "depot.stock"] }),
    ],
  });
  emulator.bigquery.createDataset("depot.stock");
  emulator.bigquery.createTable("depot.stock.items", PLAIN, ROWS);
  const apis = new Set();
  emulator.calls.observe(({ method }) => apis.add(method.split(".")[0]));

  const stored = () => emulator.storage.listObjects(deployment.config.buckets.catalog).length;
  const before = stored();
  expect(await run({ dryRun: true })).toMatchObject({ ok: true, counts: { tables: 2, wouldBackUp: 2 } });
  expect(stored()).toBe(before);
  expect(await run()).toMatchObject({ ok: true, ending: "complete", counts: { tables: 2, backedUp: 2 } });
  expect(await run()).toMatchObject({ ok: true, counts: { tables: 2, notDue: 2 } });
  expect(await deployment.backups(ORDERS)).toHaveLength(2);
  expect(stagedNames(deployment)).toEqual([]);
  expect([...apis].sort()).toEqual(["bigquery", "storage"]);
});

it("keeps a log for a month, which names failures and gives the run's report again", async () => {
  const { emulator, session, run } = await withoutServices(BOTH_POLICY);
  const mend = emulator.bigquery.jobRules.add(({ kind }) =>
    kind === "extract" ? { fail: { reason: "invalid" } } : undefined,
  );
  const failed = await run();
  expect(failed).toMatchObject({ ok: false, failures: [{ table: ORDERS, method: "export" }] });
  mend();
  const mended = await run();

  const { entries } = await readLogs(session, { table: parseTable(ORDERS), errorsOnly: true, limit: 10 });
  expect(entries).toMatchObject([
    { severity: "ERROR", fields: { global_run_id: failed.runId, message: failed.failures[0].cause } },
  ]);
  expect(await followRun(session, { runId: failed.runId }, { silenceMs: 0 })).toEqual({ ...failed, upkeep: undefined });
  expect(await listRuns(session, 5)).toEqual([mended.runId, failed.runId]);
  emulator.clock.advance(31 * DAY_MS);
  const { runId } = await run();
  expect(await listRuns(session, 5)).toEqual([runId]);
});

it("fails a table whose calls never succeed, with the cause", async () => {
  const { emulator, run } = await withoutServices(EXPORT_POLICY);
  emulator.faults.add(({ method }) =>
    method === "bigquery.tables.get" ? { fail: { status: 503, reason: "backendError" } } : undefined,
  );
  expect(await run()).toMatchObject({
    ending: "complete",
    ok: false,
    failures: [{ cause: expect.stringContaining("look up table") }],
  });
});

it("leaves a running export to the next run when it is stopped, which starts no second one", async () => {
  const { deployment, emulator, run } = await withoutServices(EXPORT_POLICY);
  const stop = new AbortController();
  emulator.bigquery.jobRules.add(() => {
    stop.abort();
    return { durationMs: HOUR_MS };
  });
  expect(await run({}, { signal: stop.signal })).toMatchObject({
    ending: "abandoned",
    ok: false,
    counts: { unfinished: 1 },
  });
  emulator.clock.advance(HOUR_MS);
  expect(await run()).toMatchObject({ ok: true });
  expect(await deployment.backups(ORDERS)).toHaveLength(1);
  expect(emulator.bigquery.listJobs()).toHaveLength(1);
});

it("exports no table whose rows are hidden from the real caller, even one that a service has staged", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  const { bigquery, faults, pubsub } = deployment.emulator;
  const { accountEmail, subscription } = deployment.config.stages.snapshoter_gcs;
  bigquery.addRowAccessPolicy(ORDERS, {
    policyId: "all",
    filterPredicate: "TRUE",
    grantees: [`serviceAccount:${accountEmail}`],
  });
  // The service stages the request, and gets no further.
  const mend = faults.add(({ method }) => {
    if (method !== "storage.objects.get" || stagedNames(deployment).length === 0) return undefined;
    pubsub.subscription(subscription).pause();
    return { fail: { status: 503, reason: "backendError" } };
  });
  await deployment.run();
  mend();
  expect(stagedNames(deployment)).toHaveLength(1);

  const { failures } = await startProcess(deployment).ended;
  expect(failures).toMatchObject([{ cause: expect.stringContaining(`hide rows from cli@${HOST}`) }]);
  expect(bigquery.listJobs().filter(({ kind }) => kind === "extract")).toEqual([]);
});
