import { readFileSync } from "node:fs";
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
  // The emulator takes any grantee that it has not been told is gone, so that probe has a test of its own.
  expect(notHeld(result).filter((line) => !line.startsWith("refusalNamesGrantee notTried"))).toEqual(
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
