import { hash } from "node:crypto";
import { z } from "zod";
import type { Host } from "../../context.ts";
import { notImplemented } from "../../host/errors.ts";
import type { Page } from "../../host/paging.ts";
import { parseJson, type RestRequest } from "../../host/rest.ts";
import { validate } from "../../host/validate.ts";
import { admitPolicy, policyResource } from "../access.ts";
import { bigQueryError } from "../errors.ts";
import type { Jobs } from "../jobs/jobs.ts";
import {
  createRoutine,
  deleteRoutine,
  getRoutine,
  parseRoutine,
  type Routine,
  type RoutineRef,
  storeRoutine,
  updateRoutine,
} from "../routines.ts";
import { checkRoutine } from "../sql/validation.ts";
import type { Warehouse } from "../warehouse.ts";
import { DATASET, datasetResourceName, policyCall } from "./datasets.ts";
import { unlessEmpty } from "./resources.ts";

const ROUTINE = `${DATASET}/routines/:routineId` as const;
const insertSchema = z.looseObject({ routineReference: z.object({ routineId: z.string() }) });

const resource = ({ params }: { params: RoutineRef }): string =>
  `${datasetResourceName({ params })}.${params.routineId}`;
const etagOf = ({ modifiedAt, definition }: Routine): string =>
  hash("md5", JSON.stringify([modifiedAt, definition]), "base64");

function listItem({ projectId, datasetId, routineId }: RoutineRef, routine: Routine): object {
  return {
    etag: etagOf(routine),
    routineReference: { projectId, datasetId, routineId },
    routineType: routine.definition.routineType,
    language: routine.definition.language,
    creationTime: String(routine.createdAt),
    lastModifiedTime: String(routine.modifiedAt),
  };
}

const show = (ref: RoutineRef, routine: Routine): object => ({ ...listItem(ref, routine), ...routine.definition });

export function serveRoutines({ rest, paging }: Host, warehouse: Warehouse, jobs: Jobs): void {
  const { datasets } = warehouse;
  const page = <T>(all: Map<string, T>, { query }: RestRequest, item: (id: string, value: T) => object): Page<object> =>
    paging.page({ size: query.maxResults, token: query.pageToken }, (from = "") =>
      [...all]
        .filter(([id]) => id >= from)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([id, value]): [string, object] => [id, item(id, value)]),
    );

  rest.route("POST", `${DATASET}/routines`, {
    method: "bigquery.routines.insert",
    resource: datasetResourceName,
    handle: async ({ params, body, caller }) => {
      const input = validate(insertSchema, parseJson(body));
      const ref = { ...params, ...input.routineReference };
      const definition = parseRoutine(input);
      await checkRoutine(jobs.dryRunIn(ref, caller), definition);
      return show(ref, createRoutine(warehouse, ref, definition));
    },
  });

  rest.route("GET", `${DATASET}/routines`, {
    method: "bigquery.routines.list",
    resource: datasetResourceName,
    handle: (request) => {
      const { params, query } = request;
      if (query.readMask || query.filter) throw notImplemented("the readMask and filter of routines.list");
      const { items, nextPageToken } = page(datasets.get(params).routines, request, (routineId, routine) =>
        listItem({ ...params, routineId }, routine),
      );
      return { routines: unlessEmpty(items), nextPageToken };
    },
  });

  rest.route("GET", ROUTINE, {
    method: "bigquery.routines.get",
    resource,
    handle: ({ params }) => show(params, getRoutine(warehouse, params)),
  });

  rest.route("PUT", ROUTINE, {
    method: "bigquery.routines.update",
    resource,
    handle: async ({ params, body, caller, headers }) => {
      const definition = parseRoutine(parseJson(body));
      await checkRoutine(jobs.dryRunIn(params, caller), definition);
      const before = getRoutine(warehouse, params);
      if (headers["if-match"] && headers["if-match"] !== etagOf(before)) {
        throw bigQueryError("conditionNotMet", "Precondition check failed.");
      }
      if (before.definition.routineType !== definition.routineType) {
        throw bigQueryError("invalid", "Cannot change the type of a routine.");
      }
      return show(params, updateRoutine(warehouse, params, definition));
    },
  });

  rest.route("DELETE", ROUTINE, {
    method: "bigquery.routines.delete",
    resource,
    handle: ({ params }) => deleteRoutine(warehouse, params),
  });

  const target = ({ params }: RestRequest<keyof RoutineRef>): RoutineRef => ({
    ...params,
    routineId: policyCall(params.routineId).id,
  });
  rest.route("POST", ROUTINE, {
    method: ({ params }) => `bigquery.routines.${policyCall(params.routineId).verb}`,
    resource: (request) => resource({ params: target(request) }),
    handle: (request) => {
      const routine = getRoutine(warehouse, target(request));
      const { verb } = policyCall(request.params.routineId);
      if (verb === "testIamPermissions") throw notImplemented("routines.testIamPermissions");
      if (verb === "getIamPolicy") return policyResource(routine.bindings);
      const bindings = admitPolicy(warehouse, parseJson(request.body), routine.bindings);
      return policyResource(storeRoutine(warehouse, target(request), { ...routine, bindings }).bindings);
    },
  });

  rest.route("GET", `${DATASET}/models`, {
    method: "bigquery.models.list",
    resource: datasetResourceName,
    handle: (request) => {
      const { items, nextPageToken } = page(datasets.get(request.params).models, request, (modelId, model) => ({
        modelReference: { ...request.params, modelId },
        ...model,
      }));
      return { models: unlessEmpty(items), nextPageToken };
    },
  });
}
