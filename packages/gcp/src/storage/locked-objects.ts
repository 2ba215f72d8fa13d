import { promisify } from "node:util";
import { CloudError, formatGcsUri, type GcsPath, withoutUndefined } from "@bqbm/core";
import { eachItem, PAGE_SIZE, type Page } from "../pages.ts";
import { ABSENT, type BucketResource, type ListedObject, PRIVATE_BUCKET, type StorageApi } from "./storage.ts";

/** `Locked` can only be extended. An administrator can remove `Unlocked`. */
export interface ObjectLock {
  mode: "Locked" | "Unlocked";
  retainUntilTime: string;
}

/** One generation of an object, live or not. */
export interface Generation extends ListedObject {
  /** Set once it is no longer live. */
  timeDeleted?: string;
  contentEncoding?: string;
  retention?: ObjectLock;
  /** When neither its own lock nor its bucket's holds it any longer. */
  retentionExpirationTime?: string;
}

const FIELDS =
  "name,generation,size,crc32c,timeCreated,timeDeleted,contentEncoding,metadata,retention,retentionExpirationTime";

const objectUri = (path: string): string => `/o/${encodeURIComponent(path)}`;

/** Objects that are written once, under a retention lock, and are then read by generation. */
export class LockedObjects {
  constructor(private readonly storage: StorageApi) {}

  /** Every generation under a prefix: by name, then oldest first. */
  list(prefix: GcsPath): AsyncGenerator<Generation> {
    const fields = `items(${FIELDS}),nextPageToken`;
    return eachItem(async (pageToken) => {
      const qs = withoutUndefined({ prefix: prefix.path, versions: true, maxResults: PAGE_SIZE, fields, pageToken });
      const page = await this.request<Partial<Page<Generation>>>("list", prefix, { method: "GET", uri: "/o", qs });
      return { items: page.items ?? [], nextPageToken: page.nextPageToken };
    });
  }

  /** A listing gives no checksum of an object with a customer-managed key, so that takes a call. */
  async withChecksum<T extends ListedObject>(bucket: string, object: T): Promise<T> {
    if (object.crc32c) return object;
    const { name, generation } = object;
    const request = { method: "GET", uri: objectUri(name), qs: { generation, fields: "crc32c" } };
    return { ...object, ...(await this.request<Pick<T, "crc32c">>("look up", { bucket, path: name }, request)) };
  }

  /** @param lock Without one, only the bucket's lock holds it. @returns What is there, which may be older. */
  add(object: GcsPath, json: string, lock?: ObjectLock, metadata?: Record<string, string>): Promise<Generation> {
    return this.unlessThere(object, async () => {
      const properties = { contentType: "application/json", metadata, retention: lock };
      await this.storage.write(object, Buffer.from(json), ABSENT, properties);
      return undefined;
    });
  }

  /**
   * Copies inside Google Cloud, in as many calls as that takes, and without the source's metadata.
   * @returns What is there, which may be older.
   */
  async copy(from: GcsPath & { generation: string }, to: GcsPath, lock?: ObjectLock): Promise<Generation> {
    const uri = `${objectUri(from.path)}/rewriteTo/b/${to.bucket}${objectUri(to.path)}`;
    const json = { contentType: "application/octet-stream", retention: lock };
    const copy = await this.unlessThere(to, async () => {
      for (let rewriteToken: string | undefined; ; ) {
        const qs = withoutUndefined({ sourceGeneration: from.generation, ifGenerationMatch: ABSENT, rewriteToken });
        const reply = await this.request<{ rewriteToken?: string; resource?: Generation }>(
          `make ${formatGcsUri(to)} from`,
          from,
          { method: "POST", uri, qs, json },
        );
        if (!reply.rewriteToken) return reply.resource;
        rewriteToken = reply.rewriteToken;
      }
    });
    return this.withChecksum(to.bucket, copy);
  }

  /** Does nothing to an object that is locked for that long already. */
  async extend(bucket: string, { name, generation, retention }: Generation, lock: ObjectLock): Promise<void> {
    if (retention && Date.parse(retention.retainUntilTime) >= Date.parse(lock.retainUntilTime)) return;
    const request = { method: "PATCH", uri: objectUri(name), qs: { generation }, json: { retention: lock } };
    await this.request("extend the lock of", { bucket, path: name }, request);
  }

  /** Makes a private bucket in any project. */
  async createBucket(
    project: string,
    settings: BucketResource & { name: string },
    enableObjectRetention = false,
  ): Promise<void> {
    const qs = { project, ...(enableObjectRetention && { enableObjectRetention }) };
    const request = { method: "POST", uri: "/b", qs, json: { ...settings, iamConfiguration: PRIVATE_BUCKET } };
    await this.storage.onBucket("create", { bucket: settings.name, path: "" }, ({ storage }) =>
      promisify(storage.request.bind(storage))(request),
    );
  }

  async changeBucket(bucket: string, json: BucketResource): Promise<void> {
    await this.request("change", { bucket, path: "" }, { method: "PATCH", uri: "", json });
  }

  /** Makes a bucket's retention policy final, unless the bucket has changed since that metageneration. */
  async lockBucket(bucket: string, ifMetagenerationMatch: string): Promise<void> {
    const request = { method: "POST", uri: "/lockRetentionPolicy", qs: { ifMetagenerationMatch } };
    await this.request("lock", { bucket, path: "" }, request);
  }

  /** An account that may not delete can be refused a name that is taken, before the precondition is looked at. */
  private async unlessThere(object: GcsPath, create: () => Promise<Generation | undefined>): Promise<Generation> {
    let refusal: unknown = new CloudError(`${formatGcsUri(object)} was written, but is not there.`, "transient", 404);
    const created = await create().catch((error: unknown) => {
      if (!(error instanceof CloudError) || ![403, 412].includes(error.status)) throw error;
      refusal = error;
    });
    if (created) return created;
    for await (const found of this.list(object)) if (found.name === object.path && !found.timeDeleted) return found;
    throw refusal;
  }

  /** The client's own methods drop a rewrite's options after its first call, and list no single page of versions. */
  private request<T>(
    verb: string,
    object: GcsPath,
    options: { method: string; uri: string; qs?: object; json?: object },
  ): Promise<T> {
    return this.storage.onBucket(verb, object, async (bucket) => {
      const reply = await (bucket.request as unknown as (given: object) => Promise<[T]>)(options);
      return reply[0];
    });
  }
}
