import { buffer, text as textOf } from "node:stream/consumers";
import avsc from "avsc";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { readBinary } from "../src/load/binary.ts";
import { readCsv } from "../src/load/csv.ts";
import { columnNames, namedColumns } from "../src/load/headings.ts";
import { readJsonFile } from "../src/load/json.ts";
import { applyFileName } from "../src/load/naming.ts";
import { JobOptions } from "../src/load/options.ts";
import { isLoadable } from "../src/load/places.ts";
import { SourceFile } from "../src/load/text.ts";
import { InferredType } from "../src/load/types.ts";

const columnsOf = (text) => text.split(",").map((each) => ({ name: each.split(":")[0], type: each.split(":")[1] }));

function requestFor(bytes, known?, set = {}) {
  const source = new SourceFile(bytes.length, async (start, length) => bytes.subarray(start, start + length));
  const options = new JobOptions();
  options.set("--set", set);
  return { source, options, known: known && columnsOf(known), shape: new InferredType() };
}

/** The columns, then the tidied rows. */
async function read(text, known?, set = {}) {
  const request = requestFor(Buffer.from(text), known, set);
  const reading = await (/^[[{]/.test(text) ? readJsonFile : readCsv)(request);
  const columns = reading.columns() ?? [];
  let result = `${columns.map(({ name, type, mode }) => `${name}:${type}${mode === "REPEATED" ? "[]" : ""}`)}\n`;
  for await (const line of reading.tidy?.(request.source, columns) ?? []) result += line;
  return result;
}

test.each([
  ["1 -2 0", "INTEGER"],
  ["1 2.50 1e-05 1.5E10 NaN -inf 0.30000000000000004", "FLOAT"],
  ["12345678901234567.89 1", "NUMERIC"],
  ["9007199254740993 1.5", "NUMERIC"],
  ["0.1234567890123456789", "BIGNUMERIC"],
  ["true FALSE", "BOOLEAN"],
  ["2024-02-29", "DATE"],
  ["23:59:59.123456", "TIME"],
  ["2024-02-29T01:02:03Z 2024-02-29T01:02:03.5+02:00", "TIMESTAMP"],
  ...[
    "1 01234",
    "1.9 1.10",
    "+4912",
    "1 12E3",
    "1.",
    "00.5",
    "89441000301234567891",
    "1.0e999",
    "1 true",
    "2023-02-29",
    "25:00:00",
  ]
    .concat([
      "2024-02-29T01:02:03.123456789",
      "2024-02-29T01:02:03 2024-02-29T01:02:03Z",
      "2024-02-29 2024-02-29T01:02",
    ])
    .map((cells) => [cells, "STRING"]),
])("a column of %s is %s", (cells, type) => {
  const shape = new InferredType();
  for (const cell of cells.split(" ")) shape.addCell(cell);
  expect(shape.column("a").type).toBe(type);
});

test.each([
  ['"89441000301234567891"', "STRING"],
  ['"1"|"true"', "STRING"],
  ['"2024-01-31"|null', "DATE"],
  ['"2024-01-31"|""', "STRING"],
  ["89441000301234567891", "NUMERIC"],
  ['1|"a"', "STRING"],
  ["[1]|[]|[2.5]", "FLOAT[]"],
  ['{"b":1}|{}', "RECORD"],
  ...["[[1]]", "[1,null]", "[1]|2", "2|[1]", "{}", '{"b":1}|1', '{"b":1,"B":2}'].map((values) => [values, "JSON"]),
])("a JSON member of %s is %s", async (values, type) => {
  const lines = values.split("|").map((value) => `{"a":${value}}\n`);
  expect(await read(lines.join(""))).toBe(`a:${type}\n${lines.join("")}`);
});

test("distinct headings get distinct columns, and find them again in any order", () => {
  const headings = [
    "margin %",
    "margin #",
    "margin",
    "a b",
    "a_b",
    "A_b",
    "名前",
    "住所",
    "$",
    "€",
    "_PARTITIONTIME",
    "1",
    "_1",
  ];
  const columns = columnNames(headings).map((name) => ({ name, type: "STRING" }));
  expect(new Set(columns.map(({ name }) => name.toLowerCase())).size).toBe(headings.length);
  expect(namedColumns(headings.toReversed(), columns)).toEqual(columns.toReversed());
  expect(headings.map((heading) => namedColumns([heading], columns)[0])).toEqual(columns);
});

test.each([
  ["id,margin %\n2,12.5\n", "id:INTEGER,margin %:FLOAT,margin:FLOAT", "id:INTEGER,margin %:FLOAT\n2,12.5\n"],
  ["Order ID,a\n2,x\n", "a:STRING,order_id:INTEGER", "order_id:INTEGER,a:STRING\n2,x\n"],
  [",price\n0,1.5\n1,2.5\n", undefined, "field_0:INTEGER,price:FLOAT\n0,1.5\n1,2.5\n"],
  [",name\n0,a\n1,b\n", undefined, "field_0:INTEGER,name:STRING\n0,a\n1,b\n"],
  ['id, placed, a\n1, 2024-03-04, "x, y"\n', undefined, 'id:INTEGER,placed:DATE,a:STRING\n1,2024-03-04,"x, y"\n'],
  ["id,placed,a\n1, 2024-03-04 , x \n", undefined, "id:INTEGER,placed:DATE,a:STRING\n1,2024-03-04, x \n"],
  ['id,a\n1,"say \\"hi\\", \\\\"\n', undefined, 'id:INTEGER,a:STRING\n1,"say ""hi"", \\"\n'],
  ['id,a\n1,"C:\\dir\\"\n', undefined, "id:INTEGER,a:STRING\n1,C:\\dir\\\n"],
  ['id,a\n1,5" disk\n2,"x,y"\n3,""\n4,\n', undefined, 'id:INTEGER,a:STRING\n1,"5"" disk"\n2,"x,y"\n3,""\n4,\n'],
  ['id,a\n1,"Main St\nParis, France"\n', undefined, 'id:INTEGER,a:STRING\n1,"Main St\nParis, France"\n'],
  ["id\n1\n\n2\n\n", undefined, "id:INTEGER\n1\n,\n2\n"],
  ["name,n\nAnn,n/a\nBob,5\n", undefined, "name:STRING,n:STRING\nAnn,n/a\nBob,5\n"],
  ["name,n\ntotal,1\nmen,7\ntotal,2\n", undefined, "name:STRING,n:INTEGER\ntotal,1\nmen,7\ntotal,2\n"],
  ["n,x\n0,0.5\n-10,+1.5\n", "n:INTEGER,x:FLOAT", "n:INTEGER,x:FLOAT\n0,0.5\n-10,+1.5\n"],
  ['id\n1\n""\n', undefined, 'id:INTEGER\n1\n""\n'],
  ["Who,Street\nBob,5 High Street\n", undefined, "Who:STRING,Street:STRING\nBob,5 High Street\n"],
  ["id,a\n1,Heat\n2,Total Recall\n", "id:INTEGER,a:STRING", "id:INTEGER,a:STRING\n1,Heat\n2,Total Recall\n"],
  ["id,a\n1,new\n2,total_users\n", "id:INTEGER,a:STRING", "id:INTEGER,a:STRING\n1,new\n2,total_users\n"],
  ['{"a":1,\n"b":2}\n', undefined, 'a:INTEGER,b:INTEGER\n{"a":1,"b":2}\n'],
  ['id,a\n1,5" disk\n2,"""A"" side"\n', undefined, 'id:INTEGER,a:STRING\n1,"5"" disk"\n2,"""A"" side"\n'],
  ["id;n\r\n1;1.200\r\n2;950\r\n3;12.500\r\n", undefined, "id:INTEGER,n:STRING\n1,1.200\n2,950\n3,12.500\n"],
  ["id;n\n1;1.234\n2;0.125\n", undefined, "id:INTEGER,n:FLOAT\n1,1.234\n2,0.125\n"],
  ["id;n\n1;2.5\n2;1.234\n", "id:INTEGER,n:NUMERIC", "id:INTEGER,n:NUMERIC\n1,2.5\n2,1.234\n"],
  ["id;n\n1;1.200\n", "id:INTEGER,n:STRING", "id:INTEGER,n:STRING\n1,1.200\n"],
  ["id,n\n1,1.200\n", undefined, "id:INTEGER,n:FLOAT\n1,1.200\n"],
  [
    "at,n\n1706659200,5e-324\n0,0e-400\n",
    "at:TIMESTAMP,n:FLOAT",
    "at:TIMESTAMP,n:FLOAT\n1706659200,5e-324\n0,0e-400\n",
  ],
  ["Report,\nMay,\nid,a\n1,x\n", "id:INTEGER,a:STRING", "id:INTEGER,a:STRING\n1,x\n"],
  ["Report\nMay\nname,city\nCy,Oslo\n", "name:STRING,city:STRING", "name:STRING,city:STRING\nCy,Oslo\n"],
  ['{"name":"x"}\n{"Name":"y"}\n', undefined, 'name:STRING\n{"name":"x"}\n{"Name":"y"}\n'],
  ["1,a\n2,b\n", undefined, "field_0:INTEGER,field_1:STRING\n1,a\n2,b\n"],
])("%j is read as it was meant", async (text, known, expected) => expect(await read(text, known)).toBe(expected));

test.each(
  [
    ["id,margin %\n2,12.5\n", "id:INTEGER,margin:FLOAT", /names "margin %"/],
    ["id,a,a\n1,2,3\n", undefined, /names "a" twice/],
    ['id\tsize\n1\t"\n2\tM\n3\t"\n4\tL\n', undefined, /Lines 2 to 4 may be 3 rows/],
    ['id,size\n1,"big\n2,5"\n', "id:INTEGER,size:STRING", /Lines 2 to 3 may be 2 rows/],
    ['id,size\n1,"\nx,M\n3,"\n', undefined, /Lines 2 to 4 may be 3 rows/],
    [`${"a,".repeat(100_000)}\n`, undefined, /over 10000 cells/],
    ['id,a\n1,"Big" deal\n', undefined, /not CSV.*line 2/],
    ['id,a\n1,"C:\\dir \\"x\\""\n', undefined, /not CSV.*line 2/],
    ["id,a\n1,x\n2,x,y\n", undefined, /Line 3 .* has 3 cells, not 2/],
    [",0,1\n0,1.5,2\n1,2.5,3\n", undefined, /Line 1 .* may be a header/],
    [",Ann\n5,Bob\n6,Cid\n", undefined, /Line 1 .* may be a header/],
    ["Exported,2024-01-31,\nid,a,n\n1,x,2\n", undefined, /may be a header/],
    ["time,mass\ns,kg\n1,2\n", undefined, /Line 2 .* (units|may be a header)/],
    ["id,name,ratio\n,,-\n1,a,2\n", undefined, /Line 2 .* looks like units/],
    ["id,name,mass\n,,kg\n1,a,2\n", undefined, /Line 2 .* looks like units/],
    ["name,n\na,1\nb,2\nGrand total:,3\n", "name:STRING,n:INTEGER", /Line 4 .* looks like totals/],
    ["id,n\n1,1.5\n2,2\nYhteensä,3.5\n", undefined, /Line 4 .* looks like totals/],
    ["name,n\na,5\nb,2\n,7\n", undefined, /Line 4 .* looks like totals/],
    [`name,n\n${"a,5\n".repeat(600)},3000\n`, "name:STRING,n:INTEGER", /Line 602 .* looks like totals/],
    ["id,a,n\n1,x,2\n2,y,5\n3,Total sales,7\n", undefined, /Line 4 .* looks like totals/],
    ["id,a,n\n1,x,2 €\n,Total sales,2 €\n", undefined, /Line 3 .* looks like totals/],
    [`,price\n${"0,1.5\n".repeat(600)},price\n0,2\n`, undefined, /Line 602 .* is a header/],
    ["first_name,city\na,b\nCity,First Name\n", "first_name:STRING,city:STRING", /Line 3 .* is a header/],
    ['\uFEFF"a","b"\n"x","y"\n\uFEFF"a","b"\n', "a:STRING,b:STRING", /Line 3 .* is a header/],
    ['\uFEFF"a","b"\r\n"x","y"\r\n\uFEFF"a","b"\r\n"z","w"\r\n', "a:STRING,b:STRING", /Line 3 .* is a header/],
    [
      '\uFEFF"name","city"\r\n"Ann","Rome"\r\n\uFEFF"name","city"\r\n"Bob","Oslo"\r\n',
      undefined,
      /Line 3 .* is a header/,
    ],
    ["Nr,Ort\n1,Rom\nNr,Ort\n2,Oslo\n", undefined, /Line 3 .* is a header/],
    ["name,n\nAnn,1.5\nBob,2.25\nTotal,3.75\nSource: ERP,\n", "name:STRING,n:NUMERIC", /Line 4 .* looks like totals/],
    ["name,n\nAnn,1.5\nBob,2.25\nTotal,4\n\nExported 2024-01-01,\n", undefined, /Line 4 .* looks like totals/],
    ["name,n\nAnn,1\nBob,2\nTotal,3\nAverage,1.5\n", undefined, /Line 4 .* looks like totals/],
    ["name,n\nAnn,1\nBob,2\nAll,3\n", "name:STRING,n:NUMERIC", /Line 4 .* looks like totals/],
    ["Ann,\nBob,\nname,city\nCy,Oslo\n", "name:STRING,city:STRING", /Line 1 .* may be a header or data/],
    ["Ann,\nBob,\nname,n\nCy,1\n", undefined, /Line 1 .* may be a header or data/],
    ["id;n\n1;950\n2;1.200\n", "id:INTEGER,n:NUMERIC", /Line 3 has "1.200", .* column n .* may mark thousands/],
    ["id,n\n1,1.0\n", "id:INTEGER,n:INTEGER", /Line 2 has "1.0", which the INTEGER column n would refuse.* Int64/],
    ["id,at\n1,20240131\n", "id:INTEGER,at:TIMESTAMP", /Line 2 has "20240131", .* epoch seconds/],
    ['{"at":45322.5}', "at:TIMESTAMP", /Line 1 has "45322.5", .* epoch seconds/],
    ["n\n1e-400\n", "n:FLOAT", /Line 2 has "1e-400", which the FLOAT column n would round/],
    ["n\n1e-400\n", "n:NUMERIC", /Line 2 has "1e-400", which the NUMERIC column n would round/],
    ['{"n":1e400}', "n:FLOAT", /Line 1 has "1e400", .* would round/],
    ['{"a":1}\n{"a": NaN}\n', undefined, /^Line 2 is not a row. Write null for NaN and Infinity.$/],
    ['[{"a":1}],"b":[{"a":2}]', undefined, /not JSON/],
    ["n\n1.0123456789\n", "n:NUMERIC", /Line 2 .* would round/],
    ['{"n":89441000301234567891}', "n:FLOAT", /Line 1 .* would round/],
    ["zip\n1\n01234\n", "zip:INTEGER", /Line 3 has "01234", which the INTEGER column zip would strip of its leading 0/],
    ["id,phone\n1,+4930123\n", "id:INTEGER,phone:NUMERIC", /Line 2 .* leading \+/],
    ['{"zip":"007"}', "zip:FLOAT", /Line 1 .* leading 0/],
    ["id,at\n1,2024-01-31 01:02:03.123456789\n", "id:INTEGER,at:TIMESTAMP", /Line 2 .* would cut/],
    ["ann,Main Street,TBD\nBob,Rose Cottage,A1\n", undefined, /Line 1 .* may be a header/],
    ["Ann,Main Street\nBob,5 High Street\n", undefined, /Line 1 .* may be a header/],
    ['{"a":1}\n{"a":\n', undefined, /Line 2 is not a row/],
    ['{"a":1,"A":2}', "a:INTEGER", /"a" and "A", which differ only in case/],
  ].map(([text, known, reason]) => ({ text, known, reason })),
)("refused: $reason", async ({ text, known, reason }) => {
  await expect(read(text, known)).rejects.toThrow(reason);
});

test.each([
  [readCsv, "id,a\n", `1,"${"x".repeat(50)}\n${"y".repeat(50)}"\n`],
  [readJsonFile, "", `{"id":1,"a":"${"x".repeat(100)}"}\n`],
])("only the start of a large file is read, if a query may check the rest (%#)", async (readFile, header, row) => {
  const bytes = Buffer.from(header + row.repeat(100_000));
  let furthest = 0;
  const source = new SourceFile(bytes.length, async (start, length) => {
    furthest = Math.max(furthest, start + length);
    return bytes.subarray(start, start + length);
  });
  const { check } = await readFile({ ...requestFor(bytes, "id:INTEGER,a:STRING"), source, mayStop: true });
  expect([!!check, furthest < 3e6]).toEqual([true, true]);
});

test.each([
  "Heat,1\nAlien,2\nTotal Recall,3\nUp,4\n",
  "Shell,5\nTotal,7\nBP,3\n",
  "Ann,5\nBob,2\nCy,7\n",
  "Ann,5\nBob,2\nAll,9\n",
  "all,5\nmen,2\nall,7\n",
  `a,5\nb,2\n,7\n${"c,9\n".repeat(6)}`,
])("%j has no row of totals", async (rows) => {
  expect(await read(`name,n\n${rows}`)).toBe(`name:STRING,n:INTEGER\n${rows}`);
});

test("a new table's header is pointed out, with the fix unless a layer has settled it", async () => {
  const notesWith = async (set) =>
    `${(await readCsv(requestFor(Buffer.from("vorname,ort\nAnna,Köln\n"), undefined, set))).notes}`;
  expect(await notesWith({})).toMatch(/"vorname, ort".* set skipLeadingRows to 0/);
  expect(await notesWith({ skipLeadingRows: 1 })).not.toContain("skipLeadingRows");
});

test.each(["TIMESTAMP", "TIME"])("a Parquet %s in nanoseconds fails only if a value needs them", async (type) => {
  const at = { name: "at", type: "INT64", logical_type: { type, unit: "NANOS", isAdjustedToUTC: true } };
  const schema = [
    { name: "root", num_children: 1 },
    { ...at, repetition_type: "OPTIONAL" },
  ] as never;
  const readTimes = (last, known?) => {
    const file = parquetWriteBuffer({
      schema,
      columnData: [{ name: "at", data: [1000n, null, last] }],
      rowGroupSize: 2,
    });
    return readBinary(requestFor(Buffer.from(file), known, { sourceFormat: "PARQUET" }));
  };
  expect((await readTimes(2000n)).names).toEqual(["at"]);
  await expect(readTimes(2001n)).rejects.toThrow(/^at has a time with nanoseconds/);
  await expect(readTimes(2001n, `at:${type}`)).rejects.toThrow(/^at has a time with nanoseconds/);
  expect((await readTimes(2001n, "at:INTEGER")).columns()).toEqual(columnsOf("at:INTEGER"));
});

test("Avro times in nanoseconds load only as whole numbers, on request or into such a column", async () => {
  const fields = [{ name: "at", type: ["null", { type: "long", logicalType: "timestamp-nanos" }] }];
  const encoder = new avsc.streams.BlockEncoder({ type: "record", name: "row", fields } as never);
  const file = await buffer(encoder.end({ at: 1 }));
  const readAvro = (set, known?) => readBinary(requestFor(file, known, { sourceFormat: "AVRO", ...set }));
  await expect(readAvro({})).rejects.toThrow(/times in nanoseconds/);
  await expect(readAvro({}, "at:TIMESTAMP")).rejects.toThrow(/times in nanoseconds/);
  expect((await readAvro({}, "at:INTEGER")).columns()).toEqual(columnsOf("at:INTEGER"));
  expect((await readAvro({ useAvroLogicalTypes: false })).settings).toMatchObject({ useAvroLogicalTypes: false });
});

test("the plan of an ORC file says that its times are cut", async () => {
  const { notes } = await readBinary(requestFor(Buffer.from("ORC"), undefined, { sourceFormat: "ORC" }));
  expect(notes).toEqual([expect.stringContaining("to microseconds")]);
});

test("options settle what a file leaves open", async () => {
  expect(await read("n\n01\n", "n:INTEGER", { "schema.fields": columnsOf("n:INTEGER") })).toBe("n:INTEGER\n01\n");
  expect(await read("at\n20240131\n", "at:TIMESTAMP", { timestampFormat: "YYYYMMDD" })).toContain("20240131");
  expect(await read("n\n1.5\n", "n:INTEGER", { maxBadRecords: 1 })).toContain("1.5");
  expect(await read('id\tsize\n1\t"\n2\t"\n', undefined, { quote: "" })).toContain('1,""""\n2,""""\n');
  expect(await read("name,n\na,1\nTotal,1\n", undefined, { skipLeadingRows: 1 })).toContain("Total,1");
  expect(await read("0,1\n1,0\n", undefined, { skipLeadingRows: 1 })).toBe("_0:INTEGER,_1:INTEGER\n1,0\n");
  const extras = read("a,b,c\nx,y,z\na,b,c\n", "a:STRING,b:STRING", { ignoreUnknownValues: true });
  await expect(extras).rejects.toThrow(/Line 3 .* is a header/);
  expect(await read("id,mass\n,kg\n1,2\n", undefined, { skipLeadingRows: 2 })).toBe("id:INTEGER,mass:INTEGER\n1,2\n");
});

test("a tidied copy never hides a cell too many from maxBadRecords", async () => {
  const set = { maxBadRecords: 1, skipLeadingRows: 1 };
  await expect(read("name\nAnn\n\nSmith, J\n", "name:STRING", set)).rejects.toThrow(/Line 4 .* has 2 cells, not 1/);
  const request = requestFor(Buffer.from("b,a\nSmith, J,x\n"), "a:STRING,b:STRING", set);
  const { tidy } = await readCsv(request);
  expect(await textOf(tidy?.(request.source, request.known) as never)).toBe(" J,Smith,x\n");
});

test("what tools leave beside their output is not loadable", () => {
  const left = "o/_SUCCESS o/_temporary/0/part-0.csv o/.part-0.csv.crc o/_committed_1 o_$folder$ .DS_Store o/._t.csv";
  expect(left.split(" ").filter(isLoadable)).toEqual([]);
  expect(["_orders.csv", "_in/t.csv", "o/part-0.csv"].every(isLoadable)).toBe(true);
});

test.each([
  ["orders/", "orders"],
  ["lake/daily/out/Orders_20240131.csv/", "orders"],
  ["lake/out/orders/day=1/", undefined],
  ["", undefined],
])("a Spark shard in %j goes to the table %s", (folder, table) => {
  const options = new JobOptions();
  applyFileName(options, `${folder}part-00001-3f2a1b4c-1111-2222-3333-444455556666-c000.csv`, ["Staging"]);
  expect(options.get("destinationTable.tableId")).toBe(table);
});

test("a tidied copy has long integers in quotes and intervals in ISO 8601, and other values as they were", async () => {
  const line = (id, gap) => `{"id":${id},"n":9007199254740993,"gap":"${gap}"}\n`;
  const known = "id:INTEGER,n:NUMERIC,gap:INTERVAL";
  expect(await read(line("9007199254740993", "-10000-0 -3660000 -87840000:0:0"), known)).toBe(
    `${known}\n${line('"9007199254740993"', "P-10000Y0M-3660000DT-87840000H0M0S")}`,
  );
});
