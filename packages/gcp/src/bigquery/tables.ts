import { type DatasetRef, formatName, type RowPolicy, type TableRef } from "@bqbm/core";
import type bigquery from "@google-cloud/bigquery/build/src/types.js";
import { unlessStatus } from "../errors.ts";
import { allItems, PAGE_SIZE, type Page } from "../pages.ts";
import {
  type BigQueryRest,
  type DatasetResource,
  datasetPath,
  expiryOf,
  fromTableReference,
  type RestRequest,
  type TableResource,
  tablePath,
} from "./rest.ts";

export interface ListedDataset {
  ref: DatasetRef;
  location: string;
  type?: string;
}

export interface ListedTable {
  ref: TableRef;
  type: string;
  createdAt: number;
  expiresAt?: number;
  labels?: Record<string, string>;
}

/** BigQuery makes these hidden datasets itself, for query results and scripts. */
const ANONYMOUS_DATASET = /^_(script)?[0-9a-f]{32,}$/;

/** Datasets, tables and their metadata. */
export class TablesApi {
  constructor(private readonly rest: BigQueryRest) {}

  /** One page, hidden datasets included. `unreachable` names locations whose datasets are missing from it. */
  async listDatasets(project: string, pageToken?: string): Promise<Page<ListedDataset> & { unreachable: string[] }> {
    const reply = await this.rest.request<bigquery.IDatasetList>(`list the datasets of ${project}`, {
      project,
      path: "datasets",
      query: { all: true, maxResults: PAGE_SIZE, pageToken },
    });
    const items = (reply.datasets ?? []).map((item) => ({
      ref: { project, dataset: item.datasetReference?.datasetId ?? "" },
      location: item.location ?? "",
      type: (item as { type?: string }).type,
    }));
    return {
      items: items.filter(({ ref }) => !ANONYMOUS_DATASET.test(ref.dataset)),
      nextPageToken: reply.nextPageToken,
      unreachable: reply.unreachable ?? [],
    };
  }

  async listTables(dataset: DatasetRef, pageToken?: string): Promise<Page<ListedTable>> {
    const reply = await this.rest.request<bigquery.ITableList>(`list the tables of ${formatName(dataset)}`, {
      project: dataset.project,
      path: `${datasetPath(dataset)}/tables`,
      query: { maxResults: PAGE_SIZE, pageToken },
    });
    const items = (reply.tables ?? []).map((item) => ({
      ref: fromTableReference(item.tableReference),
      type: item.type ?? "",
      createdAt: Number(item.creationTime),
      expiresAt: expiryOf(item),
      labels: item.labels,
    }));
    return { items, nextPageToken: reply.nextPageToken };
  }

  /** Without its access list, which takes a further permission where fine-grained dataset ACLs are on. */
  findDataset(dataset: DatasetRef): Promise<DatasetResource | undefined> {
    return this.getDataset(dataset, "METADATA");
  }

  /** Also needs bigquery.datasets.getIamPolicy. */
  findDatasetWithAccess(dataset: DatasetRef): Promise<DatasetResource | undefined> {
    return this.getDataset(dataset, "FULL");
  }

  private getDataset(dataset: DatasetRef, datasetView: string): Promise<DatasetResource | undefined> {
    const request = { project: dataset.project, path: datasetPath(dataset), query: { datasetView } };
    return unlessStatus(404, this.rest.request(`look up dataset ${formatName(dataset)}`, request));
  }

  findTable(table: TableRef, wait: Pick<RestRequest, "isUrgent" | "signal"> = {}): Promise<TableResource | undefined> {
    const request = { project: table.project, path: tablePath(table), ...wait };
    return unlessStatus(404, this.rest.request(`look up table ${formatName(table)}`, request));
  }

  /** Those of the permissions that the caller holds on a table. */
  async heldOn(table: TableRef, permissions: string[]): Promise<string[]> {
    const path = `${tablePath(table)}:testIamPermissions`;
    const request = { method: "POST", project: table.project, path, body: { permissions } } as const;
    const operation = `test your permissions on ${formatName(table)}`;
    return (await this.rest.request<bigquery.ITestIamPermissionsResponse>(operation, request)).permissions ?? [];
  }

  async rowPolicies(table: TableRef): Promise<RowPolicy[]> {
    const operation = `read the row access policies of ${formatName(table)}`;
    const { project } = table;
    const path = `${tablePath(table)}/rowAccessPolicies`;
    const policies = await this.listRowPolicies(table);
    return Promise.all(
      policies.map(async ({ rowAccessPolicyReference, filterPredicate = "" }) => {
        const id = rowAccessPolicyReference?.policyId ?? "";
        const request = { method: "POST", project, path: `${path}/${id}:getIamPolicy`, body: {} } as const;
        const { bindings = [] } = await this.rest.request<bigquery.IPolicy>(operation, request);
        return { id, filter: filterPredicate, grantees: bindings.flatMap((binding) => binding.members ?? []) };
      }),
    );
  }

  /** Needs no right to read their grantees. */
  async hasRowPolicies(table: TableRef): Promise<boolean> {
    return (await this.listRowPolicies(table)).length > 0;
  }

  private listRowPolicies(table: TableRef): Promise<bigquery.IRowAccessPolicy[]> {
    const operation = `read the row access policies of ${formatName(table)}`;
    return allItems(async (pageToken) => {
      const request = { project: table.project, path: `${tablePath(table)}/rowAccessPolicies`, query: { pageToken } };
      const reply = await this.rest.request<bigquery.IListRowAccessPoliciesResponse>(operation, request);
      return { items: reply.rowAccessPolicies ?? [], nextPageToken: reply.nextPageToken };
    });
  }
}
