// What a caller gives `writeTable`, and gets back.
import {
  type ExistingTable,
  formatName,
  isPermanent,
  messageOf,
  Refusal,
  type RowPolicy,
  type TableDefinition,
  type TableRef,
  type UndoPart,
  undoCommand,
  type WriteMode,
} from "@bqbm/core";
import type { ListedTable, SnapshotRecord } from "@bqbm/gcp";
import type { TableWork } from "./table-work.ts";

/** A scratch table that holds exactly the rows to write, partitioned as they should be. */
export interface Built {
  scratch: TableRef;
  /** What the table should be like in the end. */
  definition: TableDefinition;
  /** The policies that the scratch table is under. A target that has its own keeps those. */
  rowPolicies: RowPolicy[];
  /** With `overwrite`: replace only these partitions. One that the scratch table has no rows for is emptied. */
  partitions?: string[];
  /** How many rows there are to write, if that is known. A scratch table with fewer is refused. */
  rows?: string;
}

export interface Saving {
  /** Is told of each safety snapshot, perhaps more than once. If it throws for the first, the target does not change. */
  onSaved?(safety: SnapshotRecord): Promise<void>;
  /** Present when work under this id may have begun before, with the safety snapshots that it took, oldest first. */
  resumed?: { saved: SnapshotRecord[] };
}

export interface TableWrite extends Saving {
  mode: WriteMode;
  /** Fills a scratch table, under the row access policies and column guards of the table that is there now. */
  build(existing: ExistingTable | undefined): Promise<Built>;
  /** When a new table is to expire. By default never. */
  expiresAt?: number;
  /** What `listScratchTables` gave for the target's dataset, for a caller that writes many tables there. */
  scratchTables?: ListedTable[];
}

export interface Written {
  /** Those written, which under `append` or with partitions are not all of the table's. */
  rows: string;
  /** Where every row that was replaced is. Empty for a new table. */
  saved: UndoPart[];
  /** The command that takes the write back. */
  undo?: string;
  /** What the user should know of how it went. */
  notes: string[];
}

/** The target may have changed. The same work, under the same id, finds out and finishes. */
export class Unsettled extends Refusal {
  override readonly name: string = "Unsettled";
}

export const undoOf = ({ options, rest }: TableWork, saved: UndoPart[]): string | undefined =>
  undoCommand(options.target, saved, rest.connection.project);

export const written = (work: TableWork, rows: string, saved: UndoPart[] = [], notes: string[] = []): Written => ({
  rows,
  saved,
  undo: undoOf(work, saved),
  notes: [...notes, ...work.guards.notes()],
});

export function unsettled(work: TableWork, error: unknown, saved: UndoPart[] = []): Unsettled {
  const undo = saved.length > 0 ? ` To undo: ${undoOf(work, saved)}` : "";
  const message = `${messageOf(error)} ${formatName(work.options.target)} may have changed.${undo}`;
  return new Unsettled(isPermanent(error) ? error.reason : "interrupted", message, { cause: error });
}
