import { z } from "zod";
import type { Host } from "../../context.ts";
import { DAY_MS } from "../../host/clock.ts";
import { notImplemented } from "../../host/errors.ts";
import { parseJson, type RestRequest } from "../../host/rest.ts";
import { validate } from "../../host/validate.ts";
import { bigQueryPath } from "../../iam/names.ts";
import { merge } from "../../storage/patch.ts";
import { type AccessEntry, admitAccess, shownAccess } from "../access.ts";
import { canonicalLocation, type Dataset, type DatasetRef } from "../datasets.ts";
import { bigQueryError } from "../errors.ts";
import type { Warehouse } from "../warehouse.ts";
import { datasetListItem, datasetResource, requireEtag, unlessEmpty } from "./resources.ts";

export const PROJECT = "/bigquery/v2/projects/:projectId";
export const DATASET = `${PROJECT}/datasets/:datasetId` as const;

const UNDELETED_STAYS_MS = 7 * DAY_MS;

const patchSchema = z.looseObject({ access: z.array(z.record(z.string(), z.unknown())).optional() });
const insertSchema = patchSchema.extend({
  datasetReference: z.object({ datasetId: z.string() }),
  location: z.string().transform(canonicalLocation).default("US"),
});

// As in an organization that has turned on fine-grained dataset ACLs, which asks for more.
const [GET, GET_ACCESS, SET_ACCESS] = [
  "bigquery.datasets.get",
  "bigquery.datasets.getIamPolicy",
  "bigquery.datasets.setIamPolicy",
];
const VIEW_NEEDS = { METADATA: [GET], ACL: [GET_ACCESS], FULL: [GET, GET_ACCESS] };
const getSchema = z.object({ datasetView: z.enum(["METADATA", "ACL", "FULL"]).default("FULL") });

export function datasetResourceName({ params }: { params: DatasetRef }): string {
  return `${params.projectId}.${params.datasetId}`;
}

export function serveDatasets({ rest, paging }: Host, warehouse: Warehouse): void {
  const { datasets, tables, settings, iam } = warehouse;
  const show = (dataset: Dataset, { accessPolicyVersion }: RestRequest["query"]): object => ({
    ...datasetResource(dataset),
    access: shownAccess(dataset.properties.access, accessPolicyVersion),
  });
  const admit = (
    location: string,
    before: AccessEntry[],
    after: AccessEntry[],
    query: RestRequest["query"],
  ): AccessEntry[] => admitAccess(warehouse, { location, before, after, version: query.accessPolicyVersion });
  const resource = datasetResourceName;

  rest.route("POST", `${PROJECT}/datasets`, {
    method: "bigquery.datasets.insert",
    resource: ({ params }) => params.projectId,
    handle: ({ params, body, caller, query }) => {
      const input = validate(insertSchema, parseJson(body));
      const ref = { ...params, ...input.datasetReference };
      if (input.access) iam.require(caller, bigQueryPath(params), SET_ACCESS);
      datasets.create(ref, { ...input, access: input.access && admit(input.location, [], input.access, query) });
      const creator = iam.memberOf(caller);
      if (creator && !input.access) iam.grant(creator, "roles/bigquery.dataOwner", bigQueryPath(ref));
      return show(datasets.get(ref), query);
    },
  });

  rest.route("GET", `${PROJECT}/datasets`, {
    method: "bigquery.datasets.list",
    resource: ({ params }) => params.projectId,
    handle: ({ params, query, caller }) => {
      if (query.filter) throw notImplemented("the filter of datasets.list");
      const unreachable = settings.unreachableLocations.map(canonicalLocation);
      function* visible(from: string | undefined): Generator<[string, Dataset]> {
        for (const dataset of datasets.list(params.projectId, from)) {
          const hidden = dataset.datasetId.startsWith("_") && query.all !== "true";
          if (hidden || unreachable.includes(dataset.properties.location)) continue;
          if (iam.allows(caller, bigQueryPath(dataset), GET)) yield [dataset.datasetId, dataset];
        }
      }
      const { items, nextPageToken } = paging.page({ size: query.maxResults, token: query.pageToken }, visible);
      return {
        kind: "bigquery#datasetList",
        datasets: unlessEmpty(items.map(datasetListItem)),
        nextPageToken,
        unreachable: unlessEmpty(unreachable),
      };
    },
  });

  rest.route("GET", DATASET, {
    method: "bigquery.datasets.get",
    resource,
    handle: ({ params, query, caller }) => {
      const { datasetView } = validate(getSchema, query);
      iam.require(caller, bigQueryPath(params), ...VIEW_NEEDS[datasetView]);
      return { ...show(datasets.get(params), query), ...(datasetView === "METADATA" && { access: undefined }) };
    },
  });

  rest.route("PATCH", DATASET, {
    method: "bigquery.datasets.patch",
    resource,
    handle: (request) => {
      const dataset = datasets.get(request.params);
      requireEtag(request, dataset);
      const { query } = request;
      const { access, ...metadata } = validate(patchSchema, parseJson(request.body));
      const patch = {
        ...(query.updateMode !== "UPDATE_ACL" && metadata),
        ...(query.updateMode !== "UPDATE_METADATA" && access && { access }),
      };
      if (patch.access) iam.require(request.caller, bigQueryPath(dataset), SET_ACCESS);
      const { location, access: before } = dataset.properties;
      if (patch.access) patch.access = admit(location, before, patch.access, query);
      return show(datasets.update(dataset, merge(dataset.properties, patch)), query);
    },
  });

  rest.route("DELETE", DATASET, {
    method: "bigquery.datasets.delete",
    resource,
    handle: ({ params, query, caller }) => {
      if (query.deleteContents === "true") iam.require(caller, bigQueryPath(params), "bigquery.tables.delete");
      const { routines, models, undeletedAt } = datasets.get(params);
      if (undeletedAt && warehouse.now() < undeletedAt + UNDELETED_STAYS_MS) {
        throw bigQueryError("invalid", "A dataset cannot be deleted for seven days after it was undeleted.");
      }
      if (query.deleteContents !== "true" && (routines.size + models.size > 0 || !tables.list(params).next().done)) {
        throw bigQueryError("resourceInUse", `Dataset ${params.projectId}:${params.datasetId} is still in use`);
      }
      datasets.delete(params);
    },
  });

  const undeleted = ({ params }: RestRequest<keyof DatasetRef>): DatasetRef => ({
    ...params,
    datasetId: customVerb(params.datasetId, "undelete"),
  });
  rest.route("POST", DATASET, {
    method: "bigquery.datasets.undelete",
    resource: (request) => resource({ params: undeleted(request) }),
    handle: (request) => show(datasets.undelete(undeleted(request)), {}),
  });
}

/** The id in a path segment such as `sales:undelete`. */
export function customVerb(segment: string, verb: string): string {
  if (!segment.endsWith(`:${verb}`)) throw notImplemented(`POST to ${segment}`);
  return segment.slice(0, -verb.length - 1);
}

/** A path segment such as `orders:getIamPolicy`. */
export function policyCall(segment: string): { id: string; verb: string } {
  const verb = /:(setIamPolicy|testIamPermissions)$/.exec(segment)?.[1] ?? "getIamPolicy";
  return { id: customVerb(segment, verb), verb };
}
