import { DAY_MS } from "@bqbm/core";
import { Cloud } from "@bqbm/gcp";
import { listRestores, planUndo, remainingPlan, restoreStatus, runRestore, storeRestore } from "@bqbm/recovery";
import { expect, onTestFinished, test } from "vitest";
import { EXPORT_POLICY, HOST } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { contextOf, plan, restore, restoreJobs, scratchTables, sorted } from "./restoring.ts";

const BAD = [{ id: "0", note: "bad" }];

test.each([
  ["create", undefined, ROWS],
  ["append", PLAIN, [...BAD, ...ROWS]],
  ["overwrite", { ...PLAIN, clustering: { fields: ["id"] } }, ROWS],
] as const)(
  "%s, cut off after any call, is finished by resuming and repeats no job",
  async (mode, existing, expected) => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY, emulator: { pageSize: undefined } });
    const { bigquery, faults, address } = deployment.emulator;
    await deployment.run();
    const context = contextOf(deployment);
    const cloud = new Cloud({ project: HOST, caller: "dying", emulator: address, timing: { retries: 0 } });
    onTestFinished(() => cloud.close());

    let cuts = 0;
    for (let isCut = true; isCut && cuts < 50; cuts++) {
      const to = `shop.sales.back${cuts}`;
      if (existing) bigquery.createTable(to, existing, BAD);
      const id = await storeRestore(context, await plan(deployment, ORDERS, { to, mode }));
      let writes = 0;
      const revive = faults.add(({ caller, method }) => {
        if (caller !== "dying") return undefined;
        if (writes > cuts) return { fail: { status: 503, reason: "backendError" } };
        return /get|list/.test(method) || ++writes <= cuts ? undefined : { loseReply: true };
      });
      await runRestore({ ...context, cloud }, id).catch(() => undefined);
      revive();
      isCut = writes > cuts;

      const { state, tables } = await runRestore(context, id);
      expect([tables[0]?.message, state, sorted(bigquery.readRows(to))]).toEqual([
        undefined,
        "succeeded",
        sorted([...expected]),
      ]);
      const steps = restoreJobs(deployment).flatMap(({ jobId }) =>
        jobId.includes(id) ? (/create|load|save|publish/.exec(jobId)?.[0] ?? []) : [],
      );
      expect(steps).toEqual(existing ? ["load", "save", "publish"] : ["create"]);
      if (existing) expect(bigquery.readRows(/--backup (\S+)/.exec(tables[0]?.undo ?? "")?.[1] ?? "")).toEqual(BAD);
    }
    expect(cuts).toBeGreaterThan(2);
    expect(cuts).toBeLessThan(50);
  },
);

test("rows written while a restore of partitions lay dead show in its plan, and come back with its undo", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, faults, clock } = deployment.emulator;
  const rangePartitioning = { field: "id", range: { start: "0", end: "9", interval: "1" } };
  const good = ["1", "2"].map((id) => ({ id, note: "good" }));
  bigquery.createTable(ORDERS, { ...PLAIN, rangePartitioning }, good);
  await deployment.run();
  const mine = good.map(({ id }) => ({ id, note: "mine" }));
  bigquery.replaceRows(ORDERS, mine);
  const context = contextOf(deployment);
  const id = await storeRestore(context, await plan(deployment, ORDERS, { mode: "overwrite", partitions: ["1", "2"] }));
  const revive = faults.add(({ method }) =>
    method.startsWith("bigquery") && bigquery.readRows(`${ORDERS}$1`)[0]?.note !== "mine"
      ? { fail: { status: 503, reason: "backendError" } }
      : undefined,
  );
  expect((await runRestore(context, id)).state).toBe("failed");
  revive();
  expect((await planUndo(context, id)).tables).toMatchObject([{ reason: "unfinished" }]);
  clock.advance(10);
  const late = { id: "2", note: "late" };
  bigquery.appendRows(ORDERS, [late]);
  expect((await remainingPlan(context, id)).tables).toMatchObject([{ targetRows: "3" }]);

  await runRestore(context, id);
  expect(sorted(bigquery.readRows(ORDERS))).toEqual(sorted(good));
  await runRestore(context, await storeRestore(context, await planUndo(context, id)));
  expect(sorted(bigquery.readRows(ORDERS))).toEqual(sorted([...mine, late]));
});

test("being stopped in the middle of a swap does not leave the target dropped", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, calls } = deployment.emulator;
  await deployment.run();
  bigquery.patchTable(ORDERS, { clustering: { fields: ["id"] } });
  const context = contextOf(deployment);
  const id = await storeRestore(context, await plan(deployment, ORDERS, { mode: "overwrite" }));
  const interrupt = new AbortController();
  calls.observe(
    ({ method, resource }) => method === "bigquery.tables.delete" && resource === ORDERS && interrupt.abort(),
  );
  const { state } = await runRestore(context, id, interrupt);
  expect([interrupt.signal.aborted, state, bigquery.readRows(ORDERS)]).toEqual([true, "succeeded", ROWS]);
});

test("a restore that died during its last copy can be finished a week later", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, faults, clock } = deployment.emulator;
  bigquery.patchTable(ORDERS, { description: "Orders" });
  await deployment.run();
  const revive = faults.add(({ method, resource }) =>
    method === "bigquery.tables.get" && resource === "shop.sales.back" && bigquery.findTable(resource)
      ? { fail: { status: 403, reason: "accessDenied" } }
      : undefined,
  );
  const { status, outcome } = await restore(deployment, ORDERS, { to: "shop.sales.back" });
  expect(outcome?.message).toContain("may have changed");
  revive();
  clock.advance(7 * DAY_MS);
  expect((await runRestore(contextOf(deployment), status.id)).state).toBe("succeeded");
  expect([bigquery.findTable("shop.sales.back"), scratchTables(deployment)]).toMatchObject([
    { rows: 2, description: "Orders" },
    [],
  ]);
});

test("a resume ends, and writes nothing again, when a later restore has cleared up after its last copy", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, faults, clock } = deployment.emulator;
  const rangePartitioning = { field: "id", range: { start: "0", end: "9", interval: "1" } };
  bigquery.createTable(ORDERS, { ...PLAIN, rangePartitioning }, ROWS);
  await deployment.run();
  const context = contextOf(deployment);
  const [mine, late] = [
    { id: "1", note: "mine" },
    { id: "5", note: "late" },
  ];
  for (const partitions of [undefined, ["1", "2"]]) {
    bigquery.replaceRows(ORDERS, [mine]);
    clock.advance(10);
    const revive = faults.add(({ method }) =>
      method.startsWith("bigquery") && bigquery.readRows(`${ORDERS}$1`)[0]?.note !== "mine"
        ? { fail: { status: 503, reason: "backendError" } }
        : undefined,
    );
    const { status } = await restore(deployment, ORDERS, { mode: "overwrite", partitions });
    revive();
    expect(status.state).toBe("failed");
    await restore(deployment, ORDERS, { mode: "overwrite" });
    bigquery.appendRows(ORDERS, [late]);

    // Only some of the partitions were copied, so that restore says so and then starts over.
    if (partitions) expect((await runRestore(context, status.id)).tables[0]?.message).toContain("starts over");
    const { state, tables } = await runRestore(context, status.id);
    expect([state, sorted(bigquery.readRows(ORDERS))]).toEqual(["succeeded", sorted([...ROWS, late])]);
    if (!partitions) expect(bigquery.readRows(/--backup (\S+)/.exec(tables[0]?.undo ?? "")?.[1] ?? "")).toEqual([mine]);
  }
  expect(scratchTables(deployment)).toEqual([]);
});

test("a second terminal that is slower in a swap does not drop the table that the first has restored", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  await deployment.run();
  bigquery.patchTable(ORDERS, { clustering: { fields: ["id"] } });
  const context = contextOf(deployment);
  const id = await storeRestore(context, await plan(deployment, ORDERS, { mode: "overwrite" }));
  const cloud = new Cloud({ project: HOST, caller: "slow", emulator: deployment.emulator.address });
  onTestFinished(() => cloud.close());
  let faster: Promise<unknown> | undefined;
  deployment.emulator.faults.add(({ caller, method }) =>
    caller === "slow" && method === "storage.objects.insert" && bigquery.listJobs().at(-1)?.jobId.includes("save")
      ? { before: () => (faster ??= runRestore(context, id)) }
      : undefined,
  );
  await runRestore({ ...context, cloud }, id);
  expect([await faster, bigquery.readRows(ORDERS)]).toMatchObject([{ state: "succeeded" }, ROWS]);
});

test("many tables restore at once; others can follow it, and resuming tries only the failed ones again", async () => {
  const deployment = await deploy({ emulator: { pageSize: 7 } });
  const { bigquery } = deployment.emulator;
  const names = Array.from({ length: 24 }, (_, index) => `t${String(index).padStart(2, "0")}`);
  for (const name of names) bigquery.createTable(`shop.sales.${name}`, PLAIN, ROWS);
  await deployment.run();
  for (const name of names.slice(1)) bigquery.deleteTable(`shop.sales.${name}`);
  const context = contextOf(deployment);
  const id = await storeRestore(context, await plan(deployment, "shop.sales", { skipExisting: true }));

  let mostAtOnce = 0;
  const stop = bigquery.jobRules.add(({ jobId }) => {
    mostAtOnce = Math.max(mostAtOnce, 1 + bigquery.listJobs().filter(({ state }) => state !== "DONE").length);
    const reason =
      (jobId.includes("_3_0_create") && "quotaExceeded") || (jobId.endsWith("_5_0_create_0") && "backendError");
    return { durationMs: 100, fail: reason ? { reason } : undefined };
  });
  const interrupt = new AbortController();
  const onProgress = ({ restored }) => restored >= 8 && interrupt.abort();
  await runRestore(context, id, { concurrency: 8, signal: interrupt.signal, onProgress });
  expect(await restoreStatus(context, id)).toMatchObject({ state: "unfinished", total: 23, failed: 1 });
  expect(mostAtOnce).toBeGreaterThan(1);
  expect(mostAtOnce).toBeLessThanOrEqual(8);

  stop();
  const both = await Promise.all([runRestore(context, id), runRestore(context, id)]);
  expect(both.map(({ state }) => state)).toContain("succeeded");
  expect(await listRestores(context)).toMatchObject([{ id, state: "succeeded", restored: 23 }]);
  for (const name of names) expect(bigquery.readRows(`shop.sales.${name}`)).toEqual(ROWS);
  expect(restoreJobs(deployment).filter(({ kind }) => kind === "copy")).toHaveLength(23 + 2);
});

test("neither a restore's result nor what an interrupted one leaves behind fails the next backup run", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  await restore(deployment, ORDERS, { to: "shop.elsewhere" });
  await restore(deployment, ORDERS, { mode: "overwrite" });
  const context = contextOf(deployment);
  const interrupt = new AbortController();
  const stop = bigquery.jobRules.add(() => void interrupt.abort());
  await runRestore(context, await storeRestore(context, await plan(deployment, ORDERS, { mode: "append" })), interrupt);
  stop();

  const runId = await deployment.nextDay();
  expect([deployment.errors(runId), scratchTables(deployment).length]).toEqual([[], 1]);
  expect(await deployment.backups("shop.elsewhere.orders")).toHaveLength(1);
  clock.advance(4 * DAY_MS);
  expect(scratchTables(deployment)).toEqual([]);
});
