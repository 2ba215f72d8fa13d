// Where each resource's policy is stored, and what it inherits from.
import type { Datasets } from "../bigquery/datasets.ts";
import { findRoutine, storeRoutine } from "../bigquery/routines.ts";
import type { Warehouse } from "../bigquery/warehouse.ts";
import type { Binding } from "../host/iam.ts";
import type { ResourceManager } from "../resource-manager/resource-manager.ts";
import type { Storage } from "../storage/storage.ts";
import type { Level } from "./iam.ts";
import { BIGQUERY_PATH, bucketPath, emailOf, STORAGE_PATH } from "./names.ts";

export function containerLevel(manager: ResourceManager, name: string): Level | undefined {
  const kind = /^(projects|folders|organizations)\/[^/]+$/.exec(name)?.[1];
  if (!kind) return undefined;
  const container =
    kind === "organizations" ? undefined : manager[kind === "projects" ? "getProject" : "getFolder"](name);
  return {
    name: container?.projectId ? `projects/${container.projectId}` : name,
    parent: container?.parent,
    bindings: manager.getIamPolicy(name).bindings ?? [],
    replace: (bindings) => manager.setIamPolicy(name, { bindings }),
  };
}

/** Bucket names are public, so a missing bucket is "not found" to anyone. Objects have no policies of their own. */
export function storageLevel(storage: Storage, name: string): Level | undefined {
  const bucket = STORAGE_PATH.exec(name)?.[1];
  if (!bucket) return undefined;
  const { project, iamPolicy } = storage.getBucket(bucket);
  return {
    name: bucketPath(bucket),
    parent: `projects/${project}`,
    bindings: iamPolicy.bindings ?? [],
    replace: (bindings) => storage.setIamPolicy(bucket, { bindings }),
  };
}

export const BASIC_ROLES: Record<string, string> = {
  OWNER: "roles/bigquery.dataOwner",
  WRITER: "roles/bigquery.dataEditor",
  READER: "roles/bigquery.dataViewer",
};

type AccessEntry = Record<string, unknown>;

export function memberIn({ userByEmail, iamMember, specialGroup }: AccessEntry): string | undefined {
  if (typeof userByEmail !== "string") return (iamMember ?? specialGroup) as string | undefined;
  return `${userByEmail.endsWith(".gserviceaccount.com") ? "serviceAccount" : "user"}:${userByEmail}`;
}

function entryOf({ role, members, condition }: Binding): AccessEntry[] {
  const basic = Object.keys(BASIC_ROLES).find((key) => BASIC_ROLES[key] === role) ?? role;
  return members.map((member) => ({ role: basic, [keyOf(member)]: emailOf(member), ...(condition && { condition }) }));
}

function keyOf(member: string): string {
  if (emailOf(member) !== member) return "userByEmail";
  return member.includes(":") ? "iamMember" : "specialGroup";
}

/** A dataset's policy is its access list. */
export function datasetLevel(datasets: Datasets, name: string): Level | undefined {
  const [, projectId, datasetId, child] = BIGQUERY_PATH.exec(name) ?? [];
  if (!projectId || !datasetId || child) return undefined;
  const ref = { projectId, datasetId };
  const access = datasets.find(ref)?.properties.access ?? [];
  return {
    name,
    parent: `projects/${projectId}`,
    bindings: access.flatMap((entry) => {
      const [member, role] = [memberIn(entry), String(entry.role)];
      const condition = entry.condition as Binding["condition"];
      return member ? [{ role: BASIC_ROLES[role] ?? role, members: [member], ...(condition && { condition }) }] : [];
    }),
    replace: (bindings) => {
      const others = access.filter((entry) => !memberIn(entry));
      datasets.update(ref, { ...datasets.get(ref).properties, access: [...others, ...bindings.flatMap(entryOf)] });
    },
  };
}

/** The policy of a table or routine goes when it is deleted. Setting it does not count as a modification. */
export function objectLevel(warehouse: Warehouse, name: string): Level | undefined {
  const [, projectId = "", datasetId = "", kind, id = ""] = BIGQUERY_PATH.exec(name) ?? [];
  const ref = { projectId, datasetId, tableId: id, routineId: id };
  const table = kind === "table" ? warehouse.tables.find(ref) : undefined;
  const routine = kind === "routine" ? findRoutine(warehouse, ref) : undefined;
  if (!table && !routine) return undefined;
  return {
    name,
    parent: `projects/${projectId}/datasets/${datasetId}`,
    bindings: (table ?? routine)?.bindings ?? [],
    replace: (bindings) => {
      if (routine) storeRoutine(warehouse, ref, { ...routine, bindings });
      else warehouse.tables.setBindings(ref, bindings);
    },
  };
}
