// A record is marked first and removed last, and the state that names a backup outlives it. So whatever is
// interrupted is in the next plan, and nothing meanwhile claims a backup that is not whole.
import {
  type DatasetRef,
  datasetName,
  fileSetsOf,
  formatGcsUri,
  formatName,
  groupBy,
  isInExport,
  isInScope,
  type Loss,
  type MethodState,
  messageOf,
  parseGcsUri,
  Refusal,
  stagingKeyStart,
  type TableRef,
  timeText,
} from "@bqbm/core";
import { type ListedObject, LockedObjects, TableEdits, unlessStatus } from "@bqbm/gcp";
import { type RepositoryContext, Vault } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { byDataset, type DoomedVersion, eraseVersions } from "./definitions.ts";
import type { Lingering } from "./lingering.ts";
import { type ErasedTable, type ErasePlan, losesLastGood, namesBackupBefore } from "./plan.ts";
import { refuseWhileWritten } from "./scratch.ts";
import { type DoomedCopy, placeOfCopy, type StoredCopy } from "./strays.ts";

export interface ErasedItem {
  kind: StoredCopy["kind"] | "definitions" | "definition";
  /** A table. A dataset for `definitions`, and a view or routine for its `definition` in one version of those. */
  of: string;
  instant: string;
  place: string;
}

export interface EraseReceipt {
  ok: boolean;
  by: string;
  /** The audit record, which lists the plan. */
  record: string;
  deleted: ErasedItem[];
  lingering: Lingering[];
  /** What is left. Erasing again goes on with it. */
  problems: { table: string; reason: string }[];
}

type Work = RepositoryContext & { plan: ErasePlan; receipt: EraseReceipt };

const itemOf = (copy: StoredCopy): ErasedItem => ({
  kind: copy.kind,
  of: formatName(copy.source),
  instant: copy.instant,
  place: placeOfCopy(copy),
});

function versionItems({ store, objects, ...version }: DoomedVersion): ErasedItem[] {
  const { source, instant } = version;
  const place = formatGcsUri(store.location(version));
  if (!objects) return [{ kind: "definitions", of: datasetName(source), instant, place }];
  return objects.map((table) => ({ kind: "definition", of: formatName({ ...source, table }), instant, place }));
}

export const plannedItems = ({ tables, definitions }: ErasePlan): ErasedItem[] => [
  ...tables.flatMap(({ copies }) => copies.map(itemOf)),
  ...definitions.flatMap(versionItems),
];

export const lingeringLine = ({ what, isBarred, until }: Lingering): string =>
  `${what}${isBarred ? " and barred from restores" : ""}${until ? `, until ${timeText(until)}` : ""}.`;

/** Deletes what a plan names, and nothing else. A table that fails does not stop the others. */
export function runErase(
  context: RepositoryContext,
  plan: ErasePlan,
  by: string,
  onProgress?: (deleted: number) => void,
): Promise<EraseReceipt> {
  const { scope, reason, before, at, lingering } = plan;
  const items = plannedItems(plan).map(
    ({ kind, of, instant, place }) => `${kind} of ${of} as of ${timeText(instant)}: ${place}`,
  );
  const what = `Erase the backups of ${formatName(scope)}${before < at ? ` from before ${timeText(before)}` : ""}`;
  const erase = async (record: string): Promise<EraseReceipt> => {
    const receipt: EraseReceipt = { ok: true, by, record, deleted: [], lingering, problems: [] };
    const work = { ...context, plan, receipt };
    const attempt = async (ref: DatasetRef, step: Promise<void>): Promise<void> => {
      await step.catch((error: unknown) => receipt.problems.push({ table: formatName(ref), reason: messageOf(error) }));
      onProgress?.(receipt.deleted.length);
    };
    await markVaults(work);
    const options = { concurrency: CALLS_AT_ONCE };
    const losing = groupBy(plan.losses, datasetName).values();
    await pMap(
      losing,
      ([{ project, dataset }]) => attempt({ project, dataset }, closeLosses(work, { project, dataset })),
      options,
    );
    await pMap(plan.tables, (each) => attempt(each.table, eraseTable(work, each)), options);
    const erasure = { scope, accepted: acceptanceOf(work) };
    const onErased = (version: DoomedVersion): unknown => receipt.deleted.push(...versionItems(version));
    await pMap(
      byDataset(plan.definitions),
      (own) => attempt(own[0].source, eraseVersions(work, own, erasure, onErased)),
      options,
    );
    return { ...receipt, ok: receipt.problems.length === 0 };
  };
  return context.repository.audit.around(
    { action: "erase", by, what, reason, items, erased: { scope: formatName(scope), before } },
    erase,
    (receipt) => outcomeOf(receipt, items.length),
  );
}

const outcomeOf = ({ deleted, problems, lingering }: EraseReceipt, planned: number): string =>
  [
    `Deleted ${deleted.length} of ${planned}.`,
    ...problems.slice(0, 1).map(({ table, reason }) => `It is not complete, as for ${table}: ${reason}`),
    ...lingering.map(lingeringLine),
  ].join(" ");

const acceptanceOf = ({ plan, receipt }: Work): NonNullable<Loss["accepted"]> => ({
  at: plan.at,
  by: receipt.by,
  reason: `erased: ${plan.reason}`,
});

/** The vault that is set may be getting a copy right now. A former one needs a mark only if it has any. */
async function markVaults({ cloud, settings, plan, receipt }: Work): Promise<void> {
  const { scope, before, reason } = plan;
  const buckets = [settings.vault?.bucket, ...plan.lingering.map(({ vault }) => vault)];
  for (const bucket of new Set(buckets.filter((each) => each !== undefined))) {
    await new Vault(cloud, bucket).markErased({ scope, before, reason, by: receipt.by }).catch((error: unknown) => {
      const reason = `Its copies in the vault gs://${bucket} can still be restored. ${messageOf(error)}`;
      receipt.problems.push({ table: formatName(scope), reason });
      receipt.lingering = receipt.lingering.map((each) =>
        each.vault === bucket ? { ...each, isBarred: false } : each,
      );
    });
  }
}

function closeLosses(work: Work, dataset: DatasetRef): Promise<void> {
  const { repository, plan } = work;
  const accepted = acceptanceOf(work);
  const close = (loss: Loss): Loss =>
    isInScope(plan.scope, { ...dataset, table: loss.table }) && losesLastGood(loss, plan.before)
      ? { ...loss, status: "accepted", accepted, lastGood: [] }
      : loss;
  return repository.catalog.losses.update(dataset, (stored) => ({ ...stored, losses: stored.losses.map(close) }));
}

async function eraseTable(work: Work, { table, copies }: ErasedTable): Promise<void> {
  const { repository, plan, receipt } = work;
  await refuseUnderWay(work, table);
  for (const copy of copies) if (copy.kind === "scratchTable") await refuseWhileWritten(work, copy);
  for (const copy of copies) await mark(work, copy);
  // An export that starts after the marks builds on none of them.
  await refuseUnderWay(work, table);
  const later = copies.some(({ kind }) => kind === "export") ? await repository.catalog.exportsOf(table) : [];
  const shared = new Set(
    later.filter(({ lost }) => !lost?.isPruned).flatMap((record) => fileSetsOf(record).map(({ folder }) => folder)),
  );
  for (const copy of copies) {
    if (copy.kind === "export") await deleteFiles(work, copy.folder, shared);
    else if (copy.kind === "scratchTable") await new TableEdits(work.cloud.bigquery).drop(copy.scratch);
    else await deleteSnapshot(work, copy.snapshot, copy.instant);
    receipt.deleted.push(itemOf(copy));
  }
  // The turn stays, so that the next run does not adopt the job of an erased backup.
  const erased = (state?: MethodState): MethodState | undefined =>
    state && namesBackupBefore(state, plan.before)
      ? { head: state.head, attempt: state.attempt, failure: state.failure, erasedAt: plan.at }
      : state;
  await repository.states.update(table, (state) => ({
    ...state,
    snapshot: erased(state.snapshot),
    export: erased(state.export),
  }));
  for (const { record } of copies) await record?.catalog.remove(record.backup, () => true);
}

async function refuseUnderWay({ repository, settings }: Work, table: TableRef): Promise<void> {
  for (const method of ["snapshot", "export"] as const) {
    if ((await repository.staging.readAll(stagingKeyStart(settings, table, method))).length > 0)
      throw new Refusal("underWay", "A backup of it is under way. Erase again when that has ended.");
  }
}

/** A hold changes the same record, so either it comes first and wins, or it is refused. */
async function mark({ plan }: Work, { record, instant }: DoomedCopy): Promise<void> {
  const lost = { at: plan.at, cause: "it is being erased", isPruned: true };
  const marked = await record?.catalog.update(record.backup, ({ hold }) => (hold ? {} : { lost }));
  if (marked?.hold) throw new Refusal("onHold", `Its backup as of ${timeText(instant)} has just been put on hold.`);
}

/** Whatever else has taken the snapshot's name is not ours to delete. */
async function deleteSnapshot({ cloud }: Work, snapshot: TableRef, instant: string): Promise<void> {
  const takenAt = (await cloud.tables.findTable(snapshot))?.snapshotDefinition?.snapshotTime;
  if (Date.parse(takenAt ?? "") === Date.parse(instant)) await new TableEdits(cloud.bigquery).drop(snapshot);
}

/** The manifest goes first, so that no import adopts the rest. Noncurrent versions go too. */
async function deleteFiles(
  { cloud: { storage, versions } }: Work,
  folder: string,
  shared: ReadonlySet<string>,
): Promise<void> {
  const { bucket, path } = parseGcsUri(folder);
  const isShared = (name: string): boolean => shared.has(formatGcsUri({ bucket, path: name.replace(/[^/]*$/, "") }));
  const doomed: ListedObject[] = [];
  const list = async (): Promise<void> => {
    for await (const object of new LockedObjects(storage).list({ bucket, path }))
      if (isInExport({ bucket, name: object.name }) && !isShared(object.name)) doomed.push(object);
  };
  await unlessStatus(404, list());
  const remove = ({ name, generation }: ListedObject): Promise<void> =>
    versions.remove({ bucket, path: name, generation });
  const steps = groupBy(doomed, ({ name }) => name.startsWith(`${path}manifest.`));
  for (const isManifest of [true, false])
    await pMap(steps.get(isManifest) ?? [], remove, { concurrency: CALLS_AT_ONCE });
}
