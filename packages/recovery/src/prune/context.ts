import type { Config } from "@bqbm/core";
import { type Cloud, ResourceManager } from "@bqbm/gcp";
import type { Store } from "@bqbm/repository";
import { PolicyLookup } from "../policy-lookup.ts";

export interface PruneContext {
  cloud: Cloud;
  config: Config;
  store: Store;
  now(): number;
}

export async function withPolicies<T>(context: PruneContext, use: (policies: PolicyLookup) => Promise<T>): Promise<T> {
  const resources = new ResourceManager(context.cloud.connection);
  try {
    return await use(new PolicyLookup(context.config, resources));
  } finally {
    await resources.close();
  }
}
