// What is looked up about datasets, views and routines before their restore is planned.
import { type DatasetRef, type DefinitionsVersion, type Grantable, isViewType, type TableRef } from "@bqbm/core";
import {
  type DefinitionEdits,
  datasetSettingsOf,
  routineDefinitionOf,
  type Securable,
  viewDefinitionOf,
} from "@bqbm/gcp";
import type { PlannedDefinition, Resource } from "./planned.ts";

export interface DatasetToRestore {
  source: DatasetRef;
  target: DatasetRef;
  /** False when only some of its tables, views or routines are restored. */
  isWhole: boolean;
  /** The one that held at the time asked for. */
  version?: DefinitionsVersion;
  /** Where its tables' backups say that it was. */
  location?: string;
  /** The target as it is now. */
  present?: { settings: Resource; location: string; createdAt: number };
  /** The target is missing, and a dataset of its name has been backed up. */
  wasKnown: boolean;
  /** The target is missing, and has been for too long to be undeleted. */
  isPastUndelete?: boolean;
  /** The target is missing, and undeleting it could bring back what this erasure took. */
  erasure?: string;
  /** When a run found the source gone, and whether that is an open loss or one that was accepted. */
  drop?: { at: number; isOpen: boolean; isAccepted: boolean };
  /** It was reached through its project or a pattern, and its drop is no open loss, or it was gone by the time asked for. */
  isLeftOut?: boolean;
}

export interface Present {
  /** Absent for a table with rows. */
  definition?: Resource;
  createdAt: number;
  etag?: string;
}

export interface ObjectToRestore {
  kind: "view" | "routine";
  source: TableRef;
  target: TableRef;
  /** False when it was reached through its dataset, its project or a pattern. */
  isNamed: boolean;
  definition: Resource;
  instant: string;
  /** It had been dropped by the time asked for, and that is no open loss. */
  wasDropped?: boolean;
  present?: Present;
}

export interface DefinitionsToRestore {
  datasets: DatasetToRestore[];
  objects: ObjectToRestore[];
  /** What the datasets held that has no backup, and is not there now. */
  unsaved: { source: TableRef; target: TableRef; type: string; isExcluded?: boolean }[];
}

export function securableOf({ kind, target }: Pick<PlannedDefinition, "kind" | "target">): Securable {
  return { ...target, on: target.table === undefined ? "dataset" : kind.startsWith("routine") ? "routine" : "table" };
}

/** @param line Of a table, a view or a routine. */
export function grantableOf({ kind, source }: Pick<PlannedDefinition, "kind" | "source">): Grantable {
  return { on: kind === "routine" ? "routine" : "table", name: source.table ?? "" };
}

export function presentOf({ on }: Securable, found: Resource): Present {
  const stamp = { createdAt: Number(found.creationTime), etag: found.etag as string | undefined };
  if (on === "dataset") return { ...stamp, definition: datasetSettingsOf(found) };
  if (on === "routine") return { ...stamp, definition: routineDefinitionOf(found).resource };
  return { ...stamp, definition: isViewType(String(found.type)) ? viewDefinitionOf(found).resource : undefined };
}

export async function findPresent(edits: DefinitionEdits, ref: Securable): Promise<Present | undefined> {
  const found = await edits.find(ref);
  return found && presentOf(ref, found);
}
