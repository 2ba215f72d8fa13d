import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS, parseScope } from "@bqbm/core";
import { diffDatasets, restoreStatus, runRestore } from "@bqbm/recovery";
import { expect, test } from "vitest";
import { EXPORT_POLICY } from "../../src/index.ts";
import { cliAt } from "../cli/processes.ts";
import { deploy, ORDERS, PLAIN } from "../deploy.ts";
import { contextOf, plan, restoreJobs, scratchTables, sorted } from "../restore/restoring.ts";
import { bisect, carryOut, columns, diff, planRows, restoreRows, undo } from "./rows.ts";

const FIELDS = columns({ id: "INTEGER", day: "DATE", total: "INTEGER" });
const BY_DAY = { timePartitioning: { type: "DAY", field: "day" } };
const NO_ZERO = "COUNTIF(total = 0) = 0";
const key = ["id"];
const order = (id: number, total = 10) => ({ id: String(id), day: `2024-01-0${1 + (id % 3)}`, total: String(total) });
const GOOD = [1, 2, 3, 4, 5, 6].map((id) => order(id));
const DAMAGED = [order(1, 0), order(2), order(3), order(5), order(6), order(7)];

async function backedUp(options = {}, definition = {}) {
  const deployment = await deploy({ emulator: { pageSize: undefined }, ...options });
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, { schema: { fields: FIELDS }, ...definition }, GOOD);
  await deployment.run();
  clock.advance(1000);
  const expectRows = (rows, table = ORDERS) => expect(sorted(bigquery.readRows(table))).toEqual(sorted(rows));
  return { deployment, bigquery, clock, expectRows };
}

test("the commands that bisect prints show the damage and repair it", async () => {
  const { deployment, bigquery, clock, expectRows } = await backedUp();
  const bqbm = cliAt(deployment.emulator.address);
  clock.advance(5 * HOUR_MS);
  const damagedAt = clock.now();
  bigquery.replaceRows(ORDERS, DAMAGED);
  await deployment.nextDay();
  const [good, bad] = await deployment.backups(ORDERS);
  const where = `id IN (SELECT id FROM ${ORDERS} WHERE total = 0)`;
  expect(await bisect(deployment, NO_ZERO, { where })).toMatchObject({
    goodAt: good.instant,
    warnings: [expect.stringMatching(/^Time travel was not searched/)],
  });

  const { code, value } = await bqbm.json(
    "bisect",
    ORDERS,
    "--good",
    NO_ZERO,
    "--job-project",
    "shop",
    "--where",
    "TRUE",
    "--yes",
  );
  expect([code, value]).toMatchObject([0, { lastGood: { id: good.id }, firstBad: { id: bad.id } }]);
  const minute = damagedAt - (damagedAt % MINUTE_MS);
  expect([value.goodAt, value.badAt]).toEqual([isoTime(minute), isoTime(minute + MINUTE_MS)]);

  expect(value.next[0]).toMatch(/--job-project shop .*--where TRUE/);
  const [show, repair] = value.next.map((line) =>
    line.replace("COLUMN", "id").replace("CONDITION", "id<5").split(" ").slice(1),
  );
  const shown = await bqbm(...show, "--yes");
  expect([shown.code, shown.stdout]).toEqual([
    1,
    expect.stringMatching(/at most 20 MiB.*1 added, 1 removed, 1 changed.*~ id=1: total 10 -> 0/s),
  ]);
  const repaired = await bqbm(...repair, "--yes");
  expect([repaired.code, repaired.stdout]).toEqual([
    0,
    expect.stringContaining("1 changed row put back, 1 missing row added"),
  ]);
  expectRows([...GOOD, order(7)]);
  expect([(await bqbm(...repair)).code, scratchTables(deployment)]).toEqual([0, []]);
}, 30_000);

test("bisect searches exports beyond time travel, and says when all points are good or none is", async () => {
  const { deployment, bigquery, clock } = await backedUp({ policy: EXPORT_POLICY });
  bigquery.appendRows(ORDERS, [order(8)]);
  await deployment.nextDay();
  bigquery.replaceRows(ORDERS, DAMAGED);
  await deployment.nextDay();
  clock.advance(9 * DAY_MS);
  const [, good, bad] = await deployment.backups(ORDERS);
  expect(await bisect(deployment, NO_ZERO)).toMatchObject({
    lastGood: { id: good.id },
    badAt: bad.instant,
    queries: 3,
  });
  expect(await bisect(deployment, "COUNT(*) > 0")).toMatchObject({ verdict: "allGood", firstBad: null });
  expect(await bisect(deployment, "COUNT(*) > 99")).toMatchObject({ verdict: "noneGood", lastGood: null });
  expect(await diff(deployment, { backup: good.id, against: { backup: bad.id }, key })).toMatchObject({
    added: 1,
    removed: 2,
    changed: 1,
  });
  expect(scratchTables(deployment)).toEqual([]);
});

test("mistakes, limits and hidden rows are refused before anything is read", async () => {
  const { deployment, bigquery } = await backedUp();
  await expect(bisect(deployment, "SUM(totl) > 0")).rejects.toThrow(/Unrecognized name: totl.*are: id, day, total\./);
  await expect(bisect(deployment, "total > 0")).rejects.toThrow(/neither grouped nor aggregated/);
  await expect(bisect(deployment, "SUM(total)")).rejects.toThrow(/true or false/);
  await expect(bisect(deployment, `SELECT ${NO_ZERO} FROM ${ORDERS}`)).rejects.toThrow(/as it is now/);
  await expect(planRows(deployment, "TRUE", { to: "shop.sales" })).rejects.toThrow(/--to names the table itself/);
  await expect(planRows(deployment, "di = 1")).rejects.toThrow(/--where: Unrecognized name: di.*id, day, total/);
  await expect(planRows(deployment, "TRUE", { mode: "overwrite" })).rejects.toThrow(/Drop --overwrite/);
  const all = (request) => [
    () => bisect(deployment, NO_ZERO, request),
    () => diff(deployment, request),
    () => planRows(deployment, "TRUE", request),
  ];
  for (const command of all({ maxGib: 0.001 }))
    await expect(command()).rejects.toMatchObject({ reason: "tooManyBytes" });
  bigquery.addRowAccessPolicy(ORDERS, { policyId: "few", filterPredicate: "id < 3", grantees: ["allUsers"] });
  for (const command of all({})) await expect(command()).rejects.toMatchObject({ reason: "accessDenied" });
  expect(restoreJobs(deployment)).toEqual([]);
});

test("duplicate keys are reported by diff, and stop a restore, also when they come after its plan", async () => {
  const { deployment, bigquery, expectRows } = await backedUp();
  bigquery.replaceRows(ORDERS, DAMAGED);
  const planned = await planRows(deployment, "id = 1", { key });
  bigquery.appendRows(ORDERS, [order(1, 5)]);
  expect(await diff(deployment, { key })).toMatchObject({
    duplicateKeys: { before: 0, after: 1 },
    added: 3,
    removed: 2,
    changed: 0,
  });
  await expect(planRows(deployment, "id = 1", { key })).rejects.toMatchObject({ reason: "duplicateKeys" });
  expect((await carryOut(deployment, planned)).outcome.message).toMatch(/more than one row/);
  expectRows([...DAMAGED, order(1, 5)]);
  expect(scratchTables(deployment)).toEqual([]);
});

test("columns that were added keep their values, at any depth, and retyped ones are cast", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  const lines = (types) => ({ name: "lines", type: "RECORD", mode: "REPEATED", fields: columns(types) });
  const then = [...columns({ id: "INTEGER", total: "INTEGER", old: "STRING" }), lines({ sku: "STRING" })];
  const now = [
    ...columns({ id: "INTEGER", note: "STRING", total: "NUMERIC" }),
    lines({ tax: "INTEGER", sku: "STRING" }),
  ];
  bigquery.createTable(
    ORDERS,
    { schema: { fields: then } },
    [1, 2, 3].map((id) => ({ id, total: 10, lines: [{ sku: "a" }] })),
  );
  await deployment.run();
  clock.advance(1000);
  const row = (id, note, total, tax, sku) => ({ id, note, total, lines: [{ tax, sku }] });
  bigquery.deleteTable(ORDERS);
  const tableConstraints = { primaryKey: { columns: key } };
  bigquery.createTable(ORDERS, { schema: { fields: now }, tableConstraints }, [
    row("1", "kept", "0", "7", "x"),
    row("2", "n", "10", "7", "a"),
  ]);

  const found = await diff(deployment);
  expect(found.columns.map(({ column, change }) => `${column} ${change}`)).toEqual([
    "note added",
    "total retyped",
    "lines.tax added",
    "old removed",
  ]);
  expect(found).toMatchObject({ key, added: 0, removed: 1, changed: 1 });
  await restoreRows(deployment, "TRUE");
  expect(sorted(bigquery.readRows(ORDERS))).toEqual(
    sorted([row("1", "kept", "10", "7", "a"), row("2", "n", "10", "7", "a"), row("3", null, "10", null, "a")]),
  );
});

test("diff exits 0 for no difference, 1 for some, and 2 when it cannot tell", async () => {
  const { deployment, bigquery } = await backedUp();
  const bqbm = cliAt(deployment.emulator.address);
  expect((await bqbm("diff", "shop.sales")).code).toBe(0);
  bigquery.replaceRows(ORDERS, DAMAGED);
  expect((await bqbm("diff", "shop.sales")).code).toBe(1);
  expect(await bqbm.json("diff", ORDERS, "--yes", "--max-gib", "0")).toMatchObject({
    code: 2,
    value: { error: { reason: "tooManyBytes" } },
  });
});

test("what others write meanwhile survives the restore and its undo, which can be undone in turn", async () => {
  const { deployment, bigquery, expectRows } = await backedUp();
  bigquery.replaceRows(ORDERS, [order(1, 0), order(2, 0), order(3, 0), order(6)]);
  const change = (id: number, total: number) => {
    bigquery.deleteRows(ORDERS, (row) => row.id === String(id));
    bigquery.appendRows(ORDERS, [order(id, total)]);
  };
  const stop = bigquery.jobRules.add(({ jobId }) => void (jobId.includes("save_patch") && change(2, 22)));
  const { id, outcome } = await restoreRows(deployment, "TRUE", { key });
  stop();
  expect(outcome).toMatchObject({ rowCounts: { changed: 2, added: 2 }, notes: [expect.stringMatching(/^1 more/)] });
  change(3, 33);
  change(5, 55);
  const restored = [order(1), order(2, 22), order(3, 33), order(4), order(5, 55), order(6)];
  expectRows(restored);
  const undone = await undo(deployment, id);
  expectRows([order(1, 0), order(2, 22), order(3, 33), order(5, 55), order(6)]);
  await undo(deployment, undone.id);
  expectRows(restored);
  const backup = undone.planned.point.id;
  await expect(diff(deployment, { backup })).rejects.toThrow(/undo of a row restore/);
  expect((await plan(deployment, ORDERS, { backup, mode: "overwrite" })).tables).toMatchObject([
    { reason: "onlySomeRows" },
  ]);
});

test.each([
  ["a new row", order(8), { key }, undefined],
  ["a missing row's key, in another partition", { ...order(4, 44), day: "2024-02-02" }, { key }, 1],
  ["a missing row, with no key", order(4), {}, 1],
])(
  "what is appended while the MERGE runs stays, and fails it if that doubles a row: %s",
  async (_, row, by, doubled) => {
    const { deployment, bigquery, clock, expectRows } = await backedUp({}, BY_DAY);
    bigquery.replaceRows(ORDERS, DAMAGED);
    bigquery.jobRules.add(({ jobId }) => (jobId.includes("publish") ? { durationMs: HOUR_MS } : undefined));
    // The job is first polled once it has read its input.
    const stop = deployment.emulator.faults.add(({ method, resource }) => {
      if (method !== "bigquery.jobs.get" || !resource?.includes("publish")) return undefined;
      stop();
      bigquery.appendRows(ORDERS, [row]);
      clock.advance(HOUR_MS);
      return undefined;
    });
    const { id, outcome } = await restoreRows(deployment, "id = 4", by);
    expectRows([...DAMAGED, order(4), row]);
    const such = by.key ? ', such as {"id":4}' : "";
    expect([outcome.doubledRows, outcome.notes, (await restoreStatus(contextOf(deployment), id)).state]).toEqual(
      doubled
        ? [1, [expect.stringContaining(`added 1 of the same rows meanwhile${such}.`)], "failed"]
        : [undefined, undefined, "succeeded"],
    );
  },
);

test("a restore whose MERGE went unanswered is resumed, and adds no row twice", async () => {
  const { deployment, bigquery, expectRows } = await backedUp();
  bigquery.deleteRows(ORDERS, ({ id }) => id === "4");
  let hasBegun = false;
  bigquery.jobRules.add(({ jobId }) => {
    hasBegun ||= jobId.includes("publish");
    return undefined;
  });
  const stop = deployment.emulator.faults.add(({ method }) =>
    hasBegun && method === "bigquery.jobs.get" ? { fail: { status: 503, reason: "backendError" } } : undefined,
  );
  const { id, outcome } = await restoreRows(deployment, `id NOT IN (SELECT id FROM ${ORDERS})`);
  stop();
  expect(outcome.state).toBe("failed");
  expect((await undo(deployment, id)).planned.reason).toBe("unfinished");
  expect((await runRestore(contextOf(deployment), id)).tables).toMatchObject([
    { state: "restored", rowCounts: { added: 1 } },
  ]);
  expectRows(GOOD);
  expect(scratchTables(deployment)).toEqual([]);
});

test("only the partitions that are needed are loaded and read, and copies stay guarded", async () => {
  const policy = { ...EXPORT_POLICY, gcs_incremental: "true" };
  const { deployment, bigquery, expectRows } = await backedUp({ policy }, { ...BY_DAY, requirePartitionFilter: true });
  bigquery.addRowAccessPolicy(ORDERS, { policyId: "all", filterPredicate: "TRUE", grantees: ["allUsers"] });
  bigquery.replaceRows(`${ORDERS}$20240102`, [order(1, 0), order(4)]);
  const bytesOf = (text: string) =>
    restoreJobs(deployment).findLast(({ configuration }) => configuration.query?.query.includes(text))?.statistics
      .totalBytesProcessed;
  const PARTITION = 2 * 24;
  expect(await diff(deployment, { key })).toMatchObject({ changed: 1, skippedPartitions: 2, compared: { before: 2 } });
  expect(bytesOf("bqbm_copies")).toBe(String(2 * PARTITION));
  const loads = restoreJobs(deployment).flatMap(({ configuration }) => configuration.load?.sourceUris ?? []);
  expect(loads).toEqual([expect.stringContaining("/20240102/")]);

  const { id } = await restoreRows(deployment, "day = '2024-01-02'", { key });
  expectRows(GOOD);
  expect(bytesOf("COUNTIF(is_missing)")).toBe(String(2 * PARTITION));
  const patch = (await undo(deployment, id)).planned.point.place.table;
  expect(bigquery.findTable(`shop.sales.${patch.table}`).policies.map(({ policyId }) => policyId)).toContain("all");
  expect(scratchTables(deployment)).toEqual([]);
});

test("--to writes the matching rows to a new table, which the undo drops", async () => {
  const { deployment, bigquery, expectRows } = await backedUp({}, BY_DAY);
  bigquery.replaceRows(ORDERS, DAMAGED);
  const { id } = await restoreRows(deployment, "id <= 2", { to: "shop.sales.few" });
  expectRows([order(1), order(2)], "shop.sales.few");
  expectRows(DAMAGED);
  await undo(deployment, id);
  expect(bigquery.findTable("shop.sales.few")).toBeUndefined();
});

test("a dataset is compared from metadata alone", async () => {
  const { deployment, bigquery, clock } = await backedUp();
  const view = (query: string) => ({ view: { query, useLegacySql: false } });
  for (const name of ["same", "dropped"]) bigquery.createTable(`shop.sales.${name}`, PLAIN);
  bigquery.createTable("shop.sales.recent", view("SELECT 1 AS n"));
  await deployment.nextDay();
  const compare = () => diffDatasets(contextOf(deployment), parseScope("shop.sales"));
  expect(await compare()).toMatchObject({ isSame: true, unchanged: 3 });
  clock.advance(1000);
  bigquery.replaceRows(ORDERS, DAMAGED);
  bigquery.deleteTable("shop.sales.dropped");
  bigquery.createTable("shop.sales.new", PLAIN);
  bigquery.patchTable("shop.sales.recent", view("SELECT 2 AS n"));
  const { tables, definitions } = await compare();
  expect(tables.map(({ table, change }) => `${change} ${table}`)).toEqual([
    "removed shop.sales.dropped",
    "added shop.sales.new",
    `written ${ORDERS}`,
  ]);
  expect(restoreJobs(deployment)).toEqual([]);
  expect(definitions).toMatchObject([{ kind: "view", name: "recent", change: "changed" }]);
});

test("an older table of the same sizes that is renamed into place is not taken for unchanged", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  const definition = { schema: { fields: FIELDS }, ...BY_DAY };
  bigquery.createTable("shop.sales.draft", definition, [order(1, 0), ...GOOD.slice(1)]);
  clock.advance(1000);
  bigquery.createTable(ORDERS, definition, GOOD);
  await deployment.run();
  const asOf = clock.now() + 500;
  clock.advance(1000);
  expect(await diff(deployment, { key, asOf })).toMatchObject({ isSame: true, skippedPartitions: 3 });
  bigquery.deleteTable(ORDERS);
  bigquery.renameTable("shop.sales.draft", ORDERS);
  clock.advance(1000);
  expect(await diff(deployment, { key, asOf })).toMatchObject({ changed: 1 });
  const { tables } = await diffDatasets(contextOf(deployment), parseScope("shop.sales"));
  expect(tables).toContainEqual(expect.objectContaining({ table: ORDERS, change: "written" }));

  bigquery.deleteTable(ORDERS);
  clock.advance(1000);
  expect((await plan(deployment, ORDERS)).tables[0].point.place.method).toBe("time-travel");
});
