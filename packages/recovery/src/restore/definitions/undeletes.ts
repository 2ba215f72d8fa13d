// Finds out which missing datasets are past undeleting, and which a restore has undeleted and then died.
import { DAY_MS, type DatasetRef, datasetName, isoTime } from "@bqbm/core";
import { HISTORY_MS } from "@bqbm/table-writer";
import { findErasureIn } from "../../erase/erasures.ts";
import { catalogBucket, catalogOf, type RestoreContext } from "../context.ts";
import { type DefinitionOutcome, Journal } from "../journal.ts";
import type { RestoreRequest } from "../request.ts";
import type { DatasetToRestore } from "./facts.ts";
import { asksForUndelete, type Undeletes } from "./plan-datasets.ts";

/** Runs look for a lost dataset once a day. */
const WATCHED_MS = 3 * DAY_MS;
/** Later, what the dataset lacks may have been given and taken away again. */
const TAKEN_UP_MS = DAY_MS;

/** Whether a restore that started since then has made the dataset, or given it its members. */
export async function wasRestoredSince(
  context: RestoreContext,
  what: "dataset" | "access",
  dataset: DatasetRef,
  since: string,
): Promise<boolean> {
  // The host project and its journals may be gone.
  if (context.vault) return false;
  const isIt = ({ kind, state, target }: DefinitionOutcome): boolean =>
    kind === what && state === "restored" && datasetName(target) === datasetName(dataset);
  for (const head of await Journal.heads(context, () => {})) {
    const outcomes = head.createdAt >= since ? await new Journal(context, head.id).definitionOutcomes(head) : undefined;
    if ([...(outcomes?.values() ?? [])].some(isIt)) return true;
  }
  return false;
}

/** True if runs have found the dataset gone for longer than any time-travel window. In doubt it is false. */
export async function isPastUndelete(context: RestoreContext, dataset: DatasetRef): Promise<boolean> {
  const {
    definitions: { goneAt } = {},
    isGone,
    examinedAt = "",
  } = await catalogOf(context, "backups").losses.read(dataset);
  const now = context.now();
  const isLongGone = isGone === true && Date.parse(goneAt ?? "") < now - HISTORY_MS;
  if (!isLongGone || !(Date.parse(examinedAt) > now - WATCHED_MS)) return false;
  return !(await wasRestoredSince(context, "dataset", dataset, isoTime(now - HISTORY_MS - WATCHED_MS)));
}

/** An erasure that came after runs last saw the dataset. What they saw after one has been backed up anew. */
export async function erasureSinceSeen(context: RestoreContext, dataset: DatasetRef): Promise<string | undefined> {
  const { definitions: { checkedAt } = {} } = await catalogOf(context, "backups").losses.read(dataset);
  const since = isoTime(Math.max(checkedAt ? Date.parse(checkedAt) : 0, context.now() - HISTORY_MS));
  return findErasureIn(context.cloud, catalogBucket(context), dataset, since);
}

/** Those of the datasets that a restore undeleted without getting to store its plan. They still lack authorizations. */
export async function unfinishedUndeletes(
  context: RestoreContext,
  request: RestoreRequest,
  datasets: DatasetToRestore[],
): Promise<Undeletes> {
  const there = datasets.filter((dataset) => dataset.present && asksForUndelete(request, dataset));
  const names = new Set(there.map(({ target }) => datasetName(target)));
  const found = new Map<string, boolean>();
  for (const { at, datasets } of names.size > 0
    ? await Journal.unplannedUndeletes(context, context.now() - TAKEN_UP_MS)
    : []) {
    for (const dataset of datasets.filter((each) => names.has(datasetName(each))))
      if (!(await wasRestoredSince(context, "dataset", dataset, at))) found.set(datasetName(dataset), true);
  }
  return found;
}
