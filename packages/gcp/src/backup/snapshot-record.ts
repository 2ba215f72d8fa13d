import { type BackupRecord, backupIdOf, isoTime, type SnapshotPlace, type TableRef } from "@bqbm/core";
import type { TableResource } from "../bigquery/rest.ts";
import { contentsOf } from "./contents.ts";

export type SnapshotRecord = BackupRecord & { place: { method: "snapshot" } };

export function placeOfSnapshot(table: TableRef, { expirationTime }: TableResource): SnapshotPlace {
  return { method: "snapshot", table, expiresAt: expirationTime ? isoTime(Number(expirationTime)) : undefined };
}

/** A record of a snapshot, from what it says of itself. */
export function recordOfSnapshot(source: TableRef, table: TableRef, snapshot: TableResource): SnapshotRecord {
  const place = placeOfSnapshot(table, snapshot);
  return {
    // One that inherited a partition expiry loses rows as it ages.
    ...contentsOf(snapshot, !snapshot.timePartitioning?.expirationMs),
    formatVersion: 1,
    id: backupIdOf(place),
    source,
    location: snapshot.location ?? "",
    runId: "",
    instant: isoTime(Date.parse(snapshot.snapshotDefinition?.snapshotTime ?? "") || Number(snapshot.creationTime)),
    place,
  };
}
