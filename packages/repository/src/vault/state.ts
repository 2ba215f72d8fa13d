// What others ask about the vault: how it stands, and what it still holds of a scope.
import {
  erasedObjects,
  formatGcsUri,
  type GcsPath,
  isInScope,
  isoTimeSchema,
  type NameScope,
  type ResourceRef,
  VAULT_OVERDUE_MS,
} from "@bqbm/core";
import { ABSENT, allItems, type Generation } from "@bqbm/gcp";
import { z } from "zod";
import { parseVersion } from "../definitions/versions.ts";
import { type DocumentType, formatDocument, parseDocument, untilUncontested } from "../documents.ts";
import { prefixOf } from "../paths.ts";
import type { RepositoryContext } from "../repository.ts";
import { VAULT_ROOTS } from "./layout.ts";
import { lockedUntil, Vault } from "./vault.ts";

type Context = Pick<RepositoryContext, "cloud" | "settings" | "now">;

const lastSyncSchema = z.object({
  formatVersion: z.literal(1),
  bucket: z.string(),
  startedAt: isoTimeSchema,
  finishedAt: isoTimeSchema,
  /** The start of the last sync that left nothing behind. */
  completeAt: isoTimeSchema.optional(),
  lockDays: z.number(),
  /** False for a trial. */
  isLocked: z.boolean(),
  /** The tables that the vault has a current copy of, and the tables and datasets that it should have and has not. */
  tables: z.number(),
  behind: z.number(),
  /** Of all copies in the vault. */
  bytes: z.number(),
  storageClass: z.string(),
  /** The first few. */
  problems: z.array(z.string()),
});
export type LastSync = z.infer<typeof lastSyncSchema>;
const LAST_SYNC: DocumentType<LastSync> = { name: "record of a vault sync", version: 1, schema: lastSyncSchema };

export interface VaultState {
  bucket: string;
  lastSync?: LastSync;
  /** The vault lacks the backups of this last stretch of time. Absent until a sync has left nothing behind. */
  lagSeconds?: number;
  isOverdue: boolean;
}

const locationOf = ({ settings }: Context): GcsPath => ({
  bucket: settings.buckets.catalog,
  path: "upkeep/vault.json",
});

async function readLastSync(context: Context): Promise<{ last?: LastSync; generation: string }> {
  const stored = await context.cloud.storage.read(locationOf(context));
  const last = stored && parseDocument(LAST_SYNC, stored.bytes, formatGcsUri(locationOf(context)));
  return {
    last: last?.bucket === context.settings.vault?.bucket ? last : undefined,
    generation: stored?.generation ?? ABSENT,
  };
}

/** It costs one call, and needs no access to the vault. @returns undefined where no vault is set. */
export async function vaultState(context: Context): Promise<VaultState | undefined> {
  if (!context.settings.vault) return undefined;
  const { last } = await readLastSync(context);
  const lagMs = last?.completeAt === undefined ? undefined : Math.max(context.now() - Date.parse(last.completeAt), 0);
  return {
    bucket: context.settings.vault.bucket,
    lastSync: last,
    lagSeconds: lagMs === undefined ? undefined : Math.round(lagMs / 1000),
    isOverdue: lagMs === undefined || lagMs > VAULT_OVERDUE_MS,
  };
}

export async function recordSync(
  context: Context,
  sync: Omit<LastSync, "formatVersion" | "completeAt">,
): Promise<void> {
  await untilUncontested(formatGcsUri(locationOf(context)), context.cloud.connection.timing, async () => {
    const { last, generation } = await readLastSync(context);
    if (last && last.startedAt >= sync.startedAt) return generation;
    const completeAt = sync.behind === 0 ? sync.startedAt : last?.completeAt;
    const json = formatDocument(LAST_SYNC, { formatVersion: 1, ...sync, completeAt });
    return context.cloud.storage.writeJson(locationOf(context), json, generation);
  });
}

export const vaultOf = ({ cloud, settings }: Pick<Context, "cloud" | "settings">): Vault | undefined =>
  settings.vault && new Vault(cloud, settings.vault.bucket);

const USED_VAULTS = "upkeep/vaults/";

/** The settings forget a vault that is replaced, while its copies stay locked. */
export async function noteVaultUsed({ cloud, settings }: Context, { bucket }: Vault): Promise<void> {
  const location = { bucket: settings.buckets.catalog, path: USED_VAULTS + bucket };
  if (!(await cloud.storage.read(location))) await cloud.storage.writeJson(location, "{}", ABSENT);
}

/** The vault that is set, and every other that a sync has written to. */
export async function vaultsUsed({ cloud, settings }: Context): Promise<Vault[]> {
  const folder = { bucket: settings.buckets.catalog, path: USED_VAULTS };
  const noted = await allItems((pageToken) => cloud.storage.list(folder, { pageToken }));
  const buckets = [settings.vault?.bucket ?? [], noted.map(({ name }) => name.slice(USED_VAULTS.length))].flat();
  return [...new Set(buckets)].map((bucket) => new Vault(cloud, bucket));
}

export interface LockedCopy {
  kind: "table" | "definitions";
  source: ResourceRef;
  instant: string;
  /** Of its manifest. */
  uri: string;
  /** The bucket's lifecycle rule deletes it soon after. */
  lockedUntil: string;
}

/** What the vault holds of a scope from before a time: copies of tables, then definitions. */
export async function lockedCopies(vault: Vault, scope: NameScope, before: string): Promise<LockedCopy[]> {
  const hasObjectInScope = async (object: Generation, uri: string): Promise<boolean> => {
    const bytes = await vault.bytesOf(object);
    const version = bytes && parseVersion(bytes, uri);
    return version !== undefined && erasedObjects(version, (each) => isInScope(scope, each)).length > 0;
  };
  const copies: LockedCopy[] = [];
  for (const [kind, listing] of [
    ["table", vault.copies(scope)],
    ["definitions", vault.definitions(scope)],
  ] as const) {
    for await (const { summary, object } of listing) {
      const { source, instant } = summary;
      const uri = formatGcsUri(vault.at(object.name));
      if (instant < before && (isInScope(scope, source) || (await hasObjectInScope(object, uri))))
        copies.push({ kind, source, instant, uri, lockedUntil: lockedUntil(object) });
    }
  }
  return copies;
}

/** When the last lock on a file of a scope's tables lapses, whether a manifest names the file or not. */
export async function lastFileLock(vault: Vault, scope: NameScope): Promise<string | undefined> {
  let last: string | undefined;
  for await (const file of vault.objects.list(vault.at(prefixOf(VAULT_ROOTS.files, scope))))
    if (lockedUntil(file) > (last ?? "")) last = lockedUntil(file);
  return last;
}
