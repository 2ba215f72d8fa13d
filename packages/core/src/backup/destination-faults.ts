// Why a dataset or bucket cannot take a backup. The snapshoters refuse with these, and `bqbm doctor` reports them.
import type { Settings } from "../config/settings.ts";
import { Refusal } from "../errors.ts";
import { type DatasetRef, formatName } from "../names.ts";
import { bucketPart } from "../policy/destinations.ts";
import { fallbackPolicies } from "../policy/fallback.ts";
import { locationNamedBy } from "../policy/location.ts";
import type { Policy } from "../policy/policy.ts";
import { bucketSuitsDataset, isSameLocation } from "./fitness.ts";

export class DestinationFault extends Refusal {
  /** @param summary What is wrong, and what the command does about it. */
  constructor(
    reason: string,
    readonly summary: string,
    readonly command: string,
  ) {
    super(reason, `${summary}: ${command}`);
  }
}

const placesOf = ({ snapshot, export: exported }: Policy): string[] => [
  ...(snapshot ? [snapshot.dataset] : []),
  ...(exported ? [bucketPart(exported.location)] : []),
];

/** With one process, `init` makes the fallback policies' destinations in the host project, closed as `bq mk` would not. */
export function withInitAdvice(
  fault: DestinationFault | undefined,
  { keptBy, project, fallback }: Settings,
  policy: Policy,
): DestinationFault | undefined {
  if (fault?.reason !== "destinationMissing" || keptBy !== "bqbm" || policy.storageProject !== project) return fault;
  const places = fallbackPolicies(fallback).flatMap((each) => placesOf(each.policy));
  const isKnown = (name: string): boolean => places.some((place) => place === name || locationNamedBy(place, name));
  if (!placesOf(policy).every(isKnown)) return fault;
  const [missing] = fault.summary.split(". ");
  const summary = `${missing}. Each location in scope needs its own. To create it, run init again`;
  return new DestinationFault(fault.reason, summary, `bqbm init --project ${project}`);
}

const bqName = ({ project, dataset }: DatasetRef): string => `${project}:${dataset}`;
const makeDataset = (ref: DatasetRef, location: string): string =>
  `bq mk --dataset --location=${location} ${bqName(ref)}`;
const makeBucket = (bucket: string, project: string, location: string): string =>
  `gcloud storage buckets create gs://${bucket} --project=${project} --location=${location} --uniform-bucket-level-access`;

/** @param location That of the source table. */
export function datasetFault(
  target: DatasetRef,
  found: { location?: string } | undefined,
  location: string,
): DestinationFault | undefined {
  const name = formatName(target);
  if (!found) {
    return new DestinationFault(
      "destinationMissing",
      `dataset ${name} does not exist. Correct backup_storage_project and bq_snapshot_storage_dataset, or create it`,
      makeDataset(target, location),
    );
  }
  if (isSameLocation(found.location ?? "", location)) return undefined;
  return new DestinationFault(
    "locationMismatch",
    `the table is in ${location}, but dataset ${name} is in ${found.location}. Set bq_snapshot_storage_dataset ` +
      `to a name with {location} in it, or to a dataset in ${location} in an override. To create one`,
    makeDataset({ ...target, dataset: `${target.dataset}_${location.toLowerCase().replaceAll("-", "_")}` }, location),
  );
}

/** It concerns only tables that are partitioned by time. */
export function partitionExpiryFault(
  target: DatasetRef,
  found: { defaultPartitionExpirationMs?: string } | undefined,
): DestinationFault | undefined {
  if (!(Number(found?.defaultPartitionExpirationMs) > 0)) return undefined;
  return new DestinationFault(
    "partitionExpiry",
    `dataset ${formatName(target)} has a default partition expiry, which would delete the snapshot's older ` +
      "partitions. Remove it",
    `bq update --default_partition_expiration=0 ${bqName(target)}`,
  );
}

/** @param location That of the source table. */
export function bucketFault(
  { bucket, project }: { bucket: string; project: string },
  bucketLocation: string | undefined,
  location: string,
): DestinationFault | undefined {
  if (bucketLocation === undefined) {
    return new DestinationFault(
      "destinationMissing",
      `bucket gs://${bucket} does not exist. Correct gcs_snapshot_storage_location, or create it`,
      makeBucket(bucket, project, location),
    );
  }
  if (bucketSuitsDataset(bucketLocation, location)) return undefined;
  return new DestinationFault(
    "locationMismatch",
    `the table is in ${location}, but bucket gs://${bucket} is in ${bucketLocation}. Set ` +
      `gcs_snapshot_storage_location to a name with {location} in it, or to a bucket in ${location} in an override. To create one`,
    makeBucket(`${bucket}-${location.toLowerCase()}`, project, location),
  );
}
