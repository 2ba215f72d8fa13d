import { z } from "zod";
import type { RowPolicy, TableDefinition } from "../definition.ts";
import { Refusal } from "../errors.ts";
import { formatName, shellWord, type TableRef, tableRefSchema } from "../names.ts";
import { DAY_MS } from "../time.ts";
import { describeLayout, describePartitioning, taggedColumns } from "./layout.ts";

/** What may happen to a table that exists: nothing, its rows are replaced, or rows are added. */
export type WriteMode = "create" | "overwrite" | "append";

export const SAFETY_SNAPSHOT_DAYS = 14;

/** A table that is about to be written to. */
export interface ExistingTable {
  type: string;
  rows?: string;
  hasStreamingBuffer: boolean;
  modifiedAt: number;
  expiresAt?: number;
  definition: TableDefinition;
  rowPolicies: RowPolicy[];
}

export interface Write {
  target: TableRef;
  mode: WriteMode;
  /** The definition and row access policies that the rows had. */
  definition: TableDefinition;
  rowPolicies: RowPolicy[];
  /** Confines the write to these partitions. */
  partitions?: string[];
}

/** True when the table keeps its definition, and only some of its rows change. */
export const isPartial = ({ mode, partitions }: Pick<Write, "mode" | "partitions">): boolean =>
  mode === "append" || partitions !== undefined;

export const targetExists = (target: TableRef): Refusal =>
  new Refusal("targetExists", `${formatName(target)} exists. Add --overwrite or --append, or choose another name.`);

/** Why a table that exists may not be written to, if so. */
export function writeRefusal(write: Write, existing: ExistingTable): Refusal | undefined {
  const name = formatName(write.target);
  if (write.mode === "create") return targetExists(write.target);
  if (existing.type !== "TABLE") {
    return new Refusal("notATable", `${name} is of type ${existing.type}, not a table. Choose another name.`);
  }
  if (existing.hasStreamingBuffer) {
    return new Refusal(
      "streamingBuffer",
      `${name} has rows in its streaming buffer, which a safety snapshot would miss, so there could be no undo. ` +
        "Stop the writers and wait for the buffer to empty (up to 90 minutes), or choose another name.",
    );
  }
  return isPartial(write) ? partialWriteRefusal(write, existing) : undefined;
}

function partialWriteRefusal({ target, definition, rowPolicies }: Write, existing: ExistingTable): Refusal | undefined {
  const name = formatName(target);
  const advice = "Choose another name, or replace the whole table with --overwrite.";
  const [theirs, ours] = [describePartitioning(existing.definition), describePartitioning(definition)];
  if (theirs !== ours)
    return new Refusal("layoutMismatch", `${name} is ${theirs}, but the rows are ${ours}. ${advice}`);
  if (rowPolicies.length > 0 && existing.rowPolicies.length === 0) {
    return new Refusal("rowAccessPolicy", `The rows had row access policies, but ${name} has none. ${advice}`);
  }
  const guarded = new Set(taggedColumns(existing.definition).map((path) => path.toLowerCase()));
  const exposed = taggedColumns(definition).find((path) => !guarded.has(path.toLowerCase()));
  if (exposed)
    return new Refusal(
      "policyTag",
      `Column ${exposed} had a policy tag or a data policy, but has none in ${name}. ${advice}`,
    );
  return undefined;
}

/** A table's present policies stay. Adding older ones to them would bring back access that was taken away. */
export const policiesToKeep = (had: RowPolicy[], existing?: ExistingTable): RowPolicy[] =>
  existing?.rowPolicies.length ? existing.rowPolicies : had;

/** True when the table must be dropped and made anew, because BigQuery refuses to write over it. */
export const needsSwap = (write: Write, existing: ExistingTable): boolean =>
  !isPartial(write) && describeLayout(existing.definition) !== describeLayout(write.definition);

/** True when the table's partition expiry could delete what is written. */
export function expiryThreatens({ partitions }: Write, { definition }: ExistingTable, now: number): boolean {
  const lifeMs = Number(definition.timePartitioning?.expirationMs ?? 0);
  if (!lifeMs) return false;
  const oldestKept = new Date(Math.max(now - lifeMs, 0)).toISOString().replace(/\D/g, "");
  return !partitions || partitions.some((id) => /^\d/.test(id) && id <= oldestKept.slice(0, id.length));
}

export function partitionExpiryNote({ project, dataset, table }: TableRef, expirationMs: string): string {
  const days = Math.round((Number(expirationMs) / DAY_MS) * 100) / 100;
  const seconds = Math.ceil(Number(expirationMs) / 1000);
  return (
    `The partition expiry of ${days} days is left off, because it would delete old rows at once. To turn it on: ` +
    `bq update --time_partitioning_expiration=${seconds} ${shellWord(`${project}:${dataset}.${table}`)}`
  );
}

/** What a plan should say about a write to a table that exists. */
export function writeNotes(write: Write, existing: ExistingTable, now: number): string[] {
  const { expirationMs } = existing.definition.timePartitioning ?? {};
  const notes: string[] = [];
  if (needsSwap(write, existing)) {
    notes.push(
      `The target is ${describeLayout(existing.definition)}, but its replacement is ${describeLayout(write.definition)}. ` +
        "Once that is built and checked, the target is dropped and made anew, with the same grants.",
    );
  }
  if (existing.rowPolicies.length > 0 || taggedColumns(existing.definition).length > 0) {
    notes.push("The target keeps its present row access policies, policy tags and masking.");
  }
  if (expirationMs && expiryThreatens(write, existing, now))
    notes.push(partitionExpiryNote(write.target, expirationMs));
  return notes;
}

/** A safety snapshot that holds what a write replaced: the whole table, or these partitions. */
export const undoPartSchema = z.object({ snapshot: tableRefSchema, partitions: z.array(z.string()).optional() });
export type UndoPart = z.infer<typeof undoPartSchema>;

/** The command that takes a write back, or undefined if it replaced nothing. @param host The host project. */
export function undoCommand(table: TableRef, parts: UndoPart[], host: string): string | undefined {
  const commands = parts.map(({ snapshot, partitions }) => {
    const only = partitions ? ` --partitions ${shellWord(partitions.join(","))}` : "";
    const backup = shellWord(formatName(snapshot));
    return `bqbm restore ${shellWord(formatName(table))} --project ${shellWord(host)}${only} --backup ${backup} --overwrite`;
  });
  return commands.join(" && ") || undefined;
}
