import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compareRows } from "@bqbm/operations/selftest/round-trip";
import { expect, test } from "vitest";
import { bqbm } from "../../../../cli/test/process.ts";
import { HOST } from "../../src/index.ts";
import { CLI, emptyFolder, envFor, PATIENTLY, start } from "../cli/processes.ts";
import { bareCloud } from "./selftesting.ts";

async function commandOn(quirks: string[] = []) {
  const cloud = await bareCloud(quirks);
  const options = { cwd: emptyFolder(), env: envFor(cloud.emulator.address) };
  return { ...cloud, options, run: (...args: string[]) => bqbm(["selftest", ...args], options) };
}

test("it makes no call before it is approved, nor after bad input", async () => {
  const { emulator, run, options } = await commandOn();
  writeFileSync(join(options.cwd, "taken.md"), "mine");
  expect(await run("--dry-run")).toMatchObject({ code: 0, stdout: expect.stringMatching(/dataset .*bucket .*cents/s) });
  for (const [args, message] of [
    [[], "no terminal to ask on"],
    [["--yes", "--only", "snapshots"], 'no check "snapshots"'],
    [["--yes", "--location", "Europe"], "not a location"],
    [["--yes", "--out", "taken.md"], "Name a new file"],
  ] as const) {
    expect(await run(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect([emulator.calls.count(), readdirSync(options.cwd)]).toEqual([0, ["taken.md"]]);
});

test("it says what differs and what is missing, in a report without names, and touches nothing else", async () => {
  const { emulator, run, options, resources } = await commandOn(["partitionFilterBlocksExtract"]);
  const message = `Access Denied: Table ${HOST}:x.y: Permission bigquery.rowAccessPolicies.create denied for me@example.com`;
  const touched: string[] = [];
  emulator.faults.add(({ method, resource }) => {
    if (!/^bigquery\.(jobs\.|datasets\.insert)|^storage\.buckets\.insert/.test(method)) touched.push(resource);
    return method === "bigquery.rowAccessPolicies.insert"
      ? { fail: { status: 403, reason: "accessDenied", message } }
      : undefined;
  });
  const only = ["snapshot", "incremental", "exportIgnoresFilter", "policyHoldsAtOnce"];
  const { code, stdout, stderr } = await run("--yes", "--json", "--location", "europe-west1", "--only", ...only);

  const { checks, report } = JSON.parse(stdout);
  expect([code, checks.map(({ outcome }) => outcome)], stderr).toEqual([1, ["held", "held", "differs", "notTried"]]);
  const text = readFileSync(join(options.cwd, report), "utf8");
  expect(text).toMatch(
    /! differs .*\n.*Give it snapshots.*\n.*not tried.*\n.*permission bigquery.rowAccessPolicies.create\./,
  );
  expect(stderr).toContain("me@example.com");
  expect(text + stdout).not.toMatch(new RegExp(`${HOST}|example.com|bqbm_selftest`));
  expect(touched.filter((resource) => !/bqbm.selftest.[0-9a-f]{16}/.test(resource))).toEqual([]);
  expect(await resources()).toEqual([]);
});

test("it cleans up after Ctrl-C", async () => {
  const { emulator, options, resources } = await commandOn();
  emulator.bigquery.jobRules.add(({ kind }) => (kind === "extract" ? { durationMs: 600_000 } : undefined));
  const { child, exited, output } = start([CLI, "selftest", "--yes"], options);
  await expect.poll(() => emulator.bigquery.listJobs().some(({ kind }) => kind === "extract"), PATIENTLY).toBe(true);
  expect((await resources()).length).toBeGreaterThan(1);
  child.kill("SIGINT");
  expect([await exited, await resources()]).toEqual([1, []]);
  expect(output.stdout).toMatch(/Interrupted: .* Nothing is left behind/);
});

test("without a bucket it tries what it can, and it names what it could not delete", async () => {
  const { emulator, plan, selftest } = await bareCloud();
  const fail = { status: 403, reason: "forbidden", message: "me does not have storage.buckets.create access" };
  emulator.faults.add(({ method }) => (/buckets\.insert|datasets\.delete/.test(method) ? { fail } : undefined));
  const { ok, checks, leftovers } = await selftest({ only: ["AVRO", "snapshotOfClone", "exportOfSnapshot"] });
  const lacking = "You lack the permission storage.buckets.create.";
  expect([ok, checks.map(({ outcome, note }) => note ?? outcome)]).toEqual([false, [lacking, "held", lacking]]);
  expect(leftovers.map(({ command }) => command)).toEqual([`bq rm -r -f -d ${HOST}:${plan.datasets.main.dataset}`]);
});

test.each([
  ["FLOAT", ["0.1"], ["0.1"], "", undefined],
  ["FLOAT", ["0.1"], ["0.10000000149011612"], "(in a).", "announced"],
  ["FLOAT", ["0.1"], ["0.10000000149011612"], "(in b).", "changed"],
  ["FLOAT", ["0.1"], ["0.2"], "(in a).", "changed"],
  ["STRING", ["x", "y"], ["x"], "(in a).", "changed"],
])("%s %j that comes back as %j under the warning %j is %s", (type, before, after, warning, verdict) => {
  const rows = (values: string[]) => values.map((value) => [value]);
  expect(compareRows([{ name: "a", type }], rows(before), rows(after), [warning])).toEqual({
    ...{ changed: [], announced: [] },
    ...(verdict && { [verdict]: ["a"] }),
  });
});
