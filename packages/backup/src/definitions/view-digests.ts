// Asks BigQuery for the digests of many datasets' views at once. Without an answer, each view is read.
import { type DatasetRef, MINUTE_MS, messageOf } from "@bqbm/core";
import { digestViews, type ViewsDigest } from "@bqbm/gcp";
import { type Engine, withPatience } from "../engine.ts";
import type { CaptureContext } from "./context.ts";

/** Fewer are read in a second, which no query beats. */
const MIN_VIEWS = 100;
/** More datasets join a query until it is for this many. */
const ENOUGH_VIEWS = 2000;
const PATIENCE_MS = MINUTE_MS;
const LABELS = { app: "bqbm_definitions" };

/** On behalf of one step of the dispatcher. */
export class ViewDigests {
  /** By project, how many views each dataset has that the step has yet to capture. */
  private readonly expected = new Map<string, Map<string, number>>();
  /** By project and location, and then by dataset. */
  private readonly asked = new Map<string, Map<string, Promise<Map<string, ViewsDigest>>>>();
  private readonly failed = new Set<string>();

  constructor(
    private readonly engine: Engine,
    private readonly step: Pick<CaptureContext, "rest" | "trace">,
  ) {}

  expect({ project, dataset }: DatasetRef, views: number): void {
    if (views > 0) this.expected.set(project, (this.expected.get(project) ?? new Map()).set(dataset, views));
  }

  /** @param views How many the listing has. A digest of any other number is of no use. */
  async of(ref: DatasetRef, location: string, views: number): Promise<ViewsDigest | undefined> {
    const { project, dataset } = ref;
    const place = `${project} in ${location}`;
    const expected = this.expected.get(project);
    expected?.delete(dataset);
    if (views === 0) return undefined;
    const asked = this.asked.get(place) ?? new Map<string, Promise<Map<string, ViewsDigest>>>();
    this.asked.set(place, asked);
    if (!asked.has(dataset) && !this.failed.has(place)) {
      const datasets = [dataset];
      let total = views;
      for (const [other, count] of expected ?? []) {
        if (total >= ENOUGH_VIEWS) break;
        if (asked.has(other)) continue;
        datasets.push(other);
        total += count;
      }
      if (total < MIN_VIEWS) return undefined;
      const answer = this.ask(project, location, datasets).catch((error: unknown) => {
        this.failed.add(place);
        this.step.trace.definitions(
          `Each view of ${place} is read, since the query for changes failed: ${messageOf(error)}`,
        );
        return new Map<string, ViewsDigest>();
      });
      for (const each of datasets) asked.set(each, answer);
    }
    const found = (await asked.get(dataset))?.get(dataset);
    return found?.count === views ? found : undefined;
  }

  private ask(project: string, location: string, datasets: string[]): Promise<Map<string, ViewsDigest>> {
    const where = { project: this.engine.settings.project, location, labels: LABELS };
    return withPatience({ ...this.engine, patienceMs: PATIENCE_MS }, (signal) =>
      digestViews(this.step.rest, { project, datasets }, where, { signal }),
    );
  }
}
