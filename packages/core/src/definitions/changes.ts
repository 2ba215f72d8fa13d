import { type AccessEntry, type DatasetDefinitions, definitionChecksum, type Unread } from "./format.ts";

export interface DefinitionChange {
  kind: "dataset" | "setting" | "access" | "view" | "routine" | "grants";
  name: string;
  change: "added" | "removed" | "changed";
  /** True for what belongs to the dataset itself, not to an object in it. */
  isOwn: boolean;
}

function describeAccess({ role, ...member }: AccessEntry): string {
  const words = (value: unknown): string[] =>
    value instanceof Object ? Object.values(value).flatMap(words) : [String(value)];
  return [role, ...Object.values(member).map((value) => words(value).join("."))].filter(Boolean).join(" ");
}

type Part = {
  kind: DefinitionChange["kind"];
  /** It is not compared when one side could not read this. */
  needs?: Unread["part"];
  items(definitions: DatasetDefinitions): [name: string, value: unknown][];
};

const grantsOn = (on: "table" | "routine"): Part => ({
  kind: "grants",
  needs: `${on}Grants`,
  items: ({ grants }) => grants.filter((each) => each.on === on).map(({ name, bindings }) => [name, bindings]),
});

const PARTS: Part[] = [
  { kind: "setting", items: ({ location, settings }) => Object.entries({ location, ...settings }) },
  { kind: "access", needs: "access", items: ({ access }) => access.map((entry) => [describeAccess(entry), entry]) },
  { kind: "view", needs: "views", items: ({ views }) => views.map((view) => [view.name, view]) },
  { kind: "routine", needs: "routines", items: ({ routines }) => routines.map((routine) => [routine.name, routine]) },
  grantsOn("table"),
  grantsOn("routine"),
];

/** @param after Undefined for a dataset that is gone. */
export function definitionChanges(
  before: DatasetDefinitions,
  after: DatasetDefinitions | undefined,
): DefinitionChange[] {
  if (!after) return [{ kind: "dataset", name: "", change: "removed", isOwn: true }];
  const unread = [...before.unread, ...after.unread].map(({ part }) => part);
  return PARTS.filter(({ needs }) => !needs || !unread.includes(needs)).flatMap(({ kind, items }) => {
    const [then, now] = [new Map(items(before)), new Map(items(after))];
    return [...new Set([...then.keys(), ...now.keys()])].flatMap((name): DefinitionChange[] => {
      const change = !then.has(name) ? "added" : !now.has(name) ? "removed" : "changed";
      const isSame =
        change === "changed" && definitionChecksum([then.get(name)]) === definitionChecksum([now.get(name)]);
      return isSame ? [] : [{ kind, name, change, isOwn: kind === "setting" || kind === "access" }];
    });
  });
}
