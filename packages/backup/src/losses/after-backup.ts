// The losses that show when a backup is taken. The tagger cannot look at tables or backups, and goes by the records.
import {
  datasetName,
  findLosses,
  isHalved,
  isoTime,
  methodState,
  rowsOf,
  rowsToKeepUp,
  type TableRef,
  type TaggerMessage,
  type Trace,
} from "@bqbm/core";
import type { Engine } from "../engine.ts";
import { gatherer } from "../gather.ts";
import { noticeLosses, tell } from "./notice.ts";

export interface TaggerContext extends Engine {
  examine(table: TableRef, trace: Trace): Promise<void>;
}

/** Tables of a dataset that shrink together are examined together, and so are one loss and one write. */
export function examiner(engine: Engine): TaggerContext["examine"] {
  const examine = gatherer<{ table: TableRef; trace: Trace }>(engine, async (tables) => {
    const [{ table: first, trace }] = tables;
    const dataset = { project: first.project, dataset: first.dataset };
    const suspects = tables.map(({ table }) => table.table);
    const { losses: known } = await engine.repository.catalog.losses.read(dataset);
    await noticeLosses(engine, { dataset, known, suspects, isCovered: async () => true }, trace);
  });
  return (table, trace) => examine(`${trace.runId} ${datasetName(table)}`, { table, trace });
}

/** A backup like the one before costs no call. */
export async function afterBackup(
  engine: TaggerContext,
  { staged, record }: TaggerMessage & { kind: "record" },
  trace: Trace,
): Promise<void> {
  const { snapshot, export: exported } = staged.request.state.value;
  const rows = rowsOf(record);
  const hasShrunk = [snapshot, exported].some(
    (last) => last && rows !== undefined && isHalved(rowsToKeepUp(last), rows),
  );
  const before = methodState(staged.request.state.value, record.place.method);
  // Its last backup was the original tool's, or has vanished.
  const hadUnknown = !before.backup && before.head !== "first";
  if (hasShrunk || hadUnknown) await engine.examine(record.source, trace);
}

export async function onAdopted(
  engine: TaggerContext,
  { record }: TaggerMessage & { kind: "adopt" },
  trace: Trace,
): Promise<void> {
  await engine.repository.catalog.add(record);
  await engine.examine(record.source, trace);
}

/** Only told: a new backup is on its way, and may be recorded before this is. */
export async function onVanished(
  engine: Engine,
  { backup, cause }: TaggerMessage & { kind: "vanished" },
  trace: Trace,
): Promise<void> {
  const { catalog } = engine.repository;
  const record = (await catalog.read(backup))?.value;
  if (!record || record.lost) return;
  const { table, ...dataset } = backup.source;
  const lost = { at: isoTime(engine.now()), cause };
  const earlier = (await catalog.backupsOf(backup.source)).filter(({ id }) => id !== backup.id);
  const backups = [...earlier.filter(({ instant }) => instant <= backup.instant), { ...record, lost }];
  const found = findLosses({ table, backups, known: [], keepDays: engine.settings.lossKeepDays, now: engine.now() });
  tell(
    engine,
    dataset,
    found.filter(({ kind }) => kind === "vanished"),
    false,
    trace,
  );
  await catalog.update(backup, () => ({ lost }));
}
