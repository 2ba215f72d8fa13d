import type { Context } from "../context.ts";
import { invalid } from "../host/errors.ts";
import { datasetLevel, objectLevel } from "../iam/hierarchy.ts";
import type { Iam } from "../iam/iam.ts";
import { Datasets } from "./datasets.ts";
import type { Quirks } from "./quirks.ts";
import { Tables } from "./tables.ts";

/** What a test may change at any time. */
export interface Settings {
  quirks: Quirks;
  /** A wildcard extract starts a new file after this many rows. */
  rowsPerFile: number;
  /** datasets.list leaves out the datasets in these locations and names them in `unreachable`. */
  unreachableLocations: string[];
  /** Projects in which the BigQuery API is off. */
  projectsWithoutBigQuery: string[];
  /** Tables ("project.dataset.table") with fine-grained DML, whose rows cannot be listed. */
  tablesWithFineGrainedDml: string[];
  /** Rate limits and daily quotas hold. They follow the emulator's clock, so a test has to wait or move it. */
  hasQuotas: boolean;
  /** How far INFORMATION_SCHEMA.TABLE_STORAGE is behind. Google says seconds to minutes. */
  tableStorageLagMs: number;
}

/** The stored data, which REST calls, jobs and the in-process API all work on. */
export interface Warehouse {
  hostProject: string;
  iam: Iam;
  /** The account that uses customer-managed keys for the tables of a project. */
  encryptionAccount: (projectId: string) => string;
  now: () => number;
  settings: Settings;
  datasets: Datasets;
  tables: Tables;
}

export function createWarehouse({ hostProject, clock, persistence, iam, gate, resourceManager }: Context): Warehouse {
  const now = (): number => clock.now();
  const settings: Settings = {
    quirks: {},
    rowsPerFile: 1000,
    unreachableLocations: [],
    projectsWithoutBigQuery: [],
    tablesWithFineGrainedDml: [],
    hasQuotas: false,
    tableStorageLagMs: 0,
  };
  let changed = (): void => {};
  const datasets = new Datasets(now, () => changed());
  changed = persistence.register("bigquery.datasets", {
    save: () => datasets.save(),
    load: (saved) => datasets.load(saved),
  });
  iam.levels.add((name) => datasetLevel(datasets, name));
  gate.guards.add(({ method, resource }) => {
    const project = settings.projectsWithoutBigQuery.find((id) => `${resource}.`.startsWith(`${id}.`));
    if (project && method.startsWith("bigquery.")) throw invalid(`The project ${project} has not enabled BigQuery.`);
  });
  const encryptionAccount = (projectId: string): string =>
    `bq-${resourceManager.getProject(projectId).name.split("/")[1]}@bigquery-encryption.iam.gserviceaccount.com`;
  const warehouse = {
    hostProject,
    iam,
    encryptionAccount,
    now,
    settings,
    datasets,
    tables: new Tables(datasets, now, changed, settings),
  };
  iam.levels.add((name) => objectLevel(warehouse, name));
  return warehouse;
}
