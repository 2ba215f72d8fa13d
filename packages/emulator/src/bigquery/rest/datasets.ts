import { z } from "zod";
import type { Host } from "../../context.ts";
import { notImplemented } from "../../host/errors.ts";
import { parseJson, type RestRequest } from "../../host/rest.ts";
import { validate } from "../../host/validate.ts";
import { bigQueryPath } from "../../iam/names.ts";
import { merge } from "../../storage/patch.ts";
import { canonicalLocation, type Dataset, type DatasetRef } from "../datasets.ts";
import { bigQueryError } from "../errors.ts";
import type { Warehouse } from "../warehouse.ts";
import { datasetListItem, datasetResource, requireEtag, unlessEmpty } from "./resources.ts";

export const PROJECT = "/bigquery/v2/projects/:projectId";
export const DATASET = `${PROJECT}/datasets/:datasetId` as const;

const insertSchema = z.looseObject({ datasetReference: z.object({ datasetId: z.string() }) });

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

export function serveDatasets({ rest, paging }: Host, { datasets, tables, settings, iam }: Warehouse): void {
  const resource = datasetResourceName;

  rest.route("POST", `${PROJECT}/datasets`, {
    method: "bigquery.datasets.insert",
    resource: ({ params }) => params.projectId,
    handle: ({ params, body, caller }) => {
      const input = validate(insertSchema, parseJson(body));
      const ref = { ...params, ...input.datasetReference };
      if (input.access) iam.require(caller, bigQueryPath(params), SET_ACCESS);
      datasets.create(ref, input);
      const creator = iam.memberOf(caller);
      if (creator && !input.access) iam.grant(creator, "roles/bigquery.dataOwner", bigQueryPath(ref));
      return datasetResource(datasets.get(ref));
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
      return { ...datasetResource(datasets.get(params)), ...(datasetView === "METADATA" && { access: undefined }) };
    },
  });

  rest.route("PATCH", DATASET, {
    method: "bigquery.datasets.patch",
    resource,
    handle: (request) => {
      const dataset = datasets.get(request.params);
      requireEtag(request, dataset);
      const patch = parseJson(request.body);
      if (patch.access) iam.require(request.caller, bigQueryPath(dataset), SET_ACCESS);
      return datasetResource(datasets.update(dataset, merge(dataset.properties, patch)));
    },
  });

  rest.route("DELETE", DATASET, {
    method: "bigquery.datasets.delete",
    resource,
    handle: ({ params, query, caller }) => {
      if (query.deleteContents === "true") iam.require(caller, bigQueryPath(params), "bigquery.tables.delete");
      if (query.deleteContents !== "true" && !tables.list(params).next().done) {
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
    handle: (request) => datasetResource(datasets.undelete(undeleted(request))),
  });
}

/** The id in a path segment such as `sales:undelete`. */
export function customVerb(segment: string, verb: string): string {
  if (!segment.endsWith(`:${verb}`)) throw notImplemented(`POST to ${segment}`);
  return segment.slice(0, -verb.length - 1);
}
