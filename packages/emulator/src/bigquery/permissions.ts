import { bigQueryPath } from "../iam/names.ts";
import type { TableRef } from "./definition.ts";
import type { Job } from "./jobs/jobs.ts";
import { callerEmail } from "./row-access.ts";
import type { Warehouse } from "./warehouse.ts";

export interface Requester {
  warehouse: Warehouse;
  caller: string;
}

/** @param verbs Such as "getData", for bigquery.tables.getData. "create" is asked of the dataset. */
export function requireOnTable({ warehouse, caller }: Requester, ref: TableRef, ...verbs: string[]): void {
  for (const verb of verbs) {
    const resource = bigQueryPath(verb === "create" ? { ...ref, tableId: undefined } : ref);
    warehouse.iam.require(caller, resource, `bigquery.tables.${verb}`);
  }
}

/** A snapshot has a permission of its own for this. */
export function requireDelete(requester: Requester, ref: TableRef): void {
  const state = requester.warehouse.tables.find(ref);
  const mayDeleteSnapshots = (): boolean =>
    requester.warehouse.iam.held(requester.caller, bigQueryPath(ref), ["bigquery.tables.deleteSnapshot"]).length > 0;
  const isSnapshot = state ? state.definition.snapshotDefinition : mayDeleteSnapshots();
  requireOnTable(requester, ref, isSnapshot ? "deleteSnapshot" : "delete");
}

/** One's own job needs only the right to create jobs. */
export function requireOnJob({ warehouse, caller }: Requester, job: Job, verb: "get" | "update"): Job {
  const isOwn = callerEmail(warehouse, job.caller) === callerEmail(warehouse, caller);
  warehouse.iam.require(caller, `projects/${job.projectId}`, `bigquery.jobs.${isOwn ? "create" : verb}`);
  return job;
}
