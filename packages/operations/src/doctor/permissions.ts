// What the caller of one process lacks. Each permission is tested where it is used: a project's owner has the rights
// on tables and objects through each dataset and bucket, so a test on the project would deny them.

import { formatName, groupBy, isForeseen, type TableRef } from "@bqbm/core";
import { type Cloud, type IamReader, unlessStatus } from "@bqbm/gcp";
import { CALLS_AT_ONCE } from "@bqbm/recovery";
import pMap from "p-map";
import { whoAmI } from "../caller.ts";
import { bindingCommand } from "./bindings.ts";
import { type DoctorFinding, someOf } from "./report.ts";

/** Permissions that the caller lacks, and the role that holds them. */
export interface Lack {
  /** "projects/ID", "folders/NUMBER" or "gs://BUCKET". */
  grantOn: string;
  role: string;
  permissions: string[];
  /** Where they were found missing. */
  on: string;
}

/** A predefined role that holds each permission that is tested on the host project. */
const HOST_ROLES = {
  "storage.buckets.list": "roles/storage.admin",
  "storage.buckets.create": "roles/storage.admin",
  "bigquery.datasets.create": "roles/bigquery.user",
  "bigquery.jobs.create": "roles/bigquery.user",
};
export type HostPermission = keyof typeof HOST_ROLES;
export const HOST_PERMISSIONS = Object.keys(HOST_ROLES) as HostPermission[];
/** The others are for `init` alone. */
export const TO_RUN: HostPermission[] = ["bigquery.jobs.create", "storage.buckets.list"];

/** No narrower predefined role may list row access policies, without which a backup might silently lack rows. */
export const SOURCE_ROLE = "roles/bigquery.dataOwner";
const ON_SOURCE = [
  ...["get", "getData", "getIamPolicy", "createSnapshot", "export"].map((verb) => `bigquery.tables.${verb}`),
  "bigquery.rowAccessPolicies.list",
];
const ON_BUCKET = [
  "storage.buckets.get",
  ...["create", "delete", "get", "list"].map((verb) => `storage.objects.${verb}`),
];

const without = (wanted: string[], held: string[]): string[] => wanted.filter((each) => !held.includes(each));

export async function lacksOnProject(iam: IamReader, project: string, wanted: HostPermission[]): Promise<Lack[]> {
  const grantOn = `projects/${project}`;
  const missing = without(wanted, await iam.heldOn(grantOn, wanted)) as HostPermission[];
  return missing.map((each) => ({ grantOn, role: HOST_ROLES[each], permissions: [each], on: project }));
}

export async function lacksOnBuckets(cloud: Cloud, buckets: string[]): Promise<Lack[]> {
  const test = async (bucket: string): Promise<Lack> => {
    const held = (await unlessStatus(404, cloud.storage.heldOn(bucket, ON_BUCKET))) ?? ON_BUCKET;
    const on = `gs://${bucket}`;
    return { grantOn: on, role: "roles/storage.admin", permissions: without(ON_BUCKET, held), on };
  };
  return (await pMap(buckets, test, { concurrency: CALLS_AT_ONCE })).filter(({ permissions }) => permissions[0]);
}

/** @param samples One table of each dataset. */
export async function lacksOnSources(cloud: Cloud, samples: TableRef[]): Promise<Lack[]> {
  const test = async (table: TableRef): Promise<Lack> => {
    const held = (await unlessStatus(404, cloud.tables.heldOn(table, ON_SOURCE))) ?? ON_SOURCE;
    const permissions = without(ON_SOURCE, held);
    return { grantOn: `projects/${table.project}`, role: SOURCE_ROLE, permissions, on: formatName(table) };
  };
  return (await pMap(samples, test, { concurrency: CALLS_AT_ONCE })).filter(({ permissions }) => permissions[0]);
}

/** One finding for each grant to make. */
export async function permissionFindings(cloud: Cloud, lacks: Lack[]): Promise<DoctorFinding[]> {
  if (lacks.length === 0) return [];
  // Asking takes a query, which may be among what is missing.
  const member = await whoAmI({ cloud }).catch((error: unknown) => {
    if (!isForeseen(error)) throw error;
    return "user:YOUR_EMAIL";
  });
  return [...groupBy(lacks, ({ grantOn, role }) => `${grantOn} ${role}`).values()].map((group) => {
    const permissions = [...new Set(group.flatMap((lack) => lack.permissions))].join(", ");
    return {
      severity: "fault",
      reason: "missingPermission",
      subject: group[0].grantOn,
      message: `You lack ${permissions} on ${someOf(group.map(({ on }) => on))}.`,
      fix: bindingCommand("add", { resource: group[0].grantOn, role: group[0].role, member }),
    };
  });
}
