import {
  type ExportOptions,
  formatName,
  isPermanent,
  policyOf,
  type RowPolicy,
  runTimeOf,
  type TableRef,
} from "@bqbm/core";
import { eachItem, type JobResource, placeOfJob, type TableResource } from "@bqbm/gcp";
import { Repository } from "@bqbm/repository";
import type { AuditContext } from "../audit-context.ts";
import { type DiscoveredExport, foundFolderOf } from "./discover.ts";
import { newestTime } from "./evidence.ts";

/** What the policies bucket still says of a table's exports. */
interface Remembered {
  lastUri?: string;
  options?: ExportOptions;
}

/**
 * Whatever else can tell about a backup: its source table, the job history, the original's state and policy files.
 * Each question is asked once. A witness that refuses for good leaves a warning; a transient fault is thrown.
 */
export class Witnesses {
  readonly warnings = new Set<string>();
  private readonly answers = new Map<string, Promise<unknown>>();
  /** When each run wrote its last file. Its jobs were all created before that. */
  private readonly runEnds = new Map<string, number>();

  constructor(
    private readonly context: AuditContext,
    private readonly jobProjects: string[],
    exports: DiscoveredExport[],
  ) {
    for (const { runId, files } of exports) {
      this.runEnds.set(runId, Math.max(this.runEnds.get(runId) ?? 0, newestTime(files)));
    }
  }

  source(table: TableRef): Promise<TableResource | undefined> {
    return this.ask(`table ${formatName(table)}`, async () => {
      const found = await this.context.cloud.tables.findTable(table);
      return found?.type === "TABLE" ? found : undefined;
    });
  }

  rowPolicies(table: TableRef): Promise<RowPolicy[] | undefined> {
    return this.ask(`rows ${formatName(table)}`, () => this.context.cloud.tables.rowPolicies(table));
  }

  bucketLocation(bucket: string): Promise<string | undefined> {
    return this.ask(`bucket ${bucket}`, async () => (await this.context.cloud.storage.findBucket(bucket))?.location);
  }

  remembered(table: TableRef): Promise<Remembered | undefined> {
    const { cloud, settings, now } = this.context;
    return this.ask(`files ${formatName(table)}`, async () => {
      if (!settings) return undefined;
      const { states, policies } = new Repository(cloud, settings, now);
      const [state, file] = await Promise.all([states.read(table), policies.read(table)]);
      // A file that inherits may not name its format.
      const applied = state.value.policy && policyOf(state.value.policy);
      return {
        lastUri: state.value.export?.uri,
        options: file?.result.ok ? (file.result.policy ?? applied)?.export : undefined,
      };
    });
  }

  /** The last job that wrote to an export's folder. The original's job ids are random, so its run's jobs are listed. */
  async job(found: DiscoveredExport): Promise<JobResource | undefined> {
    const { runId, source } = found;
    for (const project of new Set([...this.jobProjects, source.project])) {
      const jobs = await this.ask(`jobs ${project} ${runId}`, () => this.extractsOf(project, runId));
      const job = jobs?.get(foundFolderOf(found));
      if (job) return job;
    }
    return undefined;
  }

  private async extractsOf(project: string, runId: string): Promise<Map<string, JobResource>> {
    const [from, to] = [runTimeOf(runId), this.runEnds.get(runId) ?? 0];
    const endOf = (job?: JobResource): number => (job ? Number(job.statistics?.endTime ?? Number.MAX_VALUE) : 0);
    const jobs = new Map<string, JobResource>();
    if (to < from) return jobs;
    for await (const job of eachItem((pageToken) => this.context.cloud.jobs.list(project, from, to, pageToken))) {
      const place = job.configuration?.extract && placeOfJob(job);
      if (place?.method === "export" && endOf(job) > endOf(jobs.get(place.folder))) jobs.set(place.folder, job);
    }
    return jobs;
  }

  private ask<T>(question: string, answer: () => Promise<T>): Promise<T | undefined> {
    const refused = (error: unknown): undefined => {
      if (!isPermanent(error)) throw error;
      this.warnings.add(error.message);
    };
    if (!this.answers.has(question)) this.answers.set(question, answer().catch(refused));
    return this.answers.get(question) as Promise<T | undefined>;
  }
}
