import { readFileSync } from "node:fs";
import { HOUR_MS } from "@bqbm/core";
import { ASSUMPTIONS } from "@bqbm/operations/selftest/assumptions/all";
import { METHODS } from "@bqbm/operations/selftest/round-trip";
import { expect, test } from "vitest";
import { fromRoot } from "../cli/processes.ts";
import { bareCloud } from "./selftesting.ts";

const QUIRKS =
  readFileSync(fromRoot("packages/emulator/src/bigquery/quirks.ts"), "utf8").match(/(?<=^ {2})\w+(?=\??:)/gm) ?? [];
const probeOf = (quirk: string) => ASSUMPTIONS.find((each) => each.quirk === quirk)?.id ?? "";
const notHeld = ({ checks }) =>
  checks.flatMap(({ id, outcome, note, detail }) => (outcome === "held" ? [] : `${id} ${outcome}: ${detail ?? note}`));

test("each of the emulator's switches has one probe, and no two assumptions share an id", () => {
  expect(ASSUMPTIONS.flatMap(({ quirk, probe }) => (quirk && !("needs" in probe) ? quirk : [])).sort()).toEqual(
    QUIRKS.toSorted(),
  );
  expect(new Set(ASSUMPTIONS.map(({ id }) => id)).size).toBe(ASSUMPTIONS.length);
});

test("with every switch off and the roles that the docs name, every backup comes back and every probe holds", async () => {
  const { selftest, resources, emulator, plan } = await bareCloud();
  const roles = readFileSync(fromRoot("docs/selftest.md"), "utf8").match(/roles\/[\w.]+\w/g) ?? [];
  emulator.iam.members.set("cli", "user:me@example.com");
  emulator.iam.roles.set("pastOfGuarded", ["bigquery.rowAccessPolicies.overrideTimeTravelRestrictions"]);
  for (const role of [...roles, "pastOfGuarded"])
    emulator.iam.grant("user:me@example.com", role, `projects/${plan.project}`);
  const result = await selftest();
  // The emulator takes any grantee that it has not been told is gone, and two jobs need not overlap. So those probes
  // have tests of their own.
  expect(notHeld(result).filter((line) => !/^(refusalNamesGrantee|appendDuringMerge) notTried/.test(line))).toEqual(
    ASSUMPTIONS.flatMap(({ id, probe }) => ("needs" in probe ? `${id} notTried: It needs ${probe.needs}.` : [])),
  );
  expect(result.checks.find(({ id }) => id === "PARQUET")?.note).toBe("Changed as the plan warns: a_float.");
  expect([result.ok, await resources()]).toEqual([true, []]);
});

test("with every switch on, every backup comes back unchanged", async () => {
  const { selftest } = await bareCloud(QUIRKS);
  const { checks } = await selftest({ only: Object.keys(METHODS) });
  expect(checks.map(({ id, outcome, note }) => [id, note ?? outcome])).toEqual(
    Object.keys(METHODS).map((id) => [id, "held"]),
  );
});

test("each switch alone turns its probe to differs", async () => {
  const { selftest, emulator } = await bareCloud();
  for (const quirk of QUIRKS) {
    emulator.bigquery.settings.quirks = { [quirk]: true };
    expect(notHeld(await selftest({ only: [probeOf(quirk)] }))).toEqual([
      expect.stringContaining(" differs: We assumed"),
    ]);
  }
});

test("a refused grantee is looked for in the refusal", async () => {
  const { selftest, emulator, plan } = await bareCloud();
  const fail = { status: 400, reason: "invalid", message: "" };
  emulator.faults.add(({ method }) => (method === "bigquery.rowAccessPolicies.insert" ? { fail } : undefined));
  for (const [message, outcome] of [
    [`Service account gone-${plan.id}@${plan.project}.iam.gserviceaccount.com does not exist.`, "held"],
    ["A grantee does not exist.", "differs"],
  ]) {
    fail.message = message;
    expect((await selftest({ only: ["refusalNamesGrantee"] })).checks).toMatchObject([{ outcome }]);
  }
});

test.each([
  [undefined, "held"],
  [{ reason: "invalidQuery" }, "differs"],
])("a MERGE that an INSERT overlaps, and that fails with %j, has %s", async (fail, outcome) => {
  const { selftest, emulator } = await bareCloud();
  const isDml = ({ configuration }) => /^(INSERT|MERGE)/.test(configuration.query?.query ?? "");
  emulator.bigquery.jobRules.add((job) => {
    if (!isDml(job)) return undefined;
    return job.configuration.query.query.startsWith("MERGE")
      ? { durationMs: HOUR_MS, fail }
      : { durationMs: HOUR_MS / 2 };
  });
  // Each job is first polled once it has read its input.
  const polled = new Set<string>();
  emulator.faults.add(({ method, resource }) => {
    if (method === "bigquery.jobs.get") polled.add(resource);
    const isPolled = ({ jobId }) => [...polled].some((name) => name.includes(jobId));
    if (emulator.bigquery.listJobs().filter((job) => isDml(job) && job.state !== "DONE" && isPolled(job)).length === 2)
      emulator.clock.advance(HOUR_MS);
    return undefined;
  });
  expect((await selftest({ only: ["appendDuringMerge"] })).checks).toMatchObject([{ outcome }]);
});

test("the probes of retention differ in a bucket that retains nothing", async () => {
  const { selftest, emulator, plan, resources } = await bareCloud();
  emulator.faults.add(({ method }) => {
    if (method === "storage.objects.insert") emulator.storage.patchBucket(plan.keptBucket, { retentionPolicy: null });
    return undefined;
  });
  const { checks } = await selftest({ only: ["retainedOutlivesReplacement", "listingGivesRetention"] });
  expect([checks.map(({ outcome }) => outcome), await resources()]).toEqual([["differs", "differs"], []]);
});

test.runIf(process.env.BQBM_SWEEP)("every backup comes back when jobs are slow and the runs overlap", async () => {
  const { selftest, emulator } = await bareCloud();
  let jobs = 0;
  emulator.bigquery.jobRules.add(() => ({ durationMs: 300 + ((jobs++ * 370) % 2000) }));
  expect(notHeld(await selftest({ only: Object.keys(METHODS) }))).toEqual([]);
});

test.runIf(process.env.BQBM_SWEEP).each(QUIRKS)("every backup comes back under %s alone", async (quirk) => {
  const { selftest } = await bareCloud([quirk]);
  expect(notHeld(await selftest({ only: Object.keys(METHODS) }))).toEqual([]);
});
