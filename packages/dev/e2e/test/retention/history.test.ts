import { countedFiles, DAY_MS, fileSetsOf, HOUR_MS, manifestUri, parseGcsUri, parseTable } from "@bqbm/core";
import { restoreAs } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET, EXPORT_POLICY } from "../../src/index.ts";
import { Dice } from "../../src/simulation/dice.ts";
import { catalogRecords } from "../../src/simulation/evidence.ts";
import { deploy, ORDERS, PLAIN } from "../deploy.ts";
import { contextOf, sorted } from "../restore/restoring.ts";
import { prune } from "./pruning.ts";

const BY_DAY = {
  schema: { fields: [...PLAIN.schema.fields, { name: "day", type: "DATE" }] },
  timePartitioning: { type: "DAY", field: "day" },
};
const DAYS = ["2024-05-01", "2024-05-02", "2024-05-03", "2024-05-04", null];
const INCREMENTAL = { gcs_incremental: "true", gcs_snapshot_format: "JSON" };
const RULES = [{ retention_keep_last: "2" }, { retention_keep_weekly: "3" }, { retention_max_age_days: "4" }];
const SEEDS = Array.from({ length: Number(process.env.BQBM_HISTORY_SEEDS ?? 2) }, (_, index) => index + 1);

const recordsOf = ({ emulator, config }) => catalogRecords(emulator, config.buckets.catalog);

/** @param tableAt The table's rows in each run. */
async function expectAllToRestore(deployment, tableAt) {
  for (const record of recordsOf(deployment).filter(({ lost }) => !lost)) {
    const target = `shop.restored.t${record.id}_${deployment.now()}`;
    await restoreAs(contextOf(deployment), record, parseTable(target), { id: target.split(".")[2] });
    const rows = sorted(deployment.emulator.bigquery.readRows(target));
    expect(rows).toEqual(tableAt.get(record.runId));
    expect(rows).toEqual(tableAt.get((record.unchangedUntil ?? record).runId));
  }
}

async function start(policy) {
  const deployment = await deploy({ policy, variables: { retention_grace_days: 0 } });
  const { bigquery } = deployment.emulator;
  bigquery.createDataset("shop.restored");
  bigquery.createTable(
    ORDERS,
    BY_DAY,
    DAYS.map((day, id) => ({ id: String(id), day })),
  );
  const tableAt = new Map();
  const backUp = async () => {
    const runId = await deployment.nextDay({ scope: { tableIncludeList: [ORDERS] } });
    tableAt.set(runId, sorted(bigquery.readRows(ORDERS)));
  };
  return { deployment, tableAt, backUp };
}

it.each(SEEDS)("after history %i of writes, deletes, backups and prunes, each kept point restores", async (seed) => {
  const dice = new Dice(seed);
  const { deployment, tableAt, backUp } = await start({
    ...(seed % 2 ? BOTH_POLICY : EXPORT_POLICY),
    ...INCREMENTAL,
    ...RULES[seed % RULES.length],
    backup_only_if_changed: String(seed % 4 > 1),
  });
  const { bigquery, storage, clock, faults } = deployment.emulator;
  let id = 10;
  const partition = (day) => `${ORDERS}$${day?.replaceAll("-", "") ?? "__NULL__"}`;
  const changes = [
    (day) => bigquery.appendRows(ORDERS, [{ id: String(id++), day }]),
    (day) => bigquery.appendRows(ORDERS, [{ id: String(id++), day }]),
    (day) => bigquery.replaceRows(partition(day), [{ id: String(id++), day }]),
    (day) => bigquery.deleteTable(partition(day)),
    () => bigquery.deleteRows(ORDERS, (row) => Number(row.id) % 5 === id % 5),
    () => clock.advance(3 * DAY_MS),
  ];
  let deleted = 0;
  for (let step = 0; step < 9; step++) {
    if (dice.chance("changes", 0.8)) dice.pick("change", changes)(dice.pick("day", DAYS));
    const stop = faults.add(({ caller, method }) =>
      caller === "test" && method.endsWith(".delete") && dice.chance("interrupted", 0.15)
        ? { fail: { status: 403, reason: "accessDenied" } }
        : undefined,
    );
    const [, pruned] = await Promise.all([backUp(), dice.chance("prunes", 0.6) && prune(deployment)]);
    stop();
    deleted += pruned?.deleted ?? 0;
    if (step === 4) await expectAllToRestore(deployment, tableAt);
  }
  clock.advance(4 * DAY_MS);
  const last = await prune(deployment);
  expect([last.problems, deployment.errors()]).toEqual([[], []]);
  expect(deleted + last.deleted).toBeGreaterThan(0);
  await expectAllToRestore(deployment, tableAt);

  const named = recordsOf(deployment)
    .filter(({ place }) => place.method === "export")
    .flatMap((record) => [manifestUri(record.place.folder), ...fileSetsOf(record).flatMap(countedFiles)]);
  const stored = storage.listObjects(EXPORT_BUCKET).map(({ name }) => `gs://${EXPORT_BUCKET}/${name}`);
  expect(new Set(stored)).toEqual(new Set(named));
});

it("spares the files that an unfinished export builds on", async () => {
  const policy = { ...EXPORT_POLICY, ...INCREMENTAL, retention_keep_last: "1" };
  const { deployment, tableAt, backUp } = await start(policy);
  const { bigquery, clock, storage } = deployment.emulator;
  await backUp();
  const [first] = recordsOf(deployment);
  bigquery.appendRows(ORDERS, [{ id: "9", day: DAYS[0] }]);
  const stop = bigquery.jobRules.add(({ configuration }) =>
    configuration.extract?.sourceTable.tableId.includes("$") ? { fail: { reason: "quotaExceeded" } } : undefined,
  );
  await backUp();
  // A whole export in another format makes the first one old, while the second waits for its quota.
  deployment.uploadPolicy(ORDERS, { ...EXPORT_POLICY, retention_keep_last: "1" });
  clock.advance(HOUR_MS);
  const forced = await deployment.run({ isForceRun: true, scope: { tableIncludeList: [ORDERS] } });
  tableAt.set(forced, sorted(bigquery.readRows(ORDERS)));
  expect(await prune(deployment)).toMatchObject({ ok: true, deleted: 1 });
  const leftOfFirst = storage.listObjects(EXPORT_BUCKET, parseGcsUri(first.place.folder).path);
  expect(leftOfFirst).toHaveLength(DAYS.length - 1);
  stop();

  await backUp();
  const errors = deployment.errors().filter((message) => !/quota/i.test(message));
  expect([errors, recordsOf(deployment).filter(({ partitions }) => partitions).length]).toEqual([[], 1]);
  await expectAllToRestore(deployment, tableAt);
});
