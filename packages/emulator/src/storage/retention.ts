// Bucket Lock, Object Retention Lock and holds.
import { isDeepStrictEqual } from "node:util";
import { ApiError, invalid } from "../host/errors.ts";
import type { Bucket, StoredObject } from "./model.ts";

type Retention = StoredObject["retention"];

const MAX_RETENTION_MS = 3_155_760_000_000;

const forbidden = (message: string): ApiError => new ApiError(403, "forbidden", message);
const endOf = (retention: Retention): number => (retention ? Date.parse(retention.retainUntilTime) : 0);
const periodMs = (bucket?: Pick<Bucket, "retentionPolicy">): number =>
  Number(bucket?.retentionPolicy?.retentionPeriod ?? 0) * 1000;

/** The later of the object's own lock and its bucket's, or 0 with neither. */
export const retainedUntil = (bucket: Bucket | undefined, object: StoredObject): number =>
  Math.max(endOf(object.retention), periodMs(bucket) && object.createdMs + periodMs(bucket));

/** Why the object cannot be deleted or replaced yet, if there is a reason. */
export function protection(bucket: Bucket, object: StoredObject, now: number): ApiError | undefined {
  const name = `Object '${bucket.name}/${object.name}'`;
  if (object.temporaryHold || object.eventBasedHold) {
    return forbidden(`${name} is under active hold and cannot be deleted or overwritten.`);
  }
  const until = retainedUntil(bucket, object);
  if (now >= until) return undefined;
  const message = `${name} is subject to the bucket's retention policy or object retention until ${new Date(until).toISOString()}.`;
  return new ApiError(403, "retentionPolicyNotMet", message);
}

export function checkPolicyChange(bucket: Bucket, changed: Pick<Bucket, "retentionPolicy">): void {
  if (bucket.isPolicyLocked && periodMs(changed) < periodMs(bucket)) {
    throw forbidden(`The retention policy of bucket '${bucket.name}' is locked, and cannot be reduced or removed.`);
  }
}

/** Any lock can be extended. Every other change takes the override, which does nothing for a `Locked` one. */
export function checkRetention(bucket: Bucket, from: Retention, to: Retention, now: number, overrides = false): void {
  if (isDeepStrictEqual(from, to)) return;
  if (!bucket.objectRetention) throw invalid(`Object retention is not enabled on bucket '${bucket.name}'.`);
  if (to && (endOf(to) <= now || endOf(to) > now + MAX_RETENTION_MS)) {
    throw invalid("retainUntilTime must lie in the next 100 years.");
  }
  if (!from || (to?.mode === from.mode && endOf(to) >= endOf(from))) return;
  if (from.mode === "Locked") throw forbidden("A locked retention configuration can only be extended.");
  if (!overrides) throw forbidden("Set overrideUnlockedRetention to reduce, remove or lock a retention configuration.");
}
