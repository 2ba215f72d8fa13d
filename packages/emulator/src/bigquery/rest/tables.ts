import { z } from "zod";
import type { Host } from "../../context.ts";
import { isoTime } from "../../host/clock.ts";
import { parseJson, type RestRequest } from "../../host/rest.ts";
import { validate } from "../../host/validate.ts";
import { bigQueryPath } from "../../iam/names.ts";
import { merge } from "../../storage/patch.ts";
import { admitPolicy, policyResource } from "../access.ts";
import { authorizeGuards } from "../column-access.ts";
import { type Definition, fieldsOf, parseDefinition, type TableRef } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import type { Jobs } from "../jobs/jobs.ts";
import { requireUsableKey } from "../keys.ts";
import { type Requester, requireDelete } from "../permissions.ts";
import { addPolicy, deletePolicy, getPolicy, type RowAccessPolicy } from "../row-access.ts";
import { readSource, splitDestination } from "../sources.ts";
import { checkView } from "../sql/validation.ts";
import type { TableState } from "../tables.ts";
import type { Warehouse } from "../warehouse.ts";
import { customVerb, DATASET, datasetResourceName, policyCall } from "./datasets.ts";
import { requireEtag, tableListItem, tableResource, unlessEmpty } from "./resources.ts";

export const TABLE = `${DATASET}/tables/:tableId` as const;
const POLICIES = `${TABLE}/rowAccessPolicies` as const;

const insertSchema = z.looseObject({ tableReference: z.object({ tableId: z.string() }) });
const questionSchema = z.strictObject({ permissions: z.array(z.string()) });
const policyInsertSchema = z.looseObject({ rowAccessPolicyReference: z.object({ policyId: z.string() }) });

export function tableResourceName({ params }: { params: TableRef }): string {
  return `${datasetResourceName({ params })}.${params.tableId}`;
}

const resource = tableResourceName;

/** What a new definition takes beyond the call's own permission. */
function authorizeSent(requester: Requester, ref: TableRef, sent: Definition, present: Definition = {}): void {
  if (sent.encryptionConfiguration?.kmsKeyName !== present.encryptionConfiguration?.kmsKeyName)
    requireUsableKey(requester, ref.projectId, sent.encryptionConfiguration);
  authorizeGuards(requester, ref, fieldsOf(sent), fieldsOf(present));
}

export function serveTables({ rest, paging }: Host, warehouse: Warehouse, jobs: Jobs): void {
  const { datasets, tables } = warehouse;
  const show = ({ projectId, datasetId, tableId }: TableRef, state: TableState, view?: string): object => {
    const ref = { projectId, datasetId, tableId };
    return tableResource(ref, state, datasets.get(ref).properties.location, view);
  };

  rest.route("POST", `${DATASET}/tables`, {
    method: "bigquery.tables.insert",
    resource: datasetResourceName,
    handle: async ({ params, body, caller }) => {
      const input = validate(insertSchema, merge({}, parseJson(body)));
      const ref = { ...params, ...input.tableReference };
      if (input.schema && (input.view || input.materializedView)) {
        throw bigQueryError("invalid", "Schema field shouldn't be used as input with a view");
      }
      const definition = parseDefinition(input);
      authorizeSent({ warehouse, caller }, ref, definition);
      return show(ref, tables.create(ref, await checkView(jobs.dryRunIn(ref, caller), definition)));
    },
  });

  rest.route("GET", `${DATASET}/tables`, {
    method: "bigquery.tables.list",
    resource: datasetResourceName,
    handle: ({ params, query }) => {
      function* entries(from: string | undefined): Generator<[string, object]> {
        for (const [tableId, state] of tables.list(params, from))
          yield [tableId, tableListItem({ ...params, tableId }, state)];
      }
      const { items, nextPageToken } = paging.page({ size: query.maxResults, token: query.pageToken }, entries);
      return { kind: "bigquery#tableList", tables: unlessEmpty(items), nextPageToken };
    },
  });

  rest.route("GET", TABLE, {
    method: "bigquery.tables.get",
    resource,
    handle: ({ params, query, caller }) => {
      const { state, partitions } = readSource(warehouse, params, caller);
      return show(params, { ...state, partitions }, query.view);
    },
  });

  const update = async (request: RestRequest<keyof TableRef>, base: (state: TableState) => object): Promise<object> => {
    const { params, caller, body } = request;
    const changes = parseJson(body);
    const merged = (): unknown => merge(base(tables.get(params)), changes);
    const checked = changes.view
      ? await checkView(jobs.dryRunIn(params, caller), parseDefinition(merged()))
      : undefined;
    requireEtag(request, tables.get(params));
    authorizeSent({ warehouse, caller }, params, parseDefinition(merged()), tables.get(params).definition);
    return show(params, tables.update(params, checked ?? merged()));
  };

  rest.route("PATCH", TABLE, {
    method: "bigquery.tables.patch",
    resource,
    handle: (request) => update(request, ({ definition }) => definition),
  });

  rest.route("PUT", TABLE, {
    method: "bigquery.tables.update",
    resource,
    handle: (request) => update(request, () => ({})),
  });

  const target = ({ params }: RestRequest<keyof TableRef>): TableRef => ({
    ...params,
    tableId: policyCall(params.tableId).id,
  });
  rest.route("POST", TABLE, {
    method: ({ params }) => `bigquery.tables.${policyCall(params.tableId).verb}`,
    resource: (request) => resource({ params: target(request) }),
    handle: (request) => {
      const { bindings } = tables.get(target(request));
      const { verb } = policyCall(request.params.tableId);
      if (verb === "testIamPermissions") {
        const { permissions } = validate(questionSchema, parseJson(request.body));
        return { permissions: warehouse.iam.held(request.caller, bigQueryPath(target(request)), permissions) };
      }
      if (verb === "getIamPolicy") return policyResource(bindings);
      const admitted = admitPolicy(warehouse, parseJson(request.body), bindings);
      return policyResource(tables.setBindings(target(request), admitted).bindings);
    },
  });

  rest.route("DELETE", TABLE, {
    method: "bigquery.tables.delete",
    resource,
    handle: ({ params, caller }) => {
      const { ref, partition } = splitDestination(params);
      requireDelete({ warehouse, caller }, ref);
      tables.delete(ref, partition);
    },
  });
}

export function serveRowAccessPolicies({ rest, paging }: Host, warehouse: Warehouse): void {
  const show = (ref: TableRef, { policyId, filterPredicate, createdAt }: RowAccessPolicy): object => ({
    rowAccessPolicyReference: { ...ref, policyId },
    filterPredicate,
    creationTime: isoTime(createdAt),
    lastModifiedTime: isoTime(createdAt),
  });

  rest.route("POST", POLICIES, {
    method: "bigquery.rowAccessPolicies.insert",
    resource,
    handle: ({ params, body }) => {
      const input = validate(policyInsertSchema, parseJson(body));
      return show(params, addPolicy(warehouse, params, { ...input, ...input.rowAccessPolicyReference }));
    },
  });

  rest.route("GET", POLICIES, {
    method: "bigquery.rowAccessPolicies.list",
    resource,
    handle: ({ params, query }) => {
      const policies = (warehouse.tables.get(params).policies ?? []).toSorted((a, b) =>
        a.policyId < b.policyId ? -1 : 1,
      );
      const { items, nextPageToken } = paging.page({ size: query.pageSize, token: query.pageToken }, (from = "") =>
        policies
          .filter(({ policyId }) => policyId >= from)
          .map((policy): [string, object] => [policy.policyId, show(params, policy)]),
      );
      return { rowAccessPolicies: unlessEmpty(items), nextPageToken };
    },
  });

  rest.route("DELETE", `${POLICIES}/:policyId`, {
    method: "bigquery.rowAccessPolicies.delete",
    resource,
    handle: ({ params }) => deletePolicy(warehouse, params, params.policyId),
  });

  rest.route("POST", `${POLICIES}/:policyId`, {
    method: "bigquery.rowAccessPolicies.getIamPolicy",
    resource,
    handle: ({ params }) => {
      const { grantees } = getPolicy(warehouse, params, customVerb(params.policyId, "getIamPolicy"));
      return {
        version: 1,
        bindings: unlessEmpty(grantees) && [{ role: "roles/bigquery.filteredDataViewer", members: grantees }],
      };
    },
  });
}
