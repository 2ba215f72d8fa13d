// Which of access.json's places each project and folder is.

import { type Config, compileScope, fallbackPolicies, type Policy, storageProjectsOf } from "@bqbm/core";
import type { Account } from "./access.ts";

export interface GrantPlace {
  /** "projects/ID" or "folders/NUMBER". */
  resource: string;
  place: string;
  /** The accounts that need their grants there today. The scripts make the others' too. */
  accounts: readonly Account[];
}

function workersFor({ snapshot, export: exported }: Policy): Account[] {
  return [
    "upkeep",
    ...(snapshot ? (["snapshoter_bq"] as const) : []),
    ...(exported ? (["snapshoter_gcs", "tagger"] as const) : []),
  ];
}

const project = (id: string, place: string, accounts: readonly Account[] = []): GrantPlace => ({
  resource: `projects/${id}`,
  place,
  accounts,
});

/** @param isInUse False for a policy that no table is under, whose places may have their grants but need none. */
function placesOfPolicy(policy: Policy, isInUse: boolean): GrantPlace[] {
  const accounts = isInUse ? workersFor(policy) : [];
  const jobs = policy.operationProject ? [project(policy.operationProject, "operationProject", accounts)] : [];
  return [project(policy.storageProject, "storageProject", accounts), ...jobs];
}

/** @param inUse The policies that some table is under. */
export function grantPlacesOf(config: Config, inUse: Policy[]): GrantPlace[] {
  const readers: Account[] = ["dispatcher", "configurator", ...new Set(inUse.flatMap(workersFor))];
  const sources = config.schedulers.flatMap(({ trigger }) => {
    const scope = compileScope(trigger.scope);
    const { folders, projects, datasets, tables } = scope.roots;
    const ids = [
      ...projects.filter((id) => !scope.excludesProject(id)),
      ...[...datasets, ...tables].map((ref) => ref.project),
    ];
    return [
      ...folders.map((folder) => ({ resource: `folders/${folder}`, place: "dataFolder", accounts: readers })),
      ...ids.map((id) => project(id, "dataProject", readers)),
    ];
  });
  return [
    ...sources,
    ...inUse.flatMap((policy) => placesOfPolicy(policy, true)),
    ...fallbackPolicies(config.fallback).flatMap(({ policy }) => placesOfPolicy(policy, false)),
    ...config.operationProjects.map((id) => project(id, "operationProject")),
    ...storageProjectsOf(config).map((id) => project(id, "storageProject")),
  ];
}
