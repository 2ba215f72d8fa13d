import { DAY_MS, isoTime } from "../src/index.ts";

export const TABLE = { project: "shop", dataset: "sales", table: "orders" };

/** 06:00 UTC on that day of May 2024. */
export const day = (n: number) => Date.parse("2024-05-01T06:00:00Z") + (n - 1) * DAY_MS;
export const iso = (n: number) => isoTime(day(n));
export const run = (n: number, kind = "H") => `${day(n)}-${kind}`;

/** The snapshot that the run of that day took. */
export const snapshotOf = (n: number, more = {}) => ({
  formatVersion: 1,
  id: `backup${n}`,
  source: TABLE,
  location: "US",
  runId: run(n),
  instant: iso(n),
  place: {
    method: "snapshot",
    table: { project: "vault", dataset: "snapshots", table: `s${n}` },
    expiresAt: iso(n + 15),
  },
  head: `head${n}`,
  rows: "2",
  exact: true,
  ...more,
});

export const FOLDER = "gs://vault-exports/bq/AVRO/";

/** What a listing shows of the files with these numbers, written on the first day. */
export const filesIn = (folder: string, numbers: number[], more = {}) =>
  numbers.map((n) => [folder + String(n).padStart(12, "0"), { size: "9", crc32c: "a", timeCreated: iso(1), ...more }]);
