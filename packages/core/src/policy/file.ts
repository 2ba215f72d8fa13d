import { LRUCache } from "lru-cache";
import { decodeText, readJson } from "../input/json.ts";
import { Findings, type Problem } from "../input/problems.ts";
import { policyFields } from "./fields.ts";
import type { ConfigSource, Policy } from "./policy.ts";
import { type GivenFields, readPolicy, readWholePolicy } from "./read.ts";

export const MAX_POLICY_BYTES = 64 * 1024;

export type PolicyResult =
  | { ok: true; policy: Policy; source: ConfigSource; warnings: Problem[] }
  | { ok: false; problems: Problem[]; warnings: Problem[] };

/** A file that inherits has no policy until `mergeLayers` has put its fields over the table's fallback. */
export type PolicyFileResult =
  PolicyResult | { ok: true; policy?: undefined; given: GivenFields; source: ConfigSource; warnings: Problem[] };

/** Reads a backup_policy.json: JSON, with single quotes, comments and trailing commas allowed. */
export function parsePolicyFile(bytes: Uint8Array): PolicyFileResult {
  const findings = new Findings();
  if (bytes.length > MAX_POLICY_BYTES) {
    findings.refuse(
      `is larger than ${MAX_POLICY_BYTES / 1024} KiB. A policy file holds only the fields of one policy.`,
    );
    return resultOf(undefined, findings);
  }
  const value = findings.attempt(() => readJson(decodeText(bytes), "json5", findings));
  const read = value === undefined ? undefined : readPolicy(value, findings);
  const { problems, warnings } = findings;
  if (read && !read.policy && problems.length === 0)
    return { ok: true, given: read.given, source: read.source, warnings };
  return resultOf(read, findings);
}

export function parsePolicyFields(value: unknown): PolicyResult {
  const findings = new Findings();
  return resultOf(readWholePolicy(value, findings), findings);
}

// Thousands of tables share a handful of policies.
const parsed = new LRUCache<string, PolicyResult>({
  max: 2000,
  memoMethod: (json) => parsePolicyFields(JSON.parse(json)),
});

/** `parsePolicyFields` with a cache. The result must not be changed. */
export const parseSharedFields = (fields: GivenFields): PolicyResult => parsed.memo(JSON.stringify(fields));

function resultOf(read: ReturnType<typeof readPolicy>, { problems, warnings }: Findings): PolicyResult {
  return read?.policy && problems.length === 0
    ? { ok: true, policy: read.policy, source: read.source, warnings }
    : { ok: false, problems, warnings };
}

/** One line, which BigQuery can read as newline-delimited JSON. */
export function formatPolicyFile(policy: Policy, source: ConfigSource): string {
  return JSON.stringify({ config_source: source, ...policyFields(policy) });
}
