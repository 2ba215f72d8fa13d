import {
  bucketFault,
  type DestinationFault,
  datasetFault,
  formatName,
  groupBy,
  parseGcsUri,
  partitionExpiryFault,
  shellWord,
  withInitAdvice,
} from "@bqbm/core";
import type { BucketResource } from "@bqbm/gcp";
import { CALLS_AT_ONCE } from "@bqbm/recovery";
import pMap from "p-map";
import type { Checkup } from "./context.ts";
import type { Estate, Use } from "./estate.ts";
import { command, type DoctorFinding, someOf } from "./report.ts";

type Rule = NonNullable<NonNullable<BucketResource["lifecycle"]>["rule"]>[number];

/** Looks up each destination once, however many tables go there. */
export async function examineDestinations(checkup: Checkup, { uses, hasTables }: Estate): Promise<void> {
  const { cloud, report, settings } = checkup;

  async function reportFaults(
    subject: string,
    group: [Use, ...Use[]],
    faultIn: (location: string) => DestinationFault | undefined,
  ): Promise<void> {
    for (const [location, here] of groupBy(group, (use) => use.location)) {
      const fault = withInitAdvice(faultIn(location), settings, group[0].policy);
      if (!fault) continue;
      // A dataset of views, of snapshots or of tables with their own policies sends nothing there.
      const isMismatch = fault.reason === "locationMismatch";
      const isHit = await pMap(here, (use) => !isMismatch || hasTables(use), { concurrency: CALLS_AT_ONCE });
      const hit = here.filter((_use, index) => isHit[index]);
      if (hit.length > 0) report.add(findingOf(subject, fault, hit));
      // The command for a missing destination can name one location only.
      if (!isMismatch) return;
    }
  }

  async function checkDataset([subject, group]: [string, [Use, ...Use[]]]): Promise<void> {
    const { storageProject: project, snapshot } = group[0].policy;
    const target = { project, dataset: snapshot?.dataset ?? "" };
    const found = await cloud.tables.findDataset(target);
    const expiry = partitionExpiryFault(target, found);
    if (expiry) report.add(findingOf(subject, expiry, group));
    await reportFaults(subject, group, (location) => datasetFault(target, found, location));
  }

  async function checkBucket([subject, group]: [string, [Use, ...Use[]]]): Promise<void> {
    const target = { bucket: parseGcsUri(subject).bucket, project: group[0].policy.storageProject };
    const found = await cloud.storage.findBucket(target.bucket);
    for (const finding of found ? [lifecycleFinding(subject, found, group), retentionFinding(subject, found)] : []) {
      if (finding) report.add(finding);
    }
    await reportFaults(subject, group, (location) => bucketFault(target, found?.location, location));
  }

  const datasets = groupBy(
    uses,
    ({ policy }) => policy.snapshot && `${policy.storageProject}.${policy.snapshot.dataset}`,
  );
  const buckets = groupBy(uses, ({ policy }) => policy.export && `gs://${parseGcsUri(policy.export.location).bucket}`);
  const options = { concurrency: CALLS_AT_ONCE };
  await pMap(datasets, (entry) => report.attempt(`dataset ${entry[0]}`, () => checkDataset(entry)), options);
  await pMap(buckets, (entry) => report.attempt(`bucket ${entry[0]}`, () => checkBucket(entry)), options);
}

function findingOf(subject: string, { reason, summary, command: fix }: DestinationFault, uses: Use[]): DoctorFinding {
  const sources = uses.map(({ source, file }) => formatName(source) + (file ? " (its owner's policy)" : ""));
  return { severity: "fault", reason, subject, message: `For ${someOf(sources)}: ${summary}.`, fix };
}

/** Whether a rule can delete a live export under a prefix. Exports have no custom time. */
function deletesUnder({ action, condition }: Rule, prefix: string): boolean {
  const spares = [
    condition.numNewerVersions,
    condition.daysSinceNoncurrentTime,
    condition.noncurrentTimeBefore,
    condition.daysSinceCustomTime,
    condition.customTimeBefore,
  ];
  return (
    action.type === "Delete" &&
    condition.isLive !== false &&
    spares.every((value) => value === undefined) &&
    (condition.matchesPrefix?.some((start) => start.startsWith(prefix) || prefix.startsWith(start)) ?? true) &&
    (condition.matchesSuffix?.some((end) => /\d$/.test(end) || "/manifest.json".endsWith(end)) ?? true)
  );
}

function lifecycleFinding(subject: string, { lifecycle }: BucketResource, uses: Use[]): DoctorFinding | undefined {
  const rules = lifecycle?.rule ?? [];
  const hits = (rule: Rule, { policy, source }: Use): boolean => {
    const folders = [source.project, source.dataset, source.table].filter(Boolean);
    return deletesUnder(
      rule,
      `${parseGcsUri(policy.export?.location ?? "").path}${folders.join("/")}/`.replace(/\*\/$/, ""),
    );
  };
  const hit = uses.filter((use) => rules.some((rule) => hits(rule, use)));
  const shared = hit.filter(({ policy }) => policy.incremental);
  const worst = shared.length > 0 ? shared : hit;
  const deleting = rules.filter((rule) => worst.some((use) => hits(rule, use)));
  if (deleting.length === 0) return undefined;

  const kept = rules.filter((rule) => !deleting.includes(rule));
  const update = command("gcloud", "storage", "buckets", "update", subject);
  const effect =
    shared.length > 0
      ? "Incremental exports share files, so it breaks the newest exports too"
      : "It deletes even a table's last backup, and the catalog does not learn of it";
  return {
    severity: shared.length > 0 ? "fault" : "warning",
    reason: "lifecycleRule",
    subject,
    message:
      `A lifecycle rule (${deleting.map(({ condition }) => JSON.stringify(condition)).join(", ")}) deletes the ` +
      `exports of ${someOf(worst.map(({ source }) => formatName(source)))}. ${effect}. Remove it.`,
    fix:
      kept.length === 0
        ? `${update} --clear-lifecycle`
        : `printf %s ${shellWord(JSON.stringify({ rule: kept }))} > bqbm-lifecycle.json && ${update} --lifecycle-file=bqbm-lifecycle.json`,
  };
}

function retentionFinding(subject: string, { retentionPolicy, location }: BucketResource): DoctorFinding | undefined {
  if (!(Number(retentionPolicy?.retentionPeriod) > 0)) return undefined;
  const cause =
    "BigQuery may rewrite a file while it exports, which the bucket's retention policy refuses. For backups that nobody can delete, use `bqbm vault init`.";
  const buckets = ["gcloud", "storage", "buckets"];
  const remedy = retentionPolicy?.isLocked
    ? {
        message: `${cause} This policy is locked, so create another bucket and set gcs_snapshot_storage_location to it.`,
        fix: command(...buckets, "create", `${subject}-open`, `--location=${location}`),
      }
    : {
        message: `${cause} Then remove this policy.`,
        fix: command(...buckets, "update", subject, "--clear-retention-period"),
      };
  return { severity: "fault", reason: "retentionPolicy", subject, ...remedy };
}
