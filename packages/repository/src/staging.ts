import { formatGcsUri, type GcsPath, type StagedRequest, stagedRequestSchema, stagingKeySchema } from "@bqbm/core";
import { ABSENT, allItems, type Cloud, type ListedObject, type Page } from "@bqbm/gcp";
import { type DocumentType, formatDocument, parseDocument, type Versioned } from "./documents.ts";
import { backupKeys } from "./stored-keys.ts";

const STAGING_PREFIX = "staged/";

const keyOf = ({ name }: ListedObject): string => name.slice(STAGING_PREFIX.length, -".json".length);

const REQUEST: DocumentType<StagedRequest> = {
  name: "staged request",
  version: 1,
  schema: stagedRequestSchema,
  keys: backupKeys,
};

export interface Staged extends Versioned<StagedRequest> {
  /** As it was read, with any keys that this release does not know. */
  text?: string;
}

/** Backups that are under way. Each is stored before its job starts, and removed once it is recorded or has failed. */
export class Staging {
  constructor(
    private readonly cloud: Cloud,
    readonly bucket: string,
  ) {}

  /** @returns undefined when the key is taken, or when `replaces` is no longer what is staged. */
  async put(value: StagedRequest, replaces?: Staged, awaitedJob?: string): Promise<Staged | undefined> {
    const { storage } = this.cloud;
    const location = this.location(value.key);
    const metadata = awaitedJob === undefined ? undefined : { awaitedJob };
    const json = formatDocument(REQUEST, value, replaces?.text);
    const text = replaces?.text && json;
    const generation = await storage.writeJson(location, json, replaces?.generation ?? ABSENT, metadata);
    if (generation !== undefined) return { value, generation, text };
    // A replacement whose reply was lost looks like someone else's, and nobody would go on with it.
    const stored = replaces && (await storage.read(location));
    return stored?.bytes.toString() === json ? { value, generation: stored.generation, text } : undefined;
  }

  /** The one job whose end is to wake a request of many jobs. It is found without reading the request, which is large. */
  async awaitedJob(key: string): Promise<string | undefined> {
    return (await this.cloud.storage.list(this.location(key))).items[0]?.metadata?.awaitedJob;
  }

  /** A damaged request is removed, since it would block its table. The next run adopts its job by id. */
  async read(key: string): Promise<Staged | undefined> {
    const stored = await this.cloud.storage.read(this.location(key));
    if (!stored) return undefined;
    const value = parseDocument(REQUEST, stored.bytes, formatGcsUri(this.location(key)));
    if (!value) await this.remove(key, stored.generation);
    return value && { value, generation: stored.generation, text: stored.bytes.toString() };
  }

  /** The requests whose keys start alike. */
  async readAll(keyStart: string): Promise<StagedRequest[]> {
    const prefix = { bucket: this.bucket, path: STAGING_PREFIX + keyStart };
    const objects = await allItems((pageToken) => this.cloud.storage.list(prefix, { pageToken }));
    const staged = await Promise.all(objects.map((object) => this.read(keyOf(object))));
    return staged.flatMap((each) => each?.value ?? []);
  }

  async remove(key: string, generation: string): Promise<void> {
    await this.cloud.storage.remove(this.location(key), generation);
  }

  /** One page of the keys that were staged before a time. */
  async listKeys(before: number, pageToken?: string): Promise<Page<string>> {
    const page = await this.cloud.storage.list({ bucket: this.bucket, path: STAGING_PREFIX }, { pageToken });
    const keys = page.items.filter((object) => Date.parse(object.timeCreated) <= before).map(keyOf);
    return { ...page, items: keys.filter((key) => stagingKeySchema.safeParse(key).success) };
  }

  private location(key: string): GcsPath {
    return { bucket: this.bucket, path: `${STAGING_PREFIX}${key}.json` };
  }
}
