import { DAY_MS } from "../host/clock.ts";
import type { Bucket, StoredObject } from "./model.ts";

type Action = NonNullable<NonNullable<Bucket["lifecycle"]>["rule"]>[number]["action"];

/** What the bucket's rules do to the object now. Deleting wins over a change of class. */
export function lifecycleAction(bucket: Bucket, object: StoredObject, now: number): Action | undefined {
  const olderThan = (days: number | undefined, since: number): boolean =>
    days === undefined || now - since >= days * DAY_MS;
  const actions = (bucket.lifecycle?.rule ?? [])
    .filter(
      ({ condition }) =>
        condition.isLive !== (object.deletedMs !== undefined) &&
        olderThan(condition.daysSinceNoncurrentTime, object.deletedMs ?? Number.NaN) &&
        olderThan(condition.age, object.createdMs) &&
        olderThan(condition.daysSinceCustomTime, Date.parse(object.customTime ?? "")) &&
        (condition.matchesPrefix?.some((prefix) => object.name.startsWith(prefix)) ?? true) &&
        (condition.matchesSuffix?.some((suffix) => object.name.endsWith(suffix)) ?? true) &&
        (condition.matchesStorageClass?.some((name) => name === object.storageClass) ?? true),
    )
    .map((rule) => rule.action);
  return actions.find((action) => action.type === "Delete") ?? actions.at(-1);
}
