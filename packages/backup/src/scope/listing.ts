import type { Trace } from "@bqbm/core";
import {
  CloudError,
  type CompiledScope,
  compileScope,
  coverageOf,
  type DatasetRef,
  datasetName,
  formatName,
  isPermanent,
  keepsTable,
  methodOfStagingKey,
  Refusal,
  type ResumeRequest,
  runTimeOf,
  snapshoterOf,
  type TableRef,
  type TableRequest,
  type Trigger,
  trackingIdFor,
} from "@bqbm/core";
import { type BranchTask, fromTableReference, listBranch, type Page, type ResourceManager } from "@bqbm/gcp";
import { livingOf } from "@bqbm/repository";
import type { SharedPace } from "../definitions/context.ts";
import { DefinitionsWatch } from "../definitions/watch.ts";
import type { Engine } from "../engine.ts";
import { censusOf, LossWatch } from "../losses/watch.ts";
import { perRun } from "../per-run.ts";
import { entityOf, type Task } from "./tasks.ts";

export interface ListingContext extends Engine {
  resources: ResourceManager;
}

export interface Run {
  id: string;
  trigger: Trigger;
  scope: CompiledScope;
  /** The triggers of the same run that come before this one. */
  earlier: Trigger[];
}

/** Does one task at a time: lists a page, and sends on what is on it. */
export class Lister {
  dispatched = 0;
  /** Views, external tables and snapshots, which have no rows to back up. */
  skipped = 0;
  readonly definitions: DefinitionsWatch;
  private readonly earlier: CompiledScope[];
  private readonly folders = perRun<string[]>();
  private readonly watch: LossWatch | undefined;
  /** The datasets that this step has come across, and those that it could not list or missed a named table in. */
  private readonly met = new Set<string>();
  private readonly missed = new Set<string>();
  /** The projects whose first page of datasets this step has listed, and those of which it has listed all. */
  private readonly begunProjects = new Set<string>();
  private readonly listedProjects = new Set<string>();

  constructor(
    private readonly context: ListingContext,
    private readonly run: Run,
    private readonly trace: Trace,
    private readonly isFirstPart: boolean,
    pace: SharedPace & { hasTime(): boolean },
  ) {
    const watch = new LossWatch(context, trace, (project) => this.foldersOf(project));
    // A run of a few tables that someone has named is no occasion to look over the estate.
    const isByName = run.scope.roots.tables.length > 0 && !watch.scheduled.has(run.trigger.scope);
    this.watch = run.trigger.isDryRun || isByName ? undefined : watch;
    const foldersOf = (project: string): Promise<string[]> => this.foldersOf(project);
    const { scheduled, readLosses } = watch;
    this.definitions = new DefinitionsWatch(context, { ...pace, run, trace, foldersOf, scheduled, readLosses });
    this.earlier = run.earlier.map(({ scope }) => compileScope(scope));
  }

  /** Why some backups could not be looked for. */
  get unchecked(): string | undefined {
    return this.watch?.unchecked;
  }

  /** What is left to do once the listing is done. */
  lastTasks(): Task[] {
    return this.watch && (this.isFirstPart || this.listedProjects.size + this.missed.size > 0)
      ? [{ kind: "unmet" }]
      : [];
  }

  async finish(): Promise<void> {
    await this.watch?.finish();
  }

  /** @returns The tasks that this one has found, its own next page among them. */
  async perform(task: Task, isLastTry: boolean): Promise<Task[]> {
    const { items, nextPageToken, ...progress } = await this.listPage(task, isLastTry);
    return nextPageToken ? [...items, { ...task, ...progress, pageToken: nextPageToken, failures: undefined }] : items;
  }

  private async listPage(task: Task, isLastTry: boolean): Promise<Page<Task>> {
    switch (task.kind) {
      case "staged":
        return this.sweep(task.pageToken);
      case "subfolders":
      case "projects":
      case "datasets":
        return this.listBranch(task, isLastTry);
      case "tables":
        return this.noteMiss(task.dataset, this.listTables(task));
      case "table": {
        const table = await this.noteMiss(task.table, this.namedTable(task.table));
        await this.watch?.checkLastBackups({ project: table.project, dataset: table.dataset }, [table]);
        await this.dispatch([table], () => false);
        return { items: [] };
      }
      case "definitions":
        await this.definitions.capture(task.dataset);
        return { items: [] };
      case "losses": {
        const found = await this.watch?.examine(task.dataset).catch((error: unknown) => {
          // Its listing has failed in this step, and been reported.
          if (!isPermanent(error) || !this.missed.has(datasetName(task.dataset))) throw error;
        });
        if (found?.isGone) await this.definitions.noteGone(task.dataset);
        return { items: [] };
      }
      case "unmet": {
        const { met, missed, listedProjects, run } = this;
        const wasExpected = (ref: DatasetRef): boolean =>
          missed.has(datasetName(ref)) || (listedProjects.has(ref.project) && !run.scope.excludesDataset(ref));
        const wasMet = (ref: DatasetRef): boolean => met.has(datasetName(ref)) && !missed.has(datasetName(ref));
        const datasets =
          (await this.watch?.unmet(wasMet, wasExpected, this.isFirstPart || task.failures !== undefined)) ?? [];
        return { items: datasets.map((dataset) => ({ kind: "losses", dataset })) };
      }
    }
  }

  private noteMiss<T>(dataset: DatasetRef, listing: Promise<T>): Promise<T> {
    return listing.catch((error: unknown) => {
      if (isPermanent(error)) this.missed.add(datasetName(dataset));
      throw error;
    });
  }

  private async listBranch(task: BranchTask, isLastTry: boolean): Promise<Page<Task>> {
    const { resources, cloud } = this.context;
    const { items, nextPageToken, unreachable } = await listBranch(
      { resources, tables: cloud.tables },
      this.run.scope,
      task,
    );
    if (unreachable?.length) this.reportUnreachable(task, unreachable, isLastTry);
    for (const item of items) if (item.kind === "tables") this.met.add(datasetName(item.dataset));
    if (task.kind === "datasets") {
      if (!task.pageToken) this.begunProjects.add(task.project);
      if (!nextPageToken && !unreachable?.length && this.begunProjects.has(task.project))
        this.listedProjects.add(task.project);
    }
    return { items, nextPageToken };
  }

  private async listTables(task: Task & { kind: "tables" }): Promise<Page<Task> & { census: number }> {
    const { dataset, location, pageToken } = task;
    const { watch } = this;
    this.met.add(datasetName(dataset));
    const { items, nextPageToken } = await this.context.cloud.tables.listTables(dataset, pageToken);
    const inScope = items.filter(({ ref }) => keepsTable(this.run.scope, ref));
    const tables = inScope.filter(({ type }) => type === "TABLE").map(({ ref }) => ref);
    const madeDue = await watch?.checkLastBackups(dataset, tables, location);
    // The configurator's listing of their state may be older than that.
    await this.dispatch(tables, ({ table }) => !madeDue?.has(table));
    this.skipped += inScope.length - tables.length;
    if (watch) await this.definitions.onPage(dataset, items, { isFirst: !pageToken, isLast: !nextPageToken });

    const census = watch ? censusOf(livingOf(items).keys(), task.census) : 0;
    const page = { items: [], nextPageToken, census };
    if (!watch || nextPageToken) return page;
    // The tables have been sent on, so a failure from here on is another task's.
    try {
      if (!(await watch.isDue(dataset, census))) return page;
      if (pageToken === undefined) return await watch.examine(dataset, items).then(() => page);
    } catch {}
    return { ...page, items: [{ kind: "losses", dataset }] };
  }

  /** Asks the snapshoters to finish what earlier runs left staged, for which no completion event may ever come. */
  private async sweep(pageToken: string | undefined): Promise<Page<Task>> {
    const { repository, queue } = this.context;
    const page = await repository.staging.listKeys(runTimeOf(this.run.id), pageToken);
    for (const method of ["snapshot", "export"] as const) {
      const keys = page.items.filter((key) => methodOfStagingKey(key) === method);
      const requests = keys.map((key): ResumeRequest => ({ kind: "resume", key }));
      await queue.send(snapshoterOf(method), requests);
    }
    return { ...page, items: [] };
  }

  /** The page is asked for again; on the last try, the datasets that it does hold go on. */
  private reportUnreachable(task: Task, locations: string[], isLastTry: boolean): void {
    const message = `BigQuery could not list its datasets in ${locations.join(", ")}. The next run tries again.`;
    const error = new CloudError(message, "transient", 503, "unreachable");
    if (!isLastTry) throw error;
    this.trace.notListed(entityOf(task), error);
  }

  private async namedTable(ref: TableRef): Promise<TableRef> {
    const table = await this.context.cloud.tables.findTable(ref);
    if (!table) throw new Refusal("notFound", `${formatName(ref)} does not exist. Check its spelling and letter case.`);
    if (table.type !== "TABLE") {
      throw new Refusal(
        "unsupportedTable",
        `${formatName(ref)} is of type ${table.type}. Only tables can be named. To back up a view, name its dataset.`,
      );
    }
    // Its own spelling, in a dataset that ignores letter case.
    return fromTableReference(table.tableReference);
  }

  private foldersOf(project: string): Promise<string[]> {
    return this.folders(this.run.id, project, () => this.context.resources.foldersOf(project));
  }

  private async withoutEarlier(tables: TableRef[]): Promise<TableRef[]> {
    let left = tables;
    for (const scope of this.earlier) {
      const coverage = await Promise.all(
        left.map((table) => coverageOf(scope, table, () => this.foldersOf(table.project))),
      );
      left = left.filter((_, index) => coverage[index] !== "covered");
    }
    return left;
  }

  private async dispatch(tables: TableRef[], isListed: (table: TableRef) => boolean): Promise<void> {
    const { id: runId, trigger } = this.run;
    const { isForceRun, isDryRun } = trigger;
    const requests = (await this.withoutEarlier(tables)).map(
      (table): TableRequest => ({
        runId,
        trackingId: trackingIdFor(runId, table),
        table,
        isForceRun,
        isDryRun,
        isListed: isListed(table),
      }),
    );
    await this.context.queue.send("configurator", requests);
    for (const { table, trackingId } of requests) this.trace.dispatched(table, trackingId);
    this.dispatched += requests.length;
  }
}
