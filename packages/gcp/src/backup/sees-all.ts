// An export leaves out the rows that its caller may not see, and masks what is masked for it, and still succeeds.
import {
  accountOf,
  allColumns,
  type BackupPlan,
  CloudError,
  hiddenRowsRefusal,
  Refusal,
  type RowPolicy,
  type TableRef,
} from "@bqbm/core";
import { listRows } from "../bigquery/table-data.ts";
import type { Cloud } from "../cloud.ts";
import { unlessStatus } from "../errors.ts";

type Where = Pick<BackupPlan, "project" | "location">;

/** A table that is gone has none. */
export async function rowPoliciesOf({ cloud }: { cloud: Cloud }, table: TableRef): Promise<RowPolicy[]> {
  return (await unlessStatus(404, cloud.tables.rowPolicies(table))) ?? [];
}

/** @throws Refusal, with the grant to make, unless the real caller sees every row and every true value. */
export async function checkSeesAll(
  { cloud, caller }: { cloud: Cloud; caller(where: Where): Promise<string> },
  table: TableRef,
  plan: Where & Pick<BackupPlan, "contents">,
  rowPolicies: RowPolicy[],
): Promise<void> {
  const hiddenRows = rowPolicies.length > 0 && hiddenRowsRefusal(table, rowPolicies, await caller(plan));
  if (hiddenRows) throw hiddenRows;
  const columns = allColumns(plan.contents.definition.schema.fields);
  const guarded = columns.find(({ column }) => column.policyTags ?? column.dataPolicies);
  if (!guarded) return;
  // Listing a row is refused to a masked reader.
  await listRows(cloud.bigquery, table, 1).catch(async (error: unknown) => {
    if (error instanceof CloudError && error.status === 400) {
      throw new Refusal(
        "maskingUnknown",
        `BigQuery does not list its rows, as under fine-grained DML, so nothing shows whether an export would mask ` +
          `columns such as "${guarded.path}". Give it the backup_method "BigQuery Snapshot", or turn fine-grained DML off.`,
        { cause: error },
      );
    }
    if (!(error instanceof CloudError) || error.reason !== "accessDenied") throw error;
    throw new Refusal(
      "maskedColumn",
      `${accountOf(await caller(plan))} may not read the true values of guarded columns such as "${guarded.path}". ` +
        "Grant it roles/datacatalog.categoryFineGrainedReader on their taxonomy.",
    );
  });
}
