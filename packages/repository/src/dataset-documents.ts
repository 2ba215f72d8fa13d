import { type DatasetRef, formatGcsUri, type GcsPath } from "@bqbm/core";
import { ABSENT, type Cloud, eachItem } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import { asMetadata, type DocumentText, metadataOf, unlessNewer, untilUncontested } from "./documents.ts";
import { IN_ORDER_BYTES, Listing } from "./listing.ts";
import { folderOf } from "./paths.ts";

/** Of parsed documents that a reader keeps, counted as their text. */
const MAX_CACHED_BYTES = 16_000_000;
const MAX_REMEMBERED_BYTES = 4_000_000;

interface DatasetDocumentType<T> {
  root: string;
  file: string;
  /** Gets "" for a document that does not exist. */
  parse(text: DocumentText, uri: string): T;
  /** A change starts from what this process last read or wrote, which saves a read where few others write. */
  isRemembered?: boolean;
}

interface Stored {
  bytes: DocumentText;
  generation: string;
}

export type DatasetReader<T> = (dataset: DatasetRef) => Promise<T>;

/** One document for each dataset, so that many tables share a read and a write. */
export class DatasetDocuments<T> {
  private readonly remembered = new LRUCache<string, Stored>({
    maxSize: MAX_REMEMBERED_BYTES,
    sizeCalculation: ({ bytes }) => 200 + bytes.length,
  });

  constructor(
    private readonly cloud: Cloud,
    private readonly bucket: string,
    private readonly type: DatasetDocumentType<T>,
  ) {}

  async read(dataset: DatasetRef): Promise<T> {
    const location = this.location(dataset);
    return this.type.parse((await this.load(location)).bytes, formatGcsUri(location));
  }

  /** A reader for many datasets, whose answers are no older than this call. Small documents come with a listing. */
  fromNow(): DatasetReader<T> {
    const { root, parse } = this.type;
    const listing = new Listing(this.cloud.storage, { bucket: this.bucket, path: `${root}/` }, IN_ORDER_BYTES);
    const documents = new LRUCache<string, { value: T; bytes: number }>({
      maxSize: MAX_CACHED_BYTES,
      sizeCalculation: ({ bytes }) => Math.min(200 + bytes, MAX_CACHED_BYTES),
      ignoreFetchAbort: true,
      fetchMethod: async (path) => {
        const location = { bucket: this.bucket, path };
        const listed = await listing.find(path, `${root}/`);
        const shown = listed && metadataOf(listed);
        if (shown && listed.generation > (this.remembered.get(path)?.generation ?? ""))
          this.remember(location, { bytes: shown, generation: listed.generation });
        const text = listed === null ? "" : (shown ?? (await this.load(location)).bytes);
        return { value: parse(text, formatGcsUri(location)), bytes: text.length };
      },
    });
    return async (dataset) => (await documents.forceFetch(this.location(dataset).path)).value;
  }

  /**
   * Every stored document, but for those of the datasets that `isSkipped` names, which cost no read. One that a later
   * release wrote is left out, for whoever reads that dataset's to refuse.
   */
  async *all(isSkipped: (dataset: DatasetRef) => boolean = () => false): AsyncGenerator<T> {
    const { bucket, type } = this;
    for await (const object of eachItem((pageToken) =>
      this.cloud.storage.list({ bucket, path: `${type.root}/` }, { pageToken }),
    )) {
      const [, project, dataset] = /project=([^/]+)\/dataset=([^/]+)\//.exec(object.name) ?? [];
      if (!project || !dataset || isSkipped({ project, dataset })) continue;
      const location = { bucket, path: object.name };
      const text = metadataOf(object) ?? (await this.cloud.storage.read(location))?.bytes ?? "";
      const document = await unlessNewer(
        () => type.parse(text, formatGcsUri(location)),
        () => {},
      );
      if (document) yield document;
    }
  }

  /**
   * Changes a document without losing anyone else's change.
   * @param rewrite From the stored text to the new one, or to undefined to leave it. It may run more than once.
   */
  protected async rewrite(
    dataset: DatasetRef,
    rewrite: (text: DocumentText, uri: string) => string | undefined,
  ): Promise<void> {
    const location = this.location(dataset);
    const uri = formatGcsUri(location);
    const change = async ({ bytes, generation }: Stored): Promise<"written" | "unchanged" | undefined> => {
      const json = rewrite(bytes, uri);
      if (json === undefined || json === bytes.toString()) return "unchanged";
      const written = await this.cloud.storage.writeJson(location, json, generation, asMetadata(json));
      if (written === undefined) return undefined;
      this.remember(location, { bytes: json, generation: written });
      return "written";
    };
    // Only a write that is accepted shows that what was remembered is still so.
    const remembered = this.remembered.get(location.path);
    this.remembered.delete(location.path);
    if (remembered && (await change(remembered)) === "written") return;
    await untilUncontested(uri, this.cloud.connection.timing, async () => change(await this.load(location)));
  }

  private async load(location: GcsPath): Promise<Stored> {
    const stored = (await this.cloud.storage.read(location)) ?? { bytes: "", generation: ABSENT };
    this.remember(location, stored);
    return stored;
  }

  private remember({ path }: GcsPath, stored: Stored): void {
    if (this.type.isRemembered) this.remembered.set(path, stored);
  }

  location({ project, dataset }: DatasetRef): GcsPath {
    return { bucket: this.bucket, path: folderOf(this.type.root, { project, dataset }) + this.type.file };
  }
}
