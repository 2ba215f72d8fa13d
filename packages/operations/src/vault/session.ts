import { InputError, parseGcsUri, parseInstant } from "@bqbm/core";
import { type Cloud, unlessStatus } from "@bqbm/gcp";
import { Vault, VaultCatalog } from "@bqbm/repository";

export interface VaultOptions {
  /** `gs://BUCKET`, to be read in place of the catalog. */
  vault?: string;
  asOf?: string;
  ignoreLaterErasures?: boolean;
}

/** Takes `gs://BUCKET`, with or without a last slash, or the bare name. */
export function parseVaultBucket(text: string): string {
  const { bucket, path } = parseGcsUri(text.includes("://") ? text.trim() : `gs://${text.trim()}`);
  if (path) throw new InputError(`A vault is a whole bucket. Write gs://${bucket}.`);
  return bucket;
}

export async function openVault(
  { cloud, now }: { cloud: Cloud; now(): number },
  { vault = "", asOf, ignoreLaterErasures }: VaultOptions,
): Promise<VaultCatalog> {
  if (ignoreLaterErasures && asOf === undefined) throw new InputError("--ignore-later-erasures needs --as-of.");
  const bucket = parseVaultBucket(vault);
  const trusted = new Vault(cloud, bucket, asOf === undefined ? undefined : parseInstant(asOf, now()));
  const found = await unlessStatus(403, cloud.storage.findBucket(bucket));
  if (found && !found.objectRetention) {
    throw new InputError(`gs://${bucket} is no vault. If it holds exports, use: bqbm catalog import gs://${bucket}`);
  }
  const catalog = await unlessStatus(404, VaultCatalog.open(trusted, ignoreLaterErasures));
  if (!catalog) throw new InputError(`The vault gs://${bucket} does not exist. Check its spelling.`);
  return catalog;
}
