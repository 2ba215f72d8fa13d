// Takes one generation of a file to its end. Any step can be repeated, by any number of workers at once.
import { CloudError, formatGcsUri, InputError, isInExport, type JobRef, messageOf, Refusal } from "@bqbm/core";
import { ABSENT, findPlainDialect, formatJob, JobFailed, type JobResource } from "@bqbm/gcp";
import { saveAfterLoad, saveBeforeLoad, type UndoContext } from "@bqbm/table-writer";
import pMap from "p-map";
import { adoptJob, claimFile, isCurable, jobOf, LABELS, type LoadClaim, readClaim, startJob, withFix } from "./job.ts";
import { type Dropped, type FileRef, findDropped, hasBytes, isLoadable, loadIdOf, placesOf, uriOf } from "./places.ts";
import { type LoadPlan, type PlanContext, planLoad } from "./plan.ts";
import { takeTurn } from "./turns.ts";

const FILES_AT_ONCE = 16;

export const eachFile = <T, R>(items: Iterable<T>, work: (item: T) => R | Promise<R>): Promise<R[]> =>
  pMap(items, work, { concurrency: FILES_AT_ONCE });

export interface LoadContext extends PlanContext, UndoContext {
  /** Asked before a job starts. */
  isApproved?(plan: LoadPlan): boolean;
}

export interface LoadResult {
  file: string;
  /**
   * `alreadyLoaded`: by an earlier call. `superseded`: a newer file has replaced the table's rows. `gone`: overwritten
   * or deleted before it could be loaded. `ignored`: one of the loader's own objects, or a part of a backup.
   */
  outcome: "loaded" | "alreadyLoaded" | "failed" | "superseded" | "gone" | "ignored" | "dryRun";
  table?: string;
  rows?: string;
  job?: string;
  /** Where the file is now, if it has moved. */
  movedTo?: string;
  reason?: string;
  notes?: string[];
  /** The command that brings the replaced rows back. */
  undo?: string;
  configuration?: object;
  /** The other files of its set, which ended as it did. `rows` counts theirs too. */
  others?: FileRef[];
}

/**
 * Loads a file and archives it, or sets it aside with the reason.
 * @param others Files that load in the same job, or not at all.
 * @throws when the outcome is still open. The file stays where it is, and the same call goes on from there.
 */
export async function loadFile(context: LoadContext, file: FileRef, others: FileRef[] = []): Promise<LoadResult> {
  return { file: uriOf(file), ...(await new FileLoad(context, file, others).run()) };
}

type Ending = Omit<LoadResult, "file">;
type Failure = { outcome: "failed" | "superseded"; reason: string };

class FileLoad {
  private readonly places: ReturnType<typeof placesOf>;

  /** @param turn Given when it is known to be the file whose turn it is at its table. */
  constructor(
    private readonly context: LoadContext,
    private readonly file: FileRef,
    private others: FileRef[] = [],
    private readonly turn?: { appends?: boolean },
  ) {
    this.places = placesOf(file);
  }

  async run(): Promise<Ending> {
    if (!isLoadable(this.file.name) || isInExport(this.file)) return { outcome: "ignored" };
    const { cloud, signal } = this.context;
    signal?.throwIfAborted();
    // The claim goes last, so whoever finds the file and no claim is early, or meets the job by its id.
    const claim = await readClaim(cloud, this.places.claim);
    const dropped = await findDropped(cloud.versions, this.file);
    if (!dropped) return this.ended(claim !== undefined);
    const asked = this.others;
    if (claim) this.others = claim.others.map((other) => ({ ...other, bucket: this.file.bucket }));
    try {
      const adopted = claim && (await adoptJob(this.context, this.file, claim));
      if (typeof adopted === "object") return await this.archive(dropped, adopted, []);
      if (this.others.length === 0) this.others = asked;
      return await this.load(dropped, adopted);
    } catch (error) {
      if (error instanceof CloudError && error.reason === "moved") return this.run();
      if (error instanceof JobFailed ? isCurable(error) : !(error instanceof InputError)) throw error;
      const reason = [this.file, ...this.others].reduce(
        (text, file) => text.replace(new RegExp(`gs://\\S+${loadIdOf(file)}(\\.tidied\\w*)?`, "g"), () => uriOf(file)),
        error instanceof JobFailed ? withFix(error) : messageOf(error),
      );
      if (this.context.settings.environment.DRY_RUN === "True") return { outcome: "dryRun", reason };
      // If this is cut short, what is left of the set must not load without the rest.
      if (!claim && this.others[0]) await this.claim("US", true);
      return this.setAside(dropped, { outcome: "failed", reason });
    }
  }

  /** @param round Given if an earlier call has claimed the file. */
  private async load(dropped: Dropped, round?: number): Promise<Ending> {
    const { context, file } = this;
    const { cloud, settings } = context;
    const gone = ({ name }: FileRef): never => {
      throw new InputError(`${name}, a file of its set, was overwritten, deleted or set aside. Drop the set again.`);
    };
    const find = async (other: FileRef): Promise<Dropped> => (await findDropped(cloud.versions, other)) ?? gone(other);
    const others = await eachFile(this.others, find);
    let plan = await planLoad(context, [dropped, ...others]);
    if (settings.environment.DRY_RUN === "True" || plan.configuration.dryRun) {
      const { destination, configuration, notes } = plan;
      return { outcome: "dryRun", table: destination, configuration, notes, others: this.others };
    }
    if (!this.turn && context.isApproved?.(plan) === false) {
      throw new Refusal("planChanged", "A file or its table has changed since the plan was shown.");
    }
    if (![dropped, ...others].some(hasBytes)) {
      await this.move(dropped);
      return { outcome: "loaded", table: plan.destination, rows: "0", movedTo: formatGcsUri(this.places.archive) };
    }
    const claim = await this.claim(plan.location, round === undefined);

    // A job reads whatever is at an address when it runs, and takes * for a wildcard. The copy is safe from both.
    const pin = async (one: Dropped): Promise<Dropped | undefined> => {
      const copy = await cloud.versions.copy(one.bytesAt, placesOf(one).copy);
      return copy && { ...one, bytesAt: { ...placesOf(one).copy, generation: copy.generation } };
    };
    const pinned = await pin(dropped);
    if (!pinned) return this.ended(true);
    const files = [pinned, ...(await eachFile(others, async (other) => (await pin(other)) ?? gone(other)))];

    let appends = this.turn?.appends;
    if (!this.turn && (plan.replacesRows || plan.isNewTable)) {
      const finish = async (other: FileRef, appends: boolean): Promise<boolean> =>
        ["loaded", "alreadyLoaded"].includes((await new FileLoad(context, other, [], { appends }).run()).outcome);
      const turn = await takeTurn(cloud, dropped, plan, !context.isApproved, finish);
      const reason = `The newer ${turn.newer} has replaced the rows of ${plan.destination}.`;
      if (turn.newer) return this.setAside(pinned, { outcome: "superseded", reason });
      if (turn.hasWaited && plan.isNewTable) plan = await planLoad(context, files);
      appends = turn.appends;
    }
    if (claim.project !== settings.environment.PROJECT_ID || claim.location !== plan.location) {
      throw new InputError("Its project or its dataset's location changed while it was loading. Drop it again.");
    }
    const { configuration, tidy, notes } = await this.checked(plan, files, claim);
    const sourceUris = await eachFile(files.filter(hasBytes), async (one) =>
      formatGcsUri(tidy ? await tidy(one) : placesOf(one).copy),
    );
    const load = { ...configuration.load, sourceUris, ...(appends && { writeDisposition: "WRITE_APPEND" }) };
    const labels = { ...configuration.labels, ...(others[0] && { bqbm_set: "true" }) };
    if (plan.replacesRows && !appends) await saveBeforeLoad(context, loadIdOf(file), plan.table, claim.project);
    const job = await startJob(context, jobOf(file, claim, round ?? 0), { ...configuration, load, labels });
    return this.archive(pinned, job, notes);
  }

  /** The plan, if a query finds nothing in the rows that it has not read. Otherwise one that has read them all. */
  private async checked(plan: LoadPlan, files: Dropped[], { project, location }: LoadClaim): Promise<LoadPlan> {
    const { cloud, signal } = this.context;
    const job = { project, location, labels: LABELS };
    const dialects = await eachFile(files, async (one): ReturnType<typeof findPlainDialect> => {
      const [check, uri] = [plan.checks[one.name], formatGcsUri(placesOf(one).copy)];
      return check ? findPlainDialect(cloud.bigquery, job, uri, check, { signal }) : {};
    });
    if (dialects.includes(undefined)) return planLoad({ ...this.context, readUpToBytes: Infinity }, files);
    if (!dialects.some((dialect) => dialect?.allowQuotedNewlines)) return plan;
    const load = { ...plan.configuration.load, allowQuotedNewlines: true };
    return { ...plan, configuration: { ...plan.configuration, load } };
  }

  private claim(location: string, isFirst: boolean): Promise<LoadClaim> {
    const { cloud, settings } = this.context;
    const claim = { ...this.file, project: settings.environment.PROJECT_ID, location, others: this.others };
    return claimFile(cloud, this.file, claim, isFirst);
  }

  private async archive(dropped: Dropped, job: JobResource, notes: string[]): Promise<Ending> {
    // Another worker may have started the job first, of this file alone.
    if (!job.configuration?.labels?.bqbm_set) this.others = [];
    const { destinationTable: to, writeDisposition = "" } = job.configuration?.load ?? {};
    const replaces = writeDisposition.startsWith("WRITE_TRUNCATE");
    const undo = replaces ? await saveAfterLoad(this.context, loadIdOf(this.file), job) : undefined;
    await this.move(dropped);
    const { outputRows, badRecords = "0" } = job.statistics?.load ?? {};
    const { projectId: project, location, jobId: id } = job.jobReference ?? {};
    return {
      outcome: "loaded",
      table: `${to?.projectId}.${to?.datasetId}.${to?.tableId}`,
      rows: outputRows,
      job: formatJob({ project, location, id } as JobRef),
      movedTo: formatGcsUri(this.places.archive),
      others: this.others,
      notes: badRecords === "0" ? notes : [...notes, `Bad rows left out, as maxBadRecords allows: ${badRecords}.`],
      undo,
    };
  }

  private async setAside(dropped: Dropped, failure: Failure): Promise<Ending> {
    const { cloud } = this.context;
    // Another worker may have loaded it meanwhile, and taken away what this one was reading.
    if (await cloud.versions.find(this.places.archive)) {
      await this.move(dropped);
      return this.ended(false);
    }
    const result = { file: uriOf(this.file), ...failure, movedTo: formatGcsUri(this.places.failed) };
    await cloud.storage.writeJson(this.places.reason, `${JSON.stringify(result, null, 2)}\n`, ABSENT);
    await this.move(dropped, failure);
    return { ...result, others: this.others };
  }

  /** This file goes last: for as long as it is there, its claim tells a later call of the others. */
  private async move({ bytesAt }: Dropped, failure?: Failure): Promise<void> {
    const { versions } = this.context.cloud;
    const { file, places } = this;
    await eachFile(this.others, async (other) => {
      const [load, bytes] = [new FileLoad(this.context, other), await findDropped(versions, other)];
      if (!bytes) return load.cleanUp();
      await (failure ? load.setAside(bytes, failure) : load.move(bytes));
    });
    const to = failure ? "failed" : "archive";
    const moved = (await versions.copy(bytesAt, places[to])) ?? (await versions.copy(places.copy, places[to]));
    if (!moved) throw new Refusal("gone", `${uriOf(file)} was overwritten or deleted before its move to ${to}/.`);
    await versions.remove({ ...file, path: file.name });
    await this.cleanUp();
  }

  private async cleanUp(): Promise<void> {
    const { versions, storage } = this.context.cloud;
    const [{ items }] = await Promise.all([storage.list(this.places.tidied, {}), versions.remove(this.places.copy)]);
    await eachFile(items, ({ name: path, generation }) => versions.remove({ ...this.file, path, generation }));
    await versions.remove(this.places.claim);
  }

  /** What became of a generation that is no longer there. */
  private async ended(isClaimed: boolean): Promise<Ending> {
    const { archive, failed } = this.places;
    const { versions } = this.context.cloud;
    if (isClaimed) await this.cleanUp();
    if (await versions.find(archive)) return { outcome: "alreadyLoaded", movedTo: formatGcsUri(archive) };
    if (await versions.find(failed)) {
      return { outcome: "failed", reason: "It was set aside before.", movedTo: formatGcsUri(failed) };
    }
    const reason = `Generation ${this.file.generation} was overwritten or deleted before it could be loaded.`;
    return { outcome: "gone", reason };
  }
}
