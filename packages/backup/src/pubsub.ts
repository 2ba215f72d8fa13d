import type { Config } from "@bqbm/core";
import type { Publisher } from "@bqbm/gcp";
import { Repository } from "@bqbm/repository";
import type { Engine } from "./engine.ts";
import type { Queue } from "./queue.ts";

/** Up to this many messages wait a moment, to share a call with those of other steps. */
const FEW_MESSAGES = 100;

export function pubsubQueue(publisher: Publisher, { stages }: Config): Queue {
  return {
    async send(stage, messages): Promise<void> {
      const { topic } = stages[stage];
      await (messages.length > FEW_MESSAGES
        ? publisher.publishAll(topic, messages)
        : Promise.all(messages.map((message) => publisher.publish(topic, message))));
    },
  };
}

/** The engine of one of the five services. */
export function serviceEngine(
  service: Pick<Engine, "cloud" | "now" | "patienceMs" | "stopping"> & { config: Config },
): Engine {
  const { cloud, config: settings, now, patienceMs, stopping } = service;
  const repository = new Repository(cloud, settings, now);
  return {
    cloud,
    settings,
    repository,
    queue: pubsubQueue(cloud.publisher, settings),
    now,
    patienceMs,
    stopping,
    reloadSettings: () => cloud.loadConfig(),
  };
}
