// The losses that show when a backup is taken. The tagger cannot look at tables or backups, and goes by the records.
import {
  findLosses,
  isHalved,
  isoTime,
  methodState,
  rowsOf,
  type TableRef,
  type TaggerMessage,
  type Trace,
} from "@bqbm/core";
import type { Engine } from "../engine.ts";
import { noticeLosses, tell } from "./notice.ts";

async function examine(engine: Engine, { table, ...dataset }: TableRef, trace: Trace): Promise<void> {
  const { losses: known } = await engine.repository.catalog.losses.read(dataset);
  await noticeLosses(engine, { dataset, known, suspects: [table], isCovered: async () => true }, trace);
}

/** A backup like the one before costs no call. A loss in smaller steps is left to the daily examination. */
export async function afterBackup(
  engine: Engine,
  { staged, record }: TaggerMessage & { kind: "record" },
  trace: Trace,
): Promise<void> {
  const { snapshot, export: exported } = staged.request.state.value;
  const rows = rowsOf(record);
  const hasShrunk = [snapshot, exported].some(
    (last) => rows !== undefined && isHalved(BigInt(last?.backup?.rows ?? 0), rows),
  );
  const before = methodState(staged.request.state.value, record.place.method);
  // Its last backup was the original tool's, or has vanished.
  const hadUnknown = !before.backup && before.head !== "first";
  if (hasShrunk || hadUnknown) await examine(engine, record.source, trace);
}

export async function onAdopted(
  engine: Engine,
  { record }: TaggerMessage & { kind: "adopt" },
  trace: Trace,
): Promise<void> {
  await engine.repository.catalog.add(record);
  await examine(engine, record.source, trace);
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
