// Which versions of a dataset's definitions stay, and why.

import { hasLapsed, keptBy } from "../retention/decide.ts";
import type { Grace, RuleHistory } from "../retention/history.ts";
import { DAY_MS, timeText } from "../time.ts";
import type { DefinitionsSummary } from "./format.ts";
import type { DefinitionLoss } from "./losses.ts";

export interface DefinitionsRetentionFacts<T> extends Grace {
  /** Of one dataset, newest first. */
  versions: T[];
  /** Absent for a dataset without a rule. */
  history: RuleHistory | undefined;
  losses: DefinitionLoss[];
}

export interface VersionDecision<T> {
  version: T;
  action: "keep" | "delete";
  reason: string;
}

/** The rules are those of tables. A version counts as a backup that stood unchanged until the next one came. */
export function decideDefinitionsRetention<T extends DefinitionsSummary>(
  facts: DefinitionsRetentionFacts<T>,
): VersionDecision<T>[] {
  const { versions, history, losses, now, graceDays } = facts;
  const kept = new Map<string, string>();
  const keep = (id: string, reason: string): unknown => kept.has(id) || kept.set(id, reason);

  // The versions themselves say what is guarded, so that a lost list of losses lets nothing go.
  const noted = new Set(losses.map(({ version }) => version));
  const guards = [
    ...losses.filter(({ status }) => status === "open"),
    ...versions.flatMap(({ guards }) => (guards && !noted.has(guards.version) ? guards : [])),
  ];
  for (const { version, until } of guards) {
    if (Date.parse(until) > now)
      keep(version, `the last that held something which was dropped, until ${timeText(until)}`);
  }

  const rules = history ? [history.current, ...history.earlier] : [];
  const inForce = rules.filter((rule) => !hasLapsed(rule, history?.goneSince, facts));
  const isLapsed = rules.length > 0 && inForce.length === 0;
  const stood = versions.map((version, index) => ({ ...version, unchangedUntil: versions[index - 1] }));
  for (const [index, { id, unchangedUntil }] of isLapsed ? [] : stood.entries()) {
    if (!history) keep(id, "no retention rule");
    if (index === 0) keep(id, "the newest");
    if (Date.parse(unchangedUntil?.instant ?? "") > now - graceDays * DAY_MS)
      keep(id, `it was the newest within the grace period of ${graceDays} days`);
  }
  for (const rule of inForce) for (const [{ id }, reason] of keptBy(rule, stood, facts)) keep(id, reason);

  const why = isLapsed ? `its dataset has been gone since ${history?.goneSince}` : "no rule keeps it";
  return versions.map((version) => ({
    version,
    action: kept.has(version.id) ? "keep" : "delete",
    reason: kept.get(version.id) ?? why,
  }));
}
