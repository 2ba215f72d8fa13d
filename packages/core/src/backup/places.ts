import { digest, trackingIdFor } from "../ids.ts";
import { formatName, isTableId, MAX_NAME_BYTES, type TableRef } from "../names.ts";
import { EXPORT_FORMATS, type ExportFormat } from "../policy/policy.ts";

/** Tables that we make for a moment, and never back up, start with this. */
export const SCRATCH_PREFIX = "bqbm_scratch_";

/** Ends a scratch table's name, and says whose rows it has, so that an erasure finds it. */
export const scratchMark = (table: TableRef): string => `_of_${digest(formatName(table), 12)}`;
export const markIn = (name: string): string | undefined => /_of_[0-9a-f]{12}$/.exec(name)?.[0];

const MAX_SEGMENT_BYTES = 300;

function cutToBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** A dataset or table name as part of an object name. A long one is cut and ends in `~` and a digest. */
export function pathSegment(name: string): string {
  if (Buffer.byteLength(name) <= MAX_SEGMENT_BYTES) return name;
  return `${cutToBytes(name, MAX_SEGMENT_BYTES - 17)}~${digest(name, 16)}`;
}

/**
 * `<project>_<dataset>_<table>_<run id>_<instant ms>`, with a digest of the source after it wherever that form is
 * illegal, too long, or might also be another table's.
 */
export function snapshotName(source: TableRef, runId: string, instant: number, ignoresCase = false): string {
  const start = `${source.project}_${source.dataset}_${source.table}`;
  const end = `_${runId}_${instant}`;
  const isAmbiguous = source.dataset.includes("_") || (ignoresCase && start !== start.toLowerCase());
  if (!isAmbiguous && isTableId(start + end)) return start + end;
  const uniqueEnd = `${end}_${digest(formatName(source), 12)}`;
  return cutToBytes(start.replace(/[.:]/g, "-"), MAX_NAME_BYTES - uniqueEnd.length) + uniqueEnd;
}

/** How the name of a backup's snapshot ends, also the original tool's. It gives the run's time and kind. */
export const SNAPSHOT_NAME = /_(\d{13})[-_]([HF])_\d{13}(?:_[0-9a-f]{12})?$/;

/** The snapshot that saves a table before it is written over. `key` tells one such write from another. */
export function safetySnapshotName(table: string, key: unknown): string {
  return safetyPrefix(table) + digest(key, 12);
}

const safetyPrefix = (table: string): string => `bqbm_before_${cutToBytes(table, MAX_SEGMENT_BYTES)}_`;

export const isSafetySnapshotOf = (table: TableRef, snapshot: TableRef): boolean =>
  formatName({ ...snapshot, table: snapshot.table.slice(0, -12) }) ===
  formatName({ ...table, table: safetyPrefix(table.table) });

export interface ExportAddress {
  /** The policy's `gs://bucket/prefix/`. */
  location: string;
  source: TableRef;
  runId: string;
  instant: number;
  format: ExportFormat;
  /** A failed job may leave files behind, so each retry gets its own folder. */
  retry: number;
}

export function exportFolder({ location, source, runId, instant, format, retry }: ExportAddress): string {
  const table = `${source.project}/${pathSegment(source.dataset)}/${pathSegment(source.table)}`;
  return `${location}${table}/${trackingIdFor(runId, source, retry)}/${instant}/${format}/`;
}

/** `<project>/<dataset>/<table>/<tracking id>/<instant>/`, then the manifest, its notes, or something in a format's folder. */
export const EXPORT_OBJECT = new RegExp(
  `^(?<root>.*?/)(?<tail>(?<project>[^/]+)/(?<dataset>[^/]+)/(?<table>[^/]+)/` +
    String.raw`(?<trackingId>(?<runId>\d{13}-[HF])[_-][^/]+)/(?<instant>\d{13})/)` +
    String.raw`(?:manifest\.(?:(?<notes>notes-\d+)\.)?json$|(?<format>${EXPORT_FORMATS.join("|")})/(?<file>.+))`,
);

export const isInExport = ({ bucket, name }: { bucket: string; name: string }): boolean =>
  EXPORT_OBJECT.test(`${bucket}/${name}`);

/** Where an export's own copy of its record lies: beside the folder, so that no wildcard over the files takes it in. */
export const manifestUri = (folder: string): string => folder.replace(/[^/]+\/$/, "manifest.json");

/** The name that BigQuery gives the nth file of an export. */
export const exportFileUri = (folder: string, index: number): string => folder + String(index).padStart(12, "0");
