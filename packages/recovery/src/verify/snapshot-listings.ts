import { type BackupSummary, backupIdOf, DAY_MS, type DatasetRef, datasetName, runTimeOf } from "@bqbm/core";
import { eachItem, type TablesApi } from "@bqbm/gcp";

/** Tells from one listing of each destination dataset that a snapshot is still there. A snapshot's rows cannot change. */
export class SnapshotListings {
  private readonly datasets = new Map<string, Promise<Map<string, number>>>();

  constructor(private readonly tables: TablesApi) {}

  /** False proves nothing: the snapshot may be newer than the listing, or the listing may have been refused. */
  async shows({ place, id, runId }: BackupSummary): Promise<boolean> {
    if (place.method !== "snapshot") return false;
    const name = datasetName(place.table);
    const listing = this.datasets.get(name) ?? this.list(place.table).catch(() => new Map<string, number>());
    this.datasets.set(name, listing);
    // One that was made long after its run may be another, under the same name.
    return ((await listing).get(id) ?? Number.POSITIVE_INFINITY) < runTimeOf(runId) + DAY_MS;
  }

  /** When each snapshot was made, by its backup's id. */
  private async list({ project, dataset }: DatasetRef): Promise<Map<string, number>> {
    const created = new Map<string, number>();
    for await (const { ref, type, createdAt } of eachItem((token) =>
      this.tables.listTables({ project, dataset }, token),
    )) {
      if (type === "SNAPSHOT") created.set(backupIdOf({ method: "snapshot", table: ref }), createdAt);
    }
    return created;
  }
}
