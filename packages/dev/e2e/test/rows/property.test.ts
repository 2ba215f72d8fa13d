// Diff, row restore and its undo against a model that works on arrays.
import fc from "fast-check";
import { expect, test } from "vitest";
import { deploy } from "../deploy.ts";
import { scratchTables, sorted } from "../restore/restoring.ts";
import { columns, diff, planRows, restoreRows, undo } from "./rows.ts";

const SEED = Number(process.env.BQBM_SEED ?? 1);
const CASES = Number(process.env.BQBM_CASES ?? 4);

const FIELDS = [
  ...columns({ id: "INTEGER", day: "DATE", score: "FLOAT", note: "STRING", doc: "JSON", place: "GEOGRAPHY" }),
  { name: "tags", type: "STRING", mode: "REPEATED" },
  { name: "lines", type: "RECORD", mode: "REPEATED", fields: columns({ price: "NUMERIC", doc: "JSON" }) },
  { name: "buyer", type: "RECORD", fields: columns({ name: "STRING" }) },
];
/** Few values, and those that are easily taken for each other. */
const VALUES = {
  day: [null, "2024-01-01", "2024-01-02", "2024-03-01"],
  score: [null, "NaN", "0", "Infinity"],
  note: [null, "", "NULL", "a\nb"],
  doc: [null, "null", '"null"', '{"a":[1]}'],
  place: [null, "POINT(1 2)", "POINT(2 1)"],
  tags: [[], [""], ["a", "b"], ["b", "a"]],
  lines: [[], [{ price: null, doc: null }], [{ price: null, doc: "null" }]],
  buyer: [null, { name: null }, { name: "" }],
};
const IDS = [null, "1", "2", "3", "4", "5", "9007199254740992", "9007199254740993"];
const LAYOUTS = [
  {},
  { timePartitioning: { type: "DAY", field: "day" }, requirePartitionFilter: true },
  { rangePartitioning: { field: "id", range: { start: "0", end: "5", interval: "2" } } },
  { timePartitioning: { type: "DAY" } },
];

const cells = Object.fromEntries(Object.entries(VALUES).map(([name, values]) => [name, fc.constantFrom(...values)]));
const anyRow = fc.record(cells, { noNullPrototype: true });
const fate = fc.record({
  row: anyRow,
  other: anyRow,
  column: fc.constantFrom(...Object.keys(VALUES)),
  kind: fc.constantFrom("kept", "changed", "changed", "deleted", "inserted"),
  copies: fc.tuple(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 })),
});
const story = fc.record({ fates: fc.tuple(...IDS.map(() => fate)), skipped: fc.constantFrom("1", "2", "3") });

function versionsOf({ fates }, isKeyed: boolean) {
  const [before, after] = [[], []];
  for (const [index, { row, other, column, kind, copies }] of fates.entries()) {
    const [had, has] = isKeyed ? [1, 1] : copies;
    const then = { id: IDS[index], ...row };
    if (kind !== "inserted") before.push(...Array(had).fill(then));
    if (kind !== "deleted")
      after.push(...Array(has).fill(kind === "changed" ? { ...then, [column]: other[column] } : then));
  }
  return { before, after };
}

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function minus(rows, others) {
  const left = [...rows];
  for (const other of others) {
    const index = left.findIndex((row) => same(row, other));
    if (index >= 0) left.splice(index, 1);
  }
  return left;
}

function modelDiff(before, after, isKeyed: boolean) {
  const [lost, gained] = [minus(before, after), minus(after, before)];
  const pairs = isKeyed
    ? lost.flatMap((then) => gained.filter(({ id }) => id === then.id).map((now) => [then, now]))
    : [];
  const changedColumns = FIELDS.map(({ name }) => ({
    column: name,
    rows: pairs.filter(([then, now]) => !same(then[name], now[name])).length,
  }));
  return {
    added: gained.length - pairs.length,
    removed: lost.length - pairs.length,
    changed: pairs.length,
    changedColumns: changedColumns.filter(({ rows }) => rows > 0),
  };
}

const modelRestore = (wanted, present, isKeyed: boolean) =>
  isKeyed
    ? [...present.filter((row) => !wanted.some(({ id }) => id === row.id)), ...wanted]
    : [...present, ...minus(wanted, present)];

test(`diff, row restore and undo agree with the model (seed ${SEED})`, { timeout: CASES * 15_000 }, async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  const cases = fc.sample(story, { seed: SEED, numRuns: CASES }).map((each, index) => {
    // Eight cases give each layout with a key and without.
    const isKeyed = (index + (index >> 2)) % 2 === 1;
    const table = `shop.sales.t${index}`;
    const versions = versionsOf(each, isKeyed);
    bigquery.createTable(table, { schema: { fields: FIELDS }, ...LAYOUTS[index % LAYOUTS.length] }, versions.before);
    return { ...each, ...versions, isKeyed, table };
  });
  await deployment.run();
  clock.advance(1000);

  for (const { table, before, after, isKeyed, skipped } of cases) {
    const key = isKeyed ? ["id"] : undefined;
    const expectRows = (rows) => expect(sorted(bigquery.readRows(table)), table).toEqual(sorted(rows));
    bigquery.replaceRows(table, after);
    expect(await diff(deployment, { table, key }), table).toMatchObject(modelDiff(before, after, isKeyed));

    const where = `id IS DISTINCT FROM ${skipped}`;
    const restored = modelRestore(
      before.filter(({ id }) => id !== skipped),
      after,
      isKeyed,
    );
    const { added, changed } = modelDiff(after, restored, isKeyed);
    const { id, planned, outcome } = await restoreRows(deployment, where, { table, key, newest: true });
    expect(planned.rowChange, table).toMatchObject({ added, changed });
    if (added + changed === 0) continue;
    expect(outcome, `${table} ${outcome?.message}`).toMatchObject({ rowCounts: { added, changed, removed: 0 } });
    expectRows(restored);
    expect((await planRows(deployment, where, { table, key, newest: true })).tables).toMatchObject([
      { reason: "unchanged" },
    ]);

    const later = { ...before[0], id: "77" };
    bigquery.appendRows(table, [later]);
    const undone = (await undo(deployment, id)).outcome;
    expect(undone, `${table} ${undone?.message}`).toMatchObject({ rowCounts: { added: 0, changed, removed: added } });
    expectRows([...after, later]);
  }
  expect(scratchTables(deployment)).toEqual([]);
});
