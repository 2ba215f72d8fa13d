import { catalogBucketOf, type Settings } from "@bqbm/core";
import { type BigQueryRest, type Cloud, type Pace, PacedBigQueryRest } from "@bqbm/gcp";
import { Catalog, junkNote, VAULT_ROOTS, type VaultCatalog } from "@bqbm/repository";

/** A restore needs no configuration, so that a broken or lost one cannot stand in its way. */
export interface RestoreContext {
  cloud: Cloud;
  now(): number;
  /** Where they can be read. */
  settings?: Pick<Settings, "lossKeepDays">;
  /** For projects with other than BigQuery's default rate limits. */
  pace?: Pace;
  /** In place of the host project's. */
  catalogBucket?: string;
  /** The only source of backups, in place of the catalog and of time travel. */
  vault?: VaultCatalog;
}

/** Tables looked up at once. The pace, not this, keeps the calls within quota. */
export const LOOKUPS_AT_ONCE = 32;

export const catalogBucket = (context: RestoreContext): string =>
  context.catalogBucket ?? catalogBucketOf(context.cloud.connection.project);

export const damagedRecordNote = (uri: string): string =>
  uri.split("/")[3] === VAULT_ROOTS.copies
    ? junkNote(uri)
    : `The record ${uri} is damaged or from a later release, so its backup is left out. Upgrade bqbm; if that does not help, \`bqbm catalog import\` writes it anew. If the backup is gone, delete it.`;

export const catalogOf = (context: RestoreContext, root: "backups" | "safety"): Catalog =>
  (root === "backups" && context.vault) || new Catalog(context.cloud, catalogBucket(context), root);

/** A vault holds no safety snapshots. */
export const rootsOf = ({ vault }: RestoreContext): ("backups" | "safety")[] =>
  vault ? ["backups"] : ["backups", "safety"];

const paced = new WeakMap<Cloud, BigQueryRest>();

/** All restores through one connection share its rate limits. */
export function bigQueryOf({ cloud, pace }: RestoreContext): BigQueryRest {
  const rest = paced.get(cloud) ?? new PacedBigQueryRest(cloud.connection, pace);
  paced.set(cloud, rest);
  return rest;
}
