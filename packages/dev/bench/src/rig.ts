import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { serviceOf } from "@bqbm/cli/local/provision";
import { ServiceProcess } from "@bqbm/cli/local/supervisor";
import { type Config, STAGES, type Stage } from "@bqbm/core";
import { type DeploymentOptions, HOST, prepareEmulator, publishTrigger, type TriggerOptions } from "@bqbm/e2e";
import type { Emulator, Subscription } from "@bqbm/emulator";
import { Cloud } from "@bqbm/gcp";
import { Repository } from "@bqbm/repository";
import { Tally } from "./tally.ts";
import { cpuSeconds, peakMegabytes } from "./usage.ts";

export const ESTATE_FOLDER = "700";
const SCHEDULERS = [{ name: "hourly", cron: "0 * * * *", payload: { folders_include_list: [Number(ESTATE_FOLDER)] } }];

const LATENCY_MS = 20;
/** Cloud Run's default. */
const REQUESTS_PER_INSTANCE = 80;
const MAX_SILENCE_MS = 60_000;

/** What one run took, from its trigger until the last message was acknowledged. */
export interface Run {
  seconds: number;
  /** API calls by all services. */
  calls: number;
  /** CPU time of all service processes. */
  cpuSeconds: number;
  /** The data of all messages published. */
  messageBytes: number;
  log: Tally;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The emulator in this process, with 20 ms added to each call, and the services' bundles in processes of their own. */
export class Rig {
  readonly cloud: Cloud;
  readonly repository: Repository;
  private readonly processes = new Map<Stage, ServiceProcess[]>();
  private log = new Tally();

  private constructor(
    readonly emulator: Emulator,
    readonly config: Config,
  ) {
    this.cloud = new Cloud({ project: HOST, caller: "bench", emulator: emulator.address });
    this.repository = new Repository(this.cloud, config, () => emulator.clock.now());
  }

  /** Lends a rig that is set up as a test's `Deployment` is, with one instance of each of `stages`. */
  static async use<T>(
    { stages = STAGES, ...options }: Pick<DeploymentOptions, "policy" | "variables"> & { stages?: readonly Stage[] },
    work: (rig: Rig) => Promise<T>,
  ): Promise<T> {
    const { emulator, config } = await prepareEmulator({
      ...options,
      variables: { schedulers: SCHEDULERS, ...options.variables },
      emulator: { pageSize: undefined, latencyMs: LATENCY_MS, maxLogEntries: 0 },
    });
    emulator.resourceManager.createFolder({ id: ESTATE_FOLDER });
    const rig = new Rig(emulator, config);
    try {
      await Promise.all(stages.map((stage) => rig.restart(stage)));
      return await work(rig);
    } finally {
      await Promise.all([...STAGES.map((stage) => rig.restart(stage, 0)), rig.cloud.close()]);
      await emulator.close();
    }
  }

  subscription(stage: Stage): Subscription {
    return this.emulator.pubsub.subscription(this.config.stages[stage].subscription);
  }

  /** Replaces a stage's processes with fresh ones. */
  async restart(stage: Stage, instances = 1): Promise<void> {
    this.subscription(stage).setEndpoints([]);
    await Promise.all(this.processes.get(stage)?.map((each) => each.stop()) ?? []);
    const fresh = Array.from({ length: instances }, () => this.newProcess(stage));
    this.processes.set(stage, fresh);
    await Promise.all(fresh.map((each) => each.start()));
    const urls = fresh.flatMap(({ url }) => url ?? []);
    this.subscription(stage).setEndpoints(urls, REQUESTS_PER_INSTANCE * instances);
  }

  /** Of the stage's largest instance, since it started. */
  peakMegabytes(stage: Stage): number {
    return Math.max(...(this.processes.get(stage) ?? []).map(({ pid }) => peakMegabytes(Number(pid))));
  }

  /** One run, to its end. @throws if a service logs an error. */
  run(trigger?: TriggerOptions): Promise<Run> {
    return this.measure(() => publishTrigger(this.emulator, this.config, trigger));
  }

  /** Measures all that follows from `begin`. `emulator.calls` then holds just those calls. */
  async measure(begin: () => unknown): Promise<Run> {
    const { calls, pubsub } = this.emulator;
    const cpu = (): number => sum([...this.processes.values()].flat().map(({ pid }) => cpuSeconds(Number(pid))));
    let messageBytes = 0;
    const stopCounting = pubsub.onPublish.add((_, { data }) => {
      messageBytes += data.length;
    });
    calls.reset();
    this.log = new Tally();
    const before = { time: performance.now(), cpu: cpu(), deliveries: this.deliveries() };
    begin();
    await this.settle(before.deliveries);
    stopCounting();
    const seconds = (performance.now() - before.time) / 1000;
    assert.deepEqual(this.log.errors.slice(0, 3), [], "The services logged errors.");
    return { seconds, calls: calls.count(), cpuSeconds: cpu() - before.cpu, messageBytes, log: this.log };
  }

  private newProcess(stage: Stage): ServiceProcess {
    return new ServiceProcess({
      file: fileURLToPath(new URL(`../../../../dist/services/${serviceOf(stage)}.mjs`, import.meta.url)),
      env: { BQBM_PROJECT: HOST, BQBM_EMULATOR: this.emulator.address },
      onLine: (line) => this.log.add(line),
      onChange: () => undefined,
      onRestart: (cause) => assert.fail(`The ${stage} died: ${cause}`),
    });
  }

  private deliveries(): number {
    return sum(this.emulator.pubsub.subscriptions().map(({ stats }) => stats.acked + stats.nacked));
  }

  /** Waits for messages, jobs, and the log entries that are still in a pipe. */
  private async settle(earlierDeliveries: number): Promise<void> {
    const { pubsub, bigquery } = this.emulator;
    for (let waited = 0; waited < MAX_SILENCE_MS; waited += 5) {
      assert(await pubsub.drain(), "Some messages keep failing.");
      const isAtRest =
        !pubsub.subscriptions().some(({ busy }) => busy) && bigquery.listJobs().every(({ state }) => state === "DONE");
      if (isAtRest && this.log.deliveries >= this.deliveries() - earlierDeliveries) return;
      await sleep(5);
    }
    throw new Error("The run does not come to rest.");
  }
}
