// A new row access policy may leave no trace in its table's metadata. Few tables have any, so many are cleared at once.
import { CloudError, formatName, type JobRef, type RowPolicy } from "@bqbm/core";
import { type ProbedTable, requireNoRowPolicies, rowPoliciesOf } from "@bqbm/gcp";
import DataLoader from "dataloader";
import type { Engine } from "../engine.ts";

/** Well under the 1,000 tables that a query may name. */
const MAX_TABLES = 200;
/** Fewer are listed one by one, which is as quick. */
const MIN_TABLES = 10;

type Where = Omit<JobRef, "id">;
export type RowPolicyFinder = (where: Where, table: ProbedTable) => Promise<RowPolicy[]>;

/** No answer is older than its question. A table's two methods share one. */
export function rowPolicyFinder(engine: Engine): RowPolicyFinder {
  const { bigquery, connection } = engine.cloud;
  const gathering = new Map<string, DataLoader<ProbedTable, RowPolicy[], string>>();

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

  return ({ project, location }, table) => {
    const key = `${project} ${location}`;
    const ask = (tables: readonly ProbedTable[]): ReturnType<typeof find> => {
      gathering.delete(key);
      return find({ project, location }, tables);
    };
    const batch =
      gathering.get(key) ??
      new DataLoader(ask, {
        maxBatchSize: MAX_TABLES,
        cacheKeyFn: ({ table }) => formatName(table),
        batchScheduleFn: (start) => setTimeout(start, connection.timing.pauseMs / 4),
      });
    gathering.set(key, batch);
    return batch.load(table);
  };
}
