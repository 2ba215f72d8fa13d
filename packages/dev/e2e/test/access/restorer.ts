import { EXPORT_BUCKET, SNAPSHOTS } from "../../src/index.ts";

export const ANN = "user:ann@example.com";

/** The grants of the table in docs/reference/access.md. */
export function asRestorer(deployment) {
  const { iam } = deployment.emulator;
  iam.roles.set(
    "snapshotReader",
    ["tables.get", "tables.getData", "tables.restoreSnapshot", "rowAccessPolicies.list"].map(
      (name) => `bigquery.${name}`,
    ),
  );
  const grants = {
    [`gs://${deployment.config.buckets.catalog}`]: ["roles/storage.objectViewer", "roles/storage.objectCreator"],
    shop: ["roles/bigquery.jobUser"],
    "shop.sales": ["roles/bigquery.dataOwner"],
    [SNAPSHOTS]: ["snapshotReader"],
    [`gs://${EXPORT_BUCKET}`]: ["roles/storage.objectViewer", "roles/storage.legacyBucketReader"],
  };
  for (const [on, roles] of Object.entries(grants)) for (const role of roles) iam.grant(ANN, role, on);
  return deployment.as(ANN);
}
