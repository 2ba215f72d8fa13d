// What each API call needs. Where that depends on the request's body or on a job's work, the handler asks.
import type { Call } from "../host/gate.ts";
import type { Storage } from "../storage/storage.ts";
import type { Iam } from "./iam.ts";
import { bucketPath, dottedPath, objectPath } from "./names.ts";

/** A call that is not listed needs the permission of its own name. */
const PERMISSIONS: Record<string, string[]> = {
  "bigquery.datasets.get": [],
  "bigquery.datasets.list": [],
  "bigquery.datasets.undelete": ["bigquery.datasets.create", "bigquery.datasets.get"],
  "bigquery.jobs.cancel": [],
  "bigquery.jobs.get": [],
  "bigquery.jobs.getQueryResults": [],
  "bigquery.jobs.query": ["bigquery.jobs.create"],
  "bigquery.readsessions.batch": [],
  "bigquery.readsessions.create": ["bigquery.tables.getData"],
  "bigquery.readsessions.getData": [],
  "bigquery.rowAccessPolicies.delete": ["bigquery.rowAccessPolicies.delete", "bigquery.rowAccessPolicies.setIamPolicy"],
  "bigquery.rowAccessPolicies.insert": [
    "bigquery.rowAccessPolicies.create",
    "bigquery.rowAccessPolicies.setIamPolicy",
    "bigquery.tables.getData",
  ],
  "bigquery.tabledata.insertAll": ["bigquery.tables.updateData"],
  "bigquery.tabledata.list": ["bigquery.tables.getData"],
  "bigquery.tables.delete": [],
  "firestore.documents.commit": ["datastore.entities.create", "datastore.entities.update"],
  "firestore.documents.get": ["datastore.entities.get"],
  "logging.entries.list": ["logging.logEntries.list"],
  "storage.buckets.lockRetentionPolicy": ["storage.buckets.update"],
  "storage.objects.copy": ["storage.objects.get"],
  "storage.objects.rewrite": ["storage.objects.get"],
};

function permissionsFor(method: string): string[] {
  if (method.endsWith(".testIamPermissions")) return [];
  if (method.startsWith("bigquery.writestreams.")) return ["bigquery.tables.updateData"];
  return PERMISSIONS[method] ?? [method.replace(/insert$/, "create").replace(/patch$/, "update")];
}

function resourceOf({ method, resource }: Call): string {
  if (method.startsWith("bigquery.routines.")) return dottedPath(resource).replace("/tables/", "/routines/");
  if (method.startsWith("bigquery.")) return dottedPath(resource);
  if (/^storage\.buckets\.(insert|list)$/.test(method)) return `projects/${resource}`;
  if (!method.startsWith("storage.")) return resource.replace(/,.*|\/documents\/.*/s, "") || "organizations/1";
  const [bucket = "", ...path] = resource.split("/");
  return path.length === 0 || method.endsWith(".list") ? bucketPath(bucket) : objectPath(bucket, path.join("/"));
}

export function authorizeCall(iam: Iam, storage: Storage, call: Call): void {
  const { caller, method } = call;
  if (!iam.memberOf(caller)) return;
  iam.require(caller, resourceOf(call), ...permissionsFor(method));
  if (!method.startsWith("storage.objects.") || method.endsWith(".list")) return;
  const [bucket = "", ...path] = call.resource.split("/");
  const exists = storage.findObject(bucket, path.join("/"));
  if (method.endsWith(".insert") && exists) iam.require(caller, resourceOf(call), "storage.objects.delete");
  // Google does not document who may learn that an object is missing. Here it is those who could list it.
  if (method.endsWith(".get") && !exists) iam.require(caller, bucketPath(bucket), "storage.objects.list");
}
