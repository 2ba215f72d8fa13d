import {
  type BackupSummary,
  type ExportFormat,
  formatName,
  hasExpired,
  type Method,
  placeExpiry,
  placeName,
  type ResourceRef,
} from "@bqbm/core";
import { catalogOf, type RestoreContext, rootsOf } from "./context.ts";

/** A backup as people and scripts see it. */
export interface ListedBackup {
  id: string;
  table: string;
  method: Method;
  format?: ExportFormat;
  instant: string;
  /** Later runs found the table unchanged up to this time. */
  unchangedUntil?: string;
  rows?: string;
  bytes?: string;
  /** False when rows and bytes were counted after the instant. */
  exact: boolean;
  bufferedRows?: string;
  expiresAt?: string;
  place: string;
  location: string;
  runId: string;
  /** `safety` is a snapshot taken before an overwrite, and is restored only when it is named. */
  state: "available" | "safety" | "expired" | "lost";
  lostBecause?: string;
  hold?: BackupSummary["hold"];
}

/** The backups of a table, a dataset, a project or everything, whether or not it still exists: by table, newest first. */
export async function listBackups(context: RestoreContext, scope?: ResourceRef): Promise<ListedBackup[]> {
  const backups: ListedBackup[] = [];
  for (const root of rootsOf(context)) {
    for await (const summary of catalogOf(context, root).list(scope)) {
      backups.push(listedBackup(summary, root === "safety", context.now()));
    }
  }
  const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return backups.sort((a, b) => order(a.table, b.table) || order(b.instant, a.instant) || order(b.method, a.method));
}

export function listedBackup(summary: BackupSummary, isSafety: boolean, now: number): ListedBackup {
  const { id, source, place, instant, unchangedUntil, rows, bytes, exact, bufferedRows, location, runId, lost } =
    summary;
  const expiresAt = placeExpiry(place);
  const isExpired = hasExpired(summary, now);
  return {
    id,
    table: formatName(source),
    method: place.method,
    format: place.method === "export" ? place.options.format : undefined,
    instant,
    unchangedUntil: unchangedUntil?.instant,
    rows,
    bytes,
    exact,
    bufferedRows,
    expiresAt,
    place: placeName(place),
    location,
    runId,
    state: lost ? "lost" : isExpired ? "expired" : isSafety ? "safety" : "available",
    lostBecause: lost?.cause,
    hold: summary.hold,
  };
}
