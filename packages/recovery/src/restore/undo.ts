// The plan that takes a restore back. It is run, stored and undone as any other.
import { formatName, Refusal, type UndoPart, writeRefusal } from "@bqbm/core";
import { CREATE, PUBLISH } from "@bqbm/table-writer";
import pMap from "p-map";
import { reversal } from "../rows/undo.ts";
import { LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import { undoDefinitions } from "./definitions/undo.ts";
import { undoDatasets } from "./definitions/undo-datasets.ts";
import { Journal, type Outcome, type RestoreHead } from "./journal.ts";
import { isWrite, type PlannedTable, type RestorePlan } from "./planned.ts";
import { planRestore } from "./prepare.ts";
import { savedFor, workOf } from "./restore-table.ts";

/**
 * Puts back what a restore replaced, and drops what it created. What that replaces is saved in turn. Changes nothing.
 * @throws Refusal when there is no such restore.
 */
export async function planUndo(context: RestoreContext, id: string, reason?: string): Promise<RestorePlan> {
  const journal = new Journal(context, id);
  const head = await journal.head();
  const [tables, outcomes] = await Promise.all([journal.tables(head), journal.outcomes()]);
  const planned = await pMap(
    tables,
    (table, index) => (isWrite(table) ? undoTable(context, head, index, table, outcomes.get(index)) : []),
    { concurrency: LOOKUPS_AT_ONCE },
  );
  const [definitions, ended] = await Promise.all([journal.definitions(head), journal.definitionOutcomes(head)]);
  const undo = { tables: planned.flat().reverse(), definitions: await undoDefinitions(context, definitions, ended) };
  const startedAt = Date.parse(head.createdAt);
  const endedAt = [...outcomes.values(), ...ended.values()].reduce(
    (last, { at }) => Math.max(last, Date.parse(at)),
    startedAt,
  );
  const done = { tables, definitions, newDatasets: head.newDatasets, startedAt, endedAt };
  const { lines, warnings } = await undoDatasets(context, done, undo);
  return {
    newDatasets: [],
    jobProject: head.jobProject,
    reason,
    undoes: id,
    warnings,
    tables: undo.tables,
    definitions: [...undo.definitions, ...lines],
  };
}

async function undoTable(
  context: RestoreContext,
  head: RestoreHead,
  index: number,
  table: PlannedTable,
  outcome: Outcome | undefined,
): Promise<PlannedTable[]> {
  const { target, destination } = table;
  const work = workOf(context, head, index, table, outcome?.round ?? 0);
  const base = { source: target, target, destination, warnings: [] };
  const refuse = ({ reason, message }: Refusal): PlannedTable[] => [
    { ...base, action: "refuse", reason, why: message },
  ];
  const skip = (reason: string, why: string): PlannedTable[] => [{ ...base, action: "skip", reason, why }];
  if (outcome?.state !== "restored") {
    const hasBegun =
      (await savedFor(context, work)).length > 0 || (await work.hasStarted(PUBLISH)) || (await work.hasStarted(CREATE));
    if (!hasBegun) return skip("unchanged", "The restore did not change it.");
    const resume = `bqbm restore resume ${head.id} --project ${context.cloud.connection.project}`;
    return refuse(
      new Refusal(
        "unfinished",
        `Its restore was interrupted, so its undo may not be whole. Finish it first: ${resume}`,
      ),
    );
  }
  if (table.rowChange && outcome.rowCounts) {
    if (outcome.rows === "0") return skip("unchanged", "The restore changed no row.");
    const patch = table.rowChange.isReversed === undefined ? (await savedFor(context, work)).at(-1) : table.point;
    return reversal(work, table.rowChange, outcome.rowCounts, patch).then(
      (line) => [{ ...base, ...line }],
      (error: unknown) => (error instanceof Refusal ? refuse(error) : Promise.reject(error)),
    );
  }
  // A journal of the first release names the snapshot only inside a command.
  const parts: UndoPart[] =
    outcome.saved ?? (await savedFor(context, work)).slice(-1).map(({ place }) => ({ snapshot: place.table }));
  if (parts.length > 0) return (await pMap(parts, (part) => putBack(context, target, part), { concurrency: 1 })).flat();
  if (table.action === "drop") return skip("unchanged", "It was gone already.");
  if (table.action !== "create" && !outcome.saved)
    return refuse(new Refusal("noBackup", "No safety snapshot of it is on record."));

  const existing = await work.edits.inspect(target);
  if (!existing) return skip("unchanged", "It is gone already.");
  const refusal = writeRefusal({ ...existing, target, mode: "overwrite" }, existing);
  if (refusal) return refuse(refusal);
  const warnings = existing.modifiedAt > Date.parse(outcome.modifiedAt ?? outcome.at) ? [CHANGED_SINCE] : [];
  return [{ ...base, action: "drop", why: "The restore created it.", targetRows: existing.rows, warnings }];
}

const CHANGED_SINCE = "It has changed since the restore. Those changes go into the undo's own safety snapshot.";

async function putBack(
  context: RestoreContext,
  target: PlannedTable["target"],
  { snapshot, partitions }: UndoPart,
): Promise<PlannedTable[]> {
  const selections = [{ source: target, backup: formatName(snapshot) }];
  const { tables } = await planRestore(context, { selections, mode: "overwrite", partitions });
  return tables.map((table) =>
    isWrite(table) ? { ...table, why: "It is the table as the restore found it." } : table,
  );
}
