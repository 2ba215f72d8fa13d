import type { ErasureMark } from "@bqbm/core";
import type { Generation, ObjectLock } from "@bqbm/gcp";
import type { RepositoryContext, Vault } from "@bqbm/repository";
import type { Erasures } from "../erase/erasures.ts";
import type { SnapshotExporter } from "./export-snapshot.ts";

/** What the steps of one sync share. */
export interface SyncContext extends RepositoryContext {
  vault: Vault;
  /** Whether its bucket has a customer-managed key as its default. */
  hasKey: boolean;
  marks: ErasureMark[];
  /** As the catalog has them on record. A mark alone stops no copy, since a thief can add one. */
  erasures: Erasures;
  exporter: SnapshotExporter;
  signal?: AbortSignal;
  /** For a new copy, and for one that is still current. */
  lockFromNow(): ObjectLock;
  extendedLock(): ObjectLock;
  /** False for what a trial has left in a vault that has since been locked. */
  isLockedAsWanted(object: Generation): boolean;
  needsExtension(object: Generation): boolean;
}
