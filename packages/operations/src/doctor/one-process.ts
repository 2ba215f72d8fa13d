// What one process needs in place of sinks and service accounts: the caller's own permissions, and closed destinations.
import { formatName, groupBy, isTableRef, parseDataset, parseGcsUri, type TableRef } from "@bqbm/core";
import { unlessStatus } from "@bqbm/gcp";
import { CALLS_AT_ONCE } from "@bqbm/recovery";
import pMap from "p-map";
import type { Checkup } from "./context.ts";
import type { Use } from "./estate.ts";
import { EVERYONE, membersOfBucket, membersOfDataset, opennessFinding } from "./openness.ts";
import { lacksOnBuckets, lacksOnProject, lacksOnSources, permissionFindings, TO_RUN } from "./permissions.ts";

const AT_ONCE = { concurrency: CALLS_AT_ONCE };

export async function checkOneProcess(checkup: Checkup, uses: Use[]): Promise<void> {
  const { cloud, iam, report, settings } = checkup;
  const distinct = (nameOf: (use: Use) => string | undefined): string[] => [...groupBy(uses, nameOf).keys()];
  const own = Object.values(settings.buckets);
  const buckets = distinct(({ policy }) => policy.export && parseGcsUri(policy.export.location).bucket);
  const datasets = distinct(({ policy }) => policy.snapshot && `${policy.storageProject}.${policy.snapshot.dataset}`);

  for (const bucket of own) {
    if ((await report.attempt(`bucket gs://${bucket}`, async () => !(await cloud.storage.findBucket(bucket)))) !== true)
      continue;
    const message = "This bucket, which every run needs, does not exist.";
    report.add({
      severity: "fault",
      reason: "bucketMissing",
      subject: `gs://${bucket}`,
      message,
      fix: `bqbm init --project ${settings.project}`,
    });
  }

  const checkOpenness = async (subject: string, members: () => Promise<string[]>): Promise<void> => {
    const finding = opennessFinding(subject, (await report.attempt(`who may read ${subject}`, members)) ?? []);
    if (finding) report.add(finding);
  };
  const membersOf = async (bucket: string): Promise<string[]> => {
    const members = membersOfBucket((await unlessStatus(404, cloud.storage.bindingsOn(bucket))) ?? []);
    // Our own three hold no rows, so the project's viewers may see them.
    return own.includes(bucket) ? members.filter((member) => EVERYONE.includes(member)) : members;
  };
  await pMap([...own, ...buckets], (bucket) => checkOpenness(`gs://${bucket}`, () => membersOf(bucket)), AT_ONCE);
  await pMap(
    datasets,
    (name) =>
      checkOpenness(name, async () =>
        membersOfDataset((await cloud.tables.findDatasetWithAccess(parseDataset(name))) ?? {}),
      ),
    AT_ONCE,
  );

  const jobProjects = distinct(({ policy, source }) => policy.operationProject ?? source.project).filter(
    (each) => each !== settings.project,
  );
  const lacks = await Promise.all([
    report.attempt(`your permissions in ${settings.project}`, () => lacksOnProject(iam, settings.project, TO_RUN)),
    ...jobProjects.map((project) =>
      report.attempt(`your permissions in ${project}`, () => lacksOnProject(iam, project, ["bigquery.jobs.create"])),
    ),
    report.attempt("your permissions on the buckets", () => lacksOnBuckets(cloud, [...own, ...buckets])),
    report.attempt("your permissions on the tables", async () =>
      lacksOnSources(cloud, (await pMap(uses, (use) => sampleOf(checkup, use), AT_ONCE)).flat()),
    ),
  ]);
  for (const finding of await permissionFindings(
    cloud,
    lacks.flatMap((each) => each ?? []),
  ))
    report.add(finding);
}

async function sampleOf({ cloud, report }: Checkup, { source }: Use): Promise<TableRef[]> {
  if (isTableRef(source) && !source.table.endsWith("*")) return [source];
  const page = await report.attempt(`the tables of ${formatName(source)}`, () => cloud.tables.listTables(source));
  const first = page?.items.find(({ type }) => type === "TABLE");
  return first ? [first.ref] : [];
}
