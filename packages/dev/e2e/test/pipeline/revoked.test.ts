import { HOUR_MS } from "@bqbm/core";
import { prepareRunHere, runHere } from "@bqbm/operations/runs/run-here";
import { findSettings } from "@bqbm/repository";
import { expect, it } from "vitest";
import { EXPORT_BUCKET, EXPORT_POLICY } from "../../src/index.ts";
import { deploy, ORDERS, PLAIN, stagedNames } from "../deploy.ts";

const BY_ID = { ...PLAIN, rangePartitioning: { field: "id", range: { start: "0", end: "10", interval: "5" } } };
const REVOKED = {
  destination: [
    { gcs_snapshot_storage_location: `gs://${EXPORT_BUCKET}/own/` },
    { additional_backup_destinations: {} },
  ],
  project: [{ backup_operation_project: "own-jobs" }, { additional_backup_operation_projects: [] }],
};

it.each([
  ["destination", "false", "services"],
  ["destination", "true", "one process"],
  ["project", "true", "services"],
])("a revoked %s gets nothing of a staged request (incremental: %s, %s)", async (what, gcs_incremental, mode) => {
  const [own, revoked] = REVOKED[what];
  const deployment = await deploy({
    policy: EXPORT_POLICY,
    variables: { additional_backup_operation_projects: ["own-jobs"] },
  });
  const { bigquery, faults, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, BY_ID, [{ id: "1" }]);
  deployment.uploadPolicy(ORDERS, { ...EXPORT_POLICY, ...own, gcs_incremental });
  const isWhole = gcs_incremental === "false";
  const subscription = deployment.emulator.pubsub.subscription(deployment.config.stages.snapshoter_gcs.subscription);
  const stop = isWhole
    ? faults.add(({ method }) =>
        method === "bigquery.jobs.insert"
          ? { before: () => subscription.pause(), fail: { status: 503, reason: "backendError" } }
          : undefined,
      )
    : bigquery.jobRules.add(({ kind }) => (kind === "extract" ? { fail: { reason: "quotaExceeded" } } : undefined));
  deployment.trigger();
  await (isWhole
    ? expect.poll(() => subscription.stats.nacked, { timeout: 10_000 }).toBeGreaterThan(0)
    : deployment.settle());
  expect(stagedNames(deployment)).toHaveLength(1);
  stop();
  const before = bigquery.listJobs().length;

  deployment.reconfigure(EXPORT_POLICY, revoked);
  clock.advance(HOUR_MS);
  subscription.resume();
  const context = { ...deployment, ...(await findSettings(deployment.cloud)) };
  await (mode === "services" ? deployment.run() : runHere(context, prepareRunHere(context, {}), { silenceMs: 10_000 }));
  clock.advance(HOUR_MS);
  await deployment.run();

  const later = bigquery
    .listJobs()
    .slice(before)
    .map(({ projectId, configuration }) => JSON.stringify([projectId, configuration]));
  expect(later.filter((job) => /own-jobs|\/own\//.test(job))).toEqual([]);
  expect(await deployment.backups(ORDERS)).toMatchObject([
    { place: { folder: expect.stringContaining("/bq/") }, job: { project: "vault" } },
  ]);
  expect(stagedNames(deployment)).toEqual([]);
});
