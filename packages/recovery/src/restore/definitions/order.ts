// The order in which views and routines can be made. Pure.
import { groupBy } from "@bqbm/core";
import { keyOf, type PlannedDefinition } from "./planned.ts";
import { referencesOf } from "./resources.ts";

/**
 * Gives each line the `needs` that its SQL implies, and puts it after those, level by level. Of lines that use each
 * other, as procedures may, one goes first without its needs.
 */
export function inDependencyOrder(lines: PlannedDefinition[]): PlannedDefinition[] {
  const byKey = new Map(lines.map((line) => [keyOf(line), line]));
  // A dataset may ignore letter case.
  const inLowerCase = new Map([...byKey.keys()].map((key) => [key.toLowerCase(), key]));
  const needsOf = ({ definition = {}, target, kind }: PlannedDefinition): string[] => {
    const keys = referencesOf(definition, target.project).map(({ to, ref }) => {
      const key = keyOf({ kind: to === "table" ? "view" : to, target: ref });
      return byKey.has(key) ? key : (inLowerCase.get(key.toLowerCase()) ?? key);
    });
    return [...new Set(keys)].filter((key) => byKey.has(key) && key !== keyOf({ kind, target }));
  };
  const needs = new Map(lines.map((line) => [keyOf(line), needsOf(line)]));
  const users = groupBy(
    [...needs].flatMap(([user, keys]) => keys.map((key) => ({ key, user }))),
    ({ key }) => key,
  );
  const waiting = new Map([...needs].map(([key, { length }]) => [key, length]));
  const ready = [...waiting].flatMap(([key, count]) => (count === 0 ? key : []));
  const placed = new Map<string, PlannedDefinition>();
  const inCycle = (): string => {
    const seen = new Set<string>();
    let key = waiting.keys().next().value as string;
    for (; !seen.has(key); key = needs.get(key)?.find((other) => !placed.has(other)) as string) seen.add(key);
    return key;
  };
  while (waiting.size > 0) {
    const key = ready[placed.size] ?? inCycle();
    ready[placed.size] = key;
    const line = byKey.get(key) as PlannedDefinition;
    placed.set(key, { ...line, needs: needs.get(key)?.filter((other) => placed.has(other)) });
    waiting.delete(key);
    for (const { user } of users.get(key) ?? []) {
      const count = waiting.get(user);
      if (count) waiting.set(user, count - 1);
      if (count === 1) ready.push(user);
    }
  }
  return [...placed.values()];
}
