import { hash } from "node:crypto";
import crc32c from "crc-32/crc32c.js";
import type { Host } from "../context.ts";
import { DAY_MS } from "../host/clock.ts";
import { ApiError, invalid, notFound } from "../host/errors.ts";
import { Hooks } from "../host/gate.ts";
import type { IamPolicy } from "../host/iam.ts";
import { type Page, type SortedMap, sortedMap } from "../host/paging.ts";
import { validate } from "../host/validate.ts";
import { lifecycleAction } from "./lifecycle.ts";
import { keyOf, type ListOptions, listFrom, listVersionsFrom, versionKeyOf } from "./listing.ts";
import {
  type Bucket,
  type BucketSettings,
  bucketSettings,
  checkBucketName,
  checkObject,
  checkPreconditions,
  type ObjectSettings,
  objectSettings,
  type Preconditions,
  type StoredObject,
} from "./model.ts";
import { mergePatch } from "./patch.ts";
import { checkPolicyChange, checkRetention, protection } from "./retention.ts";

interface Entry {
  bucket: Bucket;
  objects: SortedMap<StoredObject>;
  /** Those that are no longer live, by `versionKeyOf`. */
  noncurrent: SortedMap<StoredObject>;
}

function put({ objects, noncurrent }: Entry, object: StoredObject): void {
  if (object.deletedMs === undefined) objects.set(keyOf(object.name), object);
  else noncurrent.set(versionKeyOf(object), object);
}

export function checksums(data: Buffer): { crc32c: string; md5Hash: string } {
  const crc = Buffer.allocUnsafe(4);
  crc.writeInt32BE(crc32c.buf(data));
  return { crc32c: crc.toString("base64"), md5Hash: hash("md5", data, "base64") };
}

/** Cloud Storage without the wire. Its methods throw the ApiError that the API would answer with. */
export class Storage {
  /** Called after every object write, with the object that it replaced. */
  readonly onWrite = new Hooks<(object: StoredObject, replaced: StoredObject | undefined) => void>();
  /** Whether a second write to one name within a second gets 429. */
  throttleObjectWrites = false;
  readonly #buckets = sortedMap<Entry>();
  readonly #changed: () => void;
  #lastGeneration = 0;

  constructor(private readonly host: Host) {
    this.#changed = host.persistence.register("storage", {
      save: () =>
        this.#buckets.valuesArray().map(({ bucket, objects, noncurrent }) => ({
          bucket,
          objects: [...objects.valuesArray(), ...noncurrent.valuesArray()],
        })),
      load: (saved) => {
        for (const { bucket, objects } of saved) {
          const entry: Entry = { bucket, objects: sortedMap(), noncurrent: sortedMap() };
          for (const object of objects) put(entry, object);
          this.#buckets.set(bucket.name, entry);
        }
      },
    });
    this.#scheduleLifecycle();
  }

  createBucket(
    name: string,
    {
      project = this.host.hostProject,
      objectRetention,
      ...settings
    }: BucketSettings & Partial<Pick<Bucket, "project" | "objectRetention">> = {},
  ): Bucket {
    checkBucketName(name);
    if (this.#buckets.has(name)) throw new ApiError(409, "conflict", `The bucket ${name} already exists.`);
    const now = this.host.clock.now();
    const bucket: Bucket = {
      ...validate(bucketSettings, settings),
      name,
      project,
      objectRetention,
      createdMs: now,
      updatedMs: now,
      metageneration: 1,
      iamPolicy: {},
      notifications: [],
    };
    this.#buckets.set(name, { bucket, objects: sortedMap(), noncurrent: sortedMap() });
    this.#changed();
    return bucket;
  }

  findBucket(name: string): Bucket | undefined {
    return this.#buckets.get(name)?.bucket;
  }

  getBucket(name: string): Bucket {
    return this.#entry(name).bucket;
  }

  listBuckets(project?: string): Bucket[] {
    return this.#buckets
      .valuesArray()
      .flatMap(({ bucket }) => (!project || bucket.project === project ? [bucket] : []));
  }

  /** Null removes a setting or a label. */
  patchBucket(name: string, patch: object): Bucket {
    const bucket = this.getBucket(name);
    const changes = mergePatch(bucketSettings, bucket, patch);
    if (changes.location !== bucket.location) throw invalid("A bucket's location cannot be changed.");
    checkPolicyChange(bucket, changes);
    return this.#updateBucket(name, changes);
  }

  lockRetentionPolicy(name: string): Bucket {
    if (!this.getBucket(name).retentionPolicy) throw invalid(`The bucket ${name} has no retention policy to lock.`);
    return this.#updateBucket(name, { isPolicyLocked: true });
  }

  setIamPolicy(bucket: string, iamPolicy: IamPolicy): void {
    this.#updateBucket(bucket, { iamPolicy });
  }

  /** Publishes OBJECT_FINALIZE events to the topic ("projects/P/topics/T"). Adding the same one again does nothing. */
  addNotification(bucket: string, topic: string, prefix = ""): void {
    const { notifications } = this.getBucket(bucket);
    if (notifications.some((other) => other.topic === topic && other.prefix === prefix)) return;
    this.#updateBucket(bucket, { notifications: [...notifications, { topic, prefix }] });
  }

  deleteBucket(name: string): void {
    const { objects, noncurrent } = this.#entry(name);
    if (objects.size + noncurrent.size > 0) throw new ApiError(409, "conflict", `The bucket ${name} is not empty.`);
    this.#buckets.delete(name);
    this.#changed();
  }

  writeObject(
    bucketName: string,
    name: string,
    content: Buffer | string,
    settings: ObjectSettings = {},
    preconditions: Preconditions = {},
  ): StoredObject {
    const { bucket, objects } = this.#entry(bucketName);
    checkObject(name, settings);
    const now = this.host.clock.now();
    const replaced = objects.get(keyOf(name));
    checkPreconditions(replaced, preconditions);
    checkRetention(bucket, undefined, settings.retention, now);
    if (replaced) {
      this.#throttle(replaced, replaced.createdMs);
      this.#retire(replaced);
    }
    const data = typeof content === "string" ? Buffer.from(content) : content;
    this.#lastGeneration = Math.max(this.#lastGeneration + 1, now * 1000);
    const key = bucket.encryption?.defaultKmsKeyName;
    const object: StoredObject = {
      bucket: bucket.name,
      name,
      data,
      generation: this.#lastGeneration,
      metageneration: 1,
      createdMs: now,
      updatedMs: now,
      storageClass: bucket.storageClass,
      ...checksums(data),
      ...settings,
      ...(key && { kmsKeyName: `${key}/cryptoKeyVersions/1` }),
    };
    this.#store(object);
    for (const hook of this.onWrite) hook(object, replaced);
    return object;
  }

  /** Undefined if the object is missing; a missing bucket still throws. */
  findObject(bucket: string, name: string): StoredObject | undefined {
    return this.#entry(bucket).objects.get(keyOf(name));
  }

  /** Without a generation, the live one. */
  getObject(bucket: string, name: string, preconditions: Preconditions = {}, generation?: number): StoredObject {
    const live = this.findObject(bucket, name);
    const object =
      !generation || generation === live?.generation
        ? live
        : this.#entry(bucket).noncurrent.get(versionKeyOf({ name, generation }));
    if (!object) throw notFound(`No such object: ${bucket}/${name}${generation ? `#${generation}` : ""}`);
    checkPreconditions(object, preconditions);
    return object;
  }

  /** Null removes a setting or a metadata key. */
  patchObject(
    bucket: string,
    name: string,
    patch: object,
    preconditions: Preconditions = {},
    { generation, overridesUnlocked }: { generation?: number; overridesUnlocked?: boolean } = {},
  ): StoredObject {
    const current = this.getObject(bucket, name, preconditions, generation);
    if (current.metageneration > 1) this.#throttle(current, current.updatedMs);
    const object = {
      ...current,
      ...mergePatch(objectSettings, current, patch),
      metageneration: current.metageneration + 1,
      updatedMs: this.host.clock.now(),
    };
    checkObject(name, object);
    checkRetention(this.getBucket(bucket), current.retention, object.retention, object.updatedMs, overridesUnlocked);
    this.#store(object);
    return object;
  }

  /** In a bucket that keeps versions, only a generation that is named is gone for good. */
  deleteObject(bucket: string, name: string, preconditions: Preconditions = {}, generation?: number): void {
    const object = this.getObject(bucket, name, preconditions, generation);
    if (generation) this.#destroy(object);
    else this.#retire(object);
  }

  /** Every object under the prefix, in name order. */
  listObjects(bucket: string, prefix = ""): StoredObject[] {
    return Array.from(listFrom(this.#entry(bucket).objects, { prefix }), ([, object]) => object as StoredObject);
  }

  /** One page of objects and, as strings, the prefixes that the delimiter folds them into. */
  listPage(
    bucket: string,
    options: ListOptions & { maxResults?: string; pageToken?: string; versions?: string },
  ): Page<StoredObject | string> {
    const { objects, noncurrent } = this.#entry(bucket);
    const request = { size: options.maxResults, token: options.pageToken, defaultSize: 1000 };
    return this.host.paging.page(request, (key) =>
      options.versions === "true"
        ? listVersionsFrom(objects, noncurrent, options, key)
        : listFrom(objects, options, key),
    );
  }

  #entry(name: string): Entry {
    const entry = this.#buckets.get(name);
    if (!entry) throw notFound(`The specified bucket does not exist: ${name}`);
    return entry;
  }

  #updateBucket(name: string, changes: Partial<Bucket>): Bucket {
    const entry = this.#entry(name);
    const metageneration = entry.bucket.metageneration + 1;
    entry.bucket = { ...entry.bucket, ...changes, metageneration, updatedMs: this.host.clock.now() };
    this.#changed();
    return entry.bucket;
  }

  #store(object: StoredObject): void {
    put(this.#entry(object.bucket), object);
    this.#changed();
  }

  /** Ends a live object. Where versions are kept, no lock stops that: it only becomes noncurrent. */
  #retire(object: StoredObject): void {
    const { bucket, objects } = this.#entry(object.bucket);
    if (bucket.versioning?.enabled) {
      objects.delete(keyOf(object.name));
      this.#store({ ...object, deletedMs: this.host.clock.now() });
    } else this.#destroy(object);
  }

  #destroy(object: StoredObject): void {
    const { bucket, objects, noncurrent } = this.#entry(object.bucket);
    const refusal = protection(bucket, object, this.host.clock.now());
    if (refusal) throw refusal;
    if (object.deletedMs === undefined) objects.delete(keyOf(object.name));
    else noncurrent.delete(versionKeyOf(object));
    this.#changed();
  }

  #throttle({ bucket, name }: StoredObject, lastWriteMs: number): void {
    if (this.throttleObjectWrites && this.host.clock.now() - lastWriteMs < 1000) {
      const message = `The object ${bucket}/${name} exceeded the rate limit for object mutation operations.`;
      throw new ApiError(429, "rateLimitExceeded", message);
    }
  }

  /** Google applies lifecycle rules with a lag; here that happens every midnight, UTC. */
  #scheduleLifecycle(): void {
    const { clock } = this.host;
    const midnight = (Math.floor(clock.now() / DAY_MS) + 1) * DAY_MS;
    clock.schedule(midnight, () => {
      for (const bucket of this.listBuckets().filter(({ lifecycle }) => lifecycle)) {
        for (const object of [...this.#entry(bucket.name).noncurrent.valuesArray(), ...this.listObjects(bucket.name)]) {
          const action = lifecycleAction(bucket, object, clock.now());
          if (action?.storageClass) this.#store({ ...object, storageClass: action.storageClass });
          if (action?.type === "Delete" && !protection(bucket, object, clock.now())) {
            if (object.deletedMs === undefined) this.#retire(object);
            else this.#destroy(object);
          }
        }
      }
      this.#scheduleLifecycle();
    });
  }
}
