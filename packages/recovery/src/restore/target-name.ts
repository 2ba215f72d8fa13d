// What `--to` means when it is not a whole table name. Pure.
import {
  formatName,
  InputError,
  isDatasetId,
  isOneTable,
  isProjectId,
  isTableId,
  type NameScope,
  parseResource,
  patternOf,
  type ResourceRef,
} from "@bqbm/core";

/** What there is under the first word of `--to`. */
export interface FirstWord {
  /** A project of that id has datasets, or is the source's or the host. */
  isProject: boolean;
  /** The source's project has a dataset of that name. */
  isDataset: boolean;
}

/** True for one or two bare words, which may start with a project, a dataset or a table. */
export const isShortName = (text: string): boolean => /^[^.:`*>]+(\.[^.:`*>]+)?$/.test(text.trim());

/** @throws InputError when it could mean two places, or none. */
export function readTarget(source: NameScope, text: string, { isProject, isDataset }: FirstWord): ResourceRef {
  const { project, dataset } = patternOf(source)?.parent ?? source;
  if (dataset === undefined) return parseResource(text);
  const [first = "", second] = text.trim().split(".");
  const isTable = isOneTable(source);
  // No dataset has a hyphen in its name.
  const asProject =
    isProjectId(first) && (isProject || first.includes("-")) && (second === undefined || isDatasetId(second));
  const readings: (ResourceRef | false)[] =
    second === undefined
      ? [
          asProject && { project: first },
          isDatasetId(first) && (isDataset || (!isTable && !isProject)) && { project, dataset: first },
          isTable && !isProject && isTableId(first) && { project, dataset, table: first },
        ]
      : [
          (asProject || (!isTable && !isDataset && isProjectId(first))) && parseResource(text),
          isTable && isDataset && isTableId(second) && { project, dataset: first, table: second },
        ];
  const [only, ...others] = readings.filter((reading) => reading !== false);
  if (only && others.length === 0) return only;
  const inFull = (to: ResourceRef): string =>
    formatName({
      project: to.project,
      dataset: to.dataset ?? dataset,
      table: isTable ? (to.table ?? source.table) : undefined,
    });
  const typed = `--to ${text.trim().slice(0, 200)}`;
  if (only)
    throw new InputError(
      `${typed} could mean ${[only, ...others].map(inFull).join(" or ")}. Write the one that you mean.`,
    );
  const example = inFull(isTable ? { project, table: `${source.table}_old` } : { project, dataset: `${dataset}_old` });
  throw new InputError(`${typed} names no place that is known here. Write it in full, as in --to ${example}.`);
}
