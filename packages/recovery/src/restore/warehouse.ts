import {
  type DatasetRef,
  datasetName,
  formatName,
  groupBy,
  isPermanent,
  quoteIdentifier,
  type TableRef,
} from "@bqbm/core";
import {
  allItems,
  type DatasetResource,
  type ListedTable,
  listRows,
  queryRows,
  TableEdits,
  type TableResource,
  type TablesApi,
  unlessStatus,
} from "@bqbm/gcp";
import { lastMoment, RECOVERY_LABELS, tableAt } from "@bqbm/table-writer";
import { bigQueryOf, type RestoreContext } from "./context.ts";

/** From this many tables in a dataset, one listing or query is cheaper than asking about each. */
export const WORTH_A_LISTING = 20;

/** A table as it was when it was dropped. */
export interface LastState {
  instant: number;
  createdAt?: number;
  modifiedAt: number;
  rows?: string;
}

/** How many changes back to look for the rows of an empty table, whose description or schema may have changed since. */
const MAX_EMPTY_STATES = 5;

const stateOf = (instant: number, { creationTime, lastModifiedTime, numRows }: TableResource): LastState => ({
  instant,
  createdAt: Number(creationTime),
  modifiedAt: Number(lastModifiedTime),
  rows: numRows,
});

export function once<T>(known: Map<string, Promise<T>>, key: string, find: () => Promise<T>): Promise<T> {
  const found = known.get(key) ?? find();
  known.set(key, found);
  return found;
}

/** What BigQuery has now, and had lately. Each thing is looked up once for a plan. */
export class Warehouse {
  readonly edits: TableEdits;
  readonly tables: TablesApi;
  private readonly datasets = new Map<string, Promise<DatasetResource | undefined>>();
  private readonly listings = new Map<string, Promise<Map<string, ListedTable>>>();
  private readonly lastStates = new Map<string, Promise<LastState | undefined>>();

  constructor(private readonly context: RestoreContext) {
    this.edits = new TableEdits(bigQueryOf(context));
    this.tables = this.edits.tables;
  }

  dataset({ project, dataset }: DatasetRef): Promise<DatasetResource | undefined> {
    return once(this.datasets, datasetName({ project, dataset }), () => this.tables.findDataset({ project, dataset }));
  }

  /** By table id. Empty for a dataset that is gone. */
  listing({ project, dataset }: DatasetRef): Promise<Map<string, ListedTable>> {
    return once(this.listings, datasetName({ project, dataset }), async () => {
      const listed = await unlessStatus(
        404,
        allItems((token) => this.tables.listTables({ project, dataset }, token)),
      );
      return new Map(listed?.map((table) => [table.ref.table, table]));
    });
  }

  /** For a table that is not there. @returns undefined when time travel does not reach it. */
  lastState(table: TableRef, seenAt?: number): Promise<LastState | undefined> {
    return once(this.lastStates, formatName(table), async () => {
      const last = await lastMoment(this.tables, table, this.context.now(), seenAt);
      return last && stateOf(last.instant, last.table);
    });
  }

  /** For a table that is empty. @returns Its last state with rows, if time travel reaches that. */
  async lastFilled(table: TableRef, modifiedAt: number): Promise<LastState | undefined> {
    for (let instant = modifiedAt - 1, looks = 0; looks < MAX_EMPTY_STATES; looks++) {
      const found = await tableAt(this.tables, table, instant);
      if (!found) break;
      if (found.numRows !== "0") return stateOf(instant, found);
      instant = Number(found.lastModifiedTime) - 1;
    }
    return undefined;
  }

  /** Finding a drop by time travel takes some 30 calls. For many tables, one query of TABLE_STORAGE tells it of all. */
  async findDrops(tables: TableRef[], jobProject?: string): Promise<void> {
    for (const group of groupBy(tables, datasetName).values()) {
      const { project, dataset } = group[0];
      const { location } = (group.length >= WORTH_A_LISTING && (await unlessStatus(403, this.dataset(group[0])))) || {};
      if (!location) continue;
      const view = `${quoteIdentifier(project)}.${quoteIdentifier(`region-${location.toLowerCase()}`)}.INFORMATION_SCHEMA.TABLE_STORAGE`;
      const sql = `SELECT table_name, UNIX_MILLIS(table_deletion_time), UNIX_MILLIS(storage_last_modified_time), total_rows
        FROM ${view} WHERE table_schema = @dataset ORDER BY table_deletion_time NULLS LAST`;
      const query = { project: jobProject ?? project, location, sql, parameters: { dataset }, labels: RECOVERY_LABELS };
      // The view takes a right on the whole project, and lags. A table that it does not give is looked up by itself.
      const rows = await queryRows(bigQueryOf(this.context), query).catch((error: unknown) => {
        if (!isPermanent(error)) throw error;
        return [];
      });
      for (const [table, droppedAt, modifiedAt, count] of rows) {
        // While the view still has a table of this name as living, the drops that it gives are of earlier ones.
        if (table && !droppedAt) this.lastStates.delete(formatName({ project, dataset, table }));
        if (!table || !droppedAt) continue;
        const state = {
          instant: Number(droppedAt) - 1,
          modifiedAt: Number(modifiedAt ?? droppedAt),
          rows: count ?? undefined,
        };
        this.lastStates.set(formatName({ project, dataset, table }), Promise.resolve(state));
      }
    }
  }

  async isInHistory(table: TableRef, instant = 0): Promise<boolean> {
    return (await unlessStatus(403, tableAt(this.tables, table, instant))) !== undefined;
  }

  /** Whoever may not read every row and column cannot copy a table, and is refused a listing of its rows too. */
  async whyUnreadable(table: TableRef): Promise<string | undefined> {
    try {
      await listRows(bigQueryOf(this.context), table, 1);
    } catch (error) {
      if (!isPermanent(error)) throw error;
      if (error.reason !== "accessDenied") return undefined;
      return (
        `you may not read all of ${formatName(table)}, which takes bigquery.tables.getData, Fine-Grained Reader on tagged columns, ` +
        "and a row access policy with the filter TRUE that names you, if it has any policy" +
        (table.table.includes("@") ? ". Time travel on a table that has had one also takes roles/bigquery.admin" : "")
      );
    }
    return undefined;
  }
}
