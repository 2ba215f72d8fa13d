import { crc32 } from "node:zlib";
import {
  type BackupRecord,
  type BackupSummary,
  formatGcsUri,
  type GcsPath,
  type KnownState,
  type ResourceRef,
  stateFromCatalog,
  type TableRef,
  type TableState,
  withoutBackup,
  withRenewal,
} from "@bqbm/core";
import { ABSENT, type Cloud, type ListedObject } from "@bqbm/gcp";
import type { Catalog } from "./catalog.ts";
import { asMetadata, metadataOf, untilUncontested } from "./documents.ts";
import { folderOf, namesUnder } from "./paths.ts";
import { formatState, parseState } from "./state-format.ts";

export const STATE_ROOT = "state";

export const noState = (): KnownState => ({ value: {}, generation: ABSENT });

const checksumOf = (text: string): string => String(crc32(text));

/** False when the stored text says more than the value does: a schema on its way has dropped keys that it does not know. */
const isWhole = (table: TableRef, { value, generation, checksum }: KnownState): boolean =>
  generation === ABSENT || checksum === checksumOf(formatState(table, value));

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

  /** As `Catalog.namesUnder`. It also finds what only the original tool has backed up. */
  namesUnder(parent?: Omit<ResourceRef, "table">): Promise<string[]> {
    return namesUnder(this.cloud.storage, { bucket: this.bucket, path: STATE_ROOT }, parent);
  }

  /** Damaged state is worked out again from the catalog; the next write replaces it. */
  async read(table: TableRef): Promise<KnownState> {
    return (await this.readWithText(table)).state;
  }

  private async readWithText(table: TableRef): Promise<{ state: KnownState; text?: string }> {
    const location = this.location(table);
    const stored = await this.cloud.storage.read(location);
    if (!stored) return { state: noState() };
    const text = new TextDecoder().decode(stored.bytes);
    const value =
      parseState(text, formatGcsUri(location), this.now()) ?? stateFromCatalog(await this.catalog.backupsOf(table));
    return { state: { value, generation: stored.generation, checksum: checksumOf(text) }, text };
  }

  /** The state that a listing shows, or undefined when the object has to be read. */
  fromListing(object: ListedObject): KnownState | undefined {
    const text = metadataOf(object);
    if (text === undefined) return undefined;
    const value = parseState(text, formatGcsUri({ bucket: this.bucket, path: object.name }), this.now());
    return value && { value, generation: object.generation, checksum: checksumOf(text) };
  }

  /**
   * Changes a table's state without losing anyone else's change.
   * @param change May run more than once, also on its own result.
   * @param guess Saves a read when it is still current.
   */
  update(table: TableRef, change: (state: TableState) => TableState, guess?: KnownState): Promise<KnownState> {
    const location = this.location(table);
    return untilUncontested(formatGcsUri(location), this.cloud.connection.timing, async (isFirst) => {
      const isGuess = isFirst && guess !== undefined && isWhole(table, guess);
      const { state: current, text } = isGuess ? { state: guess } : await this.readWithText(table);
      const value = change(current.value);
      const json = formatState(table, value, text);
      if (json === formatState(table, current.value, text)) return isGuess ? undefined : current;
      const generation = await this.cloud.storage.writeJson(location, json, current.generation, asMetadata(json));
      return generation === undefined ? undefined : { value, generation, checksum: checksumOf(json) };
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
