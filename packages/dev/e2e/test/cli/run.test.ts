import { DAY_MS } from "@bqbm/core";
import { followRun } from "@bqbm/operations/runs/follow-run";
import { startRun } from "@bqbm/operations/runs/start-run";
import { expect, it } from "vitest";
import { BOTH_POLICY, type Deployment, EXPORT_POLICY } from "../../src/index.ts";
import { deployWithOrders, ORDERS, PLAIN } from "../deploy.ts";
import { CLI, cliAt, envFor, PATIENTLY, start } from "./processes.ts";

/** As the command does, without the cost of a process. */
async function runInProcess({ cloud, config, repository, now }: Deployment, silenceMs = 20_000) {
  const session = { cloud, config, settings: config, repository, now, onClose: () => {} };
  return followRun(session, await startRun(session, {}), { silenceMs });
}

it("rehearses, backs up, finds nothing due, and forces", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  deployment.emulator.bigquery.createTable("shop.sales.größe 2", PLAIN);
  const bqbm = cliAt(deployment.emulator.address);

  expect((await bqbm("run", "--dry-run")).stdout).toMatch(/-D: 2 tables: 2 would be backed up, 0 not due, 0 failed/);
  expect(await deployment.backups(ORDERS)).toEqual([]);
  const first = await bqbm.json("run");
  expect(first).toMatchObject({ code: 0, stderr: "", value: { ok: true, counts: { tables: 2, backedUp: 2 } } });
  expect(await deployment.backups(ORDERS)).toHaveLength(2);
  expect((await runInProcess(deployment)).counts).toMatchObject({ notDue: 2, backedUp: 0 });
  const forced = await bqbm("run", "--yes", "--force", "--table", "`shop:sales.orders`", "--table", ORDERS);
  expect(forced.stdout).toMatch(/^Run \d{13}-F: 1 table: 1 backed up, 0 not due, 0 failed\.\n$/);
  expect((await bqbm.json("run", "--follow", first.value.runId)).value).toEqual(first.value);
});

it("names all that went wrong, in the report and in the logs, and exits 1", async () => {
  const payload = { datasets_include_list: ["shop.sales", "shop.gone"], tables_include_list: [ORDERS] };
  const variables = { schedulers: [{ name: "all", cron: "0 * * * *", payload }] };
  const deployment = await deployWithOrders({ variables });
  deployment.emulator.bigquery.createTable("shop.sales.Orders", PLAIN);
  deployment.uploadPolicy(ORDERS, { ...BOTH_POLICY, backup_cron: "\x1b[2J" });
  deployment.uploadPolicy("shop.sales.Orders", { ...BOTH_POLICY, bq_snapshot_storage_dataset: "nowhere" });
  const bqbm = cliAt(deployment.emulator.address);

  const { code, stdout } = await bqbm("run");
  expect(code).toBe(1);
  expect(stdout).toMatch(/Failed:\n {2}shop.sales.Orders \(snapshot\)\n.*vault.nowhere/);
  expect(stdout).toMatch(/Broken policies:\n {2}shop.sales.orders\n.*\n.*backup_cron/);
  expect(stdout).toMatch(/Could not be listed:\n {2}shop.gone\n/);
  expect(stdout).toContain("tables_include_list was ignored");
  expect(stdout).toContain("2 tables: 1 backed up, 0 not due, 1 failed.");
  expect(stdout).not.toContain("\x1b");

  const runId = /\d{13}-H/.exec(stdout.split("\n").at(-2) ?? "")?.[0] ?? "";
  const [errors, ofTable, unlisted] = await Promise.all([
    bqbm("logs", "--errors", "--run", runId),
    bqbm.json("logs", "--table", "shop.sales.Orders", "--limit", "3"),
    bqbm("logs", "--table", "shop.gone.table OR x"),
  ]);
  expect(errors.stdout.trim().split("\n")).toHaveLength(3);
  expect(errors.stdout).toMatch(/ERROR +s3-snapshoter-bq .*vault.nowhere/);
  expect(ofTable.value).toMatchObject(Array(3).fill({ global_tablespec_table: "Orders" }));
  expect(ofTable.stderr).toContain("There are older entries");
  expect(unlisted.stdout).toMatch(/^[^\n]*shop.gone is not protected[^\n]*\n$/);
});

it("finishes an export whose project has no sink", async () => {
  const deployment = await deployWithOrders({ policy: { ...EXPORT_POLICY, backup_operation_project: undefined } });
  deployment.emulator.bigquery.jobRules.add(() => ({ durationMs: 800 }));
  expect(await runInProcess(deployment)).toMatchObject({ ok: true, counts: { backedUp: 1 } });
  expect(await deployment.backups(ORDERS)).toHaveLength(1);
  expect(deployment.emulator.bigquery.listJobs().filter((job) => job.configuration.extract)).toHaveLength(1);
});

it("claims nothing for an export that does not end, and the next run finds it in progress", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  deployment.emulator.bigquery.jobRules.add((job) => (job.configuration.extract ? { durationMs: DAY_MS } : undefined));
  const { output, child, exited } = start([CLI, "run"], { env: envFor(deployment.emulator.address) });
  await expect.poll(() => JSON.stringify(deployment.entries), PATIENTLY).toContain("submitted");
  child.kill("SIGINT");
  expect(await exited).toBe(1);
  expect(output.stderr).toContain("The run goes on");

  expect(await runInProcess(deployment)).toMatchObject({ ok: true, counts: { inProgress: 1, backedUp: 0 } });
});

it("finds an entry that turns up after newer ones", async () => {
  const deployment = await deployWithOrders();
  const { logging } = deployment.emulator;
  const listPage = logging.listPage.bind(logging);
  let isHidden = true;
  logging.listPage = (query) => {
    const page = listPage(query);
    const items = page.items.filter((entry) => !isHidden || entry.jsonPayload?.unified_component !== "2");
    if (
      /receiveTimestamp/.test(query.filter ?? "") &&
      items.some((entry) => entry.jsonPayload?.unified_component === "4")
    ) {
      isHidden = false;
    }
    return { ...page, items };
  };
  expect(await runInProcess(deployment)).toMatchObject({ ok: true, counts: { backedUp: 1 } });
});

it("gives up on silence, and says what it was waiting for", async () => {
  const deployment = await deployWithOrders();
  const { pubsub } = deployment.emulator;
  await deployment.run({ isDryRun: true });
  pubsub.subscription(deployment.config.stages.configurator.subscription).pause();
  expect(await runInProcess(deployment, 1000)).toMatchObject({
    ok: false,
    ending: "silent",
    unfinished: [{ table: ORDERS, cause: "Whether it is due has not been decided." }],
  });
  pubsub.subscription(deployment.config.stages.dispatcher.subscription).pause();
  const { code, stderr } = await cliAt(deployment.emulator.address)("run", "--timeout", "1");
  expect([code, stderr]).toEqual([1, expect.stringContaining("Nothing was heard from the dispatcher")]);
});

it("says that the run goes on when the logs may not be read", async () => {
  const { emulator } = await deployWithOrders();
  const denied = { fail: { status: 403, reason: "accessDenied" } };
  emulator.faults.add(({ method }) => (method === "logging.entries.list" ? denied : undefined));
  const bqbm = cliAt(emulator.address);
  const [run, logs] = await Promise.all([bqbm("run"), bqbm("logs")]);
  expect([run.code, run.stderr]).toEqual([
    1,
    expect.stringMatching(/^error: The run goes on, but cannot be followed.*\n$/),
  ]);
  expect([logs.code, logs.stderr]).toEqual([1, expect.stringMatching(/^error: Could not read the logs.*\n$/)]);
});

it("refuses what it cannot run, and starts nothing", async () => {
  const schedulers = ["a", "b"].map((name) => ({
    name,
    cron: "0 * * * *",
    payload: { projects_include_list: ["shop"] },
  }));
  const deployment = await deployWithOrders({ variables: { schedulers } });
  const { address } = deployment.emulator;
  const cases: [string, string[], string][] = [
    [address, ["run"], "several schedulers. Give --scheduler one of: a, b."],
    [address, ["run", "--scheduler", "c"], 'no scheduler "c"'],
    [address, ["run", "--scheduler", "a", "--table", ORDERS], "cannot be used with"],
    [address, ["run", "--table", "shop.sales"], "Write project.dataset.table"],
    [address, ["run", "--project", "other"], "hosts host-project, not other"],
    [address, ["logs", "--run", '" OR "'], "is not a run id"],
    ["", ["run"], "Name the host project with --project"],
  ];
  for (const [at, args, message] of cases) {
    expect(await cliAt(at)(...args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  }
  expect(deployment.emulator.calls.count({ method: "pubsub.topics.publish" })).toBe(0);
});
