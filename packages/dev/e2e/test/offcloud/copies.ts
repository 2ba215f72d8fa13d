import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseTable } from "@bqbm/core";
import { startEmulator } from "@bqbm/emulator";
import { Cloud } from "@bqbm/gcp";
import { download, planDownload, planUpload, upload } from "@bqbm/transfer/offcloud";
import { expect, onTestFinished } from "vitest";
import { NESTED, NESTED_ROWS, SCALAR_ROWS, SCALARS, schema } from "../../../../emulator/test/bigquery.ts";

export { schema };
export const SOURCE = "shop.sales.source";
export const TARGET = "shop.sales.target";
export const READ_API = { minRows: 0, pageRatio: 0, pageSize: 1 };
export const REST = { readApi: false };
export const DENIED = { fail: { status: 403, reason: "accessDenied" } };
export const BROKEN = { fail: { status: 503, reason: "backendError" } };

const range = (name, type) => ({ name, type: "RANGE", rangeElementType: { type } });
const SCALAR_FIELDS = [
  ...SCALARS.fields,
  { name: "span", type: "INTERVAL" },
  { name: "price", type: "NUMERIC", precision: "10", scale: "2" },
  range("days", "DATE"),
  range("times", "DATETIME"),
  range("instants", "TIMESTAMP"),
];
const MORE = [
  {
    span: "10000-0 3660000 2562047:0:0",
    price: "19.9",
    days: "[0001-01-01, UNBOUNDED)",
    times: "[UNBOUNDED, 2024-01-01T00:00:00.000001)",
    instants: "[1969-12-31T23:59:59.184708Z, 2024-01-01T00:00:00Z)",
  },
  { span: "-0-1 -2 -0:0:0.000001", price: "-100", days: "[UNBOUNDED, UNBOUNDED)" },
  { s: "'); DROP TABLE x; -- \u2028\u0000\ufeff", n: "0", big: "-1000", f: "1e+300", span: "1-2 -3 4:5:6.700" },
];
const SCALAR_VALUES = SCALAR_ROWS.map((row, index) => ({ ...row, ...MORE[index] }));

/** Every type alone, in a record and in a repeated record, under awkward names. */
export const EVERY_TYPE = {
  description: "One of each",
  labels: { team: "sales" },
  clustering: { fields: ["i"] },
  schema: {
    fields: [
      ...SCALAR_FIELDS,
      ...NESTED.fields,
      { name: "one", type: "RECORD", fields: SCALAR_FIELDS },
      { name: "many", type: "RECORD", mode: "REPEATED", fields: SCALAR_FIELDS },
      { name: "größe in %", type: "BOOLEAN", mode: "REPEATED", description: "A flexible name" },
      { name: "constructor", type: "STRING" },
    ],
  },
};
export const EVERY_ROW = SCALAR_VALUES.map((row, index) => ({
  ...row,
  ...NESTED_ROWS[index],
  one: SCALAR_VALUES[index + 1],
  many: SCALAR_VALUES.slice(0, index),
  "größe in %": [true, false, true].slice(index),
}));

export const NUMBERED = { schema: schema("id:INTEGER note:STRING") };
export const numbered = (count, note = "row") => Array.from({ length: count }, (_, id) => ({ id, note }));

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "bqbm-copies-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** An emulator with a source table, and the two transfers as the commands call them. */
export async function copying(definition, rows, { pageSize = 2, deadlineMs = 20_000 } = {}) {
  const emulator = await startEmulator({ hostProject: "host", pageSize });
  const timing = { pauseMs: 1, deadlineMs };
  const cloud = new Cloud({ project: "host", caller: "cli", emulator: emulator.address, timing });
  onTestFinished(() => emulator.close());
  const { bigquery, clock, faults, calls } = emulator;
  bigquery.createDataset("shop.sales", { location: "europe-west3" });
  bigquery.createTable(SOURCE, definition, rows);
  const folder = scratchFolder();
  const context = { cloud, now: () => clock.now() };
  const warnings = [];
  const sorted = (table) =>
    bigquery
      .readRows(table)
      .map((row) => JSON.stringify(row))
      .sort();
  const facts = (table) => {
    const { createdAt, modifiedAt, policies, bufferedRows, rows, bytes, ...rest } = bigquery.findTable(table);
    return { ...rest, rows: sorted(table) };
  };
  return {
    emulator,
    bigquery,
    clock,
    faults,
    context,
    warnings,
    sorted,
    path: (name) => join(folder, name),
    files: () => readdirSync(folder),
    count: (method) => calls.count({ method: `bigquery.${method}` }),
    /** Breaks the nth calls of a method, counted from 1, or all of them. */
    breaks(method, fault, ...nth) {
      let seen = 0;
      return faults.add((call) =>
        call.method === `bigquery.${method}` && (nth.includes(++seen) || nth.length === 0) ? fault : undefined,
      );
    },
    async download(name, options = {}, watcher = {}) {
      const defaults = { minRows: 10_000, pageRatio: 2, pageSize: 10_000, streams: 4, readApi: true };
      const request = { ...defaults, table: parseTable(SOURCE), file: join(folder, name), ...options };
      const onWarning = (warning) => warnings.push(warning);
      return download(context, await planDownload(cloud, request), { onWarning, ...watcher });
    },
    async upload(name, options = {}, watcher = {}) {
      const defaults = { mode: "create", activationRows: 3, chunkRows: 1000, table: parseTable(TARGET) };
      return upload(context, await planUpload(context, { ...defaults, file: join(folder, name), ...options }), watcher);
    },
    expectEqualTables() {
      expect(facts(TARGET)).toEqual(facts(SOURCE));
      expect(bigquery.listTables("shop.sales").filter((name) => name.startsWith("bqbm_scratch"))).toEqual([]);
    },
  };
}
