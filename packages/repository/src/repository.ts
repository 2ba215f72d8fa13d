import type { BackupSummary, Settings } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { AuditLog } from "./audit-log.ts";
import { Catalog } from "./catalog.ts";
import type { DefinitionVersions } from "./definitions/versions.ts";
import { PolicyFiles } from "./policy-files.ts";
import { RuleHistories } from "./rule-histories.ts";
import { RunLogs } from "./run-logs.ts";
import { Staging } from "./staging.ts";
import { makeDue, States } from "./states.ts";

/** Access to the stored settings, and to all that they name. */
export interface RepositoryContext {
  cloud: Cloud;
  settings: Settings;
  repository: Repository;
  now(): number;
}

/** Everything that is kept in its three buckets. */
export class Repository {
  readonly policies: PolicyFiles;
  readonly states: States;
  readonly catalog: Catalog;
  readonly definitions: DefinitionVersions;
  readonly staging: Staging;
  readonly rules: RuleHistories;
  readonly runLogs: RunLogs;
  readonly audit: AuditLog;

  constructor(cloud: Cloud, { buckets }: Settings, now: () => number) {
    this.policies = new PolicyFiles(cloud, buckets.policies);
    this.catalog = new Catalog(cloud, buckets.catalog);
    this.definitions = this.catalog.definitions;
    this.states = new States(cloud, buckets.policies, this.catalog, now);
    this.rules = new RuleHistories(cloud, buckets.catalog);
    this.runLogs = new RunLogs(cloud, buckets.catalog);
    this.audit = new AuditLog(cloud, buckets.catalog);
    this.staging = new Staging(cloud, buckets.flags);
  }
}

/** Stores the `lost` of a backup that was found to be gone, and makes its table due again. */
export async function markLost({ catalog, states }: Repository, backup: BackupSummary): Promise<void> {
  await catalog.update(backup, ({ lost }) => ({ lost: lost ?? backup.lost }));
  await makeDue(states, backup);
}
