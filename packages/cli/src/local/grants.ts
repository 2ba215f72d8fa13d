// terraform/access.json, applied to the emulator.
import {
  AUTOLOADER,
  autoloadSettings,
  type Config,
  fallbackPolicies,
  formatName,
  STAGES,
  type Stage,
  stagingBucketCondition,
} from "@bqbm/core";
import { ApiError, type Emulator } from "@bqbm/emulator";
import { ACCESS, accountEmails, grantsAt, hostBuckets } from "@bqbm/operations/doctor/access";
import { grantPlacesOf } from "@bqbm/operations/doctor/places";
import { serviceOf } from "./provision.ts";

/** The member that an account of access.json is, such as "tagger" or "prune". */
export const memberOfAccount = (config: Config, account: string): string =>
  `serviceAccount:${accountEmails(config)[account]}`;

/** From now on the services and the autoloader may do only what they have been granted. */
export function enforceGrants({ iam }: Emulator, config: Config): void {
  for (const [role, permissions] of Object.entries(ACCESS.customRoles)) iam.roles.set(role, permissions);
  for (const stage of STAGES) iam.members.set(serviceOf(stage), memberOfAccount(config, stage));
  iam.members.set(AUTOLOADER.serviceName, memberOfAccount(config, "autoloader"));
}

/**
 * Makes the grants that Terraform and the scripts would.
 * @param done The places that have had theirs, and are left as they are. It is added to.
 */
export function grantAsDeployed(emulator: Emulator, config: Config, done = new Set<string>()): void {
  const grant = (resource: string, place: string, only?: string): void => {
    if (!done.has(`${place} ${resource}`)) grantAt(emulator, config, resource, place, only);
    done.add(`${place} ${resource}`);
  };
  const { project, autoload } = config;
  for (const [place, bucket] of Object.entries(hostBuckets(config))) grant(`gs://${bucket}`, place);
  for (const place of ["hostProject", "firestore"]) grant(`projects/${project}`, place);
  for (const stage of STAGES) grant(`projects/${project}/topics/${config.stages[stage].topic}`, `topic ${stage}`);
  if (autoload) {
    grant(`gs://${autoload.bucket}`, "autoloadBucket");
    const { environment, datasets } = autoloadSettings(project, autoload, {});
    grant(`projects/${environment.PROJECT_ID}`, "autoloadProject");
    for (const name of datasets.map(formatName).filter((each) => emulator.bigquery.hasDataset(each))) {
      grant(name, "autoloadDataset");
    }
  }
  const policies = fallbackPolicies(config.fallback).map(({ policy }) => policy);
  for (const { storageProject } of config.vault ? policies : []) {
    grant(`projects/${storageProject}`, "vaultSource");
    grant(`projects/${storageProject}`, "vaultStaging", stagingBucketCondition(storageProject));
  }
  for (const { resource, place } of grantPlacesOf(config, policies)) {
    try {
      grant(resource, place);
      const top = lineageOf(emulator, resource).findLast((level) => level.startsWith("folders/"));
      if (top && place.startsWith("data")) grant(top, "topFolder");
    } catch (error) {
      // A folder that has not been made yet.
      if (!(error instanceof ApiError)) throw error;
    }
  }
}

/** @param place One of access.json's, or "topic STAGE". */
function grantAt(emulator: Emulator, config: Config, resource: string, place: string, only?: string): void {
  const [kind = "", stage] = place.split(" ") as [string, Stage?];
  const owner = resource.startsWith("folders/") ? lineageOf(emulator, resource).at(-1) : resource;
  const definedIn = owner?.includes("/") && !owner.startsWith("gs:") ? owner : `projects/${config.project}`;
  const publishes = (account: string): boolean =>
    !stage || (ACCESS.grants[account] ?? []).some(({ topics }) => topics?.includes(stage));
  for (const { account, member, role, condition } of grantsAt(config, kind)) {
    if (account === "terraform" || !publishes(account)) continue;
    emulator.iam.grant(
      member,
      role.startsWith("roles/") ? role : `${definedIn}/roles/${role}`,
      resource,
      condition ?? only,
    );
  }
}

function lineageOf(emulator: Emulator, resource: string): string[] {
  if (resource.startsWith("organizations/")) return [resource];
  const { resourceManager } = emulator;
  const isFolder = resource.startsWith("folders/");
  const { parent } = isFolder ? resourceManager.getFolder(resource) : resourceManager.getProject(resource);
  return [resource, ...lineageOf(emulator, parent)];
}
