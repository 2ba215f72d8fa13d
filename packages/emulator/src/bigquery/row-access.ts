import { z } from "zod";
import { validate } from "../host/validate.ts";
import { emailOf } from "../iam/names.ts";
import type { TableRef } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import { tableName } from "./tables.ts";
import type { Warehouse } from "./warehouse.ts";

const policySchema = z.object({
  policyId: z.string().regex(/^\w{1,256}$/, "Use up to 256 letters, digits and underscores"),
  filterPredicate: z.string().min(1),
  grantees: z.array(z.string()).default([]),
});

export type RowAccessPolicyInput = z.input<typeof policySchema>;
export type RowAccessPolicy = z.output<typeof policySchema> & { createdAt: number };

function setPolicies({ tables, settings }: Warehouse, ref: TableRef, policies: RowAccessPolicy[] | undefined): void {
  const { modifiedAt } = tables.get(ref);
  tables.commit(ref, settings.quirks.policyKeepsModifiedTime ? { policies, modifiedAt } : { policies });
}

export function addPolicy(warehouse: Warehouse, ref: TableRef, input: unknown): RowAccessPolicy {
  const { tables, now, iam } = warehouse;
  const policy = { ...validate(policySchema, input), createdAt: now() };
  const { policies = [] } = tables.writable(ref);
  if (policies.some(({ policyId }) => policyId === policy.policyId)) {
    throw bigQueryError("duplicate", `Already Exists: Row access policy ${policy.policyId} on table ${tableName(ref)}`);
  }
  const unknown = policy.grantees.find((grantee) => iam.deletedMembers.has(grantee));
  if (unknown)
    throw bigQueryError(
      "invalid",
      `IAM setPolicy failed for RowAccessPolicy ${policy.policyId}: User ${emailOf(unknown)} does not exist.`,
    );
  setPolicies(warehouse, ref, [...policies, policy]);
  return policy;
}

export function getPolicy({ tables }: Warehouse, ref: TableRef, policyId: string): RowAccessPolicy {
  const policy = tables.get(ref).policies?.find((candidate) => candidate.policyId === policyId);
  if (!policy) throw bigQueryError("notFound", `Not found: Row access policy ${policyId} on table ${tableName(ref)}`);
  return policy;
}

export function deletePolicy(warehouse: Warehouse, ref: TableRef, policyId: string): void {
  const policy = getPolicy(warehouse, ref, policyId);
  setPolicies(
    warehouse,
    ref,
    warehouse.tables.get(ref).policies?.filter((other) => other !== policy),
  );
}

/** Unless IAM knows it as someone else, the caller `tagger#3` is the service account `tagger` of the host project. */
function callerMember({ hostProject, iam }: Warehouse, caller: string): string {
  return iam.memberOf(caller) ?? `serviceAccount:${caller.split("#")[0]}@${hostProject}.iam.gserviceaccount.com`;
}

export const callerEmail = (warehouse: Warehouse, caller: string): string => emailOf(callerMember(warehouse, caller));

export function grantedPolicies(
  warehouse: Warehouse,
  policies: readonly RowAccessPolicy[] | undefined,
  caller: string,
): RowAccessPolicy[] {
  const members = [callerMember(warehouse, caller), "allUsers", "allAuthenticatedUsers"];
  return policies?.filter(({ grantees }) => grantees.some((grantee) => members.includes(grantee))) ?? [];
}

export function seesAllRows(
  warehouse: Warehouse,
  policies: readonly RowAccessPolicy[] | undefined,
  caller: string,
): boolean {
  return (
    !policies?.length ||
    grantedPolicies(warehouse, policies, caller).some(({ filterPredicate }) =>
      /^[\s(]*true[\s)]*$/i.test(filterPredicate),
    )
  );
}

export function rowAccessDenied(ref: TableRef): Error {
  return bigQueryError(
    "accessDenied",
    `Access Denied: Table ${tableName(ref)}: User does not have full access to the table due to row access policies.`,
  );
}
