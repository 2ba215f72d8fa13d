import { formatName, InputError, isTakenBy, parseInstant, Refusal, shellWord, type TableRef } from "@bqbm/core";
import type { CatalogSession } from "@bqbm/operations/session";
import { listBackups } from "@bqbm/recovery";
import { Catalog } from "@bqbm/repository";
import type { DownloadRequest } from "@bqbm/transfer/offcloud";

/** The catalogued snapshot that --backup or --as-of means. */
export async function findSnapshot(
  session: CatalogSession,
  source: TableRef,
  { backup, asOf }: { backup?: string; asOf?: string },
): Promise<DownloadRequest["snapshot"]> {
  const name = formatName(source);
  const time = asOf === undefined ? Number.NaN : parseInstant(asOf, session.now());
  const found = (await listBackups(session, source)).find(({ id, place, method, state, instant }) =>
    backup === undefined
      ? method === "snapshot" && state === "available" && isTakenBy(instant, time)
      : [id, place].includes(backup.trim()),
  );
  const advice = `\`bqbm backups ${shellWord(name)}\` lists what there is.`;
  if (!found) {
    const wanted = backup === undefined ? `snapshot at or before ${asOf}` : `backup "${backup}"`;
    throw new Refusal("noBackup", `${name} has no ${wanted}. ${advice}`);
  }
  if (found.method !== "snapshot") {
    throw new InputError(`Backup ${found.id} is an export. Copy its files from ${found.place}, or name a snapshot.`);
  }
  const catalog = new Catalog(session.cloud, session.catalog.bucket, found.state === "safety" ? "safety" : "backups");
  const record = (await catalog.read({ ...found, source }))?.value;
  if (record?.place.method === "snapshot" && !["lost", "expired"].includes(found.state)) {
    return { ...record, place: record.place };
  }
  throw new Refusal("noBackup", `Backup ${found.id} is ${found.state === "expired" ? "expired" : "lost"}. ${advice}`);
}
