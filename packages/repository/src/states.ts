import {
  type BackupRecord,
  type BackupSummary,
  formatGcsUri,
  type GcsPath,
  type KnownState,
  stateFromCatalog,
  type TableRef,
  type TableState,
  withoutBackup,
  withRenewal,
} from "@bqbm/core";
import { ABSENT, type Cloud, type ListedObject } from "@bqbm/gcp";
import type { Catalog } from "./catalog.ts";
import { asMetadata, metadataOf, untilUncontested } from "./documents.ts";
import { folderOf } from "./paths.ts";
import { formatState, parseState } from "./state-format.ts";

export const STATE_ROOT = "state";

export const noState = (): KnownState => ({ value: {}, generation: ABSENT });

/** Each table's `backup_state.json`. */
export class States {
  constructor(
    private readonly cloud: Cloud,
    readonly bucket: string,
    private readonly catalog: Catalog,
    private readonly now: () => number,
  ) {}

  location(table: TableRef): GcsPath {
    return { bucket: this.bucket, path: `${folderOf(STATE_ROOT, table)}backup_state.json` };
  }

  /** Damaged state is worked out again from the catalog; the next write replaces it. */
  async read(table: TableRef): Promise<KnownState> {
    const location = this.location(table);
    const stored = await this.cloud.storage.read(location);
    if (!stored) return noState();
    const value =
      parseState(stored.bytes, formatGcsUri(location), this.now()) ??
      stateFromCatalog(await this.catalog.backupsOf(table));
    return { value, generation: stored.generation };
  }

  /** The state that a listing shows, or undefined when the object has to be read. */
  fromListing(object: ListedObject): KnownState | undefined {
    const text = metadataOf(object);
    const value = text === undefined ? undefined : parseState(text, object.name, this.now());
    return value && { value, generation: object.generation };
  }

  /**
   * Changes a table's state without losing anyone else's change.
   * @param change May run more than once, also on its own result.
   * @param guess Saves a read when it is still current.
   */
  update(table: TableRef, change: (state: TableState) => TableState, guess?: KnownState): Promise<KnownState> {
    const location = this.location(table);
    return untilUncontested(formatGcsUri(location), this.cloud.connection.timing, async (isFirst) => {
      const isGuess = isFirst && guess !== undefined;
      const current = isGuess ? guess : await this.read(table);
      const value = change(current.value);
      const json = formatState(table, value);
      if (json === formatState(table, current.value)) return isGuess ? undefined : current;
      const generation = await this.cloud.storage.writeJson(location, json, current.generation, asMetadata(json));
      return generation === undefined ? undefined : { value, generation };
    });
  }
}

/** Makes a table due again if this was its last backup. @returns Whether it was. */
export async function makeDue(states: States, backup: BackupSummary): Promise<boolean> {
  let wasLast = false;
  await states.update(backup.source, (state) => {
    const next = withoutBackup(state, backup);
    wasLast ||= next !== state;
    return next;
  });
  return wasLast;
}

/** Brings the table's state in line with a snapshot's record, if the state names that snapshot. */
export async function noteExpiry(states: States, record: BackupRecord): Promise<void> {
  await states.update(record.source, (state) => ({
    ...state,
    snapshot: state.snapshot && withRenewal(state.snapshot, record),
  }));
}
