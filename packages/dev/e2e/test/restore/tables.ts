// Seeded tables of every type, with the values that formats and JavaScript tend to get wrong.
import fc from "fast-check";

const two = (max: number, min = 0) => fc.integer({ min, max }).map((n) => String(n).padStart(2, "0"));
const date = fc.tuple(fc.integer({ min: 1000, max: 9999 }), two(12, 1), two(28, 1)).map((parts) => parts.join("-"));
const time = fc
  .tuple(two(23), two(59), two(59), fc.integer({ min: 0, max: 999_999 }))
  .map(([h, m, s, micros]) => `${h}:${m}:${s}.${String(micros).padStart(6, "0")}`);
const datetime = fc.tuple(date, time).map((parts) => parts.join("T"));
const decimal = (whole: number, scale: number) =>
  fc
    .tuple(
      fc.bigInt({ min: 1n - 10n ** BigInt(whole), max: 10n ** BigInt(whole) - 1n }),
      fc.bigInt({ min: 0n, max: 10n ** BigInt(scale) - 1n }),
    )
    .map(([a, b]) => `${a}.${String(b).padStart(scale, "0")}`);

const BIGGEST = "578960446186580977117854925043439539266.34992332820282019728792003956564819967";

/** By type: the edge cases, and then any value. */
const VALUES: Record<string, [string[], fc.Arbitrary<string>]> = {
  STRING: [
    ["", 'a "quoted", word', "two\nlines\r\n", " Größe 東京 🎈 ", "null", "\\N\t|"],
    fc.string({ unit: "grapheme" }),
  ],
  BYTES: [["", "AP8A"], fc.base64String()],
  INTEGER: [
    ["9223372036854775807", "-9223372036854775808", "9007199254740993"],
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(String),
  ],
  FLOAT: [["0.1", "NaN", "-Infinity", "1.7976931348623157e+308", "5e-324"], fc.double().map(String)],
  NUMERIC: [["99999999999999999999999999999.999999999", "-0.000000001"], decimal(29, 9)],
  BIGNUMERIC: [[BIGGEST, `-${BIGGEST.slice(0, -1)}8`], decimal(38, 38)],
  BOOLEAN: [["true", "false"], fc.boolean().map(String)],
  TIMESTAMP: [
    ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", "2024-02-29T10:11:12.184708Z"],
    datetime.map((text) => `${text}Z`),
  ],
  DATE: [["0001-01-01", "9999-12-31"], date],
  TIME: [["00:00:00", "23:59:59.999999"], time],
  DATETIME: [["0001-01-01T00:00:00", "9999-12-31T23:59:59.999999"], datetime],
  GEOGRAPHY: [["LINESTRING(0 0, 1.5 -2.25)"], fc.integer({ min: -89, max: 89 }).map((n) => `POINT(${n} ${n / 4})`)],
  JSON: [['{"a":[1,"x\\n",{"b":null}],"big":9007199254740993}', '"text"', "[]"], fc.integer().map((n) => `{"n":${n}}`)],
  INTERVAL: [["1-2 3 4:5:6.789012"], fc.integer({ min: 0, max: 99 }).map((n) => `0-0 ${n} 0:0:0`)],
  RANGE: [["[UNBOUNDED, 2024-01-01)"], date.map((day) => `[${day}, UNBOUNDED)`)],
};

const column = (type: string, name = `a_${type.toLowerCase()}`) => ({
  name,
  type,
  ...(type === "RANGE" && { rangeElementType: { type: "DATE" } }),
});
const COMMON = Object.keys(VALUES).filter((type) => type !== "INTERVAL" && type !== "RANGE");
const KEYS = [
  {
    name: "id",
    type: "INTEGER",
    mode: "REQUIRED",
    description: "Counts up",
    policyTags: { names: ["taxonomies/1/policyTags/2"] },
  },
  { name: "day", type: "DATE" },
  { name: "at", type: "TIMESTAMP" },
  { name: "local", type: "DATETIME" },
];
const FLAT = [...KEYS, ...COMMON.map((type) => column(type))];
const NESTED = [
  ...KEYS,
  { ...column("DATETIME", "moments"), mode: "REPEATED" },
  {
    name: "order",
    type: "RECORD",
    fields: [
      ...COMMON.map((type) => column(type)),
      {
        name: "lines",
        type: "RECORD",
        mode: "REPEATED",
        fields: [column("DATE"), { ...column("JSON"), mode: "REPEATED" }],
      },
    ],
  },
];

const clustering = { fields: ["id"] };
export const SHAPES = {
  plain: { fields: FLAT },
  "no rows": { fields: FLAT, timePartitioning: { type: "DAY", field: "day" }, clustering },
  nested: { fields: NESTED, clustering },
  by_day: { fields: FLAT, timePartitioning: { type: "DAY", field: "day" }, clustering, requirePartitionFilter: true },
  narrow_decimals: {
    fields: [...KEYS, column("NUMERIC"), { ...column("BIGNUMERIC", "price"), precision: "10", scale: "2" }],
  },
  by_hour: { fields: KEYS, timePartitioning: { type: "HOUR", field: "at" } },
  by_month: { fields: KEYS, timePartitioning: { type: "MONTH", field: "local" } },
  by_year: { fields: KEYS, timePartitioning: { type: "YEAR", field: "day" } },
  by_range: {
    fields: KEYS,
    rangePartitioning: { field: "id", range: { start: "0", end: "6", interval: "2" } },
    clustering,
  },
  by_arrival: { fields: KEYS, timePartitioning: { type: "DAY" }, clustering },
  "Größe 東京-1": { fields: [...KEYS, column("STRING", "größe in cm"), column("DATETIME", "select")] },
  rare_types: { fields: [...KEYS, column("INTERVAL"), column("RANGE")] },
};

function cellOf(field, row: number): fc.Arbitrary<unknown> {
  if (field.mode === "REPEATED") return fc.array(cellOf({ ...field, mode: "REQUIRED" }, row), { maxLength: 3 });
  if (field.name === "id") return fc.constant(String(row));
  if (row === 0 && field.mode !== "REQUIRED") return fc.constant(null);
  if (field.precision) return decimal(field.precision - field.scale, Number(field.scale));
  if (field.fields) return recordOf(field.fields, row);
  const [edges, any] = VALUES[field.type] ?? [[], fc.constant("")];
  const edge = edges[row - 1];
  if (edge !== undefined) return fc.constant(edge);
  return field.mode === "REQUIRED" ? any : fc.option(any);
}

const recordOf = (fields, row: number) =>
  fc.record(Object.fromEntries(fields.map((field) => [field.name, cellOf(field, row)])), { noNullPrototype: true });

/** The first row is all NULL, the next have the edge cases, and the rest follow from the seed. */
export function rowsOf(fields, seed: number) {
  const rows = Array.from({ length: 10 }, (_, row) => recordOf(fields, row));
  return fc.sample(fc.tuple(...rows), { seed, numRuns: 1 })[0] ?? [];
}
