import { randomBytes } from "node:crypto";
import { CloudError, DAY_MS, type DatasetRef, formatName, isPermanent, messageOf, SELFTEST_PREFIX } from "@bqbm/core";
import { type BucketResource, type Cloud, LockedObjects, TableEdits, unlessStatus } from "@bqbm/gcp";
import pMap from "p-map";
import pMemoize from "p-memoize";

const LABELS = { "created-by": "bqbm-selftest" };
const DELETES_AT_ONCE = 16;
const EMPTYING_ROUNDS = 5;
export const RETAINED_SECONDS = 45;

type DatasetRole = "main" | "hidden" | "elsewhere" | "clones";

/** Everything that one selftest may create. Its id is random, so nobody else's can have these names. */
export interface ScratchPlan {
  id: string;
  project: string;
  bucket: string;
  /** Keeps versions, under a retention policy that is never locked. */
  keptBucket: string;
  datasets: Record<DatasetRole, DatasetRef & { location: string }>;
}

export function planScratch(project: string, location: string): ScratchPlan {
  const id = randomBytes(8).toString("hex");
  const name = SELFTEST_PREFIX + id;
  const datasets = {
    main: { project, dataset: name, location },
    clones: { project, dataset: `${name}_clones`, location },
    hidden: { project, dataset: `_${name}`, location },
    elsewhere: { project, dataset: `${name}_elsewhere`, location: /^(eu|europe-.*)$/i.test(location) ? "US" : "EU" },
  };
  return { id, project, bucket: `bqbm-selftest-${id}`, keptBucket: `bqbm-selftest-${id}-kept`, datasets };
}

export interface Leftover {
  cause: string;
  /** Deletes it. */
  command: string;
}

/** Makes each resource when it is first needed, so that a refusal costs only the probes that need that one. */
export class Scratch {
  /** What deletes each resource that may exist, by the command that would. */
  private readonly removals = new Map<string, () => Promise<void>>();
  private readonly creations: Promise<unknown>[] = [];

  constructor(
    private readonly cloud: Cloud,
    readonly plan: ScratchPlan,
  ) {}

  /** Should the process be killed, the tables and the objects still expire after a day. */
  readonly dataset = pMemoize(async (role: DatasetRole): Promise<DatasetRef & { location: string }> => {
    const ref = this.plan.datasets[role];
    const { project, dataset, location } = ref;
    const datasetReference = { projectId: project, datasetId: dataset };
    const body = { datasetReference, location, labels: LABELS, defaultTableExpirationMs: String(DAY_MS) };
    const request = { method: "POST", project, path: "datasets", body } as const;
    await this.create(this.adopt(role), this.cloud.bigquery.request(`create dataset ${formatName(ref)}`, request));
    return ref;
  });

  readonly bucket = pMemoize(() => this.makeBucket(this.plan.bucket));

  readonly keptBucket = pMemoize(() =>
    this.makeBucket(this.plan.keptBucket, {
      versioning: { enabled: true },
      retentionPolicy: { retentionPeriod: RETAINED_SECONDS },
    }),
  );

  private async makeBucket(bucket: string, settings: BucketResource = {}): Promise<string> {
    const command = `gcloud storage rm --recursive gs://${bucket}`;
    this.removals.set(command, () => this.removeBucket(bucket, settings));
    const creation = this.cloud.storage.createBucket(bucket, this.plan.datasets.main.location, {
      ...settings,
      labels: LABELS,
      lifecycle: { rule: [{ action: { type: "Delete" }, condition: { age: 1 } }] },
    });
    await this.create(command, creation);
    return bucket;
  }

  /** Has `remove` delete a dataset, also one that a backup run makes. */
  adopt(role: DatasetRole): string {
    const ref = this.plan.datasets[role];
    const command = `bq rm -r -f -d ${ref.project}:${ref.dataset}`;
    this.removals.set(command, () => new TableEdits(this.cloud.bigquery).dropDataset(ref));
    return command;
  }

  async remove(): Promise<Leftover[]> {
    await Promise.allSettled(this.creations);
    const outcomes = await pMap(this.removals, ([command, remove]) =>
      remove().then(
        (): Leftover[] => [],
        (error: unknown) => [{ command, cause: messageOf(error) }],
      ),
    );
    return outcomes.flat();
  }

  /** Only a refusal shows that nothing was made. A 409 answers our own retry. */
  private async create(command: string, creation: Promise<unknown>): Promise<void> {
    this.creations.push(creation);
    await unlessStatus(409, creation).catch((error: unknown) => {
      if (isPermanent(error)) this.removals.delete(command);
      throw error;
    });
  }

  /** An export that an interruption left running may write another file meanwhile. */
  private async removeBucket(bucket: string, { retentionPolicy }: BucketResource): Promise<void> {
    const { storage, versions } = this.cloud;
    const generations = new LockedObjects(storage);
    for (let round = 1; ; round++) {
      try {
        if (retentionPolicy) await generations.changeBucket(bucket, { retentionPolicy: null });
        await pMap(
          generations.list({ bucket, path: "" }),
          ({ name, generation }) => versions.remove({ bucket, path: name, generation }),
          {
            concurrency: DELETES_AT_ONCE,
          },
        );
        return await storage.deleteBucket(bucket);
      } catch (error) {
        const status = error instanceof CloudError ? error.status : 0;
        if (status === 404) return;
        if (status !== 409 || round === EMPTYING_ROUNDS) throw error;
      }
    }
  }
}
