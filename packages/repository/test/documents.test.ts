import { describe, expect, test } from "vitest";
import { z } from "zod";
import { day, iso, TABLE } from "../../core/test/backups.ts";
import { formatDocument, parseDocument } from "../src/documents.ts";
import { formatState, parseState } from "../src/state-format.ts";
import { backupKeys } from "../src/stored-keys.ts";

const part = z.object({ id: z.string().optional(), size: z.number().optional(), fingerprint: z.string().optional() });
const schema = z.object({ formatVersion: z.number().optional(), one: part.optional(), many: z.array(part).optional() });
const TYPE = { name: "sample", version: 2, schema, keys: backupKeys };

test.each(["", "{", "null", "[]", '{"one": 1}'])("%j is damaged", (text) => {
  expect(parseDocument(TYPE, text, "gs://b/x")).toBeUndefined();
});

test("each type reads up to its own version", () => {
  const read = (type) => parseDocument(type, '{"formatVersion": 2}', "gs://b/x");
  expect(read(TYPE)).toEqual({ formatVersion: 2 });
  expect(() => read({ ...TYPE, version: 1 })).toThrow("gs://b/x is a sample of format 2. Upgrade bqbm to read it.");
});

test.each([
  ["stays at the top", { x: { y: [1] } }, { one: {} }, { one: {}, x: { y: [1] } }],
  ["stays in a changed object", { one: { size: 1, x: null } }, { one: { size: 2 } }, { one: { size: 2, x: null } }],
  ["stays when a known one is removed", { one: { size: 1, x: 1 } }, { one: {} }, { one: { x: 1 } }],
  ["goes with its object", { one: { x: 1 } }, {}, {}],
  ["does not pass to another object", { one: { id: "a", x: 1 } }, { one: { id: "b" } }, { one: { id: "b" } }],
  [
    "follows its item through a list",
    {
      many: [
        { id: "a", x: 1 },
        { id: "b", x: 2 },
        { size: 3, x: 3 },
      ],
    },
    { many: [{ size: 3 }, { id: "c" }, { id: "a", size: 1 }] },
    { many: [{ size: 3, x: 3 }, { id: "c" }, { id: "a", size: 1, x: 1 }] },
  ],
  ["is never renamed", { x: { fingerprint: 1 }, stands: 2 }, {}, { x: { fingerprint: 1 }, stands: 2 }],
  ["is not one that is only renamed", { one: { basis: "f" } }, { one: {} }, { one: {} }],
])("an unknown key %s", (_, stored, value, expected) => {
  expect(JSON.parse(formatDocument(TYPE, value, JSON.stringify(stored)))).toEqual(expected);
});

test("two keys have stored names of their own, except where users choose the keys", () => {
  const definition = { labels: { basis: "a", fingerprint: "b" } };
  const value = { list: [{ fingerprint: "f" }], unchangedUntil: { runId: "r" }, definition };
  const stored = { list: [{ basis: "f" }], stands: { runId: "r" }, definition };
  expect([backupKeys.toStored(value), backupKeys.fromStored(stored)]).toEqual([stored, value]);
});

describe("state", () => {
  const method = (n: number) => ({ lastBackupAt: iso(n), uri: `uri${n}`, head: "h", attempt: 1 });
  const STATE = {
    snapshot: { ...method(3), backup: { id: "b", instant: iso(3), fingerprint: "f" } },
    export: method(1),
    policy: { source: "MANUAL", fields: { backup_cron: "0 0 0 * * *" }, generation: "7" },
  };
  const STORED = JSON.parse(formatState(TABLE, STATE));
  const parse = (json) => parseState(JSON.stringify(json), "gs://b/x", day(5));

  test("has the original tool's keys, and comes back as it was", () => {
    expect(STORED).toMatchObject({
      last_backup_at: "2024-05-03T06:00:00.000000000Z",
      last_bq_snapshot_storage_uri: "uri3",
      last_gcs_snapshot_storage_uri: "uri1",
      methods: { snapshot: { backup: { basis: "f" } } },
    });
    expect(parse(STORED)).toEqual(STATE);
    expect(formatState(TABLE, parse(STORED))).toBe(formatState(TABLE, STATE));
  });

  test.each([
    ["the original tool's time counts for both methods", { last_backup_at: iso(2) }, [iso(2), iso(2)]],
    ["a time with an offset is read", { last_backup_at: "2024-05-02T08:00:00+02:00" }, [iso(2), iso(2)]],
    ["a time that is set back caps each method's", { ...STORED, last_backup_at: iso(2) }, [iso(2), iso(1)]],
    ["a time that is set to null clears both", { ...STORED, last_backup_at: null }, [undefined, undefined]],
    ["a time in the future is damage", { ...STORED, last_backup_at: iso(6) }, undefined],
    ["so is no time at all", {}, undefined],
  ])("%s", (_, json, times) => {
    const state = parse(json);
    expect(state && [state.snapshot?.lastBackupAt, state.export?.lastBackupAt]).toEqual(times);
  });

  test("of a later release is not taken for damage", () => {
    expect(() => parse({ format_version: 2 })).toThrow("Upgrade bqbm");
  });
});
