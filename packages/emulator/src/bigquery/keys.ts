// Customer-managed keys. Nothing is encrypted: a table only carries its key's name.
import type { Definition } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import type { Requester } from "./permissions.ts";

type Encryption = Definition["encryptionConfiguration"];

const VERSION = /\/cryptoKeyVersions\/[^/]*$/;
const ENCRYPT = "cloudkms.cryptoKeyVersions.useToEncrypt";

/** BigQuery reports the key's version. */
export const withKeyVersion = (encryption: Encryption): Encryption =>
  encryption?.kmsKeyName
    ? { kmsKeyName: `${encryption.kmsKeyName.replace(VERSION, "")}/cryptoKeyVersions/1` }
    : undefined;

/** It is not the caller who needs a grant on the key, but BigQuery's own account in the table's project. */
export function requireUsableKey({ warehouse, caller }: Requester, projectId: string, encryption: Encryption): void {
  const key = encryption?.kmsKeyName;
  if (!key) return;
  if (VERSION.test(key)) throw bigQueryError("invalid", `The KMS key name ${key} must not include a key version.`);
  if (!warehouse.iam.memberOf(caller)) return;
  const account = warehouse.encryptionAccount(projectId);
  if (warehouse.iam.grantsOf(`serviceAccount:${account}`, ENCRYPT, key).length > 0) return;
  throw bigQueryError(
    "accessDenied",
    `Access Denied: BigQuery BigQuery: Cloud KMS Error: Permission '${ENCRYPT}' denied on resource '${key}' (or it may ` +
      `not exist). Please grant Cloud KMS CryptoKey Encrypter/Decrypter role to BigQuery service account: ${account}`,
  );
}
