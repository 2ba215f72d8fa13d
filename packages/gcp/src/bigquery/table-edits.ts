import { isDeepStrictEqual } from "node:util";
import {
  type DatasetRef,
  type ExistingTable,
  formatName,
  type RowPolicy,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import { unlessStatus } from "../errors.ts";
import { ACCESS_POLICY_VERSION, DefinitionsApi } from "./definitions.ts";
import {
  type BigQueryRest,
  type DatasetResource,
  datasetPath,
  expiryOf,
  type TableResource,
  tablePath,
  toTableReference,
} from "./rest.ts";
import { TablesApi } from "./tables.ts";

export const existingTable = (table: TableResource, rowPolicies: RowPolicy[]): ExistingTable => ({
  type: table.type ?? "",
  rows: table.numRows,
  hasStreamingBuffer: table.streamingBuffer !== undefined,
  modifiedAt: Number(table.lastModifiedTime),
  expiresAt: expiryOf(table),
  definition: tableDefinitionSchema.parse(table),
  rowPolicies,
});

/** Calls that change datasets and tables. Each can be repeated. */
export class TableEdits {
  readonly tables: TablesApi;

  constructor(private readonly rest: BigQueryRest) {
    this.tables = new TablesApi(rest);
  }

  /** What the rules for writing need to know of a table, or undefined if there is none. */
  async inspect(ref: TableRef): Promise<ExistingTable | undefined> {
    const table = await this.tables.findTable(ref);
    return table && existingTable(table, table.type === "TABLE" ? await this.tables.rowPolicies(ref) : []);
  }

  /** Only the project's owners and the creator get access: by default its viewers could read whatever is put there. */
  async createDataset(ref: DatasetRef, location: string, settings: object = {}): Promise<void> {
    const { project, dataset } = ref;
    const operation = `create dataset ${formatName(ref)}`;
    const body = { ...settings, datasetReference: { projectId: project, datasetId: dataset }, location };
    const query = { accessPolicyVersion: ACCESS_POLICY_VERSION };
    const insert = this.rest.request<DatasetResource>(operation, { method: "POST", project, path: "datasets", body });
    const created = (await unlessStatus(409, insert)) ?? (await new DefinitionsApi(this.rest).findDataset(ref));
    // One that is in use is not ours to change.
    if ((await this.tables.listTables(ref)).items.length > 0) return;
    const access = created?.access?.filter(({ specialGroup = "" }) => !/^project(Read|Writ)ers$/.test(specialGroup));
    await this.rest.request(operation, { method: "PATCH", project, path: datasetPath(ref), query, body: { access } });
  }

  /** Deletes a dataset and all that is in it. */
  async dropDataset(ref: DatasetRef): Promise<void> {
    const { project } = ref;
    const request = { method: "DELETE", project, path: datasetPath(ref), query: { deleteContents: true } } as const;
    await unlessStatus(404, this.rest.request(`delete dataset ${formatName(ref)}`, request));
  }

  /** Creates a table unless it exists, and takes off a partition expiry that it inherits from its dataset. */
  async create(ref: TableRef, properties: object): Promise<void> {
    const { project } = ref;
    const body = { ...properties, tableReference: toTableReference(ref) };
    const request = { method: "POST", project, path: `${datasetPath(ref)}/tables`, body } as const;
    const insert = this.rest.request<TableResource>(`create table ${formatName(ref)}`, request);
    const table = (await unlessStatus(409, insert)) ?? (await this.tables.findTable(ref));
    if (table?.timePartitioning?.expirationMs) await this.setPartitionExpiry(ref, table.timePartitioning, null);
  }

  /** A null in `changes` removes that property. */
  patch(ref: TableRef, changes: object): Promise<TableResource> {
    const request = { method: "PATCH", project: ref.project, path: tablePath(ref), body: changes } as const;
    return this.rest.request(`update table ${formatName(ref)}`, request);
  }

  async setPartitionExpiry(ref: TableRef, partitioning: object, expirationMs: string | null): Promise<void> {
    await this.patch(ref, { timePartitioning: { ...partitioning, expirationMs } });
  }

  async drop(ref: TableRef): Promise<void> {
    const request = { method: "DELETE", project: ref.project, path: tablePath(ref) } as const;
    await unlessStatus(404, this.rest.request(`delete table ${formatName(ref)}`, request));
  }

  /** Makes `wanted` the table's row access policies. New ones come first, since a table without any is open to all. */
  async setRowPolicies(ref: TableRef, wanted: RowPolicy[], present: RowPolicy[]): Promise<void> {
    const { project } = ref;
    const operation = `set the row access policies of ${formatName(ref)}`;
    const path = `${tablePath(ref)}/rowAccessPolicies`;
    const add = async ({ id, filter, grantees }: RowPolicy): Promise<void> => {
      const rowAccessPolicyReference = { ...toTableReference(ref), policyId: id };
      const body = { rowAccessPolicyReference, filterPredicate: filter, grantees };
      await unlessStatus(409, this.rest.request(operation, { method: "POST", project, path, body }));
    };
    const [missing, stale] = [policiesNotIn(present, wanted), policiesNotIn(wanted, present)];
    const isRewritten = ({ id }: RowPolicy): boolean => stale.some((policy) => policy.id === id);
    for (const policy of missing) if (!isRewritten(policy)) await add(policy);
    for (const { id } of stale) {
      const query = { force: wanted.length === 0 };
      await unlessStatus(
        404,
        this.rest.request(operation, { method: "DELETE", project, path: `${path}/${id}`, query }),
      );
    }
    for (const policy of missing) if (isRewritten(policy)) await add(policy);
  }
}

/** Those of `policies` that `known` lacks, or has in another form. */
export function policiesNotIn(known: RowPolicy[], policies: RowPolicy[]): RowPolicy[] {
  const form = ({ id, filter, grantees }: RowPolicy): unknown => [id, filter, grantees.toSorted()];
  return policies.filter((policy) => !known.some((other) => isDeepStrictEqual(form(other), form(policy))));
}
