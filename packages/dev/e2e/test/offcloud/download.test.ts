import { readFileSync, statSync, writeFileSync } from "node:fs";
import { parseTable } from "@bqbm/core";
import { describe, expect, test } from "vitest";
import { BROKEN, copying, DENIED, NUMBERED, numbered, READ_API, REST, SOURCE, TARGET } from "./copies.ts";

const ME = "serviceAccount:cli@host.iam.gserviceaccount.com";
const ids = (file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .slice(1, -2)
    .map((line) => Number(JSON.parse(line).id))
    .sort((a, b) => a - b);
const upTo = (count) => numbered(count).map(({ id }) => id);

test.each([
  [{ minRows: 20, pageRatio: 2, pageSize: 5 }, "readApi"],
  [{ minRows: 21, pageRatio: 2, pageSize: 5 }, "rest"],
  [{ minRows: 0, pageRatio: 2, pageSize: 10 }, "rest"],
  [{ minRows: 0, pageRatio: 0, pageSize: 20 }, "rest"],
  [{ minRows: 0, pageRatio: 0, pageSize: 19 }, "readApi"],
  [{ ...READ_API, readApi: false }, "rest"],
])("20 rows under %o go through %s", async (options, path) => {
  const rig = await copying(NUMBERED, numbered(20), { pageSize: 100 });
  expect(await rig.download("t.arrow", options)).toMatchObject({ path, rows: 20 });
  expect(rig.count("readsessions.getData")).toBe(path === "rest" ? 0 : 4);
  expect(statSync(rig.path("t.arrow")).mode & 0o077).toBe(0);
});

test.each([
  ["readsessions.create", []],
  ["readsessions.getData", []],
  ["readsessions.batch", [7]],
])("when %s is denied, REST takes over with one warning", async (method, nth) => {
  const rig = await copying(NUMBERED, numbered(20));
  rig.breaks(method, DENIED, ...nth);
  expect(await rig.download("t.ndjson", READ_API)).toMatchObject({ path: "rest" });
  expect(ids(rig.path("t.ndjson"))).toEqual(upTo(20));
  expect(rig.warnings).toEqual([expect.stringContaining("roles/bigquery.readSessionUser")]);
  expect(rig.count("readsessions.getData")).toBeLessThanOrEqual(4);
  expect(rig.files()).toEqual(["t.ndjson"]);
});

test.each([BROKEN, { hang: true }])("a stream resumes at its offset after %o", async (fault) => {
  const rig = await copying(NUMBERED, numbered(20), { deadlineMs: 1000 });
  rig.breaks("readsessions.batch", { ...fault, delayMs: 100 }, 6);
  await rig.download("t.ndjson", { ...READ_API, streams: 1 });
  expect(ids(rig.path("t.ndjson"))).toEqual(upTo(20));
  expect(rig.count("readsessions.getData")).toBeGreaterThan(1);
});

describe.each([
  ["the Read API", READ_API, "readsessions.batch"],
  ["REST", REST, "tabledata.list"],
])("through %s", (_, options, method) => {
  test("the file holds one instant of a table that keeps changing", async () => {
    const rig = await copying(NUMBERED, numbered(20));
    const onProgress = () => {
      rig.clock.advance(5);
      rig.bigquery.replaceRows(SOURCE, numbered(30).slice(10));
    };
    await rig.download("t.ndjson", options, { onProgress });
    expect(ids(rig.path("t.ndjson"))).toEqual(upTo(20));
  });

  test("rows in the streaming buffer are included", async () => {
    const rig = await copying(NUMBERED, numbered(2));
    rig.bigquery.streamRows(SOURCE, numbered(5).slice(2));
    await rig.download("t.ndjson", options);
    expect(ids(rig.path("t.ndjson"))).toEqual(upTo(5));
  });

  test("row access policies refuse a partial reader, and travel with a full one's rows", async () => {
    const rig = await copying(NUMBERED, numbered(5));
    rig.bigquery.addRowAccessPolicy(SOURCE, { policyId: "some", filterPredicate: "id > 2", grantees: [ME] });
    await expect(rig.download("t.arrow", options)).rejects.toThrow(/may not read all of.*filter TRUE/);
    expect(rig.files()).toEqual([]);

    rig.bigquery.addRowAccessPolicy(SOURCE, { policyId: "everything", filterPredicate: "TRUE", grantees: [ME] });
    // An owner may not use time travel on a table with row access policies.
    rig.emulator.iam.members.set("cli", ME);
    for (const project of ["shop", "host"])
      for (const role of ["dataOwner", "user"]) rig.emulator.iam.grant(ME, `roles/bigquery.${role}`, project);
    await rig.download("t.arrow", options);
    await rig.upload("t.arrow");
    rig.expectEqualTables();
    const policies = rig.bigquery.findTable(TARGET).policies.map(({ policyId }) => policyId);
    expect(policies.sort()).toEqual(["everything", "some"]);
  });

  test("a failure or a stop leaves the old file, and nothing else", async () => {
    const rig = await copying(NUMBERED, numbered(40));
    writeFileSync(rig.path("t.arrow"), "old");
    await expect(rig.download("t.arrow", options)).rejects.toThrow("Add --overwrite");
    const replacing = { ...options, overwrite: true };
    const stop = new AbortController();
    const stopping = rig.download("t.arrow", replacing, { signal: stop.signal, onProgress: () => stop.abort() });
    await expect(stopping).rejects.toMatchObject({ name: "AbortError" });
    rig.breaks(method, BROKEN, ...upTo(200).slice(8));
    await expect(rig.download("t.arrow", replacing)).rejects.toThrow("Could not read the rows");
    expect(rig.files()).toEqual(["t.arrow"]);
    expect(readFileSync(rig.path("t.arrow"), "utf8")).toBe("old");
  });
});

test("a clock that is ahead does not stop REST, and cannot mix two instants", async () => {
  const rig = await copying(NUMBERED, numbered(9));
  rig.context.now = () => rig.clock.now() + 60_000;
  expect(await rig.download("a.arrow", REST)).toMatchObject({ rows: 9 });
  rig.bigquery.settings.quirks.timeTravelAcceptsFuture = true;
  const onProgress = () => rig.bigquery.appendRows(SOURCE, numbered(1));
  await expect(rig.download("b.arrow", REST, { onProgress })).rejects.toThrow("changed while it was read");
});

test("rows that are uploaded to a guarded table are under its policies while they are staged", async () => {
  const rig = await copying(NUMBERED, numbered(2));
  const { bigquery } = rig;
  await rig.download("t.arrow", REST);
  await rig.upload("t.arrow");
  const everything = { policyId: "everything", filterPredicate: "TRUE", grantees: [ME] };
  bigquery.addRowAccessPolicy(TARGET, everything);
  const dataset = TARGET.replace(/\.[^.]+$/, "");
  const guarded: boolean[] = [];
  bigquery.jobRules.add(() => {
    const staged = bigquery.listTables(dataset).filter((id) => id.startsWith("bqbm_scratch"));
    return void guarded.push(...staged.map((id) => bigquery.findTable(`${dataset}.${id}`).policies.length > 0));
  });
  await rig.upload("t.arrow", { mode: "append" });
  expect([[...new Set(guarded)], bigquery.findTable(TARGET)]).toMatchObject([
    [true],
    { rows: 4, policies: [everything] },
  ]);
});

test("rows that a session hides are missed by their count", async () => {
  const rig = await copying(NUMBERED, numbered(9));
  const { bigquery, clock } = rig;
  // The policy comes and goes at the time of the last change, so the table seems to stand still.
  const { modifiedAt } = bigquery.findTable(SOURCE);
  clock.now = () => modifiedAt;
  rig.breaks("readsessions.create", {
    before: () => bigquery.addRowAccessPolicy(SOURCE, { policyId: "none", filterPredicate: "FALSE" }),
    after: () => bigquery.deleteRowAccessPolicy(SOURCE, "none"),
  });
  await expect(rig.download("t.arrow", READ_API)).rejects.toThrow("has 9 rows, but only 0 could be read");
});

test("a column that is added just before the session opens is not missed", async () => {
  const rig = await copying(NUMBERED, numbered(5));
  const fields = [...NUMBERED.schema.fields, { name: "more", type: "STRING" }];
  rig.breaks("readsessions.create", { before: () => rig.bigquery.patchTable(SOURCE, { schema: { fields } }) });
  await expect(rig.download("t.arrow", READ_API)).rejects.toThrow("other columns");
});

test("a file that appears meanwhile is kept", async () => {
  const rig = await copying(NUMBERED, numbered(5));
  const onProgress = () => writeFileSync(rig.path("t.arrow"), "theirs");
  await expect(rig.download("t.arrow", REST, { onProgress })).rejects.toThrow("exists");
  expect(readFileSync(rig.path("t.arrow"), "utf8")).toBe("theirs");
});

test("bad destinations and sources are named", async () => {
  const rig = await copying({ view: { query: "SELECT 1 AS id", useLegacySql: false } }, []);
  await expect(rig.download("t.csv")).rejects.toThrow("End it in .arrow");
  await expect(rig.download("missing/t.arrow")).rejects.toThrow("no such file or folder");
  await expect(rig.download("t.arrow")).rejects.toThrow("is of type VIEW");
  rig.bigquery.deleteTable(SOURCE);
  await expect(rig.download("t.arrow")).rejects.toThrow("does not exist");
});

test.each([
  ["list", "t.arrow"],
  ["getIamPolicy", "t.ndjson"],
])("a reader who may not %s row access policies gets a file that is not uploaded unguarded", async (method, file) => {
  const rig = await copying(NUMBERED, numbered(5));
  rig.bigquery.addRowAccessPolicy(SOURCE, { policyId: "everything", filterPredicate: "TRUE", grantees: [ME] });
  const allow = rig.breaks(`rowAccessPolicies.${method}`, DENIED);
  await rig.download(file);
  allow();
  await expect(rig.upload(file)).rejects.toThrow(/does not tell whether .* --drop-row-policies/);
  expect(rig.bigquery.findTable(TARGET)).toBeUndefined();
  await rig.upload(file, { table: parseTable(SOURCE), mode: "overwrite" });
  expect(rig.bigquery.findTable(SOURCE).policies).toHaveLength(1);
  await rig.upload(file, { dropRowPolicies: true });
  expect(rig.sorted(TARGET)).toEqual(rig.sorted(SOURCE));
});
