import { type AccessEntry, type DatasetRef, formatName, groupBy, type ResourceRef } from "@bqbm/core";
import type bigquery from "@google-cloud/bigquery/build/src/types.js";
import { unlessStatus } from "../errors.ts";
import { ACCESS_POLICY_VERSION, accessEntriesOf, DefinitionsApi, grantablePath } from "./definitions.ts";
import { type BigQueryRest, datasetPath, type RestRequest } from "./rest.ts";

/** A dataset, or a routine or a table of any type in it. */
export interface Securable extends DatasetRef {
  on: "dataset" | "table" | "routine";
  table?: string;
}

/** Who may use something. On a table or routine, each entry has a `role` and an `iamMember`. */
export interface AccessList {
  entries: AccessEntry[];
  etag?: string;
}

type Resource = Record<string, unknown>;

const pathOf = ({ on, table = "", ...dataset }: Securable): string =>
  on === "dataset" ? datasetPath(dataset) : grantablePath(dataset, { on, name: table });

function referenceOf({ on, project, dataset, table }: Securable): Resource {
  const own = on === "dataset" ? {} : { [`${on}Id`]: table };
  return { [`${on}Reference`]: { projectId: project, datasetId: dataset, ...own } };
}

export const entriesOfBindings = (bindings: bigquery.IBinding[] = []): AccessEntry[] =>
  bindings.flatMap(({ role, members = [], condition }) =>
    members.map((iamMember) => ({ role, iamMember, ...(condition && { condition }) })),
  );

/** Calls that read and change datasets, views, routines and their access, all alike. */
export class DefinitionEdits {
  constructor(private readonly rest: BigQueryRest) {}

  find(ref: Securable): Promise<Resource | undefined> {
    const query = ref.on === "dataset" ? { datasetView: "METADATA" } : {};
    return unlessStatus(404, this.call("look up", ref, { query }));
  }

  /** @returns undefined if the name is taken. */
  insert(ref: Securable, resource: Resource): Promise<Resource | undefined> {
    const path = pathOf(ref).replace(/\/[^/]+$/, "");
    return unlessStatus(
      409,
      this.call("create", ref, { method: "POST", path, body: { ...resource, ...referenceOf(ref) } }),
    );
  }

  /** Of a view or routine. What `resource` leaves out is removed. */
  replace(ref: Securable, resource: Resource, etag: string | undefined): Promise<Resource> {
    return this.call("replace", ref, { method: "PUT", body: { ...resource, ...referenceOf(ref) }, etag });
  }

  /** Of a view or dataset. A null removes that property. */
  patch(ref: Securable, changes: Resource): Promise<Resource> {
    const query =
      ref.on === "dataset" ? { updateMode: "UPDATE_METADATA", accessPolicyVersion: ACCESS_POLICY_VERSION } : {};
    return this.call("update", ref, { method: "PATCH", query, body: changes });
  }

  async drop(ref: Securable): Promise<void> {
    await unlessStatus(404, this.call("delete", ref, { method: "DELETE" }));
  }

  /** @returns False when BigQuery no longer has it. True also if it is there already. */
  async undelete(dataset: DatasetRef): Promise<boolean> {
    const request = { method: "POST", path: `${datasetPath(dataset)}:undelete`, body: {} } as const;
    const call = unlessStatus(409, this.call("undelete", { ...dataset, on: "dataset" }, request));
    return (
      (await unlessStatus(
        404,
        call.then(() => true),
      )) ?? false
    );
  }

  /** @returns undefined if there is no such thing. */
  async access(ref: Securable): Promise<AccessList | undefined> {
    if (ref.on === "dataset") {
      const dataset = await new DefinitionsApi(this.rest).findDataset(ref);
      return dataset && { entries: accessEntriesOf(dataset), etag: dataset.etag };
    }
    const request = { method: "POST", path: `${pathOf(ref)}:getIamPolicy`, body: {} } as const;
    const policy = await unlessStatus(404, this.call<bigquery.IPolicy>("read the grants on", ref, request));
    return policy && { entries: entriesOfBindings(policy.bindings), etag: policy.etag };
  }

  /** @returns False if someone has changed the list since `etag`. */
  async setAccess(ref: Securable, { entries, etag }: AccessList): Promise<boolean> {
    const bindings = [...groupBy(entries, ({ role, condition }) => JSON.stringify([role, condition])).values()].map(
      (same) => ({ role: same[0].role, condition: same[0].condition, members: same.map(({ iamMember }) => iamMember) }),
    );
    const query = { updateMode: "UPDATE_ACL", accessPolicyVersion: ACCESS_POLICY_VERSION };
    const request: Partial<RestRequest> =
      ref.on === "dataset"
        ? { method: "PATCH", query, body: { access: entries }, etag }
        : { method: "POST", path: `${pathOf(ref)}:setIamPolicy`, body: { policy: { bindings, etag } } };
    return (await unlessStatus(409, unlessStatus(412, this.call("set the access to", ref, request)))) !== undefined;
  }

  private call<T = Resource>(verb: string, ref: Securable & ResourceRef, request: Partial<RestRequest>): Promise<T> {
    return this.rest.request<T>(`${verb} ${formatName(ref)}`, { project: ref.project, path: pathOf(ref), ...request });
  }
}
