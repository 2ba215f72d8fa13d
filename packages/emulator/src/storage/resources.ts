import { isoTime } from "../host/clock.ts";
import type { Bucket, StoredObject } from "./model.ts";
import { retainedUntil } from "./retention.ts";

export function bucketResource(bucket: Bucket): object {
  const { project, iamPolicy, notifications, createdMs, updatedMs, metageneration, isPolicyLocked, ...settings } =
    bucket;
  return {
    kind: "storage#bucket",
    id: bucket.name,
    ...settings,
    ...(isPolicyLocked && { retentionPolicy: { ...bucket.retentionPolicy, isLocked: true } }),
    locationType: ["US", "EU", "ASIA"].includes(bucket.location) ? "multi-region" : "region",
    metageneration: String(metageneration),
    timeCreated: isoTime(createdMs),
    updated: isoTime(updatedMs),
  };
}

export function objectResource(object: StoredObject, bucket?: Bucket): object {
  const { data, generation, metageneration, createdMs, updatedMs, deletedMs, ...settings } = object;
  const until = retainedUntil(bucket, object);
  return {
    kind: "storage#object",
    id: `${object.bucket}/${object.name}/${generation}`,
    ...settings,
    ...(deletedMs !== undefined && { timeDeleted: isoTime(deletedMs) }),
    ...(until > 0 && { retentionExpirationTime: isoTime(until) }),
    size: String(data.length),
    generation: String(generation),
    metageneration: String(metageneration),
    timeCreated: isoTime(createdMs),
    updated: isoTime(updatedMs),
  };
}
