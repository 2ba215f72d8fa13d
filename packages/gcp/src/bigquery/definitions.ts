import {
  type AccessEntry,
  accessEntrySchema,
  type DatasetDefinitions,
  type DatasetRef,
  datasetName,
  definitionChecksum,
  type Grantable,
  type ObjectGrants,
  type RoutineDefinition,
  routineDefinitionSchema,
  type ViewDefinition,
  viewDefinitionSchema,
} from "@bqbm/core";
import type bigquery from "@google-cloud/bigquery/build/src/types.js";
import { unlessStatus } from "../errors.ts";
import { allItems, PAGE_SIZE } from "../pages.ts";
import { type BigQueryRest, type DatasetResource, datasetPath, type TableResource, tablePath } from "./rest.ts";

/** Without it, conditional access entries come back under mangled role names. */
export const ACCESS_POLICY_VERSION = 3;

/** Matches the keys that BigQuery sets itself, and those that say where a resource is. */
const outputOnly = (keys: string): RegExp =>
  new RegExp(`^(kind|etag|id|selfLink|type|location|creationTime|lastModifiedTime|${keys})$`);
const NOT_OF_DATASET = outputOnly("datasetReference|access|tags|satisfiesPz[si]|linkedDatasetMetadata|catalogSource");
const NOT_OF_ROUTINE = outputOnly("routineReference|buildStatus");
const NOT_OF_TABLE = outputOnly(
  "tableReference|num[A-Z].*|streamingBuffer|replicas|materializedViewStatus|tableReplicationInfo|restrictions|partitionDefinition",
);

const without = (keys: RegExp, resource: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(resource).filter(([key]) => !keys.test(key)));

/** In an order that depends on nothing but the items. */
const inOrder = <T>(items: T[]): T[] =>
  items
    .map((item) => ({ item, key: definitionChecksum(item) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ item }) => item);

export function viewDefinitionOf(table: TableResource): ViewDefinition {
  const resource = without(NOT_OF_TABLE, table);
  if (table.view) resource.view = { useLegacySql: true, ...table.view };
  if (table.materializedView) resource.materializedView = without(/^lastRefreshTime$/, table.materializedView);
  return viewDefinitionSchema.parse({ name: table.tableReference?.tableId, type: table.type, resource });
}

export const routineDefinitionOf = (routine: bigquery.IRoutine): RoutineDefinition =>
  routineDefinitionSchema.parse({
    name: routine.routineReference?.routineId,
    resource: without(NOT_OF_ROUTINE, routine),
  });

export const datasetSettingsOf = (dataset: DatasetResource): DatasetDefinitions["settings"] =>
  without(NOT_OF_DATASET, dataset);

export const accessEntriesOf = ({ access = [] }: DatasetResource): AccessEntry[] =>
  inOrder(access.map((entry) => accessEntrySchema.parse(entry)));

export const routinePath = (dataset: DatasetRef, name: string): string =>
  `${datasetPath(dataset)}/routines/${encodeURIComponent(name)}`;

export const grantablePath = (dataset: DatasetRef, { on, name }: Grantable): string =>
  on === "table" ? tablePath({ ...dataset, table: name }) : routinePath(dataset, name);

export interface ListedRoutine {
  name: string;
  etag?: string;
  modifiedAt?: string;
}

/** Reads the parts of a dataset's definitions. Each look-up gives undefined for what does not exist. */
export class DefinitionsApi {
  constructor(private readonly rest: BigQueryRest) {}

  /** With its conditional access entries. */
  findDataset(dataset: DatasetRef): Promise<DatasetResource | undefined> {
    const query = { accessPolicyVersion: ACCESS_POLICY_VERSION };
    const request = { project: dataset.project, path: datasetPath(dataset), query };
    return unlessStatus(404, this.rest.request(`look up dataset ${datasetName(dataset)}`, request));
  }

  listRoutines(dataset: DatasetRef): Promise<ListedRoutine[]> {
    return allItems(async (pageToken) => {
      const { routines = [], nextPageToken } = await this.list<bigquery.IListRoutinesResponse>(
        dataset,
        "routines",
        pageToken,
      );
      const items = routines.map(({ routineReference, etag, lastModifiedTime }) => ({
        name: routineReference?.routineId ?? "",
        etag,
        modifiedAt: lastModifiedTime,
      }));
      return { items, nextPageToken };
    });
  }

  listModels(dataset: DatasetRef): Promise<string[]> {
    return allItems(async (pageToken) => {
      const { models = [], nextPageToken } = await this.list<bigquery.IListModelsResponse>(
        dataset,
        "models",
        pageToken,
      );
      return { items: models.map(({ modelReference }) => modelReference?.modelId ?? ""), nextPageToken };
    });
  }

  async findRoutine(dataset: DatasetRef, name: string): Promise<RoutineDefinition | undefined> {
    const request = { project: dataset.project, path: routinePath(dataset, name) };
    const operation = `look up routine ${datasetName(dataset)}.${name}`;
    const routine = await unlessStatus(404, this.rest.request<bigquery.IRoutine>(operation, request));
    return routine && routineDefinitionOf(routine);
  }

  async findGrants(dataset: DatasetRef, { on, name }: Grantable): Promise<ObjectGrants | undefined> {
    const path = `${grantablePath(dataset, { on, name })}:getIamPolicy`;
    const request = { method: "POST", project: dataset.project, path, body: {} } as const;
    const operation = `read the grants on ${datasetName(dataset)}.${name}`;
    const policy = await unlessStatus(404, this.rest.request<bigquery.IPolicy>(operation, request));
    const bindings = policy?.bindings?.map(({ role = "", members = [], condition }) => ({
      role,
      members: members.toSorted(),
      ...(condition && { condition }),
    }));
    return policy && { on, name, bindings: inOrder(bindings ?? []) };
  }

  private list<T>(dataset: DatasetRef, what: "routines" | "models", pageToken?: string): Promise<T> {
    return this.rest.request<T>(`list the ${what} of ${datasetName(dataset)}`, {
      project: dataset.project,
      path: `${datasetPath(dataset)}/${what}`,
      query: { maxResults: PAGE_SIZE, pageToken },
    });
  }
}
