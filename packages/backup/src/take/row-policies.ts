// A new row access policy may leave no trace in its table's metadata. Few tables have any, so many are cleared at once.
import { type BackupRequest, CloudError, formatName, type JobRef, methodState, type RowPolicy } from "@bqbm/core";
import { type ProbedTable, requireNoRowPolicies, rowPoliciesOf } from "@bqbm/gcp";
import DataLoader from "dataloader";
import type { Engine } from "../engine.ts";

/** Well under the 1,000 tables that a query may name. */
const MAX_TABLES = 200;
/** Fewer are listed one by one, which is as quick. */
const MIN_TABLES = 10;

type Where = Omit<JobRef, "id">;
type Batch = (table: ProbedTable) => Promise<RowPolicy[]>;
export type RowPolicyFinder = (where: Where, table: ProbedTable) => Promise<RowPolicy[]>;

/** No answer is older than its question. A table's two methods share one. */
export function rowPolicyFinder(engine: Engine): RowPolicyFinder {
  const { bigquery, connection } = engine.cloud;
  const gathering = new Map<string, Batch>();

  const find = async (where: Where, tables: readonly ProbedTable[]): Promise<(RowPolicy[] | Error)[]> => {
    try {
      if (tables.length >= MIN_TABLES)
        return await requireNoRowPolicies(bigquery, where, tables).then(() => tables.map(() => []));
    } catch (error) {
      if (error instanceof CloudError && error.status === 400) {
        const halves = [tables.slice(0, tables.length / 2), tables.slice(tables.length / 2)];
        return (await Promise.all(halves.map((half) => find(where, half)))).flat();
      }
    }
    return Promise.all(tables.map(({ table }) => rowPoliciesOf(engine, table).catch((error: Error) => error)));
  };

  /** Looks come in bursts, so a batch leaves once none has joined it for a moment, or it has waited four. */
  const gather = (key: string, where: Where): Batch => {
    const momentMs = connection.timing.pauseMs / 4;
    const starts: (() => void)[] = [];
    const leave = (): void => {
      for (const timer of timers) clearTimeout(timer);
      gathering.delete(key);
      for (const start of starts) start();
    };
    const timers = [setTimeout(leave, momentMs), setTimeout(leave, 4 * momentMs)];
    const loader = new DataLoader((tables: readonly ProbedTable[]) => find(where, tables), {
      maxBatchSize: MAX_TABLES,
      cacheKeyFn: ({ table }) => formatName(table),
      batchScheduleFn: (start) => starts.push(start),
    });
    return (table) => {
      timers[0]?.refresh();
      return loader.load(table);
    };
  };

  return ({ project, location }, table) => {
    const key = `${project} ${location}`;
    const batch = gathering.get(key) ?? gather(key, { project, location });
    gathering.set(key, batch);
    return batch(table);
  };
}

/** A new policy often fails the very backup that would hold it, and the last one must not come back without. */
export async function noteRowPolicies(
  engine: Engine,
  { table, method, state, isDryRun }: BackupRequest,
): Promise<void> {
  const { backup } = methodState(state.value, method);
  const rowPolicies = backup && !isDryRun ? await rowPoliciesOf(engine, table) : [];
  if (!backup || rowPolicies.length === 0) return;
  const key = { source: table, instant: backup.instant, id: backup.id };
  await engine.queue.send("tagger", [{ kind: "guarded", backup: key, rowPolicies }]);
}
