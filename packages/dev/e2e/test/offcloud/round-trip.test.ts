import { readFileSync } from "node:fs";
import { tableFromIPC } from "apache-arrow";
import { describe, expect, test } from "vitest";
import { BROKEN, copying, EVERY_ROW, EVERY_TYPE, READ_API, REST, SOURCE, schema, TARGET } from "./copies.ts";

const BY_DAY = { ...EVERY_TYPE, timePartitioning: { type: "DAY", field: "d" }, requirePartitionFilter: true };
const UPLOADS = {
  insert: { definition: EVERY_TYPE, rows: EVERY_ROW, options: { activationRows: 100 } },
  writeApi: { definition: EVERY_TYPE, rows: EVERY_ROW, options: { chunkRows: 2 } },
  loadJob: { definition: BY_DAY, rows: EVERY_ROW, options: {} },
  staged: { definition: BY_DAY, rows: [...EVERY_ROW, { i: "7", j: "null" }], options: {} },
};
const DOWNLOADS = [
  ["readApi", "t.arrow", READ_API],
  ["readApi", "t.ndjson", READ_API],
  ["rest", "t.arrow", REST],
  ["rest", "t.ndjson.gz", REST],
];

/** Every third call of each method fails, before or after it takes effect. */
function breakOften({ faults }) {
  const seen = new Map();
  faults.add(({ method }) => {
    const count = seen.set(method, (seen.get(method) ?? 0) + 1).get(method);
    return count % 3 === 1 ? (count % 2 ? { loseReply: true } : BROKEN) : undefined;
  });
}

// Each pair of paths once, so that every path is seen with faults and without.
const TRIPS = Object.keys(UPLOADS).flatMap((up, row) =>
  DOWNLOADS.map(([down, file, thresholds], column) => ({ up, down, file, thresholds, faults: (row + column) % 2 > 0 })),
);

test.each(TRIPS)("every type comes back: $down, $file, $up, faults $faults", async (trip) => {
  const { definition, rows, options } = UPLOADS[trip.up];
  const rig = await copying(definition, rows);
  if (trip.faults) breakOften(rig);
  expect(await rig.download(trip.file, trip.thresholds)).toMatchObject({ path: trip.down, rows: rows.length });
  expect(await rig.upload(trip.file, options)).toMatchObject({ path: trip.up, rows: rows.length });
  rig.expectEqualTables();
});

test("both paths write the same exact lines", async () => {
  const rig = await copying(EVERY_TYPE, EVERY_ROW);
  await rig.download("a.ndjson", READ_API);
  await rig.download("b.ndjson", REST);
  const [a, b] = ["a", "b"].map((name) =>
    readFileSync(rig.path(`${name}.ndjson`), "utf8")
      .split("\n")
      .slice(1, -2),
  );
  expect(a.toSorted()).toEqual(b.toSorted());
  expect(JSON.parse(b[0])).toMatchObject({
    i: "9223372036854775807",
    f: 0.1,
    ok: true,
    dt: "2024-02-29T01:02:03.184708",
    big: "578960446186580977117854925043439539266.34992332820282019728792003956564819967",
    instants: { start: "1969-12-31T23:59:59.184708Z", end: "2024-01-01T00:00:00Z" },
  });
});

test.each([READ_API, REST])("Arrow's own reader reads the file (%#)", async (options) => {
  const rig = await copying(EVERY_TYPE, EVERY_ROW);
  await rig.download("t.arrow", options);
  const table = tableFromIPC(readFileSync(rig.path("t.arrow")));
  expect([...table.getChild("i")].map(String).sort()).toEqual(EVERY_ROW.map(({ i }) => i).sort());
  expect(JSON.parse(table.schema.metadata.get("$bqbm")).definition.description).toBe("One of each");
});

test.each(["t.arrow", "t.ndjson"])("an empty table comes back from %s", async (file) => {
  const rig = await copying(BY_DAY, []);
  await rig.download(file);
  await rig.upload(file);
  rig.expectEqualTables();
});

describe.each([
  ["the Read API", READ_API],
  ["REST", REST],
])("through %s", (_, options) => {
  test.each([3, 100])(
    "rows return to their ingestion-time partitions, with activation at %i",
    async (activationRows) => {
      const definition = {
        schema: schema("id:INTEGER"),
        timePartitioning: { type: "HOUR" },
        requirePartitionFilter: true,
      };
      const rig = await copying(definition, []);
      rig.bigquery.appendRows(`${SOURCE}$2009010105`, [{ id: 1 }, { id: 2 }]);
      rig.bigquery.appendRows(`${SOURCE}$2020060123`, [{ id: 3 }]);
      rig.bigquery.streamRows(SOURCE, [{ id: 4 }]);
      await rig.download("t.arrow", options);
      await rig.upload("t.arrow", { activationRows });
      rig.expectEqualTables();
      expect(rig.bigquery.listPartitions(TARGET).map(({ rows }) => rows)).toEqual([2, 1, 1]);
      expect(rig.bigquery.readRows(`${TARGET}$2020060123`)).toEqual([{ id: "3" }]);
    },
  );
});

test("more partitions than one job may write are divided between jobs", async () => {
  const days = Array.from({ length: 4100 }, (_, day) => ({ d: new Date(day * 86_400_000).toISOString().slice(0, 10) }));
  const definition = { schema: schema("d:DATE"), timePartitioning: { type: "DAY", field: "d" } };
  const rig = await copying(definition, [...days, { d: null }, { d: "0001-01-01" }], { pageSize: 10_000 });
  await rig.download("t.arrow");
  expect(await rig.upload("t.arrow")).toMatchObject({ path: "staged" });
  expect(rig.bigquery.listJobs().map(({ kind }) => kind)).toEqual(["query", "query", "copy"]);
  rig.expectEqualTables();
});

test("an INTERVAL too long for Arrow is refused there, and comes back through NDJSON", async () => {
  const rig = await copying({ schema: schema("span:INTERVAL") }, [
    { span: "0-0 0 87840000:0:0" },
    { span: "-1-2 3 -0:5:0.25" },
    {},
  ]);
  await expect(rig.download("t.arrow")).rejects.toThrow("more hours than Arrow can hold");
  await rig.download("t.ndjson");
  expect(await rig.upload("t.ndjson")).toMatchObject({ path: "loadJob" });
  rig.expectEqualTables();
});
