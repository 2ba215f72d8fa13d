// Access entries: what they name, and where they go when that moves. Pure.
import { type AccessEntry, definitionChecksum, formatName } from "@bqbm/core";
import { fromTableReference, toTableReference } from "@bqbm/gcp";
import type { Moves } from "./moves.ts";
import { keyOf, type PlannedDefinition } from "./planned.ts";

type Authorized = Pick<PlannedDefinition, "kind" | "target">;

/** The view, routine or dataset that an entry authorizes. Undefined for a member's. */
export function authorizedBy({ view, routine, dataset }: AccessEntry): Authorized | undefined {
  if (view) return { kind: "view", target: fromTableReference(view) };
  if (routine) return { kind: "routine", target: fromTableReference({ ...routine, tableId: routine.routineId }) };
  return (
    dataset && { kind: "dataset", target: { project: dataset.dataset.projectId, dataset: dataset.dataset.datasetId } }
  );
}

export function authorizedKey(entry: AccessEntry): string | undefined {
  const authorized = authorizedBy(entry);
  return authorized && keyOf(authorized);
}

export function movedEntry(entry: AccessEntry, moves: Moves): AccessEntry {
  const { kind, target: source } = authorizedBy(entry) ?? {};
  if (!source) return entry;
  if (entry.dataset) {
    const { project, dataset } = moves.dataset(source) ?? source;
    return { ...entry, dataset: { ...entry.dataset, dataset: { projectId: project, datasetId: dataset } } };
  }
  const target = moves.object(kind === "routine" ? "routine" : "table", { table: "", ...source });
  if (!target) return entry;
  const { projectId = "", datasetId = "", tableId = "" } = toTableReference(target);
  return kind === "routine"
    ? { ...entry, routine: { projectId, datasetId, routineId: tableId } }
    : { ...entry, view: { projectId, datasetId, tableId } };
}

/** Those of `entries` that `known` lacks, each once. */
export function entriesNotIn(known: AccessEntry[], entries: AccessEntry[]): AccessEntry[] {
  const seen = new Set(known.map(definitionChecksum));
  return entries.filter((entry) => seen.size < seen.add(definitionChecksum(entry)).size);
}

export function granteeOf(entry: AccessEntry): string {
  const authorized = authorizedBy(entry);
  if (authorized) return `${authorized.kind} ${formatName(authorized.target)}`;
  return entry.userByEmail ?? entry.groupByEmail ?? entry.domain ?? entry.specialGroup ?? entry.iamMember ?? "";
}

export const describeEntry = (entry: AccessEntry): string =>
  `${granteeOf(entry)}${entry.role ? ` as ${entry.role}` : ""}${entry.condition ? ` if ${entry.condition.expression}` : ""}`;

export const isOwner = ({ role, condition }: AccessEntry): boolean => role === "OWNER" && !condition;
