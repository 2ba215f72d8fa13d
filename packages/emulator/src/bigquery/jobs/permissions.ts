// What copies, extracts and loads need, besides jobs.create.
import { bigQueryPath, bucketPath, objectPath } from "../../iam/names.ts";
import type { TableRef } from "../definition.ts";
import { requireOnTable } from "../permissions.ts";
import { type Source, splitDestination } from "../sources.ts";
import { type JobContext, parseUri } from "./kind.ts";

const COPY_NEEDS = {
  COPY: { source: [], destination: ["create", "update", "updateData"] },
  CLONE: { source: [], destination: ["create", "updateData"] },
  SNAPSHOT: { source: ["createSnapshot"], destination: ["create", "updateData"] },
  RESTORE: { source: ["restoreSnapshot"], destination: ["create"] },
};

interface Copy {
  operationType: keyof typeof COPY_NEEDS;
  destinationTable: TableRef;
  destinationExpirationTime?: string;
}

export function authorizeCopy(context: JobContext, copy: Copy, { ref, policies }: Source): void {
  const { warehouse, caller } = context;
  const { iam } = warehouse;
  const { operationType, destinationTable: destination } = copy;
  const needs = COPY_NEEDS[operationType];
  requireOnTable(context, ref, "get", "getData", ...needs.source);
  requireOnTable(context, destination, ...needs.destination);
  if (operationType === "SNAPSHOT") {
    iam.require(caller, bigQueryPath({ ...ref, tableId: undefined }), "bigquery.datasets.get");
    // Google lists it without saying on which side.
    if (copy.destinationExpirationTime)
      for (const side of [ref, destination]) requireOnTable(context, side, "deleteSnapshot");
  }
  if (!policies?.length) return;
  const onPolicies = (verb: string): string => `bigquery.rowAccessPolicies.${verb}`;
  iam.require(caller, bigQueryPath(ref), ...["list", "getIamPolicy"].map(onPolicies));
  iam.require(caller, bigQueryPath(destination), ...["create", "setIamPolicy"].map(onPolicies));
}

export function authorizeExtract(context: JobContext, source: TableRef, uris: string[]): void {
  requireOnTable(context, source, "export");
  requireOnFiles(context, uris, "create", "delete");
}

export function authorizeLoad(context: JobContext, destination: TableRef, uris: string[]): void {
  requireOnTable(context, destination, "update");
  authorizeWrite(context, destination);
  authorizeReadingFiles(context, uris);
}

/** The files of a load, or of a temporary external table. */
export function authorizeReadingFiles(context: JobContext, uris: string[]): void {
  const { warehouse, caller, storage } = context;
  requireOnFiles(context, uris, "get");
  for (const { bucket, suffix } of uris.map(parseUri).filter(({ bucket }) => storage.findBucket(bucket))) {
    const listing = suffix === undefined ? [] : ["storage.objects.list"];
    warehouse.iam.require(caller, bucketPath(bucket), "storage.buckets.get", ...listing);
  }
}

/** The destination of a load or a query. */
export function authorizeWrite(context: JobContext, destination: TableRef): void {
  if (!context.warehouse.tables.find(splitDestination(destination).ref)) requireOnTable(context, destination, "create");
  requireOnTable(context, destination, "updateData");
}

/** A missing bucket is left to the job, which has its own words for it. */
function requireOnFiles({ warehouse, caller, storage }: JobContext, uris: string[], ...verbs: string[]): void {
  for (const { bucket, prefix } of uris.map(parseUri).filter(({ bucket }) => storage.findBucket(bucket))) {
    warehouse.iam.require(caller, objectPath(bucket, prefix), ...verbs.map((verb) => `storage.objects.${verb}`));
  }
}
