import { pipeline } from "node:stream/promises";
import type { GcsPath } from "@bqbm/core";
import type { File } from "@google-cloud/storage";
import { unlessStatus } from "../errors.ts";
import { ABSENT, type ListedObject, type StorageApi } from "./storage.ts";

export interface ObjectVersion extends ListedObject {
  contentType?: string;
  contentEncoding?: string;
  md5Hash?: string;
}

/** Without a generation, the live one. */
export type VersionPath = GcsPath & { generation?: string };

const STREAM_DEADLINE_MS = 6 * 3_600_000;
const PIECE_CHARACTERS = 256 * 1024;

/** The client's upload is slow with many small writes. */
async function* inPieces(texts: AsyncIterable<string>): AsyncGenerator<Buffer> {
  let piece = "";
  for await (const text of texts) {
    piece += text;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield Buffer.from(piece);
    piece = "";
  }
  yield Buffer.from(piece);
}

/** Objects of any size, by generation. A generation that is gone gives undefined. */
export class ObjectVersions {
  constructor(private readonly storage: StorageApi) {}

  find(object: VersionPath): Promise<ObjectVersion | undefined> {
    return this.onVersion("look up", object, async (file) => (await file.getMetadata())[0] as ObjectVersion);
  }

  /** Some bytes as they are stored, compressed or not. */
  readRange(object: VersionPath, start: number, length: number): Promise<Buffer | undefined> {
    return this.onVersion("read", object, async (file) =>
      Buffer.concat(await file.createReadStream({ start, end: start + length - 1, decompress: false }).toArray()),
    );
  }

  /** Streams text of any length into a new object. An object that is already there stays. */
  async writeText(object: GcsPath, text: () => AsyncIterable<string>): Promise<void> {
    const options = { contentType: "text/plain", preconditionOpts: { ifGenerationMatch: ABSENT } };
    const write = (file: File): Promise<void> => pipeline(inPieces(text()), file.createWriteStream(options));
    await unlessStatus(412, this.storage.onFile("write", object, write, { deadlineMs: STREAM_DEADLINE_MS }));
  }

  /** Copies within a bucket, with the metadata. An object that is already at `to` stays. @returns What is there. */
  async copy(from: VersionPath, to: GcsPath): Promise<ObjectVersion | undefined> {
    const copying = this.onVersion("copy", from, async (file) => {
      const [, reply] = await file.copy(file.bucket.file(to.path), { preconditionOpts: { ifGenerationMatch: ABSENT } });
      return (reply as { resource: ObjectVersion }).resource;
    });
    return (await unlessStatus(412, copying)) ?? this.find(to);
  }

  /** In a bucket that keeps versions, this leaves none behind. */
  async remove(object: VersionPath): Promise<void> {
    await this.onVersion("delete", object, (file) => file.delete());
  }

  private onVersion<T>(verb: string, object: VersionPath, action: (file: File) => Promise<T>): Promise<T | undefined> {
    const { path, generation } = object;
    return unlessStatus(
      404,
      this.storage.onFile(verb, object, (file) => action(file.bucket.file(path, { generation }))),
    );
  }
}
