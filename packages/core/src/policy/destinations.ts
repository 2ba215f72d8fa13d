import { InputError } from "../errors.ts";
import { type Findings, type Problem, readText, show } from "../input/problems.ts";
import { datasetName, formatName, parseResource, type TableRef } from "../names.ts";
import { type FallbackPolicy, fallbackPolicies } from "./fallback.ts";
import { hasPlaceholder, locationNamedBy, placeIn, policyIn, sampleOf } from "./location.ts";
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
  if (/^gs:\//i.test(text)) return readLocation(text);
  const sample = readProjectOrDataset(sampleOf(text));
  if (!hasPlaceholder(text)) return sample;
  const [, start = "", dataset = ""] = /^([^{]*)[.:]([^.:]*)$/.exec(text.replaceAll("`", "")) ?? [];
  if (start === parseResource(sample).project) return `${start}.${dataset}`;
  throw new InputError(`${show(text)} has {location} in its project. It may stand in a dataset's or a bucket's name.`);
}

function readProjectOrDataset(text: string): string {
  const resource = parseResource(text);
  if (resource.table !== undefined) throw new InputError(`${show(text)} is a table. Write project or project.dataset.`);
  return formatName(resource);
}

const destinationsOf = (policy: Policy): string[] =>
  [snapshotDataset(policy), policy.export?.location].filter((place) => place !== undefined);

function allowedPlaces({ additionalDestinations }: AllowList, table: TableRef, fallback: Policy): string[] {
  const granted = ["*", table.project, datasetName(table)].flatMap((key) => additionalDestinations.get(key) ?? []);
  return [...destinationsOf(fallback), ...granted];
}

/** Whether knowing the table's location could make `checkDestinations` allow a policy that it refuses without. */
export function needsLocation(allowList: AllowList, table: TableRef, policy: Policy, fallback: Policy): boolean {
  return (
    [...destinationsOf(policy), ...allowedPlaces(allowList, table, fallback)].some(hasPlaceholder) &&
    checkDestinations(allowList, table, policy, fallback).length > 0
  );
}

/**
 * What is wrong with where a policy sends a table, whose own fallback policy is `fallback`.
 * @param tableLocation Without it, only what is allowed in every location passes.
 */
export function checkDestinations(
  allowList: AllowList,
  table: TableRef,
  typed: Policy,
  fallback: Policy,
  tableLocation?: string,
): Problem[] {
  const source = datasetName(table);
  const policy = tableLocation ? policyIn(typed, tableLocation) : typed;
  const allowed = allowedPlaces(allowList, table, fallback).map((place) =>
    tableLocation ? placeIn(place, tableLocation) : place,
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

type OperatorSettings = AllowList & { fallback: FallbackPolicy };

interface NamedPlaces {
  places: string[];
  certain: Set<string>;
  buckets: Set<string>;
  projects: string[];
}

// Every export asks, and there may be thousands of overrides.
const namedPlaces = new WeakMap<FallbackPolicy, NamedPlaces>();

function placesNamedBy({ fallback, additionalDestinations }: OperatorSettings): NamedPlaces {
  const known = namedPlaces.get(fallback);
  if (known) return known;
  const policies = fallbackPolicies(fallback);
  const granted = [...additionalDestinations.values()].flat();
  const placesOf = (some: typeof policies): Set<string> =>
    new Set([...some.flatMap(({ policy }) => destinationsOf(policy)), ...granted]);
  const places = [...placesOf(policies)];
  const projects = [
    ...policies.map(({ policy }) => policy.storageProject),
    ...granted.filter((place) => !place.startsWith("gs://")).map((place) => parseResource(sampleOf(place)).project),
  ];
  const named = {
    places,
    certain: placesOf(policies.filter(({ isCertain }) => isCertain)),
    buckets: new Set(places.filter((place) => place.startsWith("gs://")).map(bucketPart)),
    projects: [...new Set(projects)],
  };
  namedPlaces.set(fallback, named);
  return named;
}

/** Every project, dataset and folder that the operator names for backups, with `{location}` left in. */
export const operatorPlaces = (settings: OperatorSettings): string[] => placesNamedBy(settings).places;

/** Whether only an override that inherits from some folder's would give this place, so that it need not exist. */
export function isGuessedPlace(settings: OperatorSettings, place: string): boolean {
  const { places, certain } = placesNamedBy(settings);
  return places.includes(place) && !certain.has(place);
}

/** The projects in which the operator keeps backups. */
export const storageProjectsOf = (settings: OperatorSettings): string[] => placesNamedBy(settings).projects;

/** `gs://bucket` of a folder, whose name may hold `{location}`. */
export const bucketPart = (folder: string): string => folder.split("/", 3).join("/");

/**
 * Bucket names are shared by all of Google's customers, so one that comes from `{location}` is trusted only in one of
 * these projects, the policy's own first. Undefined for a bucket that the operator has spelled out.
 */
export function projectsThatMustHold(settings: OperatorSettings, policy: Policy, bucket: string): string[] | undefined {
  const named = placesNamedBy(settings).buckets;
  if (named.has(`gs://${bucket}`)) return undefined;
  const templates = [...named, bucketPart(policy.export?.location ?? "")].filter(hasPlaceholder);
  if (!templates.some((template) => locationNamedBy(template, `gs://${bucket}`))) return undefined;
  const projects = storageProjectsOf(settings);
  return projects.toSorted((a, b) => Number(b === policy.storageProject) - Number(a === policy.storageProject));
}
