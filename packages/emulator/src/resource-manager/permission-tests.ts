import { z } from "zod";
import type { BigQuery } from "../bigquery/bigquery.ts";
import { bigQueryError } from "../bigquery/errors.ts";
import { customVerb } from "../bigquery/rest/datasets.ts";
import { TABLE, tableResourceName } from "../bigquery/rest/tables.ts";
import type { Context } from "../context.ts";
import { parseJson } from "../host/rest.ts";
import { validate } from "../host/validate.ts";
import { bigQueryPath, bucketPath } from "../iam/names.ts";

const question = z.strictObject({ permissions: z.array(z.string()) });

/** testIamPermissions on buckets and tables. */
export function servePermissionTests({ rest, storage, iam }: Context, bigquery: BigQuery): void {
  rest.route("GET", "/storage/v1/b/:bucket/iam/testPermissions", {
    method: "storage.buckets.testIamPermissions",
    resource: ({ params }) => params.bucket,
    handle: ({ params, caller, queryAll }) => {
      const { name } = storage.getBucket(params.bucket);
      return { permissions: iam.held(caller, bucketPath(name), queryAll("permissions")) };
    },
  });
  rest.route("POST", TABLE, {
    method: "bigquery.tables.testIamPermissions",
    resource: tableResourceName,
    handle: ({ params, caller, body }) => {
      const table = { ...params, tableId: customVerb(params.tableId, "testIamPermissions") };
      if (!bigquery.findTable(table)) throw bigQueryError("notFound", `Not found: Table ${table.tableId}`);
      const { permissions } = validate(question, parseJson(body));
      return { permissions: iam.held(caller, bigQueryPath(table), permissions) };
    },
  });
}
