// A table with the values that formats and JavaScript tend to get wrong.
import type { Column } from "@bqbm/core";
import { columns } from "./lab.ts";

/** By type. Row n holds each type's nth value, or NULL. */
const VALUES: Record<string, unknown[]> = {
  STRING: ["", 'a "quoted", word', "two\nlines", " Größe 東京 🎈 ", "null"],
  BYTES: ["", "AP8A"],
  INTEGER: ["9223372036854775807", "-9223372036854775808", "9007199254740993"],
  FLOAT: [0.1, "NaN", "-Infinity", 1.2345678901234567e30],
  NUMERIC: ["99999999999999999999999999999.999999999", "-0.000000001"],
  BIGNUMERIC: ["12345678901234567890123456789012345678.12345678901234567890123456789012345678"],
  BOOLEAN: [true, false],
  TIMESTAMP: ["0001-01-01 00:00:00 UTC", "9999-12-31 23:59:59.999999 UTC", "2024-02-29 10:11:12.184708 UTC"],
  DATE: ["0001-01-01", "9999-12-31"],
  TIME: ["00:00:00", "23:59:59.999999"],
  DATETIME: ["0001-01-01T00:00:00", "9999-12-31T23:59:59.999999"],
  GEOGRAPHY: ["POINT(1.5 -2.25)"],
  JSON: [{ a: [1, "x\n", { b: null }] }, "text", []],
};
const DAYS = ["2024-02-28", "2024-02-29", null];
const ROW_COUNT = 6;

const nameOf = (type: string): string => `a_${type.toLowerCase()}`;

const NESTED: Column = {
  name: "lines",
  type: "RECORD",
  mode: "REPEATED",
  fields: [...columns({ at: "DATETIME" }).fields, { name: "amounts", type: "NUMERIC", mode: "REPEATED" }],
};
const LINES = [{ at: "2024-02-29T10:11:12.184708", amounts: ["1.5", "-2"] }, { amounts: [] }];

/** CSV cannot hold a nested column. The first column numbers the rows. */
export function awkwardTable(isNested: boolean): { definition: object; rows: object[] } {
  const fields: Column[] = [
    { name: "id", type: "INTEGER", mode: "REQUIRED" },
    { name: "day", type: "DATE" },
    ...Object.keys(VALUES).map((type) => ({ name: nameOf(type), type })),
    ...(isNested ? [NESTED] : []),
  ];
  const rows = Array.from({ length: ROW_COUNT }, (_, id) => ({
    id,
    day: DAYS[id % DAYS.length],
    ...Object.fromEntries(Object.entries(VALUES).map(([type, values]) => [nameOf(type), values[id]])),
    ...(isNested && { lines: LINES.slice(0, id) }),
  }));
  const layout = { timePartitioning: { type: "DAY", field: "day" }, clustering: { fields: ["id"] } };
  return { definition: { schema: { fields }, ...layout }, rows };
}
