import {
  type AppliedPolicy,
  checkDestinations,
  type Policy,
  type PolicyResult,
  type Problem,
  policyFields,
  policyOf,
  type Settings,
  type TableRef,
  type TableState,
} from "@bqbm/core";
import { ABSENT } from "@bqbm/gcp";
import type { PolicyFile } from "./policy-files.ts";

export interface EffectivePolicy {
  policy: Policy;
  applied: AppliedPolicy;
  origin: "owner" | "fallback" | "lastApplied";
  /** Set when the SYSTEM policy file is missing or out of date. */
  replacesPolicyFile?: string;
  /** Why the owner's file is not used. */
  problems: Problem[];
  warnings: Problem[];
}

export interface PolicyFacts {
  settings: Settings;
  table: TableRef;
  file: PolicyFile | undefined;
  state: TableState;
  fallback: Policy;
}

/** The policy file as the table's state remembers it, if that is still the generation in the bucket. */
export function rememberedFile({ policy }: TableState, generation: string): PolicyFile | undefined {
  if (policy?.generation !== generation) return undefined;
  const remembered = policyOf(policy);
  const result: PolicyResult | undefined = remembered && {
    ok: true,
    policy: remembered,
    source: policy.source,
    warnings: [],
  };
  return result && { result, generation };
}

/** The owner's policy, else the fallback. A broken file never switches protection off. */
export function effectivePolicy({ settings, table, file, state, fallback }: PolicyFacts): EffectivePolicy {
  const use = (policy: Policy, origin: EffectivePolicy["origin"], generation?: string): EffectivePolicy => ({
    policy,
    applied: { source: origin === "fallback" ? "SYSTEM" : "MANUAL", fields: policyFields(policy), generation },
    origin,
    problems: [],
    warnings: file?.result.warnings ?? [],
  });
  if (!file) return { ...use(fallback, "fallback"), replacesPolicyFile: ABSENT };

  const { result, generation } = file;
  if (result.ok && result.source === "SYSTEM") {
    const isCurrent = JSON.stringify(policyFields(result.policy)) === JSON.stringify(policyFields(fallback));
    return isCurrent
      ? use(fallback, "fallback", generation)
      : { ...use(fallback, "fallback"), replacesPolicyFile: generation };
  }

  const problems = result.ok ? checkDestinations(settings, table, result.policy, fallback) : result.problems;
  if (result.ok && problems.length === 0) return use(result.policy, "owner", generation);

  const last = state.policy?.source === "MANUAL" ? policyOf(state.policy) : undefined;
  const isLastAllowed = last && checkDestinations(settings, table, last, fallback).length === 0;
  return { ...(isLastAllowed ? use(last, "lastApplied") : use(fallback, "fallback")), problems };
}
