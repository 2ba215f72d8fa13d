// What is looked up about a table before its restore is planned.
import type { ExistingTable, Loss, Refusal, RowPolicy, TableRef } from "@bqbm/core";
import { z } from "zod";
import type { PlannedDefinition } from "./definitions/planned.ts";
import type { Candidate, RestorePoint } from "./restore-point.ts";
import type { Presence } from "./standing.ts";
import type { LastState } from "./warehouse.ts";

/** The dataset that a table is restored into. */
export const destinationSchema = z.object({ location: z.string(), expiresPartitions: z.boolean() });
export type Destination = z.infer<typeof destinationSchema>;

export interface DatasetFacts {
  /** Absent when the dataset is. */
  found?: Destination & { expiresTables: boolean };
  /** True when a dataset of this name has been backed up, or is a source of this restore. */
  wasKnown: boolean;
  /** What the plan does about a dataset that is missing. */
  planned?: PlannedDefinition;
}

/** An earlier point that may be the one wanted, so that only the user can choose. */
export interface Rival {
  point: RestorePoint;
  /** `loss`: the newer point has lost rows. `partitionTimes`: it has more, but not their _PARTITIONTIME. */
  cause: "loss" | "partitionTimes";
}

export interface TableToRestore {
  source: TableRef;
  target: TableRef;
  /** False when the table was reached through its dataset, its project or a pattern. */
  isNamed: boolean;
  /** Why all its copies in the vault are barred, where no thief can be behind that. */
  erasure?: string;
  presence: Presence;
  /** The backup that was asked for. */
  backup?: string;
  /** Its usable points at or before the time asked for, best first. */
  candidates: Candidate[];
  /** True while the catalog has more of them. */
  isTrimmed?: boolean;
  /** The oldest of its backups that are too new. */
  tooNew?: Candidate;
  /** Why each better point cannot be used. */
  passedOver: string[];
  point?: RestorePoint;
  /** The backup that was last found usable. */
  confirmed?: RestorePoint;
  rival?: Rival;
  /** Set when `point` is known to hold the dropped source as it last was. */
  isLastState?: boolean;
  /** When it last had the rows that it has since lost, if that loss is open. */
  lastWholeAt?: string;
  /** The times that it was dropped, as losses or as routine. */
  drops?: Loss[];
  dataset: DatasetFacts;
  targetExists: boolean;
  /** Looked up only where it may be written to. */
  existing?: ExistingTable;
  /** The table that had the target's name, while time travel has it and the restore would not bring it back. */
  droppedTarget?: LastState & { rowPolicies?: RowPolicy[] };
  /** Why what the restore replaces could not be saved. */
  unsavable?: string;
  /** Set when it could not be looked up. */
  error?: Refusal;
}
