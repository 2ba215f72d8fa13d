import type { Context } from "../context.ts";
import { bucketPath } from "../iam/names.ts";

/** testIamPermissions on buckets. */
export function servePermissionTests({ rest, storage, iam }: Context): void {
  rest.route("GET", "/storage/v1/b/:bucket/iam/testPermissions", {
    method: "storage.buckets.testIamPermissions",
    resource: ({ params }) => params.bucket,
    handle: ({ params, caller, queryAll }) => {
      const { name } = storage.getBucket(params.bucket);
      return { permissions: iam.held(caller, bucketPath(name), queryAll("permissions")) };
    },
  });
}
