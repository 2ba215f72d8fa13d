import {
  byName,
  CloudError,
  type DatasetDefinitions,
  type DatasetRef,
  type Grantable,
  isPermanent,
  isViewType,
  type ObjectGrants,
  type RoutineDefinition,
  type Unread,
  type ViewDefinition,
} from "@bqbm/core";
import PQueue from "p-queue";
import { allItems } from "../pages.ts";
import {
  accessEntriesOf,
  DefinitionsApi,
  datasetSettingsOf,
  type ListedRoutine,
  viewDefinitionOf,
} from "./definitions.ts";
import type { BigQueryRest, DatasetResource } from "./rest.ts";
import { type ListedTable, TablesApi } from "./tables.ts";

const CALLS_AT_ONCE = 16;

const PERMISSIONS: Record<Unread["part"], string> = {
  views: "bigquery.tables.get",
  routines: "bigquery.routines.get",
  models: "bigquery.models.list",
  access: "bigquery.datasets.getIamPolicy",
  tableGrants: "bigquery.tables.getIamPolicy",
  routineGrants: "bigquery.routines.getIamPolicy",
};

/** Makes a call once a rate limit has room for it. */
export type WhenRoom = <T>(call: () => Promise<T>) => Promise<T>;

/** Reads one dataset. What BigQuery refuses for good goes into `unread`; a transient failure is thrown. */
export class DefinitionsReader {
  readonly unread: Unread[] = [];
  readonly api: DefinitionsApi;
  private readonly tables: TablesApi;
  private readonly calls = new PQueue({ concurrency: CALLS_AT_ONCE });
  private readonly modified = new Map<string, number>();

  constructor(
    rest: BigQueryRest,
    private readonly dataset: DatasetRef,
    private readonly whenIamHasRoom: WhenRoom = (call) => call(),
  ) {
    this.api = new DefinitionsApi(rest);
    this.tables = new TablesApi(rest);
  }

  /** Without its access entries, if only those are refused. */
  async findDataset(): Promise<DatasetResource | undefined> {
    const found = await this.attempt("access", () => this.api.findDataset(this.dataset));
    return this.isUnread("access") ? this.tables.findDataset(this.dataset) : found;
  }

  listTables(): Promise<ListedTable[]> {
    return allItems((pageToken) => this.tables.listTables(this.dataset, pageToken));
  }

  async listRoutines(): Promise<ListedRoutine[]> {
    return (await this.attempt("routines", () => this.api.listRoutines(this.dataset), "bigquery.routines.list")) ?? [];
  }

  async listModels(): Promise<string[]> {
    return (await this.attempt("models", () => this.api.listModels(this.dataset))) ?? [];
  }

  views(names: string[]): Promise<ViewDefinition[]> {
    return this.each(names, (table) =>
      this.attempt("views", async () => {
        const found = await this.tables.findTable({ ...this.dataset, table });
        this.modified.set(table, Number(found?.lastModifiedTime));
        return found && isViewType(found.type ?? "") ? viewDefinitionOf(found) : undefined;
      }),
    );
  }

  /** Of a view that has been read, by BigQuery's clock. */
  modifiedAt(view: string): number {
    return this.modified.get(view) ?? Number.NaN;
  }

  routines(names: string[]): Promise<RoutineDefinition[]> {
    return this.each(names, (name) => this.attempt("routines", () => this.api.findRoutine(this.dataset, name)));
  }

  /** Also of the objects that have none. After one refusal no more of that kind are asked for, to spare IAM's quota. */
  grants(objects: Grantable[]): Promise<ObjectGrants[]> {
    return this.each(objects, async (object) => {
      const part = `${object.on}Grants` as const;
      if (this.isUnread(part)) return undefined;
      return this.attempt(part, () => this.whenIamHasRoom(() => this.api.findGrants(this.dataset, object)));
    });
  }

  isUnread(part: Unread["part"]): boolean {
    return this.unread.some((each) => each.part === part);
  }

  private async each<Item, T extends { name: string }>(
    items: Item[],
    read: (item: Item) => Promise<T | undefined>,
  ): Promise<T[]> {
    try {
      const found = await this.calls.addAll(items.map((item) => () => read(item)));
      return found.flatMap((each) => each ?? []).sort(byName);
    } catch (error) {
      this.calls.clear();
      throw error;
    }
  }

  private async attempt<T>(
    part: Unread["part"],
    read: () => Promise<T>,
    permission = PERMISSIONS[part],
  ): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof CloudError) || !isPermanent(error) || error.reason === "quotaExceeded") throw error;
      const isDenied = error.status === 403;
      if (!this.isUnread(part)) this.unread.push({ part, ...(isDenied && { permission }), message: error.message });
      return undefined;
    }
  }
}

export interface DefinitionsChoice {
  /** Whether to read a view or routine, and an object's grants. `contents` has the others too. By default, all. */
  keeps?(object: Grantable): boolean;
  /** Which of those to read the grants of, at one IAM call each. By default, all. */
  readsGrants?(object: Grantable): boolean;
  /** Its tables of all types, if the caller has just listed them. */
  listed?: ListedTable[];
  /** These two give the definitions, sorted. By default, each is read. */
  readViews?(reader: DefinitionsReader, names: string[], location: string): Promise<ViewDefinition[]>;
  readRoutines?(reader: DefinitionsReader, listed: ListedRoutine[]): Promise<RoutineDefinition[]>;
}

/** A dataset's definitions as they are now, or undefined if there is no such dataset. */
export async function readDefinitions(
  rest: BigQueryRest,
  dataset: DatasetRef,
  {
    keeps = () => true,
    readsGrants = () => true,
    listed,
    readViews = (reader, names) => reader.views(names),
    readRoutines = (reader, routines) => reader.routines(routines.map(({ name }) => name)),
  }: DefinitionsChoice = {},
): Promise<DatasetDefinitions | undefined> {
  const reader = new DefinitionsReader(rest, dataset);
  const resource = await reader.findDataset();
  if (!resource) return undefined;
  const [tables, routines, models] = await Promise.all([
    listed ?? reader.listTables(),
    reader.listRoutines(),
    reader.listModels(),
  ]);
  const objects = [
    ...tables.map(({ ref, type }) => ({ on: "table" as const, name: ref.table, type })),
    ...routines.map(({ name }) => ({ on: "routine" as const, name, type: "ROUTINE" })),
  ];
  const kept = objects.filter(keeps);
  const views = kept.flatMap(({ name, type }) => (isViewType(type) ? name : []));
  return {
    location: resource.location ?? "",
    settings: datasetSettingsOf(resource),
    access: accessEntriesOf(resource),
    views: await readViews(reader, views, resource.location ?? ""),
    routines: await readRoutines(
      reader,
      routines.filter(({ name }) => keeps({ on: "routine", name })),
    ),
    grants: (await reader.grants(kept.filter(readsGrants))).filter(({ bindings }) => bindings.length > 0),
    contents: [
      ...objects.map((each) => {
        const { name, type } = each;
        return kept.length === objects.length || keeps(each) ? { name, type } : { name, type, isExcluded: true };
      }),
      ...models.map((name) => ({ name, type: "MODEL" })),
    ].sort(byName),
    unread: reader.unread,
  };
}
