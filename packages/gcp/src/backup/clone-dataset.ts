import { DAY_MS, type DatasetRef, digest, formatName, Refusal, SCRATCH_PREFIX } from "@bqbm/core";
import { type DatasetResource, datasetPath } from "../bigquery/rest.ts";
import type { Cloud } from "../cloud.ts";
import { unlessStatus } from "../errors.ts";

/** How long an export may take, and how long the clone of one that was abandoned stays. */
const CLONE_LIFE_MS = 7 * DAY_MS;

export const cloneDatasetName = (location: string, account: string): string =>
  `${SCRATCH_PREFIX}${location.toLowerCase().replaceAll("-", "_")}_${digest(account, 8)}`;

/** Finds or makes a dataset for the clones that are exported from, open to one account alone. */
export async function ensureCloneDataset(
  cloud: Cloud,
  ref: DatasetRef,
  location: string,
  account: string,
): Promise<void> {
  const body: DatasetResource = {
    datasetReference: { projectId: ref.project, datasetId: ref.dataset },
    location,
    description: "Clones that bq-backup-manager exports from. Each is deleted after its export.",
    defaultTableExpirationMs: String(CLONE_LIFE_MS),
  };
  // To create it with an access list would take the right to change that of every dataset in the project.
  const insert = { method: "POST", project: ref.project, path: "datasets", body } as const;
  const { access = [], defaultPartitionExpirationMs } =
    (await unlessStatus(409, cloud.bigquery.request<DatasetResource>(`create dataset ${formatName(ref)}`, insert))) ??
    (await cloud.tables.findDatasetWithAccess(ref)) ??
    {};
  const others = access.filter((entry) => (entry.userByEmail ?? entry.iamMember) !== account);
  const hasDefaultAccess = others.every(({ specialGroup }) => specialGroup?.startsWith("project"));
  if (!hasDefaultAccess || Number(defaultPartitionExpirationMs) > 0) {
    throw new Refusal(
      "scratchDataset",
      `dataset ${formatName(ref)} is open to others, or expires partitions. Delete it; the next run makes it again.`,
    );
  }
  if (others.length === 0) return;
  const owner = { role: "OWNER", [account.startsWith("principal:") ? "iamMember" : "userByEmail"]: account };
  const patch = { method: "PATCH", project: ref.project, path: datasetPath(ref), body: { access: [owner] } } as const;
  await cloud.bigquery.request(`close dataset ${formatName(ref)} to others`, patch);
}
