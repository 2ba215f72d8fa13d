import {
  type BackupRequest,
  type Contents,
  chooseInstant,
  DAY_MS,
  type DatasetRef,
  formatName,
  isoTime,
  methodState,
  type Policy,
  Refusal,
  runTimeOf,
  type SourceTimes,
} from "@bqbm/core";
import { contentsOf, type DatasetResource, DEFAULT_WINDOW_HOURS, expiryOf, type TableResource } from "@bqbm/gcp";
import { type Engine, toldToStop } from "../engine.ts";
import { perRun } from "../per-run.ts";

interface Look {
  table: TableResource | undefined;
  /** What the table says of itself can be true of this moment, but not of a later one. */
  askedAt: number;
}

/** Looks at tables and datasets, sharing answers where that cannot make them out of date. */
export class SourceLookups {
  private readonly datasets = perRun<DatasetResource | undefined>();
  private readonly looks = new Map<string, Promise<Look>>();

  constructor(private readonly engine: Engine) {}

  /** Once in a run. */
  findDataset(runId: string, { project, dataset }: DatasetRef): Promise<DatasetResource | undefined> {
    const ref = { project, dataset };
    return this.datasets(runId, formatName(ref), () => this.engine.cloud.tables.findDataset(ref));
  }

  /** A table's two methods share a look that is still under way. */
  lookAt(request: BackupRequest): Promise<Look> {
    const { runId, table: ref } = request;
    const { cloud, now, stopping, expectsChange } = this.engine;
    const key = `${runId} ${formatName(ref)}`;
    const askedAt = now();
    const look =
      this.looks.get(key) ??
      cloud.tables
        .findTable(ref, { isUrgent: expectsChange?.(request), signal: stopping })
        .then((table) => ({ table, askedAt }))
        .catch((error: unknown) => {
          throw error === stopping.reason ? toldToStop() : error;
        })
        .finally(() => this.looks.delete(key));
    this.looks.set(key, look);
    return look;
  }
}

/** The part of a backup's plan that follows from its source table. */
export interface SourcePlan {
  project: string;
  location: string;
  instant: string;
  contents: Contents;
  times: SourceTimes;
}

/** @throws Refusal when the table is gone, or of a kind that BigQuery cannot copy. */
export async function planSource(
  sources: SourceLookups,
  request: BackupRequest,
  policy: Policy,
  asOfNow: boolean,
): Promise<SourcePlan> {
  const { table: ref, runId, isUnscheduled } = request;
  const { table, askedAt } = await sources.lookAt(request);
  const runTime = runTimeOf(runId);
  // A table that has had a backup is in no linked dataset, and every dataset's time travel reaches a recent instant.
  const isRecent = runTime - policy.offsetDays * DAY_MS > askedAt - DAY_MS;
  const needsDataset = !isRecent || !table?.location || !methodState(request.state.value, request.method).backup;
  const dataset: DatasetResource | undefined = needsDataset ? await sources.findDataset(runId, ref) : {};
  if (!table || !dataset) throw tableDeleted();
  refuseUnsupported(table, dataset);
  const createdAt = Number(table.creationTime);
  const expiresAt = expiryOf(table);
  const modifiedAt = Number(table.lastModifiedTime);
  const present = Math.max(askedAt, modifiedAt);
  const instant = asOfNow
    ? present
    : chooseInstant({
        runTime,
        offsetDays: policy.offsetDays,
        createdAt,
        windowHours: Number(dataset.maxTimeTravelHours ?? DEFAULT_WINDOW_HOURS),
        now: present,
      });
  return {
    project: policy.operationProject ?? ref.project,
    location: table.location ?? dataset.location ?? "",
    instant: isoTime(instant),
    contents: {
      ...contentsOf(table, modifiedAt <= instant),
      sourceLife: {
        createdAt: isoTime(createdAt),
        expiresAt: expiresAt === undefined ? undefined : isoTime(expiresAt),
        isUnscheduled,
      },
    },
    times: { createdAt, modifiedAt },
  };
}

export const tableDeleted = (): Refusal =>
  new Refusal("tableDeleted", "the table was deleted during the run. If that was meant, there is nothing to do.");

function refuseUnsupported(table: TableResource, dataset: DatasetResource): void {
  const kind =
    (table.type !== "TABLE" && `a table of type ${table.type}`) ||
    (table.biglakeConfiguration && "a managed Iceberg table") ||
    (dataset.linkedDatasetSource && "a table of a linked dataset");
  if (kind) {
    throw new Refusal("unsupportedTable", `BigQuery cannot snapshot or export ${kind}. Add it to an exclude list.`);
  }
}
