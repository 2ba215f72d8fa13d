import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { serviceOf, storeConfig } from "@bqbm/cli/local/provision";
import { STAGES } from "@bqbm/core";
import { expect, it } from "vitest";
import { BOTH_POLICY, HOST } from "../../src/index.ts";
import { deployWithOrders, ORDERS } from "../deploy.ts";
import { emptyFolder, fromRoot, PATIENTLY, start } from "./processes.ts";

function startAlone(service: string, env: Record<string, string>) {
  const cwd = emptyFolder();
  copyFileSync(fromRoot(`dist/services/${service}.mjs`), join(cwd, "service.mjs"));
  return start(["service.mjs"], { cwd, env });
}

it("runs each service from its bundle alone, and stops it cleanly", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { emulator, config } = deployment;
  const services = await Promise.all(
    STAGES.map(async (stage) => {
      const service = startAlone(serviceOf(stage), { BQBM_PROJECT: HOST, BQBM_EMULATOR: emulator.address, PORT: "0" });
      await expect.poll(() => service.output.stdout, PATIENTLY).toContain("is listening");
      const url = /http:[^"]+/.exec(service.output.stdout)?.[0] ?? "";
      expect(await (await fetch(`${url}/health`)).json()).toEqual({ status: "ok" });
      emulator.pubsub.subscription(config.stages[stage].subscription).setEndpoints([url]);
      return service;
    }),
  );

  deployment.trigger();
  await expect.poll(() => deployment.backups(ORDERS), PATIENTLY).toHaveLength(2);
  await emulator.pubsub.idle();
  for (const { child, exited, output } of services) {
    child.kill("SIGTERM");
    expect([await exited, output.stderr]).toEqual([0, ""]);
    const entries = output.stdout.trim().split("\n");
    expect(entries.map((line) => JSON.parse(line).unified_is_successful)).toContain("true");
  }
});

it("refuses bad settings, and lists every problem", async () => {
  const { emulator } = await deployWithOrders();
  storeConfig(emulator, { project: HOST });
  const local = { BQBM_EMULATOR: emulator.address };
  const refusals = [
    ...STAGES.map((stage) => ({
      service: startAlone(serviceOf(stage), { ...local, PORT: "http" }),
      message: /BQBM_PROJECT must.*PORT must/,
    })),
    {
      service: startAlone("tagger", { ...local, BQBM_PROJECT: HOST, PORT: "0" }),
      message: /data_region.*schedulers.*fallback_policy/s,
    },
  ];
  for (const { service, message } of refusals) {
    expect(await service.exited).toBe(1);
    expect(JSON.parse(service.output.stdout)).toEqual({
      severity: "CRITICAL",
      message: expect.stringMatching(message),
    });
  }
});
