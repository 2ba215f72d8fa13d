import { DAY_MS, formatName, MINUTE_MS, parseResource } from "@bqbm/core";
import { listBackups, runRestore } from "@bqbm/recovery";
import { describe, expect, test } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { contextOf, plan, restore, restoreJobs, scratchTables, sorted } from "./restoring.ts";

const BAD = [{ id: "0", note: "bad" }];
const METHODS = ["snapshot", "export"] as const;
const CLERK = "user:clerk@example.com";
const GRANTED = [{ role: "roles/bigquery.dataViewer", members: [CLERK] }];

const DATED = { schema: { fields: [...PLAIN.schema.fields, { name: "day", type: "DATE" }] } };
const by = (type: string, more = {}) => ({ ...DATED, timePartitioning: { type, field: "day", ...more } });
const row = (day: string | null, note = "good") => ({ id: "1", note, day });
const DAYS = [row("2020-01-01"), row("2020-01-02"), row("2020-02-01"), row(null)];

const POLICIES = { snapshot: SNAPSHOT_POLICY, export: EXPORT_POLICY, both: BOTH_POLICY };
type From = keyof typeof POLICIES;

/** Calls are what these tests cost, so they take only the backups that they use, and list in large pages. */
const deployFor = (from: From) => deploy({ policy: POLICIES[from], emulator: { pageSize: undefined } });

async function backedUp(from: From, definition: object, rows: object[]) {
  const deployment = await deployFor(from);
  const { bigquery } = deployment.emulator;
  bigquery.createTable(ORDERS, definition, rows as never);
  await deployment.run();
  const stateOf = () => {
    const { createdAt, modifiedAt, ...table } = bigquery.findTable(ORDERS) ?? {};
    return { table, rows: sorted(bigquery.readRows(ORDERS)) };
  };
  const replace = (other: object, otherRows: object[]) => {
    bigquery.deleteTable(ORDERS);
    bigquery.createTable(ORDERS, other, otherRows as never);
  };
  const failJobs = (id: RegExp) =>
    bigquery.jobRules.add(({ jobId }) => (id.test(jobId) ? { fail: { reason: "invalid" } } : undefined));
  return { deployment, bigquery, stateOf, replace, failJobs };
}

const undo = (deployment, command = "") =>
  restore(deployment, ORDERS, { mode: "overwrite", backup: /--backup (\S+) --overwrite$/.exec(command)?.[1] });

test("replaces a table only when told to, and can be undone days later", async () => {
  const { deployment, bigquery } = await backedUp("snapshot", PLAIN, ROWS);
  bigquery.replaceRows(ORDERS, BAD);
  expect((await restore(deployment, ORDERS)).outcome).toMatchObject({ state: "refused", reason: "targetExists" });
  expect(bigquery.readRows(ORDERS)).toEqual(BAD);

  const { outcome } = await restore(deployment, ORDERS, { mode: "overwrite" });
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  const [saved] = await listBackups(contextOf(deployment), parseResource(ORDERS));
  expect(saved).toMatchObject({ state: "safety", rows: "1" });
  expect((await plan(deployment, ORDERS, { mode: "overwrite" })).tables[0]?.point?.rows).toBe("2");

  deployment.emulator.clock.advance(10 * DAY_MS);
  await undo(deployment, outcome?.undo);
  expect(bigquery.readRows(ORDERS)).toEqual(BAD);
  const appended = await restore(deployment, ORDERS, { mode: "append" });
  expect([bigquery.readRows(ORDERS), scratchTables(deployment)]).toEqual([[...BAD, ...ROWS], []]);
  await undo(deployment, appended.outcome?.undo);
  expect(bigquery.readRows(ORDERS)).toEqual(BAD);

  bigquery.streamRows(ORDERS, BAD);
  expect((await plan(deployment, ORDERS, { mode: "append" })).tables).toMatchObject([{ reason: "streamingBuffer" }]);
});

test("refuses a streaming buffer, also one that appears after the plan", async () => {
  const { deployment, bigquery } = await backedUp("snapshot", PLAIN, ROWS);
  bigquery.streamRows(ORDERS, BAD);
  expect((await plan(deployment, ORDERS, { mode: "overwrite" })).tables).toMatchObject([{ reason: "streamingBuffer" }]);
  bigquery.flush(ORDERS);
  bigquery.jobRules.add(() => void bigquery.streamRows(ORDERS, BAD));
  const { outcome } = await restore(deployment, ORDERS, { mode: "overwrite" });
  expect([outcome?.reason, bigquery.readRows(ORDERS)]).toEqual(["streamingBuffer", [...ROWS, ...BAD, ...BAD]]);
});

test.each([
  ["its copy fails", /_publish/, undefined],
  ["it is cut off and resumed", undefined, "bigquery.tables.setIamPolicy"],
])("a target that is made anew keeps its grants when %s", async (_, failingJob, failingCall) => {
  const { deployment, bigquery, failJobs } = await backedUp("snapshot", PLAIN, ROWS);
  const { iam, faults } = deployment.emulator;
  bigquery.patchTable(ORDERS, { clustering: { fields: ["id"] } });
  iam.grant(CLERK, "roles/bigquery.dataViewer", ORDERS);
  if (failingJob) failJobs(failingJob);
  const revive = faults.add(({ method, resource }) =>
    method === failingCall && resource === ORDERS ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );
  const { status } = await restore(deployment, ORDERS, { mode: "overwrite" });
  expect(status.state).not.toBe("succeeded");
  revive();
  if (failingCall) expect((await runRestore(contextOf(deployment), status.id)).state).toBe("succeeded");
  const granted = bigquery
    .listTables("shop.sales")
    .filter((name) => bigquery.findTable(`shop.sales.${name}`).bindings?.length);
  expect([granted, bigquery.findTable(ORDERS).bindings]).toEqual([["orders"], GRANTED]);
});

describe.each(METHODS)("from the %s", (from) => {
  test("swaps a target of another layout, and swaps back", async () => {
    const { deployment, stateOf, replace } = await backedUp(
      from,
      { ...by("MONTH"), clustering: { fields: ["id"] } },
      DAYS,
    );
    const good = stateOf();
    replace({ ...by("DAY"), description: "new", labels: { a: "b" }, clustering: { fields: ["note"] } }, [
      row("2021-01-01", "bad"),
    ]);
    deployment.emulator.iam.grant(CLERK, "roles/bigquery.dataViewer", ORDERS);
    const bad = stateOf();
    const { planned, outcome } = await restore(deployment, ORDERS, { from, mode: "overwrite" });
    expect(planned?.warnings.join()).toMatch(/by day of day.*by month of day/);
    expect(stateOf()).toEqual({ ...good, table: { ...good.table, bindings: GRANTED } });
    await undo(deployment, outcome?.undo);
    expect(stateOf()).toEqual(bad);
  });

  test("an emptied partitioned table comes back, empty or full", async () => {
    const { deployment, bigquery, stateOf } = await backedUp(from, by("DAY"), DAYS);
    const [full, asOf] = [stateOf(), deployment.now()];
    bigquery.replaceRows(ORDERS, []);
    const empty = stateOf();
    await deployment.nextDay();
    await restore(deployment, "shop.sales", { from, asOf, mode: "overwrite" });
    expect(stateOf()).toEqual(full);
    await restore(deployment, "shop.sales", { from, mode: "overwrite", newest: true });
    expect(stateOf()).toEqual(empty);
  });

  test("no partition expiry deletes the restored rows, whatever the target's layout", async () => {
    const deployment = await deployFor(from);
    const { bigquery, clock } = deployment.emulator;
    const rows = [row(new Date(deployment.now()).toISOString().slice(0, 10))];
    const expirationMs = String(DAY_MS);
    bigquery.createTable(ORDERS, by("DAY", { expirationMs }), rows);
    await deployment.run();
    clock.advance(5 * DAY_MS);
    bigquery.createDataset("shop.brief", {
      defaultPartitionExpirationMs: expirationMs,
      defaultTableExpirationMs: expirationMs,
    });

    for (const to of [ORDERS, "shop.brief.orders", "shop.brief.DAY", "shop.brief.MONTH"]) {
      const [type] = /DAY|MONTH/.exec(to) ?? [];
      if (type) bigquery.createTable(to, by(type));
      const { planned, outcome } = await restore(deployment, ORDERS, { from, to, mode: "overwrite" });
      expect(planned?.warnings.join()).toContain("bq update --time_partitioning_expiration=86400");
      clock.advance(2 * DAY_MS);
      expect([outcome?.message, bigquery.readRows(to), bigquery.findTable(to)?.labels ?? {}]).toEqual([
        undefined,
        rows,
        {},
      ]);
    }
  });

  test("restores chosen partitions, and leaves the others alone", async () => {
    const { deployment, bigquery } = await backedUp(from, { ...by("DAY"), clustering: { fields: ["id"] } }, DAYS);
    const bad = [row("2020-01-01", "bad"), row("2020-01-03", "newer"), row("2020-02-01", "bad")];
    bigquery.replaceRows(ORDERS, bad);
    const partitions = ["2020-01-01", "20200102", "20200103", "__NULL__"];
    const { outcome } = await restore(deployment, ORDERS, { from, partitions, mode: "overwrite" });
    const picked = [row("2020-01-01"), row("2020-01-02"), row(null)];
    expect([outcome?.rows, sorted(bigquery.readRows(ORDERS))]).toEqual(["3", sorted([...picked, ...bad.slice(1)])]);
    await restore(deployment, ORDERS, { from, partitions, to: "shop.sales.part" });
    expect(sorted(bigquery.readRows("shop.sales.part"))).toEqual(sorted(picked));
    const wrong = await plan(deployment, ORDERS, { from, partitions: ["202001"], mode: "append" });
    expect(wrong.tables).toMatchObject([{ reason: "noSuchPartition" }]);
  });
});

test("in a dataset that expires partitions, a safety snapshot is whole or the overwrite is refused", async () => {
  const { deployment, bigquery } = await backedUp("export", by("DAY"), DAYS);
  bigquery.createDataset("shop.brief", { defaultPartitionExpirationMs: String(2 * DAY_MS) });
  const to = "shop.brief.orders";
  bigquery.createTable(to, by("DAY"), [row(new Date(deployment.now()).toISOString().slice(0, 10)), row(null, "mine")]);
  const { planned, outcome } = await restore(deployment, ORDERS, { to, from: "export", mode: "overwrite" });
  expect(planned?.warnings.join()).toContain("also applies to the safety snapshot");
  const again = await restore(deployment, ORDERS, { to, from: "export", mode: "overwrite" });
  expect([again.outcome?.reason, bigquery.findTable(to)?.rows]).toEqual(["safetySnapshotShort", 4]);

  deployment.emulator.clock.advance(5 * DAY_MS);
  await restore(deployment, to, { backup: /--backup (\S+)/.exec(outcome?.undo ?? "")?.[1], to: "shop.sales.undone" });
  expect(bigquery.readRows("shop.sales.undone")).toEqual([row(null, "mine")]);
});

test("a partition-wise export gives that day's partitions, and only the chosen ones are loaded", async () => {
  const deployment = await deploy({ policy: { ...EXPORT_POLICY, gcs_incremental: "true" } });
  const { bigquery } = deployment.emulator;
  bigquery.createTable(ORDERS, by("DAY"), DAYS);
  await deployment.run();
  bigquery.deleteTable(`${ORDERS}$20200101`);
  bigquery.appendRows(ORDERS, [row("2020-01-02", "later")]);
  await deployment.nextDay();
  await restore(deployment, ORDERS, { to: "shop.sales.back" });
  expect(sorted(bigquery.readRows("shop.sales.back"))).toEqual(sorted(bigquery.readRows(ORDERS)));
  await restore(deployment, ORDERS, { to: "shop.sales.part", partitions: ["20200201"] });
  expect(bigquery.readRows("shop.sales.part")).toEqual([row("2020-02-01")]);
  const loads = restoreJobs(deployment).filter(({ kind }) => kind === "load");
  expect(loads.map(({ statistics }) => statistics)).toMatchObject([{ inputFiles: "3" }, { inputFiles: "1" }]);
});

test("the last days are of each time-partitioned table, and other tables come whole", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  bigquery.createTable("shop.sales.events", { ...PLAIN, timePartitioning: { type: "DAY" } });
  const ids = [2, 1, 0].map((ago) =>
    new Date(deployment.now() - ago * DAY_MS).toISOString().slice(0, 10).replaceAll("-", ""),
  );
  for (const id of ids) bigquery.appendRows(`shop.sales.events$${id}`, ROWS);
  await deployment.run();
  const { plan } = await restore(deployment, "shop.sales", { lastDays: 2, to: "shop.recent" });
  expect(plan.tables.map(({ warnings }) => warnings)).toEqual([[], [expect.stringContaining("the whole table")]]);
  expect(bigquery.listPartitions("shop.recent.events").map(({ id }) => id)).toEqual(ids.slice(1));
  expect(bigquery.readRows("shop.recent.orders")).toEqual(ROWS);
});

test("whichever job fails, the target is as it was", async () => {
  const { deployment, stateOf, replace, failJobs } = await backedUp("export", by("DAY"), DAYS);
  const options = { description: "mine", labels: { a: "b" }, requirePartitionFilter: true };
  const cases: [string, RegExp, string, string[]?][] = [
    ["the load", /load0/, "DAY"],
    ["the safety snapshot", /save/, "DAY"],
    ["the copy", /publish/, "DAY"],
    ["the copy after the drop", /publish/, "MONTH"],
    ["the third partition", /publish_20200201/, "DAY", ["20200101", "20200102", "20200201"]],
  ];
  for (const [step, job, type, partitions] of cases) {
    replace({ ...by(type, { expirationMs: String(50_000 * DAY_MS) }), ...options }, [row("2020-01-01", "mine")]);
    const before = stateOf();
    const stop = failJobs(job);
    const { outcome } = await restore(deployment, ORDERS, { from: "export", mode: "overwrite", partitions });
    stop();
    expect(outcome, step).toMatchObject({
      state: "failed",
      reason: "invalid",
      message: expect.not.stringContaining("may have changed"),
    });
    expect([stateOf(), scratchTables(deployment)], step).toEqual([before, []]);
  }
});

describe("access controls", () => {
  const accounts = (...names: string[]) =>
    names.map((name) => `serviceAccount:${name}@${HOST}.iam.gserviceaccount.com`);
  const policy = (policyId: string, filterPredicate: string, grantees: string[]) => ({
    policyId,
    filterPredicate,
    grantees,
  });
  const EUROPE = policy("europe", "id < 5", ["group:eu@example.com"]);
  const TAGS = { names: ["taxonomies/1/policyTags/2"] };

  async function guarded(from: From, readers: string[], definition: object = PLAIN, rows: object[] = ROWS) {
    const deployment = await deployFor(from);
    const { bigquery } = deployment.emulator;
    bigquery.createTable(ORDERS, definition, rows as never);
    const policies = [policy("all", "TRUE", accounts("snapshoter-bq", "snapshoter-gcs", ...readers)), EUROPE];
    for (const each of policies) bigquery.addRowAccessPolicy(ORDERS, each);
    await deployment.run();
    const exposed = new Set<string>();
    deployment.emulator.calls.observe(() => {
      for (const id of bigquery.listTables("shop.sales")) {
        const table = bigquery.findTable(`shop.sales.${id}`);
        if (table?.rows && table.policies.length === 0) exposed.add(id);
      }
    });
    const policiesOf = (name: string) => bigquery.findTable(name)?.policies.map(({ createdAt, ...rest }) => rest);
    return { deployment, bigquery, policies, policiesOf, exposed };
  }

  test.each(METHODS)("rows from the %s are never without their policies, even while staged", async (from) => {
    const fields = [...PLAIN.schema.fields, { name: "at", type: "DATETIME" }];
    const staged = { schema: { fields }, timePartitioning: { type: "DAY", field: "at" } };
    const { deployment, bigquery, policies, policiesOf, exposed } = await guarded(
      from,
      from === "snapshot" ? ["test"] : [],
      staged,
    );
    const { outcome } = await restore(deployment, ORDERS, { from, to: "shop.sales.back" });
    expect([outcome?.message, outcome?.rows, policiesOf("shop.sales.back"), exposed.size]).toEqual([
      undefined,
      "2",
      policies,
      0,
    ]);

    await restore(deployment, ORDERS, { from, to: "shop.sales.open", dropRowPolicies: true });
    expect([policiesOf("shop.sales.open"), bigquery.findTable("shop.sales.open")?.rows]).toEqual([[], 2]);
    const appended = await restore(deployment, ORDERS, { from, to: "shop.sales.open", mode: "append" });
    expect([appended.outcome?.reason, bigquery.findTable("shop.sales.open")?.rows]).toEqual(["rowAccessPolicy", 2]);
  });

  test.each(METHODS)("rows from the %s join a guarded table, whose policies have the same names", async (from) => {
    const { deployment, bigquery, policies, policiesOf, exposed } = await guarded(from, ["test"], by("DAY"), DAYS);
    const partitions = ["20200101", "20200102"];
    const outcomeOf = async (options) => {
      const { outcome } = await restore(deployment, ORDERS, { from, ...options });
      const to = options.to ?? ORDERS;
      return [outcome?.reason, bigquery.findTable(to)?.rows, policiesOf(to)];
    };
    expect(await outcomeOf({ partitions, to: "shop.sales.part" })).toEqual([undefined, 2, policies]);
    expect(await outcomeOf({ mode: "append" })).toEqual([undefined, 8, policies]);
    const stop = bigquery.jobRules.add(({ jobId }) =>
      jobId.includes("publish_20200102") ? { fail: { reason: "stopped" } } : undefined,
    );
    expect(await outcomeOf({ partitions, mode: "overwrite" })).toEqual(["stopped", 8, policies]);
    stop();
    expect([await outcomeOf({ partitions, mode: "overwrite" }), exposed.size]).toEqual([[undefined, 6, policies], 0]);
  });

  test("policies that only the target has guard the scratch tables, and so do those that it gets meanwhile", async () => {
    const { deployment, bigquery } = await backedUp("both", by("DAY"), DAYS);
    const all = policy("all", "TRUE", accounts("test"));
    const exposedAtJobs: string[] = [];
    bigquery.createTable("shop.sales.late", by("DAY"));
    const stop = bigquery.jobRules.add(({ jobId }) => {
      if (jobId.includes("load")) bigquery.addRowAccessPolicy("shop.sales.late", all);
      return undefined;
    });
    await restore(deployment, ORDERS, { from: "export", to: "shop.sales.late", mode: "overwrite" });
    stop();
    expect(bigquery.findTable("shop.sales.late")).toMatchObject({ rows: 4, policies: [all] });

    bigquery.addRowAccessPolicy(ORDERS, all);
    bigquery.jobRules.add(() => {
      const open = scratchTables(deployment).filter((id) => !bigquery.findTable(`shop.sales.${id}`)?.policies.length);
      return void exposedAtJobs.push(...open);
    });
    for (const from of METHODS) {
      expect((await restore(deployment, ORDERS, { from, mode: "overwrite" })).status.state).toBe("succeeded");
    }
    expect(exposedAtJobs).toEqual([]);
  });

  test("a dropped table that comes from history without policies gets those of its newest backup", async () => {
    const { deployment, bigquery, policies, policiesOf } = await guarded("snapshot", ["test"]);
    for (const { policyId } of policies) bigquery.deleteRowAccessPolicy(ORDERS, policyId);
    deployment.emulator.clock.advance(5);
    bigquery.deleteTable(ORDERS);
    await restore(deployment, ORDERS, { from: "time-travel" });
    expect([bigquery.readRows(ORDERS), policiesOf(ORDERS)]).toEqual([ROWS, policies]);
  });

  test("someone who may not see all of a snapshot's rows restores none", async () => {
    const { deployment, bigquery } = await guarded("snapshot", []);
    const { outcome } = await restore(deployment, ORDERS, { from: "snapshot", to: "shop.sales.back" });
    expect([outcome?.state, bigquery.listTables("shop.sales")]).toEqual(["refused", ["orders"]]);
    expect(outcome?.message).toContain("a row access policy with the filter TRUE");
  });

  test.each(METHODS)("overwriting from the %s keeps the target's newer policies and tags", async (from) => {
    const { deployment, bigquery, policies, policiesOf, exposed } = await guarded(from, ["test"]);
    const narrower = { ...EUROPE, grantees: ["user:ana@example.com"] };
    bigquery.deleteRowAccessPolicy(ORDERS, "europe");
    bigquery.addRowAccessPolicy(ORDERS, narrower);
    bigquery.patchTable(ORDERS, {
      schema: { fields: [PLAIN.schema.fields[0], { name: "note", type: "STRING", policyTags: TAGS }] },
    });
    bigquery.replaceRows(ORDERS, BAD);
    await restore(deployment, ORDERS, { from, mode: "overwrite" });
    expect([bigquery.readRows(ORDERS), policiesOf(ORDERS), exposed.size]).toEqual([ROWS, [policies[0], narrower], 0]);
    expect(bigquery.findTable(ORDERS)?.schema?.fields[1]?.policyTags).toEqual(TAGS);
  });
});

test.each([
  [{ mode: "append" }, []],
  [{ mode: "overwrite", partitions: ["20200101"] }, []],
  [{ mode: "overwrite", partitions: ["20200101"] }, [row("2020-01-01", "early")]],
])(
  "rows that are written during a job, before and after its change, do not spoil the undo (%j, %j)",
  async (options, early) => {
    const { deployment, bigquery } = await backedUp("snapshot", by("DAY"), DAYS);
    const { calls, clock } = deployment.emulator;
    const mine = [row("2020-01-01", "mine"), row("2020-01-01", "mine too")];
    bigquery.replaceRows(ORDERS, mine);
    bigquery.jobRules.add(({ jobId }) => (jobId.includes("publish") ? { durationMs: MINUTE_MS } : undefined));
    let hasWritten = false;
    calls.observe(() => {
      const job = bigquery.listJobs().find(({ jobId }) => jobId.includes("publish"));
      if (!job || hasWritten) return;
      hasWritten = true;
      clock.advance(5);
      if (early.length > 0) bigquery.appendRows(ORDERS, early);
      clock.advance(MINUTE_MS);
      bigquery.appendRows(ORDERS, [row("2020-03-01")]);
      Object.assign(job, { endedAt: clock.now() });
    });
    const { outcome } = await restore(deployment, ORDERS, options);
    expect([hasWritten, bigquery.readRows(formatName(outcome?.saved?.[0]?.snapshot))]).toEqual([
      true,
      [...mine, ...early],
    ]);
  },
);
