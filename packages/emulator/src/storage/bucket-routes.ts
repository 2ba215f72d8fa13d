import type { Context } from "../context.ts";
import { invalid } from "../host/errors.ts";
import { type IamPolicy, iamPolicy } from "../host/iam.ts";
import { parseJson, type RestRequest } from "../host/rest.ts";
import { validate } from "../host/validate.ts";
import { type Bucket, checkPreconditions } from "./model.ts";
import { preconditions, selectFields } from "./query.ts";
import { bucketResource } from "./resources.ts";

type Request = RestRequest<"bucket">;

function projectOf({ query }: RestRequest): string {
  if (!query.project) throw invalid("Required parameter: project");
  return query.project;
}

/** A new bucket is open to whoever has a basic role in its project. */
function defaultPolicy(project: string): IamPolicy {
  const [owners, readers] = [[`projectEditor:${project}`, `projectOwner:${project}`], [`projectViewer:${project}`]];
  return {
    bindings: ["Bucket", "Object"].flatMap((kind) => [
      { role: `roles/storage.legacy${kind}Owner`, members: owners },
      { role: `roles/storage.legacy${kind}Reader`, members: readers },
    ]),
  };
}

export function serveBuckets({ rest, paging, storage, iam }: Context): void {
  const current = ({ params, query }: Request): Bucket => {
    const bucket = storage.getBucket(params.bucket);
    checkPreconditions(bucket, preconditions(query));
    return bucket;
  };
  const policyOf = (request: Request): object => ({
    kind: "storage#policy",
    resourceId: `projects/_/buckets/${request.params.bucket}`,
    ...current(request).iamPolicy,
  });
  const resource = ({ params }: Request): string => params.bucket;

  rest.route("POST", "/storage/v1/b", {
    method: "storage.buckets.insert",
    resource: projectOf,
    handle: (request) => {
      const { name, ...settings } = parseJson(request.body);
      if (typeof name !== "string") throw invalid("Required field: name");
      const project = projectOf(request);
      const objectRetention =
        request.query.enableObjectRetention === "true" ? ({ mode: "Enabled" } as const) : undefined;
      if (objectRetention) iam.require(request.caller, `projects/${project}`, "storage.buckets.enableObjectRetention");
      storage.createBucket(name, { ...settings, project, objectRetention });
      storage.setIamPolicy(name, defaultPolicy(project));
      return bucketResource(storage.getBucket(name));
    },
  });
  rest.route("GET", "/storage/v1/b", {
    method: "storage.buckets.list",
    resource: projectOf,
    handle: (request) => {
      const { maxResults, pageToken, prefix = "" } = request.query;
      const buckets = storage.listBuckets(projectOf(request)).filter(({ name }) => name.startsWith(prefix));
      const { items: page, nextPageToken } = paging.pageByName({ size: maxResults, token: pageToken }, buckets);
      const items = page.map(bucketResource);
      return selectFields(request.query, { kind: "storage#buckets", nextPageToken, ...(items[0] && { items }) });
    },
  });
  rest.route("GET", "/storage/v1/b/:bucket", {
    method: "storage.buckets.get",
    resource,
    handle: (request) => selectFields(request.query, bucketResource(current(request))),
  });
  // `gcloud storage` asks for this before every copy.
  rest.route("GET", "/storage/v1/b/:bucket/storageLayout", {
    method: "storage.buckets.getStorageLayout",
    resource,
    handle: (request) => {
      const { name, location, locationType } = bucketResource(current(request)) as Record<string, string>;
      return { kind: "storage#storageLayout", bucket: name, location, locationType };
    },
  });
  rest.route("PATCH", "/storage/v1/b/:bucket", {
    method: "storage.buckets.patch",
    resource,
    handle: (request) => bucketResource(storage.patchBucket(current(request).name, parseJson(request.body))),
  });
  rest.route("POST", "/storage/v1/b/:bucket/lockRetentionPolicy", {
    method: "storage.buckets.lockRetentionPolicy",
    resource,
    handle: (request) => {
      if (!request.query.ifMetagenerationMatch) throw invalid("Required parameter: ifMetagenerationMatch");
      return bucketResource(storage.lockRetentionPolicy(current(request).name));
    },
  });
  rest.route("DELETE", "/storage/v1/b/:bucket", {
    method: "storage.buckets.delete",
    resource,
    handle: (request) => storage.deleteBucket(current(request).name),
  });
  rest.route("GET", "/storage/v1/b/:bucket/iam", {
    method: "storage.buckets.getIamPolicy",
    resource,
    handle: policyOf,
  });
  rest.route("PUT", "/storage/v1/b/:bucket/iam", {
    method: "storage.buckets.setIamPolicy",
    resource,
    handle: (request) => {
      storage.setIamPolicy(request.params.bucket, validate(iamPolicy, parseJson(request.body)));
      return policyOf(request);
    },
  });
}
