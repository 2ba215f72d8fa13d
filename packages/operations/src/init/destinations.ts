import {
  bucketFault,
  type DatasetRef,
  type DestinationFault,
  datasetFault,
  formatName,
  type Policy,
  parseGcsUri,
  partitionExpiryFault,
  policyIn,
  projectsThatMustHold,
  type Settings,
} from "@bqbm/core";
import { type Cloud, unlessStatus } from "@bqbm/gcp";
import { isBasicRoleHolder, membersOfBucket, membersOfDataset, opennessFinding } from "../doctor/openness.ts";
import { type DoctorFinding, EDIT_SETTINGS } from "../doctor/report.ts";

/** A bucket or dataset that `init` makes, or closes to the project's viewers and editors. */
export interface InitStep {
  action: "create" | "close";
  holds: "catalog" | "policies" | "flags" | "snapshots" | "exports";
  /** `gs://bucket` or `project.dataset`. */
  name: string;
  location: string;
}

/** A policy, and a location that has tables under it. */
export interface Placed {
  policy: Policy;
  location: string;
}

export interface DestinationPlan {
  steps: InitStep[];
  findings: DoctorFinding[];
  /** The export buckets that are there already. */
  buckets: string[];
}

/** Whether a bucket that is not the host project's exists. Its owner need not let us look at it. */
export async function isTaken(cloud: Cloud, bucket: string): Promise<boolean> {
  const exists = cloud.storage.findBucket(bucket).then((found) => found !== undefined);
  return (await unlessStatus(403, exists)) ?? true;
}

/** What each destination needs. One that holds anything, or lies in another project, is never changed. */
export async function planDestinations(
  cloud: Cloud,
  settings: Settings,
  ownBuckets: string[],
  uses: Placed[],
): Promise<DestinationPlan> {
  const host = cloud.connection.project;
  const plan: DestinationPlan = { steps: [], findings: [], buckets: [] };
  const report = (subject: string, fault: DestinationFault | undefined): void => {
    if (fault)
      plan.findings.push({
        severity: "fault",
        reason: fault.reason,
        subject,
        message: `${fault.summary}.`,
        fix: fault.command,
      });
  };
  const close = async (
    step: Omit<InitStep, "action">,
    members: string[],
    isOursToClose: () => Promise<boolean>,
  ): Promise<void> => {
    const closes = members.some(isBasicRoleHolder) && (await isOursToClose());
    if (closes) plan.steps.push({ action: "close", ...step });
    const finding = opennessFinding(step.name, closes ? members.filter((each) => !isBasicRoleHolder(each)) : members);
    if (finding) plan.findings.push(finding);
  };

  async function planDataset(ref: DatasetRef, location: string): Promise<void> {
    const step = { holds: "snapshots", name: formatName(ref), location } as const;
    const found = await cloud.tables.findDatasetWithAccess(ref);
    if (!found && ref.project === host) return void plan.steps.push({ action: "create", ...step });
    report(step.name, datasetFault(ref, found, location) ?? partitionExpiryFault(ref, found));
    const isEmpty = async (): Promise<boolean> =>
      ref.project === host && !(await cloud.tables.listTables(ref)).items[0];
    if (found) await close(step, membersOfDataset(found), isEmpty);
  }

  async function planBucket(bucket: string, { policy, location }: Placed): Promise<void> {
    const project = policy.storageProject;
    const step = { holds: "exports", name: `gs://${bucket}`, location } as const;
    const isOwn = ownBuckets.includes(bucket);
    if (project === host && !isOwn && !(await isTaken(cloud, bucket))) {
      return void plan.steps.push({ action: "create", ...step });
    }
    // A bucket that the operator has named in full may lie in any project.
    if (project === host && !isOwn && projectsThatMustHold(settings, policy, bucket)) {
      return void plan.findings.push({
        severity: "fault",
        reason: "bucketTaken",
        subject: step.name,
        message: `This bucket is not ${host}'s, and bucket names are global. Choose another gcs_snapshot_storage_location.`,
        fix: EDIT_SETTINGS,
      });
    }
    const found = await cloud.storage.findBucket(bucket);
    report(step.name, bucketFault({ bucket, project }, found?.location, location));
    if (!found) return;
    plan.buckets.push(bucket);
    const bindings = (await unlessStatus(403, cloud.storage.bindingsOn(bucket))) ?? [];
    const isEmpty = async (): Promise<boolean> => isOwn && !(await cloud.storage.list({ bucket, path: "" })).items[0];
    await close(step, membersOfBucket(bindings), isEmpty);
  }

  const seen = new Set<string>();
  const isNew = (name: string, location: string): boolean =>
    !plan.steps.some((step) => step.name === name) && seen.size < seen.add(`${name} ${location}`).size;
  for (const use of uses) {
    const { location } = use;
    const policy = policyIn(use.policy, location);
    const { storageProject: project, snapshot } = policy;
    const dataset = snapshot && { project, dataset: snapshot.dataset };
    if (dataset && isNew(formatName(dataset), location)) await planDataset(dataset, location);
    const bucket = policy.export && parseGcsUri(policy.export.location).bucket;
    if (bucket && isNew(`gs://${bucket}`, location)) await planBucket(bucket, use);
  }
  return plan;
}
