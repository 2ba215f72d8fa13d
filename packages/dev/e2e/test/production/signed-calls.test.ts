// The bundles as they run in production, without BQBM_EMULATOR. No client starts before the fence has held.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { serviceOf } from "@bqbm/cli/local/provision";
import { STAGES } from "@bqbm/core";
import { beforeAll, expect, test } from "vitest";
import { BOTH_POLICY, HOST } from "../../src/index.ts";
import { CLI, emptyFolder, fromRoot, PATIENTLY, start } from "../cli/processes.ts";
import { deployWithOrders, ORDERS } from "../deploy.ts";
import { CREDENTIALS, IMPERSONATED, PERSON, QUOTA_PROJECT, ROBOT } from "./accounts.ts";
import { provenFence } from "./fenced.ts";
import { CERTIFICATE, startStandIn } from "./stand-in.ts";

let fenceAt: Awaited<ReturnType<typeof provenFence>>;
beforeAll(async () => {
  fenceAt = await provenFence();
});

async function production(credentials: keyof typeof CREDENTIALS) {
  const fallback_policy = { default_policy: BOTH_POLICY, folder_overrides: { 700: BOTH_POLICY } };
  const deployment = await deployWithOrders({ variables: { fallback_policy } });
  const standIn = await startStandIn(deployment.emulator);
  const cwd = emptyFolder();
  writeFileSync(join(cwd, "credentials.json"), JSON.stringify(CREDENTIALS[credentials]));
  writeFileSync(join(cwd, "ca.pem"), CERTIFICATE);
  const env = {
    HOME: cwd,
    BQBM_PROJECT: HOST,
    GOOGLE_APPLICATION_CREDENTIALS: join(cwd, "credentials.json"),
    NODE_EXTRA_CA_CERTS: join(cwd, "ca.pem"),
  };
  const launch = (args: string[], more = {}) =>
    start(args, { cwd, env: { ...env, ...more, ...fenceAt(standIn.port) } });
  const run = async (args: string[], more = {}) => {
    const { exited, output } = launch(args, more);
    return { code: await exited, said: output.stdout + output.stderr };
  };
  const distinct = (key: "service" | "account" | "quotaProject" | "caller") =>
    [...new Set(standIn.calls.map((call) => call[key]))].sort();
  return { deployment, standIn, launch, run, distinct };
}

test("the services sign every call with the account's key, and send it to its service", async () => {
  const { deployment, standIn, launch, distinct } = await production("key");
  const { emulator, config } = deployment;
  const services = await Promise.all(
    STAGES.map(async (stage) => {
      const service = launch([fromRoot(`dist/services/${serviceOf(stage)}.mjs`)], { PORT: "0" });
      await expect.poll(() => service.output.stdout, PATIENTLY).toContain("is listening on http://127.0.0.1:");
      const url = /http:[^"]+/.exec(service.output.stdout)?.[0] ?? "";
      emulator.pubsub.subscription(config.stages[stage].subscription).setEndpoints([url]);
      return service;
    }),
  );

  deployment.trigger();
  await expect.poll(() => deployment.backups(ORDERS), PATIENTLY).toHaveLength(2);
  expect(standIn.calls.filter(({ fault }) => fault)).toEqual([]);
  expect(services.map(({ output }) => output.stderr).join("")).toBe("");
  expect([distinct("account"), distinct("quotaProject")]).toEqual([[ROBOT], [undefined]]);
  expect(distinct("caller")).toEqual(STAGES.map(serviceOf).sort());
  expect(distinct("service")).toEqual(["bigquery", "cloudresourcemanager", "firestore", "pubsub", "storage"]);
});

test.each([
  ["key", ROBOT, undefined],
  ["user", PERSON, QUOTA_PROJECT],
  ["impersonation", IMPERSONATED, undefined],
] as const)("the command signs every call (%s)", async (credentials, account, quotaProject) => {
  const { deployment, standIn, run, distinct } = await production(credentials);
  const succeed = async (...args: string[]) => {
    const { code, said } = await run([CLI, ...args]);
    expect([code, said]).toEqual([0, expect.not.stringContaining("The fence refused")]);
  };
  const copyBack = async () => {
    await succeed("download", ORDERS, "orders.arrow", ..."--min-rows 0 --page-size 1 --page-ratio 1".split(" "));
    // The rows go through a load job, once the Write API has refused them.
    const fail = { status: 400, reason: "invalid" };
    deployment.emulator.faults.add(({ method }) => (method === "bigquery.writestreams.append" ? { fail } : undefined));
    await succeed("upload", "orders.arrow", "shop.sales.copy", "--activation-rows", "0", "--yes");
  };
  await Promise.all([succeed("run"), copyBack()]);

  expect(deployment.emulator.bigquery.readRows("shop.sales.copy")).toHaveLength(2);
  expect(standIn.calls.filter(({ fault }) => fault)).toEqual([]);
  expect([distinct("account"), distinct("quotaProject")]).toEqual([[account], [quotaProject]]);
  const streams = standIn.calls.flatMap(({ path }) => /ReadRows|AppendRows|upload_id/.exec(path) ?? []);
  expect([...new Set(streams)]).toEqual(["ReadRows", "AppendRows", "upload_id"]);
  expect(distinct("service")).toEqual(["bigquery", "bigquerystorage", "logging", "pubsub", "storage"]);
});

test("a sign-in that has expired sends no call, and the message says how to renew it", async () => {
  const { standIn, run } = await production("expiredUser");
  const { code, said } = await run([CLI, "status"]);
  expect([code, said, standIn.calls]).toEqual([
    1,
    expect.stringContaining("gcloud auth application-default login"),
    [],
  ]);
});

test("a scheduled job waits for its route to Google, where a person's command would give up", async () => {
  const { deployment, standIn, run } = await production("key");
  standIn.connectionsToDrop = 5;
  const { code, said } = await run([fromRoot("dist/services/jobs.mjs"), "run", "--here"], { CLOUD_RUN_JOB: "run" });
  expect([code, standIn.connectionsToDrop], said).toEqual([0, 0]);
  expect(await deployment.backups(ORDERS)).toHaveLength(2);
  expect(standIn.calls.filter(({ fault }) => fault)).toEqual([]);
});
