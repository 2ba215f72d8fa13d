import type { Settings } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import type { Catalog } from "@bqbm/repository";

/** What verifying and importing need. Both go on without the configuration, which a disaster may have taken. */
export interface AuditContext {
  cloud: Cloud;
  catalog: Catalog;
  settings: Settings | undefined;
  now(): number;
}

/** Calls at once. At a sixth of a second each, this stays under BigQuery's 100 requests a second. */
export const CALLS_AT_ONCE = 16;
