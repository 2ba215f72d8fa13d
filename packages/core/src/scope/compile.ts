import {
  type DatasetRef,
  datasetName,
  formatName,
  parseDataset,
  parseTable,
  type ResourceRef,
  type TableRef,
} from "../names.ts";
import { compileExclusions } from "./exclusions.ts";
import { INCLUDE_LISTS, type Scope, variableOf } from "./trigger.ts";

export interface CompiledScope {
  /** Where listing starts. Only the broadest include list that has entries is filled. */
  roots: { folders: string[]; projects: string[]; datasets: DatasetRef[]; tables: TableRef[] };
  /** Whether a project, dataset or table is itself one of the roots. */
  startsAt(ref: ResourceRef): boolean;
  /** The narrower include lists that also have entries, as named in a scheduler's payload. */
  ignoredLists: string[];
  /** Each of these three consults its own level's list only. A selftest's dataset is excluded unless it is a root. */
  excludesProject(project: string): boolean;
  excludesDataset(ref: DatasetRef): boolean;
  excludesTable(ref: TableRef): boolean;
}

/** Datasets of `bqbm selftest` start with this, and then have its id. */
export const SELFTEST_PREFIX = "bqbm_selftest_";
/** They last for minutes. A run that backed one up would later report it as lost. */
const SELFTEST_DATASET = new RegExp(`^_?${SELFTEST_PREFIX}[0-9a-f]{16}(_[a-z]+)?$`);

export function compileScope(scope: Scope): CompiledScope {
  const [broadest, ...ignored] = INCLUDE_LISTS.filter((list) => scope[list].length > 0);
  const entries = (list: keyof Scope): string[] => (list === broadest ? [...new Set(scope[list])] : []);
  const excludesDataset = compileExclusions(scope.datasetExcludeList);
  const excludesTable = compileExclusions(scope.tableExcludeList);
  const rootNames = new Set(broadest && scope[broadest].map((entry) => entry.replaceAll("`", "")));
  return {
    roots: {
      folders: entries("folderIncludeList"),
      projects: entries("projectIncludeList"),
      datasets: entries("datasetIncludeList").map(parseDataset),
      tables: entries("tableIncludeList").map(parseTable),
    },
    startsAt: (ref) => rootNames.has(formatName(ref)),
    ignoredLists: ignored.map(variableOf),
    excludesProject: compileExclusions(scope.projectExcludeList),
    excludesDataset: (ref) =>
      excludesDataset(datasetName(ref)) || (SELFTEST_DATASET.test(ref.dataset) && !rootNames.has(datasetName(ref))),
    excludesTable: (ref) => scope.tableExcludeList.length > 0 && excludesTable(formatName(ref)),
  };
}
