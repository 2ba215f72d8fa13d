import { CloudError, formatName, type TableRef } from "@bqbm/core";
import { unlessStatus } from "../errors.ts";
import { type BigQueryRest, expiryOf, type TableResource, tablePath } from "./rest.ts";
import { TablesApi } from "./tables.ts";

const MAX_ROUNDS = 4;

/**
 * Changes when a table expires, without undoing a change that someone makes at the same moment.
 * @param change From the present expiry to the new one, in epoch ms; undefined is "never".
 * @returns The expiry that BigQuery then has, or undefined when there is no such table.
 */
export async function changeExpiry(
  rest: BigQueryRest,
  ref: TableRef,
  change: (expiresAt: number | undefined) => number | undefined,
): Promise<{ expiresAt: number | undefined } | undefined> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const table = await new TablesApi(rest).findTable(ref);
    // A table that has taken the name is not ours to change.
    if (!table?.snapshotDefinition) return undefined;
    const present = expiryOf(table);
    const expiresAt = change(present);
    if (expiresAt === present) return { expiresAt };
    const body = { expirationTime: expiresAt === undefined ? null : String(expiresAt) };
    const request = { method: "PATCH", project: ref.project, path: tablePath(ref), body, etag: table.etag } as const;
    const patch = rest.request<TableResource>(`change the expiry of ${formatName(ref)}`, request);
    const patched = await unlessStatus(404, unlessStatus(412, patch));
    if (patched) return { expiresAt: expiryOf(patched) };
  }
  throw new CloudError(`Others keep changing ${formatName(ref)}.`, "transient", 412, "conditionNotMet");
}
