import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Context } from "../../context.ts";
import { ApiError } from "../../host/errors.ts";
import { Hooks } from "../../host/gate.ts";
import { validate } from "../../host/validate.ts";
import { canonicalLocation, type DatasetRef } from "../datasets.ts";
import { labelsSchema } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { callerEmail } from "../row-access.ts";
import { Engine } from "../sql/engine.ts";
import { queryJob } from "../sql/job.ts";
import type { Warehouse } from "../warehouse.ts";
import { auditExtract } from "./audit.ts";
import { copyJob } from "./copy.ts";
import { extractJob } from "./extract.ts";
import { type JobContext, type JobKind, requireLocation, type Work } from "./kind.ts";
import { loadJob } from "./load.ts";

/** By their key in `configuration`. */
const KINDS = { copy: copyJob, extract: extractJob, load: loadJob, query: queryJob } satisfies Record<string, JobKind>;

type KindName = keyof typeof KINDS;

const DEFAULT_DURATION_MS = 5;

const requestSchema = z.object({
  jobReference: z
    .object({
      jobId: z
        .string()
        .regex(/^[\w-]{1,1024}$/, "Use up to 1024 letters, digits, _ and -")
        .optional(),
      location: z.string().transform(canonicalLocation).optional(),
    })
    .default({}),
  configuration: z.looseObject({ labels: labelsSchema.optional(), dryRun: z.boolean().optional() }),
});

export interface Job {
  projectId: string;
  jobId: string;
  location: string;
  kind: KindName;
  caller: string;
  /** As it was sent. */
  configuration: { labels?: Record<string, string>; dryRun?: boolean } & Partial<
    Record<KindName, Record<string, unknown>>
  >;
  state: "RUNNING" | "DONE";
  createdAt: number;
  endedAt?: number;
  /** Set if the job failed. */
  error?: { reason: string; message: string };
  /** The entry for its kind in `statistics`, once it has succeeded. */
  statistics?: object;
}

interface JobOutcome {
  /** On the emulator's clock. */
  durationMs?: number;
  fail?: { reason: string; message?: string };
}

/** Asked once, when a job is inserted. The first rule that sets a field decides it. */
export type JobRule = (job: Job) => JobOutcome | undefined;

interface Running {
  job: Job;
  endsAt: number;
  fail?: JobOutcome["fail"];
  upload?: Buffer;
}

export class Jobs {
  readonly rules = new Hooks<JobRule>();
  readonly limits = new Hooks<(job: Job) => ApiError | undefined>();
  /** Told of every job that is asked for, dry runs and duplicates too. */
  readonly observers = new Hooks<(job: Job) => void>();
  /** Oldest first. */
  readonly all: Job[] = [];
  readonly #byName = new Map<string, Job>();
  readonly #running = new Map<Job, Running>();
  readonly #work = new WeakMap<Job, Work | ApiError>();
  readonly #sql = new Engine();
  readonly #changed: () => void;

  constructor(
    private readonly context: Context,
    private readonly warehouse: Warehouse,
  ) {
    context.onClose(() => this.#sql.close());
    this.#changed = context.persistence.register("bigquery.jobs", {
      save: () => ({ all: this.all, running: [...this.#running.values()] }),
      load: ({ all, running }) => {
        for (const job of all) this.#record(job);
        for (const interrupted of running) void this.#run(interrupted);
      },
    });
  }

  async insert(projectId: string, body: unknown, caller: string, upload?: Buffer): Promise<Job> {
    const job = await this.#admit(projectId, body, caller);
    for (const observer of this.observers) observer(job);
    if (job.configuration.dryRun || this.warehouse.settings.quirks.refusesJobsAtInsert) {
      const { estimate } = await this.#start(job, upload);
      if (job.configuration.dryRun) return { ...job, state: "DONE", statistics: estimate };
    }
    if (this.#byName.has(jobName(job))) throw duplicate(job);
    const outcomes = [...this.rules].map((rule) => rule(job));
    const durationMs = outcomes.find((outcome) => outcome?.durationMs !== undefined)?.durationMs ?? DEFAULT_DURATION_MS;
    const [overLimit] = [...this.limits].flatMap((limit) => limit(job) ?? []);
    const fail =
      outcomes.find((outcome) => outcome?.fail)?.fail ??
      (overLimit && { reason: overLimit.reason, message: overLimit.message });
    this.#record(job);
    this.#changed();
    await this.#run({
      job,
      endsAt: job.createdAt + durationMs,
      fail,
      upload,
    });
    return job;
  }

  /** Without a location, only US and EU are searched. */
  get(projectId: string, jobId: string, location?: string): Job {
    const job = (location ? [canonicalLocation(location)] : ["US", "EU"])
      .map((candidate) => this.#byName.get(jobName({ projectId, jobId, location: candidate })))
      .find(Boolean);
    if (!job) throw bigQueryError("notFound", `Not found: Job ${projectId}:${location ? `${location}.` : ""}${jobId}`);
    return job;
  }

  /** A copy cannot be stopped. */
  cancel(job: Job): void {
    if (job.kind === "copy" || !this.#running.has(job)) return;
    const stopped = bigQueryError("stopped", "Job execution was cancelled: User requested cancellation");
    this.#end(job, conclude(this.#work.get(job) ?? stopped, stopped));
  }

  /** For checking the SQL of a view or routine of this dataset. */
  dryRunIn(dataset: DatasetRef, caller: string): JobContext {
    const { warehouse, context } = this;
    const { projectId, properties } = warehouse.datasets.get(dataset);
    const place = { projectId, location: properties.location };
    return { warehouse, storage: context.storage, sql: this.#sql, caller, ...place, isDryRun: true, amend: () => {} };
  }

  async #admit(projectId: string, body: unknown, caller: string): Promise<Job> {
    const { jobReference, configuration } = validate(requestSchema, body);
    const [kind, ...others] = (Object.keys(KINDS) as KindName[]).filter((name) => configuration[name]);
    if (!kind || others.length > 0)
      throw bigQueryError("invalid", `A job needs exactly one of ${Object.keys(KINDS).join(", ")}.`);
    const plan = KINDS[kind](configuration[kind]);
    const anchor = plan.anchor ?? (await plan.findAnchor?.({ sql: this.#sql, projectId }));
    const location = jobReference.location ?? (anchor ? this.warehouse.datasets.get(anchor).properties.location : "US");
    const jobId = jobReference.jobId ?? `job_${randomUUID()}`;
    const job: Job = {
      projectId,
      jobId,
      location,
      kind,
      caller,
      configuration,
      state: "RUNNING",
      createdAt: this.warehouse.now(),
    };
    if (!configuration.dryRun && this.#byName.has(jobName(job))) throw duplicate(job);
    if (anchor) requireLocation(this.warehouse, anchor, location);
    return job;
  }

  #record(job: Job): void {
    this.all.push(job);
    this.#byName.set(jobName(job), job);
  }

  async #start({ kind, configuration, caller, projectId, location }: Job, upload: Buffer | undefined): Promise<Work> {
    return KINDS[kind](configuration[kind]).start({
      warehouse: this.warehouse,
      storage: this.context.storage,
      sql: this.#sql,
      caller,
      projectId,
      location,
      isDryRun: configuration.dryRun ?? false,
      amend: (settings) => Object.assign(configuration[kind] ?? {}, settings),
      upload,
    });
  }

  /** Does all the slow work now, so that the job can end within a jump of the clock. */
  async #run(running: Running): Promise<void> {
    const { job, endsAt, fail, upload } = running;
    this.#running.set(job, running);
    const work = await this.#start(job, upload).catch(ApiError.from);
    this.#work.set(job, work);
    const injected =
      fail && bigQueryError(fail.reason, fail.message ?? `The job failed with ${fail.reason} (injected fault).`);
    this.context.clock.schedule(endsAt, () => {
      if (this.#running.has(job)) this.#end(job, conclude(work, injected));
    });
  }

  #end(job: Job, result: Pick<Job, "error" | "statistics">): void {
    Object.assign(job, { state: "DONE", endedAt: this.warehouse.now() }, result);
    this.#running.delete(job);
    this.#work.delete(job);
    this.#changed();
    if (job.kind === "extract") auditExtract(this.context.logging, job, callerEmail(this.warehouse, job.caller));
  }
}

function conclude(work: Work | ApiError, injected: ApiError | undefined): Pick<Job, "error" | "statistics"> {
  try {
    if (work instanceof Error) throw injected ?? work;
    if (!injected) return { statistics: work.finish() };
    work.abandon?.();
    throw injected;
  } catch (error) {
    const { reason, message } = injected ?? ApiError.from(error);
    return { error: { reason, message } };
  }
}

export function jobName({ projectId, location, jobId }: Pick<Job, "projectId" | "location" | "jobId">): string {
  return `${projectId}:${location}.${jobId}`;
}

function duplicate(job: Job): ApiError {
  return bigQueryError("duplicate", `Already Exists: Job ${jobName(job)}`);
}
