// Whether a project can be the host, and what it holds already.
import { catalogBucketOf, InputError, Refusal } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { findVariables, refuseDeployment, type StoredVariables } from "../config/stored.ts";
import { MADE_BY_INIT } from "./defaults.ts";
import { isTaken } from "./destinations.ts";

export interface Host {
  buckets: string[];
  catalogLocation?: string;
  stored?: StoredVariables;
}

/** @throws InputError if Cloud Storage would refuse the catalog's name, by which every command finds the settings. */
export function requireUsableName(project: string): void {
  if (!/[:.]|^goog|g[o0]{2}gle/.test(project)) return;
  throw new InputError(
    `${project} cannot be the host project: its buckets are named after it, and a bucket's name cannot hold a domain ` +
      'or "google", or start with "goog". Give --project another one. That can still back this one up.',
  );
}

/** @throws Refusal if Terraform looks after the project, or the catalog's name is someone else's. */
export async function inspectHost(cloud: Cloud): Promise<Host> {
  const { project } = cloud.connection;
  const buckets = await cloud.storage.bucketNames(project, "");
  const catalog = catalogBucketOf(project);
  if (buckets.includes(catalog)) {
    const stored = await findVariables(cloud);
    refuseDeployment(stored);
    return { buckets, stored, catalogLocation: (await cloud.storage.findBucket(catalog))?.location };
  }
  if (await isTaken(cloud, catalog)) {
    throw new Refusal(
      "bucketTaken",
      `Nothing was changed: gs://${catalog} belongs to another project, and every command finds the settings by that ` +
        "name. Give --project another host project.",
    );
  }
  // A catalog beside it would keep Terraform from seeing that there is a deployment to take over.
  const policies = `${project}-bq-backup-manager-policies`;
  const found = buckets.includes(policies) ? await cloud.storage.findBucket(policies) : undefined;
  if (found && found.labels?.["created-by"] !== MADE_BY_INIT["created-by"]) {
    throw new InputError(
      `Nothing was changed: gs://${policies} belongs to a Terraform deployment, perhaps of the original Java tool. ` +
        "Take it over with terraform apply (docs/moving-from-the-original.md), or give --project another host project.",
    );
  }
  return { buckets };
}

/** What sets our buckets' names apart from a stranger's: nothing, unless one of the plain names is taken. */
export async function chooseSuffix(cloud: Cloud, host: Host, namesWith: (suffix: string) => string[]): Promise<string> {
  for (const suffix of ["", "2", "3", "4"]) {
    const absent = namesWith(suffix).filter((name) => !host.buckets.includes(name));
    if (!(await Promise.all(absent.map((name) => isTaken(cloud, name)))).includes(true)) return suffix;
  }
  throw new Refusal(
    "bucketTaken",
    "Other projects hold every name that our buckets could have. Give --project another host project.",
  );
}
