// Resources under the names that IAM gives them, and each service's words for a refusal.
import { ApiError } from "../host/errors.ts";

export const bucketPath = (bucket: string): string => `projects/_/buckets/${bucket}`;
export const objectPath = (bucket: string, name: string): string => `${bucketPath(bucket)}/objects/${name}`;

export const STORAGE_PATH = /^projects\/_\/buckets\/([^/]+)(?:\/objects\/(.*))?$/s;
export const BIGQUERY_PATH = /^projects\/([^/]+)(?:\/datasets\/([^/]+)(?:\/(table|routine)s\/([^/]+))?)?$/;

const DOTTED_NAME = /^((?:[\w-]+\.[a-z]+:)?[^.]+)(?:\.([^.]+))?(?:\.(.+))?$/;

/** Of a project, dataset or table. Decorators play no part. */
export function bigQueryPath(ref: { projectId: string; datasetId?: string; tableId?: string }): string {
  const { projectId, datasetId, tableId } = ref;
  const table = tableId ? `/tables/${tableId.replace(/[$@:].*/, "")}` : "";
  return `projects/${projectId}${datasetId ? `/datasets/${datasetId}${table}` : ""}`;
}

/** "project", "project.dataset" or "project.dataset.table", where the project may be "example.com:project". */
export function dottedPath(name: string): string {
  const [, projectId = "", datasetId, tableId] = DOTTED_NAME.exec(name) ?? [];
  return bigQueryPath({ projectId, datasetId, tableId });
}

/** Also takes "gs://bucket" and dotted names, as people write them. */
export function resourcePath(name: string): string {
  if (name.startsWith("gs://")) return bucketPath(name.slice("gs://".length));
  return name.includes("/") ? name : dottedPath(name);
}

export const emailOf = (member: string): string => member.replace(/^(user|serviceAccount):/, "");

export function refusal(member: string, permission: string, resource: string): ApiError {
  const [, bucket, object] = STORAGE_PATH.exec(resource) ?? [];
  if (permission.startsWith("storage.")) {
    const [kind, name] = bucket
      ? [`Storage ${object === undefined ? "bucket" : "object"}`, `gs://${bucket}/${object ?? ""}`]
      : ["project", resource];
    const access = `${emailOf(member)} does not have ${permission} access to the Google Cloud ${kind}.`;
    const denial = `Permission '${permission}' denied on resource '${name}' (or it may not exist).`;
    return new ApiError(403, "forbidden", `${access} ${denial}`);
  }
  const [, project, dataset, , table] = BIGQUERY_PATH.exec(resource) ?? [];
  if (!permission.startsWith("bigquery.") || !project) {
    const message = `Permission '${permission}' denied on resource '${resource}' (or it may not exist).`;
    return new ApiError(403, "accessDenied", message);
  }
  const [kind, name] = table ? ["Table", `${project}:${dataset}.${table}`] : ["Dataset", `${project}:${dataset}`];
  const message = dataset
    ? `${kind} ${name}: Permission ${permission} denied on ${kind.toLowerCase()} ${name} (or it may not exist).`
    : `Project ${project}: User does not have ${permission} permission in project ${project}.`;
  return new ApiError(403, "accessDenied", `Access Denied: ${message}`);
}
