import { z } from "zod";
import { ApiError, invalid } from "../host/errors.ts";
import type { IamPolicy } from "../host/iam.ts";

const storageClass = z.enum(["STANDARD", "NEARLINE", "COLDLINE", "ARCHIVE"]);
const count = z.coerce.number<string | number>().int().min(0);

const lifecycleRule = z.strictObject({
  action: z.strictObject({ type: z.enum(["Delete", "SetStorageClass"]), storageClass: storageClass.optional() }),
  condition: z.strictObject({
    age: count.optional(),
    daysSinceCustomTime: count.optional(),
    daysSinceNoncurrentTime: count.optional(),
    isLive: z.boolean().optional(),
    matchesPrefix: z.array(z.string()).optional(),
    matchesSuffix: z.array(z.string()).optional(),
    matchesStorageClass: z.array(storageClass).optional(),
  }),
});

export const bucketSettings = z.strictObject({
  location: z.string().toUpperCase().default("US"),
  storageClass: storageClass.default("STANDARD"),
  labels: z.record(z.string(), z.string()).optional(),
  lifecycle: z.strictObject({ rule: z.array(lifecycleRule).optional() }).optional(),
  retentionPolicy: z.strictObject({ retentionPeriod: count.transform(String) }).optional(),
  versioning: z.strictObject({ enabled: z.boolean() }).optional(),
  // Nothing is encrypted, but new objects name the key.
  encryption: z.strictObject({ defaultKmsKeyName: z.string().optional() }).optional(),
  // Reported back, but without effect: no call here could tell the difference.
  softDeletePolicy: z.looseObject({}).optional(),
  iamConfiguration: z.looseObject({}).optional(),
});

export const objectSettings = z.strictObject({
  contentType: z.string().optional(),
  contentEncoding: z.string().optional(),
  contentDisposition: z.string().optional(),
  contentLanguage: z.string().optional(),
  cacheControl: z.string().optional(),
  customTime: z.iso.datetime({ offset: true }).optional(),
  storageClass: storageClass.optional(),
  temporaryHold: z.boolean().optional(),
  eventBasedHold: z.boolean().optional(),
  retention: z
    .strictObject({ mode: z.enum(["Locked", "Unlocked"]), retainUntilTime: z.iso.datetime({ offset: true }) })
    .optional(),
  metadata: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).optional(),
});

export type BucketSettings = z.input<typeof bucketSettings>;
export type ObjectSettings = z.output<typeof objectSettings>;

export interface Bucket extends z.output<typeof bucketSettings> {
  name: string;
  project: string;
  createdMs: number;
  updatedMs: number;
  metageneration: number;
  /** Both are for good. */
  isPolicyLocked?: boolean;
  objectRetention?: { mode: "Enabled" };
  iamPolicy: IamPolicy;
  notifications: { topic: string; prefix: string }[];
}

/** Never changed in place: a write replaces it. */
export interface StoredObject extends ObjectSettings {
  bucket: string;
  name: string;
  data: Buffer;
  generation: number;
  metageneration: number;
  createdMs: number;
  updatedMs: number;
  /** When it became noncurrent. */
  deletedMs?: number;
  kmsKeyName?: string;
  crc32c: string;
  md5Hash: string;
}

export interface Preconditions {
  /** 0 means that there must be no such object. */
  ifGenerationMatch?: number | undefined;
  ifGenerationNotMatch?: number | undefined;
  ifMetagenerationMatch?: number | undefined;
  ifMetagenerationNotMatch?: number | undefined;
}

export function checkPreconditions(
  current: { generation?: number; metageneration: number } | undefined,
  { ifGenerationMatch, ifGenerationNotMatch, ifMetagenerationMatch, ifMetagenerationNotMatch }: Preconditions,
): void {
  const generation = current?.generation ?? 0;
  const metageneration = current?.metageneration;
  if (
    (ifGenerationMatch !== undefined && ifGenerationMatch !== generation) ||
    (ifMetagenerationMatch !== undefined && ifMetagenerationMatch !== metageneration) ||
    (ifGenerationNotMatch !== undefined && !current)
  ) {
    throw new ApiError(412, "conditionNotMet", "At least one of the pre-conditions you specified did not hold.");
  }
  if (current && (ifGenerationNotMatch === generation || ifMetagenerationNotMatch === metageneration)) {
    throw new ApiError(304, "notModified", "Not modified.");
  }
}

export function checkBucketName(name: string): void {
  const wellFormed = /^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/.test(name) && !name.startsWith("goog");
  if (!wellFormed || name.split(".").some((part) => part.length > 63)) throw invalid(`Invalid bucket name: '${name}'`);
}

export function checkObject(name: string, { metadata = {} }: ObjectSettings): void {
  const bytes = Buffer.byteLength(name);
  if (bytes < 1 || bytes > 1024) throw invalid(`An object name must be 1 to 1024 bytes long, not ${bytes}.`);
  if (/[\r\n]|^\.\.?$|^\.well-known\/acme-challenge\//.test(name)) {
    throw invalid(`Invalid object name: ${JSON.stringify(name)}`);
  }
  const metadataBytes = Buffer.byteLength(Object.entries(metadata).flat().join(""));
  if (metadataBytes > 8192) throw invalid(`Custom metadata is limited to 8192 bytes, not ${metadataBytes}.`);
}
