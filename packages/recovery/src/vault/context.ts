import type { ErasureMark } from "@bqbm/core";
import type { Generation, ObjectLock } from "@bqbm/gcp";
import type { RepositoryContext, Vault } from "@bqbm/repository";
import type { SnapshotExporter } from "./export-snapshot.ts";

/** What the steps of one sync share. */
export interface SyncContext extends RepositoryContext {
  vault: Vault;
  marks: ErasureMark[];
  exporter: SnapshotExporter;
  signal?: AbortSignal;
  lockFromNow(): ObjectLock;
  /** False for what a trial has left in a vault that has since been locked. */
  isLockedAsWanted(object: Generation): boolean;
  needsExtension(object: Generation): boolean;
}
