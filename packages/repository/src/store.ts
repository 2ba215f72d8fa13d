import type { Config } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { Catalog } from "./catalog.ts";
import { PolicyFiles } from "./policy-files.ts";
import { RuleHistories } from "./rule-histories.ts";
import { Staging } from "./staging.ts";
import { States } from "./states.ts";

/** Everything that a deployment keeps in its three buckets. */
export class Store {
  readonly policies: PolicyFiles;
  readonly states: States;
  readonly catalog: Catalog;
  readonly staging: Staging;
  readonly rules: RuleHistories;

  constructor(cloud: Cloud, { buckets }: Config, now: () => number) {
    this.policies = new PolicyFiles(cloud, buckets.policies);
    this.catalog = new Catalog(cloud, buckets.catalog);
    this.states = new States(cloud, buckets.policies, this.catalog, now);
    this.rules = new RuleHistories(cloud, buckets.catalog);
    this.staging = new Staging(cloud, buckets.flags);
  }
}
