import { formatGcsUri, type GcsPath, Refusal, withoutUndefined } from "@bqbm/core";
import type { Bucket, BucketMetadata, File, FileMetadata, Storage } from "@google-cloud/storage";
import type { Connection, Timing } from "../connection.ts";
import { unlessStatus } from "../errors.ts";
import { type Binding, POLICY_VERSION } from "../hierarchy/iam.ts";
import { Lazy } from "../lazy.ts";
import { PAGE_SIZE, type Page } from "../pages.ts";

/** The generation that stands for "no such object" in a precondition. */
export const ABSENT = "0";

export const PRIVATE_BUCKET = { uniformBucketLevelAccess: { enabled: true }, publicAccessPrevention: "enforced" };

export type BucketResource = BucketMetadata;

export interface ListedObject {
  name: string;
  generation: string;
  size: string;
  crc32c: string;
  timeCreated: string;
  storageClass?: string;
  /** Of one with a customer-managed key. A listing leaves out such an object's `crc32c`. */
  kmsKeyName?: string;
  metadata?: Record<string, string>;
}

export interface StoredBytes {
  bytes: Buffer;
  generation: string;
}

export interface ListOptions {
  startOffset?: string;
  endOffset?: string;
  pageToken?: string;
}

const LISTED_FIELDS = "items(name,generation,size,crc32c,timeCreated,storageClass,kmsKeyName,metadata),nextPageToken";
const MAX_READ_BYTES = 32 * 1024 * 1024;

/** Small objects in Cloud Storage. Each method is one call, and every write is conditional. */
export class StorageApi {
  private readonly client: Lazy<Storage>;

  constructor(private readonly connection: Connection) {
    this.client = new Lazy(async () => {
      const { Storage } = await import("@google-cloud/storage");
      const options = await connection.restOptions();
      return new Storage({ ...options, timeout: connection.timing.deadlineMs, retryOptions: { autoRetry: false } });
    });
  }

  /**
   * @returns undefined when there is no such object.
   * @throws Refusal when it is larger than `maxBytes`.
   */
  async read(object: GcsPath, maxBytes: number = MAX_READ_BYTES): Promise<StoredBytes | undefined> {
    const found = await unlessStatus(
      404,
      this.onFile("read", object, (file) => download(file, maxBytes)),
    );
    if (found && found.bytes.length > maxBytes) {
      throw new Refusal("tooLarge", `${formatGcsUri(object)} is larger than the limit of ${maxBytes} bytes.`);
    }
    return found;
  }

  /**
   * Writes an object if its generation is still `ifGeneration`.
   * @returns The new generation, or undefined on a mismatch, which may be our own write whose reply was lost.
   */
  writeJson(
    object: GcsPath,
    json: string,
    ifGeneration: string,
    metadata?: Record<string, string>,
  ): Promise<string | undefined> {
    return this.write(object, Buffer.from(json), ifGeneration, { contentType: "application/json", metadata });
  }

  /** As `writeJson`, for any content. */
  write(
    object: GcsPath,
    bytes: Buffer,
    ifGeneration: string,
    properties: { contentType: string; metadata?: Record<string, string>; retention?: FileMetadata["retention"] },
  ): Promise<string | undefined> {
    const write = this.onFile("write", object, async (file) => {
      await file.save(bytes, {
        resumable: false,
        // The client would delete the object on a mismatch; given the checksum, the service refuses the write instead.
        validation: false,
        metadata: { ...properties, crc32c: checksum(file, bytes) },
        preconditionOpts: { ifGenerationMatch: ifGeneration },
      });
      return String(file.metadata.generation);
    });
    return unlessStatus(412, write);
  }

  /** Deletes one generation of an object. @returns false when another has taken its place. */
  async remove(object: GcsPath, generation: string): Promise<boolean> {
    const removal = this.onFile("delete", object, (file) => file.delete({ ifGenerationMatch: generation }));
    const gone = unlessStatus(404, removal).then(() => true);
    return (await unlessStatus(412, gone)) ?? false;
  }

  /** One page of the objects under a prefix, in the order of their UTF-8 bytes. */
  list(prefix: GcsPath, options: ListOptions = {}): Promise<Page<ListedObject>> {
    return this.connection.call(`list ${formatGcsUri(prefix)}`, async () => {
      const query = { ...options, prefix: prefix.path, maxResults: PAGE_SIZE, fields: LISTED_FIELDS };
      const bucket = (await this.client.get()).bucket(prefix.bucket);
      const [items, next] = await bucket.getFiles({ ...withoutUndefined(query), autoPaginate: false });
      // With `fields`, the client hands back plain metadata.
      return { items: items as unknown as ListedObject[], nextPageToken: (next as ListOptions)?.pageToken };
    });
  }

  /** One page of the names, such as `a/b/`, of the folders right under a prefix. What is in them costs nothing. */
  listFolders(prefix: GcsPath, pageToken?: string): Promise<Page<string>> {
    return this.connection.call(`list ${formatGcsUri(prefix)}`, async () => {
      const query = withoutUndefined({ prefix: prefix.path, delimiter: "/", maxResults: PAGE_SIZE, pageToken });
      const bucket = (await this.client.get()).bucket(prefix.bucket);
      const [, , reply] = await bucket.getFiles({ ...query, autoPaginate: false });
      const { prefixes = [], nextPageToken } = reply as { prefixes?: string[]; nextPageToken?: string };
      return { items: prefixes, nextPageToken };
    });
  }

  /** Makes a private bucket in the host project. */
  async createBucket(name: string, location: string, settings: BucketResource = {}): Promise<void> {
    await this.connection.call(`create bucket gs://${name}`, async () =>
      (await this.client.get()).createBucket(name, {
        ...(settings as object),
        location,
        iamConfiguration: PRIVATE_BUCKET,
      }),
    );
  }

  /** It must be empty. */
  async deleteBucket(name: string): Promise<void> {
    await this.connection.call(`delete bucket gs://${name}`, async () =>
      (await this.client.get()).bucket(name).delete(),
    );
  }

  /** Those of the permissions that the caller holds on a bucket. */
  heldOn(bucket: string, permissions: string[]): Promise<string[]> {
    return this.connection.call(`test your permissions on gs://${bucket}`, async () => {
      const [held] = await (await this.client.get()).bucket(bucket).iam.testPermissions(permissions);
      return permissions.filter((permission) => held[permission]);
    });
  }

  /** Fails if someone else changes the policy meanwhile. */
  editBindings(bucket: string, edit: (bindings: Binding[]) => Binding[]): Promise<void> {
    return this.connection.call(`set the IAM policy of gs://${bucket}`, async () => {
      const { iam } = (await this.client.get()).bucket(bucket);
      const [policy] = await iam.getPolicy({ requestedPolicyVersion: POLICY_VERSION });
      await iam.setPolicy({ ...policy, bindings: edit(policy.bindings ?? []) as typeof policy.bindings });
    });
  }

  /**
   * Takes a bucket away from its project's viewers and editors, whom Google lets into every new one.
   * @param heir Gets what the editors had, so that one who is only an editor keeps a bucket of their own.
   */
  closeBucket(bucket: string, heir?: string): Promise<void> {
    const kept = (member: string): string | string[] =>
      /^project(Viewer|Editor):/.test(member) ? (member.startsWith("projectEditor:") && heir) || [] : member;
    return this.editBindings(bucket, (bindings) =>
      bindings
        .map((binding) => ({ ...binding, members: [...new Set(binding.members.flatMap(kept))] }))
        .filter(({ members }) => members.length > 0),
    );
  }

  findBucket(name: string): Promise<BucketMetadata | undefined> {
    const call = this.connection.call(`look up bucket gs://${name}`, async () => {
      const [metadata] = await (await this.client.get()).bucket(name).getMetadata();
      return metadata;
    });
    return unlessStatus(404, call);
  }

  /** The names of a project's buckets that start with a prefix. */
  bucketNames(project: string, prefix: string): Promise<string[]> {
    return this.connection.call(`list the buckets of project ${project}`, async () => {
      const [buckets] = await (await this.client.get()).getBuckets({ project, prefix });
      return buckets.map(({ name }) => name);
    });
  }

  bindingsOn(bucket: string): Promise<Binding[]> {
    return this.connection.call(`read the IAM policy of gs://${bucket}`, async () => {
      const { iam } = (await this.client.get()).bucket(bucket);
      const [policy] = await iam.getPolicy({ requestedPolicyVersion: POLICY_VERSION });
      return policy.bindings ?? [];
    });
  }

  /** One call on an object. */
  onFile<T>(verb: string, object: GcsPath, action: (file: File) => Promise<T>, timing?: Partial<Timing>): Promise<T> {
    return this.onBucket(verb, object, (bucket) => action(bucket.file(object.path)), timing);
  }

  onBucket<T>(
    verb: string,
    object: GcsPath,
    action: (bucket: Bucket) => Promise<T>,
    timing?: Partial<Timing>,
  ): Promise<T> {
    const call = async (): Promise<T> => action((await this.client.get()).bucket(object.bucket));
    return this.connection.call(`${verb} ${formatGcsUri(object)}`, call, timing);
  }
}

function checksum(file: File, bytes: Buffer): string {
  const crc = file.crc32cGenerator();
  crc.update(bytes);
  return crc.toString();
}

/** Stops just past `maxBytes`. Only the stream tells the generation that it read. */
async function download(file: File, maxBytes: number): Promise<StoredBytes> {
  let generation = "";
  const stream = file.createReadStream().on("response", (response) => {
    generation = response.headers["x-goog-generation"];
  });
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } catch (error) {
    throw withErrorBody(error as Error);
  }
  return { bytes: Buffer.concat(chunks), generation };
}

/** A failed download carries the raw body as its message, and the reason is in there. */
function withErrorBody(error: Error): Error {
  try {
    return Object.assign(error, { errors: JSON.parse(error.message).error.errors });
  } catch {
    return error;
  }
}
