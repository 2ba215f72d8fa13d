import { InputError } from "../errors.ts";
import { type Findings, type Problem, readText, show } from "../input/problems.ts";
import { datasetName, formatName, parseResource, type TableRef } from "../names.ts";
import type { Policy } from "./policy.ts";
import { readLocation } from "./values.ts";

/** From a source (`*`, `project` or `project.dataset`) to projects, datasets and `gs://bucket/prefix/` folders. */
export type DestinationGrants = Map<string, string[]>;

/** What the operator allows, beyond the places that the fallback policy names. */
export interface AllowList {
  /** The projects in which jobs may run, besides a table's own. Terraform gives each a log sink. */
  operationProjects: string[];
  additionalDestinations: DestinationGrants;
}

/** Reads the Terraform variable additional_backup_destinations. */
export function readGrants(value: unknown, findings: Findings): DestinationGrants {
  const grants: DestinationGrants = new Map();
  const record = findings.record(value ?? {}, '{ "project.dataset" = ["backup-project", "gs://bucket/prefix/"] }');
  for (const [key, list] of Object.entries(record ?? {})) {
    const here = findings.at(key);
    const source = here.attempt(() => (key.trim() === "*" ? "*" : readProjectOrDataset(key)));
    const places = here.list(list).flatMap((place, index) => here.at(index).attempt(() => readPlace(place)) ?? []);
    if (source !== undefined) grants.set(source, [...(grants.get(source) ?? []), ...places]);
  }
  return grants;
}

function readPlace(value: unknown): string {
  const text = readText(value);
  return /^gs:\//i.test(text) ? readLocation(text) : readProjectOrDataset(text);
}

function readProjectOrDataset(text: string): string {
  const resource = parseResource(text);
  if (resource.table !== undefined) throw new InputError(`${show(text)} is a table. Write project or project.dataset.`);
  return formatName(resource);
}

/** What is wrong with where `policy` sends a table, whose own fallback policy is `fallback`. */
export function checkDestinations(allowList: AllowList, table: TableRef, policy: Policy, fallback: Policy): Problem[] {
  const source = datasetName(table);
  const granted = ["*", table.project, source].flatMap((key) => allowList.additionalDestinations.get(key) ?? []);
  const allowed = [snapshotDataset(fallback), fallback.export?.location, ...granted].filter(
    (each) => each !== undefined,
  );
  const problems: Problem[] = [];
  const refuse = (path: string, place: string, choices: string[]): void => {
    const choice = choices.length > 0 ? `Use ${choices.slice(0, 5).join(" or ")}, or ask` : "Ask";
    const grant = `additional_backup_destinations = { "${source}" = ["${place}"] }`;
    problems.push({
      path,
      message: `${place} is not an allowed destination for this table. ${choice} the operator to add ${grant}.`,
    });
  };

  const folders = allowed.filter((place) => place.startsWith("gs://"));
  const datasets = allowed.filter((place) => !place.startsWith("gs://"));
  const dataset = snapshotDataset(policy);
  if (dataset && !datasets.includes(dataset) && !datasets.includes(policy.storageProject)) {
    refuse("bq_snapshot_storage_dataset", dataset, datasets);
  }
  // Folders end in a slash, so a prefix is a whole number of segments.
  const location = policy.export?.location;
  if (location && !folders.some((folder) => location.startsWith(folder))) {
    refuse("gcs_snapshot_storage_location", location, folders);
  }

  const { operationProject = table.project } = policy;
  if (operationProject !== table.project && !allowList.operationProjects.includes(operationProject)) {
    problems.push({
      path: "backup_operation_project",
      message:
        `jobs may not run in ${operationProject}. Remove the field to run them in the table's project, ` +
        "or ask the operator to add the project to additional_backup_operation_projects.",
    });
  }
  return problems;
}

function snapshotDataset({ storageProject, snapshot }: Policy): string | undefined {
  return snapshot && formatName({ project: storageProject, dataset: snapshot.dataset });
}
