import type { GcsPath, NameScope } from "../names.ts";
import type { AllowList } from "../policy/destinations.ts";
import type { FallbackPolicy } from "../policy/fallback.ts";
import type { Scheduler } from "./schedulers.ts";

/** What to back up, and where to. The same whether five services or one process do the work. */
export interface Settings extends AllowList {
  project: string;
  /** Where its users change them, which decides the advice that they get. */
  keptBy: "terraform" | "bqbm";
  applicationName: string;
  buckets: { policies: string; flags: string; catalog: string };
  /** For the clones of partition-wise exports, in place of the dataset that all of an account's runs share. */
  cloneDataset?: string;
  schedulers: Scheduler[];
  fallback: FallbackPolicy;
  /** No younger backup is pruned, and a changed retention rule waits this long. */
  retentionGraceDays: number;
  /** How long a loss stays open, and its last good backup is kept. */
  lossKeepDays: number;
  /** Whether backups are verified and pruned, and leftovers cleared, about once a day. */
  isUpkeepOn: boolean;
  /** The locked second copy. How long it locks is its bucket's to say. */
  vault?: { bucket: string /** Where a policy's `vault_opt_out` counts. */; optOutScopes: NameScope[] };
}

export const catalogBucketOf = (project: string): string => `${project}-bq-backup-manager-catalog`;

/** Where `bqbm init` stores the settings. They count only while Terraform has stored none. */
export const settingsLocation = (project: string): GcsPath => ({
  bucket: catalogBucketOf(project),
  path: "config/settings.json",
});
