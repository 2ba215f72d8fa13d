// Dropping a table ends the grants on it. While a target is made anew, its grants wait on its safety snapshot, where
// a later process finds them if this one is killed.
import { type AccessEntry, formatName, Refusal, type TableRef } from "@bqbm/core";
import { DefinitionEdits, type SnapshotRecord } from "@bqbm/gcp";
import type { TableWork } from "./table-work.ts";

const keyOf = ({ role, iamMember, condition }: AccessEntry): string => JSON.stringify([role, iamMember, condition]);

/** Adds the grants on one table to another. @returns False if there are none. */
export async function copyGrants(work: TableWork, from: TableRef, to: TableRef): Promise<boolean> {
  const edits = new DefinitionEdits(work.rest);
  const source = await edits.access({ ...from, on: "table" });
  // IAM refuses a new grant to a member who has been deleted.
  const wanted = (source?.entries ?? []).filter(({ iamMember }) => !String(iamMember).startsWith("deleted:"));
  if (wanted.length === 0) return false;
  const present = await edits.access({ ...to, on: "table" });
  const entries = new Map([...(present?.entries ?? []), ...wanted].map((entry) => [keyOf(entry), entry]));
  if (await edits.setAccess({ ...to, on: "table" }, { entries: [...entries.values()], etag: present?.etag }))
    return true;
  throw new Refusal("conditionNotMet", `Someone else is changing the grants on ${formatName(to)}. Try again.`);
}

/** The snapshots lose the grants, or a member who is later taken off the table could still read its old rows. */
export async function returnGrants(work: TableWork, saved: SnapshotRecord[]): Promise<void> {
  for (const { place } of saved) {
    if (!(await copyGrants(work, place.table, work.options.target))) continue;
    await new DefinitionEdits(work.rest).setAccess({ ...place.table, on: "table" }, { entries: [] });
  }
}
