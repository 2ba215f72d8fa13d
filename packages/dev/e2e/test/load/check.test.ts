// The query that checks a large file must find whatever reading that file whole refuses or tidies.
import { gzipSync } from "node:zlib";
import { Cloud, findPlainDialect, type RowCheck } from "@bqbm/gcp";
import { expect, test } from "vitest";
import { readCsv } from "../../../../transfer/src/load/csv.ts";
import { readJsonFile } from "../../../../transfer/src/load/json.ts";
import { JobOptions } from "../../../../transfer/src/load/options.ts";
import { SourceFile, START_BYTES } from "../../../../transfer/src/load/text.ts";
import { InferredType } from "../../../../transfer/src/load/types.ts";
import { HOST } from "../../src/estate.ts";
import { BUCKET, dropBucket } from "./bucket.ts";

const SEEDS = Number(process.env.LOAD_SEEDS ?? 3);
const FILES_PER_SEED = 10;
/** Stands for a byte that is not UTF-8. */
const BAD_BYTE = "\x7f";

const NUMBERS = [
  "007",
  "+49",
  "-01",
  " 1",
  "1\u00a0",
  "1e-12",
  "1.0123456789",
  "0.125",
  "9007199254740993",
  "1e-400",
  "1.200",
];
const TIMES = [
  "2024-01-31 01:02:03.123456789",
  " 2024-01-31 01:02:03",
  "2024-01-31 01:02:03.1234560",
  "20240131",
  "45322.5",
];
/** For each column, its plain values, and odd ones that may or may not be faults. */
const KINDS = [
  { name: "id", type: "INTEGER", plain: ["0", "-12", "1700000000000000"], odd: NUMBERS },
  { name: "größe", type: "FLOAT", plain: ["0.30000000000000004", "1e-7"], odd: [...NUMBERS, "89441000301234567891"] },
  { name: "sum (€)", type: "NUMERIC", plain: ["0.5", "12345678901234567.123456789"], odd: NUMBERS },
  { name: "cents", type: "NUMERIC", precision: "9", scale: "2", plain: ["1.25", "3.100"], odd: NUMBERS },
  { name: "at", type: "TIMESTAMP", plain: ["2024-01-31T01:02:03.123456+01:00"], odd: TIMES },
  { name: "ok", type: "BOOLEAN", plain: ["true", "false"], odd: [" true", "true\t"] },
];
const NOTE = {
  name: "note",
  type: "STRING",
  plain: ["Köln 😀", "007", " padded ", '"Hi," he said', "a,b;c", "two\nlines", "Summer", '{"id":"01"}'],
  odd: [`caf${BAD_BYTE}`, "Total", " grand total:", "ИТОГО", "C:\\", '"'],
};

function randomFrom(seed) {
  let state = seed * 7919;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  return { below, pick: (list) => list[below(list.length)] };
}

function csvTable({ below, pick }, columns) {
  const [delimiter, end] = [pick([",", ";", "\t", "|"]), pick(["\n", "\r\n"])];
  const set = pick([{}, {}, { allowJaggedRows: true }, { ignoreUnknownValues: true }]);
  // Where rows may differ in length, a line break in quotes is more often doubtful.
  const plain = (column) => pick(column.plain).replace("\n", Object.keys(set)[0] ? " " : "\n");
  const quoted = (cell) => (/["\n]/.test(cell) || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const line = (cells) => cells.join(delimiter) + end;
  const row = (odd?, text?) => line(columns.map((column) => (column === odd ? text : quoted(plain(column)))));
  const oddCell = (column = pick(columns)) => row(column, quoted(pick(column.odd)));
  const names = columns.map(({ name }) => name);
  const oddRows = [
    ...Array(6).fill(oddCell),
    () =>
      line(names.toReversed().map((name) => pick([name, ` ${name.replace(/^./, (first) => first.toUpperCase())}`]))),
    () => line(names.map((name, at) => `${at ? "" : "\uFEFF"}"${name.replace(/^./, "$&_")}"`)),
    () => row(NOTE, '"') + (below(2) ? row(NOTE, "M") : "") + row(NOTE, '"'),
    () => row(NOTE, pick(['"Big" deal', '"say \\"hi\\""', '5" disk', '"open', `a${delimiter}b`])),
    () => row(NOTE, '5" disk') + row(NOTE, '"""a"'),
    () => pick([" ", "\u3000", "", "1", delimiter.repeat(columns.length - 1)]) + end,
    () => line(columns.map((column) => (column === NOTE ? pick(NOTE.odd.slice(1, 4)) : "1"))),
  ];
  return { read: readCsv, known: columns, set, header: pick(["", "\uFEFF"]) + line(names), row, oddRows };
}

function jsonTable({ below, pick }, columns) {
  const [colon, end, escapes] = [pick([":", " : "]), pick(["\n", "\r\n"]), below(2)];
  const set = pick([{}, { schemaUpdateOptions: ["ALLOW_FIELD_ADDITION"] }, { ignoreUnknownValues: true }]);
  // As Python writes a name.
  const key = (name) => (escapes ? name.replace("ö", "\\u00f6") : name);
  const value = (text) => (/^-?(0|[1-9]\d*)(\.\d+)?(e-\d+)?$/.test(text) && below(2) ? text : JSON.stringify(text));
  const member = (name, text) => `"${key(name)}"${colon}${text}`;
  const members = (odd?) => columns.map((one) => member(one.name, value(pick(one === odd ? one.odd : one.plain))));
  const row = (...more) => `{${[...members(), member("parts", `[{${members()}}]`), ...more].join(", ")}}${end}`;
  const oddRows = [
    ...Array(4).fill(() => `{${members(pick(columns))}}${end}`),
    () => `{${member("parts", `[{}, {${members(pick(columns))}}]`)}}${end}`,
    () => row(member("sizes", `[1, ${value(pick(NUMBERS))}]`)),
    () => row(member(pick(["note", "NOTE", "late", "new", "n\\u006fte"]), '"a:b"')),
    () => `{${member("parts", pick(['[{"note":"a","note":"b"}]', '[{"new":1}]', '[{"sizes":[]}]']))}}${end}`,
    () => pick(["[1]", "1", '{"note":True}', '{"note":', "{}{}", "\uFEFF{}", " ", '{"id":"\\u00307"}']) + end,
  ];
  const known = [
    ...columns,
    { name: "parts", type: "RECORD", mode: "REPEATED", fields: columns },
    { name: "sizes", type: "INTEGER", mode: "REPEATED" },
    { name: "late", type: "STRING", defaultValueExpression: "'none'" },
  ];
  return { read: readJsonFile, known, set, header: "", row, oddRows };
}

const bytesOf = (text) => Buffer.from(Buffer.from(text).map((byte) => (byte === BAD_BYTE.charCodeAt(0) ? 0xe9 : byte)));

function read(table, bytes, mayStop) {
  const source = new SourceFile(bytes.length, async (start, length) => bytes.subarray(start, start + length));
  const options = new JobOptions();
  options.set("--set", table.set);
  return table.read({ source, options, known: table.known, shape: new InferredType(), mayStop });
}

test("a query passes plain files, and finds all that a whole reading objects to", { timeout: 600_000 }, async () => {
  const bucket = await dropBucket();
  const cloud = new Cloud({ project: HOST, caller: "test", emulator: bucket.emulator.address });
  let [files, faults] = [0, 0];
  for (let seed = 1; seed <= SEEDS * 2; seed++) {
    const random = randomFrom(seed);
    const columns = KINDS.filter((_, at) => at === seed % KINDS.length || random.below(2));
    columns.splice(random.below(columns.length + 1), 0, NOTE);
    const table = (seed % 2 ? csvTable : jsonTable)(random, columns);
    const pack = (text) => (seed % 3 ? bytesOf(text) : gzipSync(bytesOf(text)));
    const rows = Array.from({ length: 30 }, () => table.row()).join("");
    const start = table.header + rows;
    // What the query looks for follows from a file's start alone, so it can be tried on short files.
    const long = await read(table, pack(start + rows.repeat(START_BYTES / rows.length + 1)), true);
    const passes = async (text) => {
      bucket.drop(String(++files), pack(text));
      const where = { project: HOST, location: "US" };
      return !!(await findPlainDialect(cloud.bigquery, where, `gs://${BUCKET}/${files}`, long.check as RowCheck));
    };
    expect(await passes(start), `seed ${seed}`).toBe(true);
    for (let count = 0; count < FILES_PER_SEED; count++) {
      const odd = random.pick(table.oddRows)();
      const fault = await read(table, pack(start + odd), false).then(
        (whole) => whole.isUntidy || JSON.stringify(whole.columns()) !== JSON.stringify(long.columns()),
        String,
      );
      if (fault && ++faults) expect(await passes(start + odd), `seed ${seed}: ${odd}: ${fault}`).toBe(false);
    }
  }
  expect(faults).toBeGreaterThan((SEEDS * FILES_PER_SEED) / 2);
});
