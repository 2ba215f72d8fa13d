import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, onTestFinished, test } from "vitest";
import { NESTED, NESTED_ROWS, outcome, ref, SCALAR_ROWS, SCALARS, schema, warehouse } from "./bigquery.ts";
import { http, PROJECT } from "./platform.ts";

const JSON_LINES = "NEWLINE_DELIMITED_JSON";
const FORMATS = Object.entries({
  CSV: ["NONE", "GZIP"],
  [JSON_LINES]: ["NONE", "GZIP"],
  AVRO: ["NONE", "DEFLATE", "SNAPPY"],
  PARQUET: ["NONE", "SNAPPY", "GZIP"],
}).flatMap(([format, compressions]) => compressions.map((compression) => [format, compression]));

const CAREFUL_LOAD = {
  skipLeadingRows: 1,
  allowQuotedNewlines: true,
  useAvroLogicalTypes: true,
  decimalTargetTypes: ["NUMERIC", "BIGNUMERIC"],
  parquetOptions: { enableListInference: true },
};

const retyped = (types) => ({
  fields: SCALARS.fields.map((field) => ({ ...field, type: types[field.name] ?? field.type })),
});

describe.each(FORMATS)("%s with compression %s", (format, compression) => {
  test("brings every value back, over several files", async () => {
    const { bigquery, bucket, extract, load, rows } = await warehouse();
    bigquery.settings.rowsPerFile = 2;
    bigquery.settings.quirks = {
      csvKeepsMicroseconds: true,
      csvKeepsEmptyStrings: true,
      parquetKeepsDoubles: true,
      parquetLoadsJson: true,
    };
    const options = { destinationFormat: format, compression, useAvroLogicalTypes: true };
    bigquery.createTable(ref("flat"), { schema: SCALARS }, SCALAR_ROWS);
    expect((await extract("flat", "flat/*", options)).statistics.extract.destinationUriFileCounts).toEqual(["3"]);
    expect((await bucket.getFiles())[0].map(({ name }) => name)).toEqual([0, 1, 2].map((n) => `flat/00000000000${n}`));
    const target = retyped(format === "AVRO" ? { dt: "STRING" } : {});
    const job = await load("flat/*", "back", { ...CAREFUL_LOAD, sourceFormat: format, schema: target });
    expect(outcome(job)).toBe("ok");
    expect(job.statistics.load.outputRows).toBe("5");
    expect(rows("back")).toEqual(SCALAR_ROWS);

    bigquery.createTable(ref("nested"), { schema: NESTED }, NESTED_ROWS);
    const nested = outcome(await extract("nested", "nested/*", options));
    if (format === "CSV") return expect(nested).toMatch(/^invalid: Operation cannot be performed on a nested schema/);
    expect(
      outcome(await load("nested/*", "nested_back", { ...CAREFUL_LOAD, sourceFormat: format, schema: NESTED })),
    ).toBe("ok");
    expect(rows("nested_back")).toEqual(NESTED_ROWS);
  });

  test("an empty table gives no file, or one that loads as no rows", async () => {
    const { bigquery, extract, load } = await warehouse();
    bigquery.createTable(ref("empty"), { schema: schema("id:INT64") });
    const count = async () =>
      (await extract("empty", "*", { destinationFormat: format, compression })).statistics.extract
        .destinationUriFileCounts;
    expect(await count()).toEqual(["0"]);
    bigquery.settings.quirks.emptyExtractWritesFile = true;
    expect(await count()).toEqual(["1"]);
    const job = await load("*", "empty", { ...CAREFUL_LOAD, sourceFormat: format });
    expect([outcome(job), job.statistics.load?.outputRows]).toEqual(["ok", "0"]);
  });
});

describe("types that do not round-trip", () => {
  const typesOf = (table) => Object.fromEntries(table.schema.fields.map(({ name, type }) => [name, type]));
  const seeded = async () => {
    const all = await warehouse();
    all.bigquery.createTable(ref("t"), { schema: SCALARS }, SCALAR_ROWS);
    return all;
  };

  test("Avro", async () => {
    const { bigquery, extract, load } = await seeded();
    await extract("t", "plain", { destinationFormat: "AVRO" });
    await extract("t", "logical", { destinationFormat: "AVRO", useAvroLogicalTypes: true });
    expect(outcome(await load("plain", "a", { sourceFormat: "AVRO" }))).toMatch(
      /Field big: Cannot convert .* to NUMERIC/,
    );
    await load("plain", "a", { sourceFormat: "AVRO", decimalTargetTypes: ["NUMERIC", "BIGNUMERIC"] });
    expect(typesOf(bigquery.findTable(ref("a")))).toMatchObject({
      ts: "INTEGER",
      d: "STRING",
      dt: "STRING",
      n: "NUMERIC",
      j: "JSON",
    });
    expect(outcome(await load("logical", "b", { ...CAREFUL_LOAD, sourceFormat: "AVRO", schema: SCALARS }))).toMatch(
      "Field dt has changed type from DATETIME to STRING",
    );
  });

  test("Parquet", async () => {
    const { bigquery, extract, load, rows } = await seeded();
    const options = { sourceFormat: "PARQUET", decimalTargetTypes: ["BIGNUMERIC"] };
    await extract("t", "flat", { destinationFormat: "PARQUET" });
    await load("flat", "a", options);
    expect(typesOf(bigquery.findTable(ref("a")))).toMatchObject({
      dt: "TIMESTAMP",
      j: "STRING",
      geo: "GEOGRAPHY",
      n: "BIGNUMERIC",
    });
    expect(rows("a")[0].f).toBe(String(Math.fround(0.1)));
    expect(outcome(await load("flat", "b", { ...CAREFUL_LOAD, sourceFormat: "PARQUET", schema: SCALARS }))).toMatch(
      "from JSON to STRING",
    );
    bigquery.createTable(ref("nested"), { schema: NESTED }, NESTED_ROWS);
    await extract("nested", "nested", { destinationFormat: "PARQUET" });
    await load("nested", "wrapped", options);
    expect(rows("wrapped")[0].tags).toEqual({ list: [{ element: "a" }, { element: "" }] });
  });

  test.each(["AVRO", "PARQUET"])(
    "%s gives a decimal its own digits, which decide the type it loads as",
    async (format) => {
      const { bigquery, extract, load, rows } = await warehouse();
      const fields = [{ name: "price", type: "BIGNUMERIC", precision: "10", scale: "2" }];
      bigquery.createTable(ref("t"), { schema: { fields } }, [{ price: "-1.25" }]);
      await extract("t", "x", { destinationFormat: format });
      await load("x", "back", { ...CAREFUL_LOAD, sourceFormat: format });
      expect([typesOf(bigquery.findTable(ref("back"))), rows("back")]).toEqual([{ price: "NUMERIC" }, rows("t")]);
    },
  );

  test("CSV loses empty strings and microseconds, and needs allowQuotedNewlines", async () => {
    const { extract, load, rows } = await seeded();
    await extract("t", "t.csv");
    expect(outcome(await load("t.csv", "a", { schema: SCALARS, skipLeadingRows: 1 }))).toMatch("Missing close quote");
    await load("t.csv", "a", { ...CAREFUL_LOAD, schema: SCALARS });
    expect([rows("a")[0].ts, rows("a")[1].s]).toEqual(["9999-12-31T23:59:59.999000Z", null]);
  });

  test("RANGE and INTERVAL are refused, or go through text only", async () => {
    const { bigquery, extract, load, rows } = await warehouse();
    const fields = [
      { name: "gap", type: "INTERVAL" },
      { name: "r", type: "RANGE", rangeElementType: { type: "DATE" } },
    ];
    bigquery.createTable(ref("t"), { schema: { fields } }, [{ gap: "0-14 -3 0:90:1.5", r: { start: "2024-1-1" } }]);
    expect(outcome(await extract("t", "x"))).toMatch("not supported for export");
    bigquery.settings.quirks.extractsIntervalAndRange = true;
    for (const destinationFormat of ["AVRO", "PARQUET"])
      expect(outcome(await extract("t", "x", { destinationFormat }))).toMatch("not supported");
    await extract("t", "x", { printHeader: false });
    await load("x", "back", { schema: { fields } });
    expect(rows("back")).toEqual([{ gap: "1-2 -3 1:30:1.500", r: "[2024-01-01, UNBOUNDED)" }]);
  });
});

test("text exports have the documented form", async () => {
  const { bigquery, bucket, extract } = await warehouse();
  bigquery.createTable(ref("t"), { schema: schema("id:INT64 x:FLOAT64 at:TIMESTAMP note:STRING") }, [
    { id: 1, x: 1.5, at: "2024-01-02 03:04:05+01:00" },
  ]);
  const text = async (options) => {
    await extract("t", "out", options);
    return String((await bucket.file("out").download())[0]);
  };
  expect(await text({ fieldDelimiter: "|" })).toBe("id|x|at|note\n1|1.5|2024-01-02 02:04:05 UTC|\n");
  expect(await text({ destinationFormat: JSON_LINES })).toBe('{"id":"1","x":1.5,"at":"2024-01-02 02:04:05 UTC"}\n');
});

test.each([
  ["AVRO", "NONE"],
  ["PARQUET", "SNAPPY"],
  ["CSV", "GZIP"],
])("a %s file cut short fails the whole load", async (format, compression) => {
  const { emulator, bigquery, extract, load, rows } = await warehouse();
  bigquery.settings.rowsPerFile = 1;
  bigquery.createTable(ref("t"), { schema: schema("id:INT64") }, [{ id: 1 }, { id: 2 }]);
  await extract("t", "*", { destinationFormat: format, compression, printHeader: false });
  const { name, data } = emulator.storage.listObjects("files")[1];
  emulator.storage.writeObject("files", name, data.subarray(0, -5));
  expect(outcome(await load("*", "t", { sourceFormat: format }))).toMatch(
    /^invalid: Error while reading data.*000000000001$/,
  );
  expect(rows("t")).toHaveLength(2);
});

describe("load jobs", () => {
  const withFile = async (content) => {
    const all = await warehouse();
    all.emulator.storage.writeObject("files", "in", content);
    return all;
  };

  test("autodetect finds a header only above typed columns", async () => {
    const { emulator, load, rows } = await withFile("id,unit price,day\r\n1,2.5,2024-01-01\r\n");
    await load("in", "typed", { autodetect: true });
    expect(rows("typed")).toEqual([{ id: "1", unit_price: "2.5", day: "2024-01-01" }]);
    emulator.storage.writeObject("files", "in", "name,city\na,b\n");
    await load("in", "text", { autodetect: true });
    expect(rows("text")[0]).toEqual({ string_field_0: "name", string_field_1: "city" });
    emulator.storage.writeObject("files", "in", '{"id":1,"unit_price":1.5,"day":null}\n');
    expect(outcome(await load("in", "typed", { sourceFormat: JSON_LINES, autodetect: true }))).toMatch(
      "from DATE to STRING",
    );
    expect(outcome(await load("in", "typed", { sourceFormat: JSON_LINES }))).toBe("ok");
  });

  test("a byte order mark is text, and a backslash escapes no quote", async () => {
    const { emulator, load, extract, rows } = await withFile("\uFEFFa\n");
    await load("in", "marked", { schema: schema("s:STRING") });
    await extract("marked", "out", { destinationFormat: "PARQUET" });
    await load("out", "marked", { sourceFormat: "PARQUET" });
    expect(rows("marked")).toEqual([{ s: "\uFEFFa" }, { s: "\uFEFFa" }]);
    emulator.storage.writeObject("files", "in", '"say \\"hi\\""\n');
    expect(outcome(await load("in", "marked", {}))).toMatch(/Data between close quote/);
  });

  test("JSON takes an INTERVAL in ISO 8601 only, and rounds a bare integer beyond 2^53", async () => {
    const { emulator, load, rows } = await withFile('{"gap":"1-2 3 4:5:6"}\n');
    const options = { sourceFormat: JSON_LINES, schema: schema("gap:INTERVAL id:INT64") };
    expect(outcome(await load("in", "t", options))).toMatch("Invalid ISO 8601 interval");
    emulator.storage.writeObject("files", "in", '{"gap":"P-1Y-2M3DT-4H0M-0.25S","id":9007199254740993}\n');
    await load("in", "t", options);
    expect(rows("t")).toEqual([{ gap: "-1-2 3 -4:0:0.250", id: "9007199254740992" }]);
  });

  test("a delimiter is a single byte", async () => {
    const { load } = await withFile(Buffer.from("1§a\n", "latin1"));
    const options = { schema: schema("id:INT64 s:STRING"), fieldDelimiter: "§" };
    expect(outcome(await load("in", "t", options))).toMatch("must be a single byte");
    expect(outcome(await load("in", "t", { ...options, encoding: "ISO-8859-1" }))).toBe("ok");
  });

  test("Parquet may be compressed with ZSTD", async () => {
    // A frame of one raw block.
    const ZSTD = (page) =>
      Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, page.length, (page.length << 3) | 1, page.length >> 5, 0, ...page]);
    const columnData = [{ name: "s", data: ["a"], type: "STRING" as const }];
    const { load, rows } = await withFile(
      Buffer.from(parquetWriteBuffer({ columnData, codec: "ZSTD", compressors: { ZSTD } })),
    );
    await load("in", "back", { sourceFormat: "PARQUET" });
    expect(rows("back")).toEqual([{ s: "a" }]);
  });

  test("CSV options", async () => {
    const { load, rows } = await withFile("1;\\N\n2;\nx;bad\n3\n");
    const options = {
      schema: schema("id:INT64 s:STRING"),
      fieldDelimiter: ";",
      nullMarker: "\\N",
      allowJaggedRows: true,
    };
    expect(outcome(await load("in", "t", options))).toMatch("Row 3: Field id");
    expect((await load("in", "t", { ...options, maxBadRecords: 1 })).statistics.load.badRecords).toBe("1");
    await expect(load("in", "t", { ...options, timeZone: "Asia/Tokyo" })).rejects.toMatchObject({ code: 501 });
    expect(rows("t").map(({ s }) => s)).toEqual([null, "", null]);
  });

  test("WRITE_TRUNCATE strips policy tags and row policies, and WRITE_TRUNCATE_DATA keeps them", async () => {
    const { bigquery, load, rows } = await withFile("7\n");
    const tagged = { name: "id", type: "INTEGER", policyTags: { names: ["tag"] } };
    bigquery.createTable(ref("t"), { schema: { fields: [tagged] } }, [{ id: 1 }]);
    bigquery.addRowAccessPolicy(ref("t"), { policyId: "p", filterPredicate: "id > 1" });
    const write = (writeDisposition) => load("in", "t", { schema: schema("id:INT64"), writeDisposition });
    expect(outcome(await write("WRITE_EMPTY"))).toMatch(/^duplicate/);
    await write("WRITE_TRUNCATE_DATA");
    expect(bigquery.findTable(ref("t"))).toMatchObject({
      schema: { fields: [tagged] },
      policies: [{ policyId: "p" }],
      rows: 1,
    });
    await write("WRITE_TRUNCATE");
    expect(bigquery.findTable(ref("t")).schema.fields[0].policyTags).toBeUndefined();
    expect(bigquery.findTable(ref("t")).policies).toEqual([]);
    await write(undefined);
    expect(rows("t")).toEqual([{ id: "7" }, { id: "7" }]);
  });

  test("partition decorators and layouts", async () => {
    const { bigquery, load } = await withFile("2024-01-01\n");
    const options = {
      schema: schema("day:DATE"),
      timePartitioning: { type: "DAY", field: "day" },
      clustering: { fields: ["day"] },
    };
    expect(outcome(await load("in", "t$20240102", options))).toMatch("belong to different partitions");
    expect(bigquery.findTable(ref("t"))).toBeUndefined();
    expect(outcome(await load("in", "t$20240101", options))).toBe("ok");
    expect(outcome(await load("in", "t", { ...options, timePartitioning: { type: "MONTH", field: "day" } }))).toMatch(
      "Incompatible",
    );
    for (const id of ["20200505", "20200506", "20200506"]) {
      await load("in", `ingested$${id}`, {
        schema: options.schema,
        timePartitioning: { type: "DAY" },
        writeDisposition: "WRITE_TRUNCATE",
      });
    }
    expect(bigquery.listPartitions(ref("ingested"))).toMatchObject([
      { id: "20200505", rows: 1 },
      { id: "20200506", rows: 1 },
    ]);
    expect(outcome(await load("missing*", "t"))).toMatch(/^notFound: Not found: URI/);
  });

  test("a local file arrives by multipart or resumable upload", async () => {
    const { emulator, sales, clock, rows } = await warehouse();
    const dir = mkdtempSync(join(tmpdir(), "bqbm-load-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    writeFileSync(join(dir, "rows.csv"), "id\n1\n");
    await sales.table("t").load(join(dir, "rows.csv"), { autodetect: true });
    const path = `/upload/bigquery/v2/projects/${PROJECT}/jobs?uploadType=resumable`;
    const session = await http(emulator, "POST", path, { configuration: { load: { destinationTable: ref("t") } } });
    await fetch(session.headers.get("location"), { method: "PUT", body: "2\n" });
    clock.advance(10);
    expect(rows("t")).toEqual([{ id: "1" }, { id: "2" }]);
  });
});
