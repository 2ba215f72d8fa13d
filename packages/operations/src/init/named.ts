import { didYouMean, formatName, InputError, isTableRef, Refusal } from "@bqbm/core";
import { type Cloud, type IamReader, unlessStatus } from "@bqbm/gcp";
import { type Lack, SOURCE_ROLE } from "../doctor/permissions.ts";
import { type NamedScope, rootOf, scopeName } from "./scopes.ts";
import type { Sources } from "./sources.ts";

const TO_LIST_A_FOLDER = ["resourcemanager.folders.list", "resourcemanager.projects.list"];

/**
 * Holds the scopes just named against what was found, so that a slip is not stored. A stored scope that has gone
 * wrong since gets a note only.
 * @throws Refusal for one that does not exist, cannot be listed or cannot be backed up.
 */
export async function checkNamed(
  cloud: Cloud,
  iam: IamReader,
  scopes: NamedScope[],
  { sources, unseen }: Sources,
): Promise<{ lacks: Lack[]; notes: string[] }> {
  const lacks: Lack[] = [];
  const notes = unseen.map(({ name, why }) => `${name} could not be looked into. ${why}`);
  for (const scope of scopes) {
    const name = scopeName(scope);
    const failureOf = (root: string): Sources["unseen"][number] | undefined =>
      unseen.find((each) => each.name === root);
    if ("folder" in scope) {
      const failure = failureOf(name);
      const held = failure && (await unlessStatus(403, iam.heldOn(name, TO_LIST_A_FOLDER)));
      const permissions = held ? TO_LIST_A_FOLDER.filter((each) => !held.includes(each)) : [];
      if (permissions[0])
        lacks.push({ grantOn: name, role: "roles/resourcemanager.folderViewer", permissions, on: name });
      else if (failure) throw new Refusal("notListed", `${name} cannot be listed. ${failure.why}`);
      continue;
    }
    const { project, dataset } = scope;
    const parent = formatName({ project, dataset });
    const failure = failureOf(parent);
    if (failure?.status === 403) {
      const permissions = ["bigquery.datasets.get", "bigquery.tables.list"];
      lacks.push({ grantOn: `projects/${project}`, role: SOURCE_ROLE, permissions, on: parent });
      continue;
    }
    if (failure && failure.status !== 404) throw new Refusal("notListed", `${name} cannot be listed. ${failure.why}`);
    const within = sources.filter(
      (each) => each.dataset.project === project && (dataset ?? each.dataset.dataset) === each.dataset.dataset,
    );
    if (failure) throw new InputError(`${parent} does not exist. ${await suggestion(cloud, project, dataset)}`);
    const unfit = dataset && within[0]?.unfitBecause;
    if (unfit) throw new InputError(`BigQuery cannot back up ${rootOf(scope)}: ${unfit}.`);
    if (isTableRef(scope)) {
      const table = await cloud.tables.findTable(scope);
      if (!table) throw new InputError(`${name} does not exist. Check its spelling and letter case.`);
      if (table.type !== "TABLE")
        throw new InputError(`${name} is of type ${table.type}. Name a table, or its dataset.`);
    } else if (within.every(({ someTables }) => someTables.length === 0)) {
      notes.push(`${name} holds no table that you can see. Check its spelling and your access. It stays in scope.`);
    }
  }
  return { lacks, notes };
}

async function suggestion(cloud: Cloud, project: string, dataset: string | undefined): Promise<string> {
  const listed = dataset === undefined ? undefined : await unlessStatus(404, cloud.tables.listDatasets(project));
  const names = listed?.items.map(({ ref }) => ref.dataset) ?? [];
  return dataset && names[0] ? didYouMean(dataset, names) : "Check the project's id.";
}
