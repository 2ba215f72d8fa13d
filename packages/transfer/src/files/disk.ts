import { randomBytes } from "node:crypto";
import { createWriteStream } from "node:fs";
import { access, constants, lstat, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { InputError, Refusal } from "@bqbm/core";
import { ARROW_MAGIC, openArrow, writeArrow } from "./arrow-file.ts";
import type { CopyFile, TableCopy, Trailer } from "./copy.ts";
import { startsWith } from "./lines.ts";
import { openNdjson, writeNdjson } from "./ndjson-file.ts";

const WRITE_BUFFER_BYTES = 1024 ** 2;

const ADVICE: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space, or write to another disk",
  EDQUOT: "your disk quota is used up. Free some space, or write to another disk",
  EFBIG: "it is larger than a file may be here. Write to another disk, or use .ndjson.gz",
  ENOENT: "there is no such file or folder. Check the path",
  ENOTDIR: "a part of its path is not a folder. Check the path",
  EACCES: "permission is denied. Check the permissions of the file and its folder",
};

/** Says in plain words what the file system refused. Other errors pass unchanged. */
function explained(error: unknown, verb: "read" | "write", path: string): unknown {
  const { syscall, code = "", message } = error as NodeJS.ErrnoException;
  if (!syscall) return error;
  const text = `Could not ${verb} ${path}: ${ADVICE[code] ?? message}.`;
  const isBadPath = ["open", "stat", "lstat", "access"].includes(syscall);
  return isBadPath ? new InputError(text, { cause: error }) : new Refusal("fileSystem", text, { cause: error });
}

function formatOf(path: string): string {
  const ending = /\.(arrow|ndjson|ndjson\.gz)$/i.exec(path)?.[1];
  if (!ending) throw new InputError(`${path} names no format. End it in .arrow, .ndjson or .ndjson.gz.`);
  return ending.toLowerCase();
}

/** @returns True when a file would be replaced. @throws InputError when `path` cannot or may not be written. */
export async function checkDestination(path: string, mayReplace: boolean): Promise<boolean> {
  formatOf(path);
  await access(dirname(path), constants.W_OK).catch((error) => Promise.reject(explained(error, "write", path)));
  const found = await lstat(path).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? undefined : Promise.reject(explained(error, "write", path)),
  );
  if (found && !found.isFile()) throw new InputError(`${path} is a folder, link or device. Choose another name.`);
  if (found && !mayReplace) throw new InputError(`${path} exists. Add --overwrite, or choose another name.`);
  return found !== undefined;
}

/** Writes under another name, and renames once all is on the disk. Only its owner may read the file. */
export async function writeCopy(
  path: string,
  contents: TableCopy,
  { mayReplace, signal }: { mayReplace: boolean; signal?: AbortSignal },
): Promise<Trailer & { bytes: number }> {
  const format = formatOf(path);
  const partial = join(dirname(path), `bqbm-${randomBytes(6).toString("hex")}.partial`);
  const file = createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true, highWaterMark: WRITE_BUFFER_BYTES });
  const closed = new Promise<void>((resolve) => file.on("close", resolve));
  let trailer: Trailer | undefined;
  const bytes = (format === "arrow" ? writeArrow : writeNdjson)(contents, (ended) => {
    trailer = ended;
  });
  try {
    const gzip = (): NodeJS.ReadWriteStream => createGzip({ chunkSize: WRITE_BUFFER_BYTES });
    await (format.endsWith(".gz") ? pipeline(bytes, gzip(), file, { signal }) : pipeline(bytes, file, { signal }));
    // Hours may have passed since it was last looked at.
    await checkDestination(path, mayReplace);
    await rename(partial, path);
    return { ...(trailer as Trailer), bytes: file.bytesWritten };
  } catch (error) {
    file.destroy();
    await closed;
    await rm(partial, { force: true });
    throw explained(error, "write", path);
  }
}

/** Reads a file through once, going by its content and not its name. @throws InputError unless it is whole. */
export async function openCopy(path: string, signal?: AbortSignal): Promise<CopyFile> {
  try {
    if (!(await stat(path)).isFile()) throw new InputError(`${path} is a folder, pipe or device. Name a file.`);
    return await ((await startsWith(path, ARROW_MAGIC)) ? openArrow : openNdjson)(path, signal);
  } catch (error) {
    throw explained(error, "read", path);
  }
}
