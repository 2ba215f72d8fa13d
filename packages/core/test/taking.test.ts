import { describe, expect, test } from "vitest";
import {
  chooseInstant,
  EXPORT_OBJECT,
  exportDamage,
  exportFileUri,
  exportFolder,
  HOUR_MS,
  isTableId,
  manifestUri,
  parseTable,
  pathSegment,
  planPartitions,
  sealOf,
  snapshotName,
  withChange,
} from "../src/index.ts";
import { day, FOLDER, filesIn, iso, run, snapshotOf, TABLE } from "./backups.ts";

const RUN = day(20);
const hours = (count: number) => RUN + count * HOUR_MS;

test.each([
  ["the run's time", {}, 0],
  ["the offset before it", { offsetDays: 3 }, -72],
  ["the same for a table that is reached later", { offsetDays: 3, now: hours(5) }, -72],
  ["the run's time for a table younger than the offset", { offsetDays: 3, createdAt: hours(-1) }, 0],
  ["now for a table younger than the run", { createdAt: hours(1), now: hours(2) }, 2],
  ["never before the table, whatever our clock says", { createdAt: hours(3), now: hours(2) }, 3],
  ["an hour into the time-travel window", { offsetDays: 7, windowHours: 48 }, -47],
  ["the same half an hour later", { offsetDays: 7, windowHours: 48, now: hours(0.5) }, -47],
  ["counted from now once that is nearly out of reach", { offsetDays: 7, windowHours: 48, now: hours(0.75) }, -46.25],
])("the instant is %s", (_, facts, expected) => {
  const usual = { runTime: RUN, offsetDays: 0, createdAt: day(1), windowHours: 168, now: RUN };
  expect(chooseInstant({ ...usual, ...facts })).toBe(hours(expected));
});

const SET = { folder: FOLDER, files: { count: 2, finishedAt: iso(1) } };
const WHOLE = new Map(filesIn(FOLDER, [0, 1]));
const SEALED = { ...SET, files: { ...SET.files, seal: sealOf(SET, WHOLE) } };

test.each([
  ["all files", SET, WHOLE, undefined],
  ["a further file", SEALED, filesIn(FOLDER, [0, 1, 2]), undefined],
  ["a missing file", SET, filesIn(FOLDER, [0, 2]), `1 of 2 files are gone, such as ${FOLDER}000000000001`],
  ["files written later", SET, filesIn(FOLDER, [0, 1], { timeCreated: iso(2) }), expect.stringContaining("again")],
  ["sealed files copied back", SEALED, filesIn(FOLDER, [0, 1], { timeCreated: iso(2) }), undefined],
  ["another checksum", SEALED, filesIn(FOLDER, [0, 1], { crc32c: "b" }), expect.stringContaining("checksum")],
  ["another size", SEALED, filesIn(FOLDER, [0, 1], { size: "8" }), expect.stringContaining("size")],
])("the damage of an export with %s", (_, set, stored, expected) => {
  expect(exportDamage(set, new Map(stored))).toEqual(expected);
});

describe("a partition", () => {
  const micros = (n: number) => `${day(n)}000`;
  const facts = { id: "20240501", rows: "2", bytes: "9", modifiedAt: micros(1) };
  const usual = { cloned: [facts], live: [facts], instant: day(3), folder: "gs://b/new/", stored: WHOLE };
  const plan = (more) => planPartitions({ ...usual, previous: [{ ...facts, ...SET }], ...more });

  test("keeps the last export's files if nothing has changed", () => {
    expect(plan({})).toEqual([{ ...facts, ...SET }]);
  });

  test("is left out once it has been deleted", () => {
    expect(plan({ cloned: [] })).toEqual([]);
  });

  test.each([
    ["is new", { previous: [] }, micros(1)],
    ["has another time", { live: [{ ...facts, modifiedAt: micros(2) }] }, micros(2)],
    ["has lost rows at the same time", { cloned: [{ ...facts, rows: "1" }] }, micros(1)],
    ["has other bytes", { cloned: [{ ...facts, bytes: "8" }] }, micros(1)],
    ["has lost a file", { stored: new Map(filesIn(FOLDER, [0])) }, micros(1)],
    ["changed at the instant or since", { live: [{ ...facts, modifiedAt: micros(3) }] }, undefined],
    ["was deleted since the instant", { live: [] }, undefined],
    ["had no sure time then or now", { live: [], previous: [{ ...facts, ...SET, modifiedAt: undefined }] }, undefined],
  ])("is exported if it %s", (_, more, modifiedAt) => {
    const [partition] = plan(more);
    expect([partition.folder, partition.files, partition.modifiedAt]).toEqual([
      "gs://b/new/20240501/",
      undefined,
      modifiedAt,
    ]);
  });
});

describe("places", () => {
  const nameOf = (table: string, ignoresCase = false) => snapshotName(parseTable(table), run(1), day(1), ignoresCase);

  test("a snapshot is named as the original tool names it", () => {
    expect(nameOf("shop.sales.order_lines")).toBe("shop_sales_order_lines_1714543200000-H_1714543200000");
  });

  test.each([
    ["shop.a_b.c", "shop.a.b_c"],
    ["shop.a_b.c_d", "shop.a_b_c.d"],
    [`shop.a.${"ü".repeat(511)}x`, `shop.a.${"ü".repeat(511)}y`],
    ["example.com:proj.d.t", "example-com-proj.d.t"],
    ["shop.a.Orders", "shop.a.orders"],
  ])("snapshots get legal names of their own: %#", (...tables) => {
    const names = tables.map((table) => nameOf(table, true).toLowerCase());
    expect(names[0]).not.toBe(names[1]);
    expect(names.map(isTableId)).toEqual([true, true]);
  });

  test("a long name is cut between characters, and stays its own", () => {
    const [x, y] = ["x", "y"].map((end) => pathSegment("ü".repeat(400) + end));
    expect(x).toMatch(/^ü{141}~[0-9a-f]{16}$/);
    expect(x).not.toBe(y);
    expect(pathSegment("ü".repeat(150))).toBe("ü".repeat(150));
  });

  test("an export's folder tells what it holds, and a retry gets another", () => {
    const address = { location: "gs://b/bq/", source: TABLE, runId: run(1), instant: day(0), format: "AVRO_SNAPPY" };
    const folder = exportFolder({ ...address, retry: 0 });
    const told = { ...TABLE, root: "gs://b/bq/", runId: run(1), instant: String(day(0)) };
    expect(EXPORT_OBJECT.exec(exportFileUri(folder, 7)).groups).toMatchObject({ ...told, file: "000000000007" });
    expect(EXPORT_OBJECT.exec(manifestUri(folder)).groups).toMatchObject({ ...told, file: undefined });
    expect(exportFolder({ ...address, retry: 1 })).not.toBe(folder);
  });
});

describe("a change to a record", () => {
  const [hold, lost] = [{ at: iso(2) }, { at: iso(2), cause: "gone" }];
  const pruned = { ...lost, isPruned: true };
  const exported = (set) => ({ place: { method: "export", ...set } });

  test.each([
    ["leaves alone what it does not name", { hold }, { lost }, { hold, lost }],
    ["removes what it names as undefined", { hold, lost }, { hold: undefined }, { lost }],
    ["lifts an expiry", {}, { expiresAt: undefined }, { place: { ...snapshotOf(1).place, expiresAt: undefined } }],
    ["gives an export no expiry", exported(SET), { expiresAt: iso(9) }, exported(SET)],
    ["seals an export", exported(SET), { seal: WHOLE }, exported(SEALED)],
    ["does not replace a seal", exported(SEALED), { seal: new Map() }, exported(SEALED)],
    ["does not take pruning back", { lost: pruned }, { lost: undefined }, { lost: pruned }],
    ["cannot touch what the backup is", {}, { rows: "9", instant: iso(9), ...exported(SET) }, {}],
  ])("%s", (_, before, change, expected) => {
    expect(withChange(snapshotOf(1, before), change)).toEqual(snapshotOf(1, expected));
  });
});
