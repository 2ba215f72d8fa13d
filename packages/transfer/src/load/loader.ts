// Takes one generation of a file to its end. Any step can be repeated, by any number of workers at once.
import { CloudError, formatGcsUri, InputError, isInExport, type JobRef, messageOf, Refusal } from "@bqbm/core";
import { ABSENT, formatJob, JobFailed, type JobResource } from "@bqbm/gcp";
import { adoptJob, type Claim, claimFile, readClaim, startJob } from "./job.ts";
import { type FileRef, isLoadable, pathOf, placesOf } from "./places.ts";
import { type Dropped, type LoadPlan, type PlanContext, planLoad } from "./plan.ts";
import { takeTurn } from "./turns.ts";

export interface LoadContext extends PlanContext {
  /** Stops the waiting, not the job. */
  signal?: AbortSignal;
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
  /** When the job that replaced the table's rows was created. */
  replacedAt?: number;
  configuration?: object;
}

/** Nothing is wrong with the file, so it stays for another try. */
const isCurable = ({ failure }: JobFailed): boolean =>
  failure.isTransient || ["quotaExceeded", "accessDenied", "billingNotEnabled"].includes(failure.reason);

/**
 * Loads a file and archives it, or sets it aside with the reason.
 * @throws when the outcome is still open. The file stays where it is, and the same call goes on from there.
 */
export function loadFile(context: LoadContext, file: FileRef): Promise<LoadResult> {
  return new FileLoad(context, file, false).run();
}

class FileLoad {
  private readonly places: ReturnType<typeof placesOf>;
  private readonly uri: string;

  /** @param hasTurn True when it is known to be the file whose turn it is at its table. */
  constructor(
    private readonly context: LoadContext,
    private readonly file: FileRef,
    private readonly hasTurn: boolean,
  ) {
    this.places = placesOf(file);
    this.uri = formatGcsUri(pathOf(file));
  }

  async run(): Promise<LoadResult> {
    if (!isLoadable(this.file.name) || isInExport(this.file)) return { file: this.uri, outcome: "ignored" };
    const { cloud, signal } = this.context;
    signal?.throwIfAborted();
    // The claim goes last, so whoever finds the file and no claim is early, or meets the job by its id.
    const claim = await readClaim(cloud, this.file);
    const dropped = await this.find(claim !== undefined);
    if (!dropped) return this.ended(claim !== undefined);
    try {
      const adopted = claim && (await adoptJob(this.context, this.file, claim, isCurable));
      if (adopted && "job" in adopted) return await this.archive(dropped, adopted.job, []);
      return await this.load(dropped, claim, adopted?.round ?? 0);
    } catch (error) {
      if (error instanceof CloudError && error.reason === "moved") return this.run();
      if (error instanceof JobFailed ? isCurable(error) : !(error instanceof InputError)) throw error;
      const reason = messageOf(error).replaceAll(formatGcsUri(this.places.copy), () => this.uri);
      if (this.context.settings.environment.DRY_RUN === "True") return { file: this.uri, outcome: "dryRun", reason };
      return this.setAside(dropped, "failed", reason);
    }
  }

  private async find(isClaimed: boolean): Promise<Dropped | undefined> {
    const { file, places } = this;
    for (const place of [{ ...pathOf(file), generation: file.generation }, ...(isClaimed ? [places.copy] : [])]) {
      const facts = await this.context.cloud.versions.find(place);
      if (facts) return { ...file, facts, bytesAt: { ...place, generation: facts.generation } };
    }
    return undefined;
  }

  private async load(dropped: Dropped, known: Claim | undefined, round: number): Promise<LoadResult> {
    const { context, file, places } = this;
    const { cloud, settings } = context;
    let plan = await planLoad(context, dropped);
    if (settings.environment.DRY_RUN === "True" || plan.configuration.dryRun) {
      const { destination, configuration, notes } = plan;
      return { file: this.uri, outcome: "dryRun", table: destination, configuration, notes };
    }
    if (!this.hasTurn && context.isApproved?.(plan) === false) {
      throw new Refusal("planChanged", "A file or its table has changed since the plan was shown.");
    }
    const wanted = { project: settings.environment.PROJECT_ID, location: plan.location };
    const claim = known ?? (await claimFile(cloud, file, wanted));

    // A job reads whatever is at an address when it runs, and takes * for a wildcard. The copy is safe from both.
    const copy = await cloud.versions.copy(dropped.bytesAt, places.copy);
    if (!copy) return this.ended(true);
    const pinned = { ...dropped, bytesAt: { ...places.copy, generation: copy.generation } };

    if (!this.hasTurn && (plan.replacesRows || plan.isNewTable)) {
      const finish = async (other: FileRef): Promise<boolean> =>
        ["loaded", "alreadyLoaded"].includes((await new FileLoad(context, other, true).run()).outcome);
      const turn = await takeTurn(cloud, dropped, plan, finish);
      if (turn.newer)
        return this.setAside(
          pinned,
          "superseded",
          `The newer ${turn.newer} has replaced the rows of ${plan.destination}.`,
        );
      if (turn.hasWaited && plan.isNewTable) plan = await planLoad(context, pinned);
    }
    if (claim.project !== wanted.project || claim.location !== plan.location) {
      throw new InputError("Its project or its dataset's location was changed while it was being loaded.");
    }
    return this.archive(pinned, await this.runJob(plan, claim, round), plan.notes);
  }

  private async runJob({ configuration, tidied }: LoadPlan, claim: Claim, round: number): Promise<JobResource> {
    const { context, file, places } = this;
    if (tidied) await context.cloud.storage.write(places.tidied, tidied, ABSENT, { contentType: "text/plain" });
    const load = { ...configuration.load, sourceUris: [formatGcsUri(tidied ? places.tidied : places.copy)] };
    return startJob(context, file, claim, round, { ...configuration, load });
  }

  private async archive(dropped: Dropped, job: JobResource, notes: string[]): Promise<LoadResult> {
    const { archive } = this.places;
    await this.move(dropped, "archive");
    const { destinationTable, writeDisposition = "" } = job.configuration?.load ?? {};
    const { projectId, datasetId, tableId } = destinationTable ?? {};
    const { outputRows, badRecords = "0" } = job.statistics?.load ?? {};
    const { projectId: project, location, jobId: id } = job.jobReference ?? {};
    return {
      file: this.uri,
      outcome: "loaded",
      table: `${projectId}.${datasetId}.${tableId}`,
      rows: outputRows,
      job: formatJob({ project, location, id } as JobRef),
      movedTo: formatGcsUri(archive),
      notes: badRecords === "0" ? notes : [...notes, `Bad rows left out, as maxBadRecords allows: ${badRecords}.`],
      ...(writeDisposition.startsWith("WRITE_TRUNCATE") && { replacedAt: Number(job.statistics?.creationTime) }),
    };
  }

  private async setAside(dropped: Dropped, outcome: "failed" | "superseded", reason: string): Promise<LoadResult> {
    const { cloud } = this.context;
    // Another worker may have loaded it meanwhile, and taken away what this one was reading.
    if (await cloud.versions.find(this.places.archive)) {
      await this.move(dropped, "archive");
      return this.ended(false);
    }
    const result = { file: this.uri, outcome, reason, movedTo: formatGcsUri(this.places.failed) };
    await cloud.storage.writeJson(this.places.reason, `${JSON.stringify(result, null, 2)}\n`, ABSENT);
    await this.move(dropped, "failed");
    return result;
  }

  private async move({ bytesAt }: Dropped, to: "archive" | "failed"): Promise<void> {
    const { versions } = this.context.cloud;
    const { file, places } = this;
    const moved = (await versions.copy(bytesAt, places[to])) ?? (await versions.copy(places.copy, places[to]));
    if (!moved) throw new Refusal("gone", `${this.uri} was overwritten or deleted before it could be moved to ${to}/.`);
    await versions.remove({ ...pathOf(file), generation: file.generation });
    await this.cleanUp();
  }

  private async cleanUp(): Promise<void> {
    const { versions } = this.context.cloud;
    await Promise.all([versions.remove(this.places.copy), versions.remove(this.places.tidied)]);
    await versions.remove(this.places.claim);
  }

  /** What became of a generation that is no longer there. */
  private async ended(isClaimed: boolean): Promise<LoadResult> {
    const { archive, failed } = this.places;
    const { versions } = this.context.cloud;
    if (isClaimed) await this.cleanUp();
    if (await versions.find(archive))
      return { file: this.uri, outcome: "alreadyLoaded", movedTo: formatGcsUri(archive) };
    if (await versions.find(failed)) {
      return { file: this.uri, outcome: "failed", reason: "It was set aside before.", movedTo: formatGcsUri(failed) };
    }
    const reason = `Generation ${this.file.generation} was overwritten or deleted before it could be loaded.`;
    return { file: this.uri, outcome: "gone", reason };
  }
}
