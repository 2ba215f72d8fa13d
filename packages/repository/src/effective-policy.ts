import {
  type AppliedPolicy,
  checkDestinations,
  idleFields,
  isPermanent,
  mergeLayers,
  messageOf,
  needsLocation,
  type Policy,
  type PolicyResult,
  type Problem,
  policyFields,
  policyOf,
  type ResolvedFallback,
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
  fallback: ResolvedFallback;
  /** The table's location, or undefined if its dataset is gone. Called only if the answer needs it. */
  location(): Promise<string | undefined>;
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
export async function effectivePolicy(facts: PolicyFacts): Promise<EffectivePolicy> {
  const { file, state } = facts;
  const fallback = facts.fallback.policy;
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
    const isCurrent = result.policy && isSamePolicy(result.policy, fallback);
    return isCurrent
      ? use(fallback, "fallback", generation)
      : { ...use(fallback, "fallback"), replacesPolicyFile: generation };
  }

  const inheriting = result.ok && !result.policy ? result : undefined;
  const own = result.ok && !result.policy ? mergeLayers([result, ...facts.fallback.layers]) : result;
  const problems = own.ok ? (await judge(facts, own.policy)).problems : own.problems;
  if (own.ok && problems.length === 0) {
    if (!inheriting) return use(own.policy, "owner", generation);
    // Without a generation the file is read again, so the table follows a change to its fallback.
    return { ...use(own.policy, "owner"), warnings: [...result.warnings, ...idleFields(inheriting.given, own.policy)] };
  }

  const last = state.policy?.source === "MANUAL" ? policyOf(state.policy) : undefined;
  const verdict = last && (await judge(facts, last));
  // Nothing is sent anywhere from a dataset that is gone, and its backups stay under the rule that they had.
  const isLastAllowed = last && (verdict?.problems.length === 0 || verdict?.isGone);
  return { ...(isLastAllowed ? use(last, "lastApplied") : use(fallback, "fallback")), problems };
}

function isSamePolicy(one: Policy, other: Policy): boolean {
  const [a, b] = [policyFields(one), policyFields(other)];
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => a[name] === b[name]);
}

/** Holds an owner's policy against the allow-list. */
async function judge(facts: PolicyFacts, policy: Policy): Promise<{ problems: Problem[]; isGone?: boolean }> {
  const { settings, table } = facts;
  const fallback = facts.fallback.policy;
  const problemsIn = (location?: string): Problem[] => checkDestinations(settings, table, policy, fallback, location);
  if (!needsLocation(settings, table, policy, fallback)) return { problems: problemsIn() };
  try {
    const location = await facts.location();
    return { problems: problemsIn(location), isGone: location === undefined };
  } catch (error) {
    if (!isPermanent(error)) throw error;
    const message = `may be allowed in the table's location, which could not be looked up. ${messageOf(error)}`;
    return { problems: [...problemsIn(), { path: "", message }] };
  }
}
