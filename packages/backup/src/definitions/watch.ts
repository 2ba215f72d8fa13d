// Which datasets' definitions a run reads. One that is not due costs no call.
import {
  captureReason,
  captureSettingsDigest,
  type DatasetRef,
  type DefinitionsOutput,
  datasetName,
  findDefinitionLosses,
  groupBy,
  isOpenLoss,
  isoTime,
  isPermanent,
  lossDeadline,
  runTimeOf,
  SCRATCH_PREFIX,
  viewCensus,
} from "@bqbm/core";
import type { ListedTable } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import type { Engine } from "../engine.ts";
import type { Task } from "../scope/tasks.ts";
import { Capturer, countViews, isOwn } from "./capture.ts";
import type { CaptureContext } from "./context.ts";
import { storeLosses } from "./losses.ts";
import { ViewDigests } from "./view-digests.ts";

/** Listings of so many tables are kept for the captures, which list again what has been pushed out. */
const MAX_KEPT_TABLES = 25_000;
const MAX_WARNINGS = 5;

/** Sees to definitions on behalf of one step of the dispatcher. */
export class DefinitionsWatch {
  /** The captures that are due, of the datasets that this step has listed. */
  readonly due: Task[] = [];
  private readonly counts = { stored: 0, unchanged: 0 };
  private readonly problems: { dataset: string; problem: string }[] = [];
  private readonly listings = new LRUCache<string, ListedTable[]>({
    maxSize: MAX_KEPT_TABLES,
    sizeCalculation: ({ length }) => length + 1,
  });
  private readonly settings: string;
  private readonly digests: ViewDigests;
  private readonly capturer: Capturer;

  constructor(
    private readonly engine: Engine,
    private readonly step: CaptureContext,
  ) {
    this.settings = captureSettingsDigest(engine.settings);
    this.digests = new ViewDigests(engine, step);
    this.capturer = new Capturer(engine, step, this.settings, this.digests);
  }

  /** Undefined if no dataset was captured. A problem that many datasets have is told once. */
  get output(): DefinitionsOutput | undefined {
    const groups = [...groupBy(this.problems, ({ problem }) => problem)].slice(0, MAX_WARNINGS);
    const warnings = groups.map(([problem, group]) => {
      const [first, ...others] = group.map(({ dataset }) => dataset).sort();
      return `Definitions of ${first}${others.length > 0 ? ` and ${others.length} more` : ""}: ${problem}`;
    });
    return this.counts.stored + this.counts.unchanged > 0 ? { ...this.counts, warnings } : undefined;
  }

  /** Takes in a page of a dataset's listing. It does not fail, since the page's tables have been sent on. */
  async onPage(dataset: DatasetRef, page: ListedTable[], at: { isFirst: boolean; isLast: boolean }): Promise<void> {
    if (dataset.dataset.startsWith(SCRATCH_PREFIX)) return;
    const name = datasetName(dataset);
    const listed = (at.isFirst ? [] : this.listings.get(name))?.concat(page.filter((table) => !isOwn(table)));
    this.listings.delete(name);
    const isWanted = !at.isLast || (await this.isDue(dataset, listed).catch(() => true));
    if (isWanted && listed) this.listings.set(name, listed);
    if (isWanted && at.isLast) this.due.push({ kind: "definitions", dataset, views: listed && countViews(listed) });
  }

  /** Lets the captures among some tasks share their queries. */
  expect(tasks: Task[]): void {
    for (const task of tasks) if (task.kind === "definitions") this.digests.expect(task.dataset, task.views ?? 0);
  }

  async capture(dataset: DatasetRef): Promise<void> {
    const name = datasetName(dataset);
    const { definitions: state = {} } = await this.step.readLosses(dataset);
    const listed = this.listings.get(name);
    this.listings.delete(name);
    const result = await this.capturer.capture(dataset, state, listed).catch(async (error: unknown) => {
      // For `status`. What keeps the capture from being stored may keep this from being stored too.
      if (isPermanent(error)) {
        await this.engine.repository.catalog.losses
          .updateDefinitions(dataset, (stored) => ({ ...stored, problems: [error.message] }))
          .catch(() => undefined);
      }
      throw error;
    });
    // It has been dropped since it was listed, which the next run notices.
    if (!result) return;
    this.counts[result.isStored ? "stored" : "unchanged"]++;
    const { trace } = this.step;
    trace.definitions(`The definitions of ${name} ${result.isStored ? "were backed up" : "are unchanged"}`);
    for (const problem of result.problems) {
      trace.warn(`Definitions of ${name}: ${problem}`);
      this.problems.push({ dataset: name, problem });
    }
  }

  /** Makes losses of the views and routines of a dataset that has been dropped. */
  async noteGone(dataset: DatasetRef): Promise<void> {
    const { repository, settings } = this.engine;
    const { definitions: listed } = await this.step.readLosses(dataset);
    if (!listed?.version || listed.goneAt) return;
    const { definitions: state = listed, losses: ofTables } = await repository.catalog.losses.read(dataset);
    const now = this.engine.now();
    const missedAt = isoTime(runTimeOf(this.step.run.id));
    const losses = findDefinitionLosses({
      known: state.losses ?? [],
      last: await repository.definitions.read(state.version ?? listed.version),
      goodAt: state.checkedAt ?? listed.version.instant,
      present: [],
      missedAt,
      now,
      until: lossDeadline(settings, state.rule?.current, now),
    });
    // Its tables' loss has told of the dataset already.
    const isTold = ofTables.some((loss) => loss.kind === "dropped" && isOpenLoss(loss, now));
    const change = { goneAt: isoTime(now), missedAt };
    await storeLosses(this.engine, isTold ? undefined : this.step.trace, { dataset, state, losses, change });
  }

  private async isDue(dataset: DatasetRef, listed: ListedTable[] | undefined): Promise<boolean> {
    const { run, readLosses } = this.step;
    const { definitions = {} } = await readLosses(dataset);
    const facts = { runTime: runTimeOf(run.id), isForced: run.trigger.isForceRun, settings: this.settings };
    return captureReason(definitions, { ...facts, census: listed && viewCensus(listed) }) !== undefined;
  }
}
