import { parseGcsUri } from "@bqbm/core";
import { bqbm } from "../../../../cli/test/process.ts";
import type { Deployment } from "../../src/index.ts";

export const contextOf = ({ cloud, config, repository, now }: Deployment) => ({
  cloud,
  settings: config,
  repository,
  now,
  catalog: repository.catalog,
});

export const cli = ({ emulator }: Deployment, ...args: string[]) =>
  bqbm(args, { env: { ...process.env, BQBM_EMULATOR: emulator.address } });

export function emptyBucket({ emulator: { storage } }: Deployment, bucket: string, prefix = "") {
  for (const { name } of storage.listObjects(bucket, prefix)) storage.deleteObject(bucket, name);
}

/** Where a table's newest backups are. */
export async function newestOf(deployment: Deployment, table: string) {
  const places = (await deployment.backups(table)).map(({ place }) => place);
  const snapshot = places.findLast((place) => place.method === "snapshot")?.table;
  const folder = places.findLast((place) => place.method === "export")?.folder ?? "gs://none/";
  const { bucket, path } = parseGcsUri(folder);
  const file = (index: number) => [bucket, path + String(index).padStart(12, "0")] as const;
  return { snapshot: `${snapshot?.project}.${snapshot?.dataset}.${snapshot?.table}`, folder, file };
}

/** State as the original tool writes it. */
export function writeOriginalState(
  { emulator, repository }: Deployment,
  table: string,
  time: number,
  exportUri: string | null = null,
) {
  const [project = "", dataset = "", name = ""] = table.split(".");
  const { bucket, path } = repository.states.location({ project, dataset, table: name });
  const state = {
    last_backup_at: new Date(time).toISOString().replace("Z", "000000Z"),
    last_bq_snapshot_storage_uri: null,
    last_gcs_snapshot_storage_uri: exportUri,
  };
  emulator.storage.writeObject(bucket, path, JSON.stringify(state));
}
