import { formatGcsUri, type GcsPath, type StagedRequest, stagedRequestSchema, stagingKeySchema } from "@bqbm/core";
import { ABSENT, allItems, type Cloud, type ListedObject, type Page } from "@bqbm/gcp";
import { formatDocument, parseDocument, type Versioned } from "./documents.ts";

const STAGING_PREFIX = "staged/";

const keyOf = ({ name }: ListedObject): string => name.slice(STAGING_PREFIX.length, -".json".length);

export type Staged = Versioned<StagedRequest>;

/** Backups that are under way. Each is stored before its job starts, and removed once it is recorded or has failed. */
export class Staging {
  constructor(
    private readonly cloud: Cloud,
    readonly bucket: string,
  ) {}

  /** @returns undefined when the key is taken, or when `replaces` is no longer what is staged. */
  async put(value: StagedRequest, replaces: string = ABSENT, awaitedJob?: string): Promise<Staged | undefined> {
    const metadata = awaitedJob === undefined ? undefined : { awaitedJob };
    const generation = await this.cloud.storage.writeJson(
      this.location(value.key),
      formatDocument(value),
      replaces,
      metadata,
    );
    if (generation !== undefined) return { value, generation };
    // A replacement whose reply was lost looks like someone else's, and nobody would go on with it.
    const stored = replaces === ABSENT ? undefined : await this.cloud.storage.read(this.location(value.key));
    return stored?.bytes.toString() === formatDocument(value) ? { value, generation: stored.generation } : undefined;
  }

  /** The one job whose end is to wake a request of many jobs. It is found without reading the request, which is large. */
  async awaitedJob(key: string): Promise<string | undefined> {
    return (await this.cloud.storage.list(this.location(key))).items[0]?.metadata?.awaitedJob;
  }

  /** A damaged request is removed, since it would block its table. The next run adopts its job by id. */
  async read(key: string): Promise<Staged | undefined> {
    const stored = await this.cloud.storage.read(this.location(key));
    if (!stored) return undefined;
    const value = parseDocument(stagedRequestSchema, stored.bytes, formatGcsUri(this.location(key)));
    if (!value) await this.remove(key, stored.generation);
    return value && { value, generation: stored.generation };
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
