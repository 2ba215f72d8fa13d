// What a restore does about each dataset itself. Pure.
import { datasetName, formatName, groupBy, HOUR_MS, InputError, isSameLocation } from "@bqbm/core";
import { datasetGone } from "../refusals.ts";
import type { RestoreRequest } from "../request.ts";
import type { DatasetToRestore } from "./facts.ts";
import type { PlannedDefinition } from "./planned.ts";
import { isSame } from "./resources.ts";

/** What came of the undeletes that this restore has tried, by dataset. */
export type Undeletes = ReadonlyMap<string, boolean>;

export const isInPlace = ({ source, target }: Pick<PlannedDefinition, "source" | "target">): boolean =>
  formatName(source) === formatName(target);

/** An undelete brings all of the dataset back as it last was, so it answers only a request for that. */
export const asksForUndelete = (
  { asOf, from, mode = "create", lastDays }: RestoreRequest,
  dataset: DatasetToRestore,
): boolean => dataset.isWhole && isInPlace(dataset) && mode === "create" && (asOf ?? from ?? lastDays) === undefined;

/**
 * Whether a dropped dataset stays out of its project's restore. One that held nothing with a backup has no loss of its
 * own, so it goes by the datasets that the same run found gone.
 */
export function isLeftOut({ asOf }: RestoreRequest, { drop }: DatasetToRestore, all: DatasetToRestore[]): boolean {
  if (!drop) return false;
  if (asOf !== undefined) return drop.at <= asOf;
  const wentWith = ({ drop: other }: DatasetToRestore): boolean =>
    other?.isOpen === true && Math.abs(other.at - drop.at) < HOUR_MS;
  return !drop.isOpen && (drop.isAccepted || !all.some(wentWith));
}

/**
 * At most one line for each target. A dataset that has none is there, or is left to the first table that needs it.
 * @throws InputError when --location contradicts a target that exists.
 */
export function planDatasets(
  request: RestoreRequest,
  datasets: DatasetToRestore[],
  undeletes: Undeletes,
): PlannedDefinition[] {
  return [...groupBy(datasets, ({ target }) => datasetName(target)).values()].flatMap((same) => {
    const dataset = same.find(({ isWhole }) => isWhole) ?? same[0];
    const { source, target, version } = dataset;
    const decision = dataset.present
      ? planPresent(request, dataset, undeletes)
      : planMissing(request, dataset, undeletes);
    return decision ? { kind: "dataset", source, target, instant: version?.instant, ...decision } : [];
  });
}

type Decision = Omit<PlannedDefinition, "kind" | "source" | "target">;

function planPresent(
  { location, mode }: RestoreRequest,
  dataset: DatasetToRestore,
  undeletes: Undeletes,
): Decision | undefined {
  const { target, version, present, isWhole } = dataset;
  if (location && present && !isSameLocation(location, present.location)) {
    throw new InputError(
      `${datasetName(target)} is in ${present.location}, and a dataset cannot move. Add --to with another dataset or project, to rebuild it in ${location}.`,
    );
  }
  const definition = version?.definitions.settings;
  if (undeletes.get(datasetName(target))) return { action: "undelete", definition };
  if (!isWhole || !definition || !present || isSame(definition, present.settings)) return undefined;
  if (mode === "overwrite") return { action: "overwrite", definition, before: present.settings };
  return {
    action: "skip",
    reason: "targetExists",
    why: "The dataset is there, with other settings. --overwrite replaces them.",
  };
}

function planMissing(request: RestoreRequest, dataset: DatasetToRestore, undeletes: Undeletes): Decision | undefined {
  const { target, version, isWhole, wasKnown, isPastUndelete } = dataset;
  const former = version?.definitions.location ?? dataset.location;
  const location = request.location ?? former;
  if (dataset.isLeftOut) {
    const when = request.asOf === undefined ? "and that is no open loss" : "by that time";
    return {
      action: "skip",
      reason: "dropped",
      why: `The dataset had been dropped, ${when}. --include-dropped brings it back.`,
    };
  }
  const hasSettings = version && (isWhole || isInPlace(dataset));
  const definition = hasSettings ? version.definitions.settings : undefined;
  if (wasKnown && !isPastUndelete && !request.createDataset && undeletes.get(datasetName(target)) === undefined) {
    if (asksForUndelete(request, dataset) && dataset.erasure) {
      const why =
        `Undeleting it could bring back ${dataset.erasure}. --create-dataset rebuilds it from the backups that are left. ` +
        "To have all of it back, run UNDROP SCHEMA yourself first.";
      return { action: "refuse", reason: "erased", why };
    }
    if (asksForUndelete(request, dataset) && location) return { action: "undelete", location, definition };
    const { reason, message } = datasetGone(target, request);
    return version && { action: "refuse", reason, why: message };
  }
  if (!location || (!version && !request.location && !undeletes.has(datasetName(target)))) return undefined;
  if (definition?.defaultEncryptionConfiguration && former && !isSameLocation(former, location)) {
    const why = `Its default encryption key is in ${former}. Create ${datasetName(target)} in ${location} with a key that is there, then restore into it.`;
    return { action: "refuse", reason: "keyElsewhere", why };
  }
  return { action: "create", location, definition };
}
