import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { deployWithOrders, ORDERS } from "../deploy.ts";
import { CLI, cliAt, envFor, PATIENTLY, start } from "./processes.ts";

const AS_TERMINAL = `--import=data:text/javascript,${encodeURIComponent(
  "Object.assign(process.stderr, { isTTY: true, columns: 80, cursorTo() {}, moveCursor() {}, clearLine() {} });",
)}`;

it("stops in good order on Ctrl-C under a spinner, also when npm repeats the signal", async () => {
  const { emulator, config } = await deployWithOrders();
  emulator.pubsub.subscription(config.stages.dispatcher.subscription).pause();
  const { CI: _, ...env } = { CI: "", ...envFor(emulator.address), TERM: "xterm" };
  const { child, output, exited } = start([AS_TERMINAL, CLI, "run", "--json"], { env });
  await expect.poll(() => output.stderr, PATIENTLY).toContain("Waiting for the dispatcher");
  // A call in flight keeps the command alive for the second signal.
  await new Promise((before) => emulator.faults.add(() => ({ before: () => before(0), after: () => sleep(300) })));
  child.kill("SIGINT");
  await sleep(20);
  child.kill("SIGINT");
  expect(await exited).toBe(1);
  expect(JSON.parse(output.stdout).ending).toBe("interrupted");
});

it("runs the one scheduler that is neither dry nor forced", async () => {
  const flags = { forced: { is_force_run: true }, dry: { is_dry_run: true }, hourly: {} };
  const schedulers = Object.entries(flags).map(([name, flag]) => ({
    name,
    cron: "0 * * * *",
    payload: { projects_include_list: ["shop"], ...flag },
  }));
  const { emulator } = await deployWithOrders({ variables: { schedulers } });
  expect((await cliAt(emulator.address)("run")).stdout).toMatch(/-H: 1 table: 1 backed up/);
});

it("says first of all that a name is mistyped", async () => {
  const { emulator } = await deployWithOrders();
  const bqbm = cliAt(emulator.address);
  const typo = "shop.sales.ordres";
  const [explain, run, logs, hold, follow] = await Promise.all([
    bqbm("explain", typo),
    bqbm("run", "--table", typo),
    bqbm("logs", "--table", typo),
    bqbm("hold", typo),
    bqbm("run", "--follow", "1714543203512-H"),
  ]);
  expect(explain.stdout).toMatch(/^shop.sales.ordres does not exist/);
  expect(explain.stdout).not.toContain("the next run takes it");
  for (const result of [run, logs, hold])
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("Did you mean orders?") });
  expect(follow).toMatchObject({ code: 2, stderr: expect.stringContaining("no run 1714543203512-H") });
});

it("points at the user's own credentials when it is they that are refused", async () => {
  const { emulator } = await deployWithOrders();
  const bqbm = cliAt(emulator.address);
  let fail = { status: 403, reason: "accessDenied" };
  emulator.faults.add(({ resource }) => (resource.includes("config") ? undefined : { fail }));
  const [overRest, overGrpc, doctor] = await Promise.all([
    bqbm.json("backups", ORDERS),
    bqbm.json("run"),
    bqbm.json("doctor"),
  ]);
  for (const { code, value } of [overRest, overGrpc]) {
    expect([code, value.error.reason]).toEqual([1, "accessDenied"]);
    expect(value.error.message).toMatch(/your Application Default Credentials has this permission\.$/);
  }
  expect(doctor).toMatchObject({ code: 1, value: { ok: false, findings: [] } });

  fail = { status: 401, reason: "authError" };
  expect((await bqbm("backups")).stderr).toContain("gcloud auth application-default login");
});
