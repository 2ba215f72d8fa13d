// Where things lie in a bucket that files are dropped into.
import { digest, formatGcsUri, type GcsPath, MAX_NAME_BYTES } from "@bqbm/core";
import type { Cloud, ObjectVersion } from "@bqbm/gcp";

export const FOLDERS = { mappings: "mappings/", archive: "archive/", failed: "failed/", work: "_loading/" };

/** One generation of a dropped object. */
export interface FileRef {
  bucket: string;
  name: string;
  generation: string;
}

/** A dropped file, and the object from which its bytes can be read. */
export interface Dropped extends FileRef {
  facts: ObjectVersion;
  bytesAt: GcsPath & { generation: string };
}

/** What Spark, Hadoop and desktops leave beside their output: hidden files, markers, checksums and work folders. */
const LEFTOVER =
  /(^|\/)(\.[^./]|_[^./]*$|(_temporary|_spark_metadata|_delta_log|_logs|__MACOSX)\/)|(\.crc|\._COPYING_|_\$folder\$)$/;

export const isLoaderFolder = (name: string): boolean =>
  Object.values(FOLDERS).some((folder) => name.startsWith(folder));

/** False too for the empty objects that stand for folders. */
export const isLoadable = (name: string): boolean =>
  !name.endsWith("/") && !isLoaderFolder(name) && !LEFTOVER.test(name);

/** The generation itself, or else the copy that an unfinished load took of it. */
export async function findDropped(versions: Cloud["versions"], file: FileRef): Promise<Dropped | undefined> {
  for (const place of [{ bucket: file.bucket, path: file.name, generation: file.generation }, placesOf(file).copy]) {
    const facts = await versions.find(place);
    const bytesAt = facts && { ...place, generation: facts.generation };
    if (bytesAt) return { ...file, facts: { ...facts, ...file }, bytesAt };
  }
  return undefined;
}

/** An empty file is left out of a set: Spark writes one for an empty partition, which gzip makes 20 bytes. */
export const hasBytes = ({ name, facts }: Dropped): boolean =>
  facts.size !== "0" && !(facts.size === "20" && /\bpart-\d{5}[^/]*\.gz$/.test(name));

export const uriOf = ({ bucket, name }: FileRef): string => formatGcsUri({ bucket, path: name });

export const loadIdOf = ({ bucket, name, generation }: FileRef): string => digest([bucket, name, generation], 40);

const REASON = ".reason.json";

type Places = Record<"claim" | "copy" | "tidied" | "archive" | "failed" | "reason", GcsPath>;

export function placesOf(file: FileRef): Places {
  const at = (path: string): GcsPath => ({ bucket: file.bucket, path });
  const id = loadIdOf(file);
  const full = `${file.name}.${file.generation}`;
  const kept = Buffer.byteLength(FOLDERS.archive + full + REASON) <= MAX_NAME_BYTES ? full : id;
  return {
    claim: at(`${FOLDERS.work}files/${id}.claim`),
    copy: at(`${FOLDERS.work}files/${id}`),
    // Only the start of a name. Its end follows from how the file is read.
    tidied: at(`${FOLDERS.work}files/${id}.tidied`),
    archive: at(FOLDERS.archive + kept),
    failed: at(FOLDERS.failed + kept),
    reason: at(FOLDERS.failed + kept + REASON),
  };
}

type Arrival = { timeCreated: string; generation: string };

/** Oldest first. */
export const byArrival = (a: Arrival, b: Arrival): number =>
  Date.parse(a.timeCreated) - Date.parse(b.timeCreated) || Number(BigInt(a.generation) - BigInt(b.generation));
