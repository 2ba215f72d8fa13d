import type { Trace } from "@bqbm/core";
import {
  CloudError,
  type CompiledScope,
  compileScope,
  coverageOf,
  formatName,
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
import { fromTableReference, listBranch, type Page, type ResourceManager } from "@bqbm/gcp";
import type { Engine } from "../engine.ts";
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
  /** Views, external tables and snapshots, which cannot be backed up. */
  skipped = 0;
  private readonly earlier: CompiledScope[];
  private readonly folders = perRun<string[]>();

  constructor(
    private readonly context: ListingContext,
    private readonly run: Run,
    private readonly trace: Trace,
  ) {
    this.earlier = run.earlier.map(({ scope }) => compileScope(scope));
  }

  /** @returns The tasks that this one has found, its own next page among them. */
  async perform(task: Task, isLastTry: boolean): Promise<Task[]> {
    const { items, nextPageToken } = await this.listPage(task, isLastTry);
    return nextPageToken ? [...items, { ...task, pageToken: nextPageToken, failures: undefined }] : items;
  }

  private async listPage(task: Task, isLastTry: boolean): Promise<Page<Task>> {
    const { resources, cloud } = this.context;
    const { scope } = this.run;
    switch (task.kind) {
      case "staged":
        return this.sweep(task.pageToken);
      case "subfolders":
      case "projects":
      case "datasets": {
        const page = await listBranch({ resources, tables: cloud.tables }, scope, task);
        if (page.unreachable?.length) this.reportUnreachable(task, page.unreachable, isLastTry);
        return page;
      }
      case "tables": {
        const page = await cloud.tables.listTables(task.dataset, task.pageToken);
        const inScope = page.items.filter(({ ref }) => keepsTable(scope, ref));
        const tables = inScope.filter(({ type }) => type === "TABLE").map(({ ref }) => ref);
        await this.dispatch(tables, true);
        this.skipped += inScope.length - tables.length;
        return { ...page, items: [] };
      }
      case "table":
        await this.dispatch([await this.namedTable(task.table)], false);
        return { items: [] };
    }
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
    const message = `BigQuery could not list its datasets in ${locations.join(", ")}. The next heartbeat tries again.`;
    const error = new CloudError(message, "transient", 503, "unreachable");
    if (!isLastTry) throw error;
    this.trace.notListed(entityOf(task), error);
  }

  private async namedTable(ref: TableRef): Promise<TableRef> {
    const table = await this.context.cloud.tables.findTable(ref);
    if (!table) throw new Refusal("notFound", `${formatName(ref)} does not exist. Check its spelling and letter case.`);
    if (table.type !== "TABLE") {
      throw new Refusal("unsupportedTable", `${formatName(ref)} is of type ${table.type}. Only tables are backed up.`);
    }
    // Its own spelling, in a dataset that ignores letter case.
    return fromTableReference(table.tableReference);
  }

  private async withoutEarlier(tables: TableRef[]): Promise<TableRef[]> {
    let left = tables;
    for (const scope of this.earlier) {
      const coverage = await Promise.all(
        left.map((table) =>
          coverageOf(scope, table, () =>
            this.folders(this.run.id, table.project, () => this.context.resources.foldersOf(table.project)),
          ),
        ),
      );
      left = left.filter((_, index) => coverage[index] !== "covered");
    }
    return left;
  }

  private async dispatch(tables: TableRef[], isListed: boolean): Promise<void> {
    const { id: runId, trigger } = this.run;
    const { isForceRun, isDryRun } = trigger;
    const requests = (await this.withoutEarlier(tables)).map(
      (table): TableRequest => ({
        runId,
        trackingId: trackingIdFor(runId, table),
        table,
        isForceRun,
        isDryRun,
        isListed,
      }),
    );
    await this.context.queue.send("configurator", requests);
    for (const { table, trackingId } of requests) this.trace.dispatched(table, trackingId);
    this.dispatched += requests.length;
  }
}
