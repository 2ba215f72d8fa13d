// Who gets access back. Pure.
import { type AccessEntry, formatName, groupBy } from "@bqbm/core";
import { authorizedBy, authorizedKey, describeEntry, entriesNotIn, movedEntry } from "./entries.ts";
import type { Moves } from "./moves.ts";
import { isInPlace } from "./plan-datasets.ts";
import { keyOf, type PlannedDefinition } from "./planned.ts";

const MAX_NAMED = 5;

/** Some of the entries of one access list, as they were last known. */
export interface AccessFacts extends Pick<PlannedDefinition, "source" | "target"> {
  on: "dataset" | "table" | "routine";
  /** For the source: what it has now if it is there, and otherwise what it last had. Never an earlier state. */
  entries: AccessEntry[];
  /**
   * `made`: the restore makes the target, or what the entries authorize. `replaced`: the entries are there now, and
   * replacing a view or routine would end them. `present`: the target is there, and is not the dataset that had them.
   * `taken`: the target is the dataset that had them, and has them no longer. `unsure`: as `made`, but the last runs
   * were not allowed to read the list.
   */
  cause: "made" | "replaced" | "present" | "taken" | "unsure";
  /** When a run last read `entries`. Absent if they have just been read. */
  seenAt?: string;
  /** What the target has now. */
  present: AccessEntry[];
  /** The target is a dataset that the restore creates. */
  isNewDataset?: boolean;
}

interface AccessRequest {
  withAccess?: boolean;
  moves: Moves;
  /** The keys of the plan's lines that change something. */
  written: Set<string>;
}

/** A dataset's members and its authorizations have a line each, so that a view that fails holds no member back. */
export function planAccess(facts: AccessFacts[], { withAccess, moves, written }: AccessRequest): PlannedDefinition[] {
  const decided = facts.flatMap((list) => {
    const { on, source, target, cause } = list;
    const entries = list.entries.filter(({ iamMember }) => !iamMember?.startsWith("deleted:"));
    return entries.map((original) => {
      const entry = cause === "replaced" ? original : movedEntry(original, moves);
      const isSamePlace = isInPlace(list) && authorizedKey(entry) === authorizedKey(original);
      const isGiven = withAccess || (cause === "made" && isSamePlace) ? "gained" : "withheld";
      const kind = on !== "dataset" ? (`${on}Grants` as const) : authorizedBy(entry) ? "authorizations" : "access";
      const unsure = withAccess ? "gained" : "unsure";
      const fate = { taken: "taken", replaced: "kept", made: isGiven, present: isGiven, unsure }[cause];
      return { kind, source, target, list, entry, fate } as const;
    });
  });
  const lines = [...groupBy(decided, keyOf).values()].flatMap((group): PlannedDefinition[] => {
    const { kind, source, target } = group[0];
    const present = [...new Set(group.map(({ list }) => list.present))].flat();
    const having = (fate: string): AccessEntry[] =>
      group.filter((each) => each.fate === fate).map(({ entry }) => entry);
    const kept = entriesNotIn([], having("kept"));
    const entries = entriesNotIn([...present, ...kept], having("gained"));
    const skipped = (fate: string, advice: string): PlannedDefinition[] => {
      const left = entriesNotIn([...present, ...kept, ...entries], having(fate)).map(describeEntry);
      const named =
        left.slice(0, MAX_NAMED).join(", ") + (left.length > MAX_NAMED ? ` and ${left.length - MAX_NAMED} more` : "");
      return left.length > 0
        ? [{ kind, source, target, action: "skip", reason: fate, why: `Not given to ${named}. ${advice}` }]
        : [];
    };
    const objects = kind.endsWith("Grants")
      ? [keyOf({ kind: kind === "tableGrants" ? "view" : "routine", target })]
      : [];
    const replacesOwners = (kind === "access" && group.some(({ list }) => list.isNewDataset)) || undefined;
    const given = new Set(entries);
    const [instant] = group.flatMap(({ entry, list }) => (given.has(entry) && list.seenAt) || []).sort();
    const line = { kind, source, target, action: "grant", instant, entries, kept, replacesOwners } as const;
    return [
      ...(entries.length + kept.length > 0 ? [{ ...line, needs: objects.filter((key) => written.has(key)) }] : []),
      ...skipped("withheld", "--with-access gives it."),
      ...skipped("unsure", "The last runs could not read whether it still held. --with-access gives it."),
      ...skipped("taken", `${formatName(target)} no longer gives that, and a restore does not undo that.`),
    ];
  });
  // A dataset's members come last, since whoever restores may then cease to own it.
  const turn = ({ kind }: PlannedDefinition): number => ["authorizations", "access"].indexOf(kind);
  return lines.toSorted((a, b) => turn(a) - turn(b));
}
