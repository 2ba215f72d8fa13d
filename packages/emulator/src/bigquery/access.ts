// A dataset's access list, and the IAM policies of tables and routines.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Binding, iamPolicy } from "../host/iam.ts";
import { validate } from "../host/validate.ts";
import { BASIC_ROLES, memberIn } from "../iam/hierarchy.ts";
import type { DatasetRef } from "./datasets.ts";
import type { TableRef } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import { findRoutine, type RoutineRef } from "./routines.ts";
import type { Warehouse } from "./warehouse.ts";

const MAX_AUTHORIZED = 2500;
const GRANTEES = ["userByEmail", "groupByEmail", "domain", "specialGroup", "iamMember", "view", "routine", "dataset"];

export type AccessEntry = Record<string, unknown>;

/** The view, routine or dataset that an entry authorizes. */
export function authorizedIn(entry: AccessEntry): (DatasetRef & Partial<TableRef & RoutineRef>) | undefined {
  return (entry.view ?? entry.routine ?? (entry.dataset as { dataset?: object } | undefined)?.dataset) as DatasetRef;
}

/** Below version 3, a conditional entry is shown without its condition, under a role that does not exist. */
export function shownAccess(access: AccessEntry[], version: string | undefined): AccessEntry[] {
  if (version === "3") return access;
  return access.map(({ condition, ...entry }) =>
    condition
      ? { ...entry, role: `${entry.role}_withcond_${hash("md5", JSON.stringify(condition)).slice(0, 20)}` }
      : entry,
  );
}

interface AccessWrite {
  location: string;
  before: AccessEntry[];
  after: AccessEntry[];
  version: string | undefined;
}

/** @returns The list as Google stores it: each entry once, and the three basic roles under their old names. */
export function admitAccess(warehouse: Warehouse, { location, before, after, version }: AccessWrite): AccessEntry[] {
  if (version !== "3" && [...before, ...after].some(({ condition }) => condition)) {
    throw bigQueryError("invalid", "An access list with conditions needs accessPolicyVersion=3.");
  }
  const entries = [...new Map(after.map(canonical).map((entry) => [JSON.stringify(entry), entry])).values()];
  for (const entry of entries) {
    if (!before.some((other) => isDeepStrictEqual(other, entry))) admitEntry(warehouse, entry, location);
  }
  if (!entries.some(({ role }) => role === "OWNER")) {
    throw bigQueryError("invalid", "No owners specified. A dataset must have at least one owner.");
  }
  if (entries.filter(authorizedIn).length > MAX_AUTHORIZED) {
    throw bigQueryError("invalid", `A dataset can have at most ${MAX_AUTHORIZED} authorized resources.`);
  }
  return entries;
}

function canonical(entry: AccessEntry): AccessEntry {
  const role = Object.keys(BASIC_ROLES).find((name) => BASIC_ROLES[name] === entry.role);
  return role && !entry.condition ? { ...entry, role } : entry;
}

function admitEntry(warehouse: Warehouse, entry: AccessEntry, location: string): void {
  const refuse = (why: string): Error =>
    bigQueryError("invalid", `Invalid access entry ${JSON.stringify(entry)}: ${why}`);
  if (GRANTEES.filter((key) => entry[key]).length !== 1) throw refuse(`it needs one of ${GRANTEES.join(", ")}.`);
  const authorized = authorizedIn(entry);
  if (!authorized) {
    if (typeof entry.role !== "string" || entry.role.includes("_withcond_")) throw refuse("it needs a valid role.");
    requireMember(warehouse, memberIn(entry) ?? `group:${entry.groupByEmail}`);
    return;
  }
  if (entry.condition) throw refuse("an authorized resource takes no condition.");
  if (entry.role && !entry.routine) throw refuse("an authorized view or dataset takes no role.");
  const { view, materializedView } =
    (entry.view ? warehouse.tables.find(authorized as TableRef) : undefined)?.definition ?? {};
  const exists = entry.view
    ? (view ?? materializedView)
    : entry.dataset || findRoutine(warehouse, authorized as RoutineRef);
  const dataset = warehouse.datasets.find(authorized);
  if (!dataset || !exists) throw refuse("the resource was not found.");
  if (dataset.properties.location !== location) throw refuse("the resource is in another location.");
}

function requireMember({ iam }: Warehouse, member: string): void {
  if (!member.startsWith("deleted:") && !iam.deletedMembers.has(member)) return;
  throw bigQueryError("invalid", `IAM setPolicy failed: ${member.replace(":", " ")} does not exist.`);
}

export function policyResource(bindings: readonly Binding[] = []): object {
  const etag = hash("md5", JSON.stringify(bindings), "base64");
  return bindings.length > 0 ? { version: 1, etag, bindings } : { etag };
}

const setPolicySchema = z.object({ policy: iamPolicy.extend({ etag: z.string().optional() }) });

/** The bindings that a setIamPolicy request on a table or routine leaves. */
export function admitPolicy(warehouse: Warehouse, request: unknown, before: readonly Binding[] = []): Binding[] {
  const { etag, bindings = [] } = validate(setPolicySchema, request).policy;
  if (etag && etag !== (policyResource(before) as { etag: string }).etag) {
    throw bigQueryError("duplicate", "There were concurrent policy changes. Please retry the whole read-modify-write.");
  }
  if (bindings.some(({ condition }) => condition)) {
    throw bigQueryError("invalid", "A policy on a table or routine takes no conditions.");
  }
  const known = new Set(before.flatMap(({ members }) => members));
  for (const member of bindings.flatMap(({ members }) => members)) {
    if (!known.has(member)) requireMember(warehouse, member);
  }
  return bindings.filter(({ members }) => members.length > 0);
}
