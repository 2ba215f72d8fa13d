import { type BackupRecord, fileSetsOf, type Method, parseGcsUri } from "@bqbm/core";
import type { Emulator } from "@bqbm/emulator";

type Reference = { projectId: string; datasetId: string; tableId: string };

/** A job as the emulator saw it, with nothing taken from the product's own records. */
export interface SeenJob {
  id: string;
  project: string;
  kind: Method | "clone" | "partition";
  /** For a partition, its clone. */
  source: string;
  /** A table's name, or a folder. */
  place: string;
  runId: string;
  isFinished: boolean;
}

const nameOf = ({ projectId, datasetId, tableId }: Reference): string =>
  `${projectId}.${datasetId}.${tableId.replace(/[@$].*/, "")}`;

export function seenJobs({ bigquery }: Emulator): SeenJob[] {
  return bigquery
    .listJobs()
    .flatMap(({ jobId, projectId, configuration: { copy, extract, labels }, state, error }): SeenJob[] => {
      const source = (copy ?? extract)?.sourceTable as Reference | undefined;
      const runId = labels?.bqbm_run?.toUpperCase();
      if (!source || !runId) return [];
      const common = {
        id: jobId,
        project: projectId,
        source: nameOf(source),
        runId,
        isFinished: state === "DONE" && !error,
      };
      if (copy)
        return [
          {
            ...common,
            kind: copy.operationType === "CLONE" ? "clone" : "snapshot",
            place: nameOf(copy.destinationTable as Reference),
          },
        ];
      const place = String(extract?.destinationUris).slice(0, -1);
      return [{ ...common, kind: source.tableId.includes("$") ? "partition" : "export", place }];
    });
}

export function catalogRecords({ storage }: Emulator, bucket: string): BackupRecord[] {
  return storage.listObjects(bucket, "backups/").map(({ data }) => JSON.parse(data.toString()));
}

const sortedIds = (rows: { id?: unknown }[]): string =>
  rows
    .map(({ id }) => Number(id))
    .sort((a, b) => a - b)
    .join();

export const idsInTable = ({ bigquery }: Emulator, table: string): string =>
  sortedIds(bigquery.readRows(table) as object[]);

/** Reads a snapshot, or an export in JSON. */
export function idsInBackup(emulator: Emulator, record: BackupRecord): string {
  const { place } = record;
  if (place.method === "snapshot")
    return idsInTable(emulator, `${place.table.project}.${place.table.dataset}.${place.table.table}`);
  const files = fileSetsOf(record).flatMap(({ folder }) => {
    const { bucket, path } = parseGcsUri(folder);
    return emulator.storage.listObjects(bucket, path);
  });
  return sortedIds(
    files.flatMap(({ data }) => data.toString().split("\n").filter(Boolean)).map((line) => JSON.parse(line)),
  );
}
