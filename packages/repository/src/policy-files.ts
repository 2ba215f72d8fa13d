import {
  formatPolicyFile,
  type GcsPath,
  MAX_POLICY_BYTES,
  type Policy,
  type PolicyFileResult,
  parsePolicyFile,
  Refusal,
  type TableRef,
} from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { folderOf } from "./paths.ts";

export const POLICY_ROOT = "policy";

export interface PolicyFile {
  result: PolicyFileResult;
  /** Absent for a file that is too large to read. */
  generation?: string;
}

/** Each table's `backup_policy.json`: its owner's, or our note of the fallback. */
export class PolicyFiles {
  constructor(
    private readonly cloud: Cloud,
    readonly bucket: string,
  ) {}

  location(table: TableRef): GcsPath {
    return { bucket: this.bucket, path: `${folderOf(POLICY_ROOT, table)}backup_policy.json` };
  }

  async read(table: TableRef): Promise<PolicyFile | undefined> {
    try {
      const stored = await this.cloud.storage.read(this.location(table), MAX_POLICY_BYTES);
      return stored && { result: parsePolicyFile(stored.bytes), generation: stored.generation };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const message = `${error.message} Upload a file that holds one policy.`;
      return { result: { ok: false, problems: [{ path: "", message }], warnings: [] } };
    }
  }

  /**
   * Writes the SYSTEM policy over one known generation, so never over a file that an owner has uploaded since.
   * @returns The new generation, if it was written.
   */
  writeSystem(table: TableRef, policy: Policy, replaces: string): Promise<string | undefined> {
    return this.cloud.storage.writeJson(this.location(table), formatPolicyFile(policy, "SYSTEM"), replaces);
  }
}
