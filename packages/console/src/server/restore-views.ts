// Restores as their journals tell of them, whether they were started here or on a command line.
import { formatName } from "@bqbm/core";
import {
  canResume,
  outcomesOf,
  outcomeText,
  planWording,
  restoreCountsText,
  restoreOriginText,
  undoText,
} from "@bqbm/operations/reports/restore";
import {
  doneWord,
  outcomeWord,
  type RestoreContext,
  type RestorePlan,
  type RestoreStatus,
  restoreIds,
  restoreStatus,
  storedPlan,
  undoLives,
} from "@bqbm/recovery";
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { Finding, PlanText, Reads, RestoreSummary, RestoreView, StatusCount } from "../api.ts";
import { matcherOf, pageOf, searchKey } from "./lists.ts";

const SHOWN_LINES = 200;
const PAGE_SIZE = 20;
const AT_ONCE = { concurrency: 4 };

/** What only the console that runs a restore knows. */
type LiveState = (id: string) => { isRunning: boolean; error?: string };

interface Searchable {
  summary: RestoreSummary;
  key: string;
}

export function planText(plan: RestorePlan): PlanText {
  const { opening, header, rows, notes, totals } = planWording(plan);
  return {
    header,
    rows: rows.map((row) => row.map((cell) => String(cell ?? ""))),
    notes: [...opening, ...notes],
    totals,
  };
}

export class RestoreViews {
  /** A restore that has succeeded never changes, so a search reads it once. */
  private readonly succeeded = new LRUCache<string, Searchable>({
    maxSize: 20_000_000,
    sizeCalculation: ({ key }) => key.length + 500,
  });

  constructor(
    private readonly context: RestoreContext,
    private readonly liveState: LiveState,
  ) {}

  async list({ search, page }: Reads["restores"][0]): Promise<Reads["restores"][1]> {
    const ids = (await restoreIds(this.context, process.emitWarning)).map(({ id }) => id);
    const read = (some: string[]): Promise<Searchable[]> => pMap(some, (id) => this.searchable(id), AT_ONCE);
    if (!search.trim()) {
      const paged = pageOf(ids, page, PAGE_SIZE);
      return { ...paged, items: (await read(paged.items)).map(({ summary }) => summary) };
    }
    const matches = matcherOf(search);
    return pageOf(
      (await read(ids)).flatMap(({ key, summary }) => (matches(key) ? summary : [])),
      page,
      PAGE_SIZE,
    );
  }

  async plan(id: string): Promise<Reads["restore-plan"][1]> {
    const { rows, ...text } = planText(await storedPlan(this.context, id));
    return { ...text, rows: rows.slice(0, SHOWN_LINES), lines: rows.length };
  }

  async view(id: string): Promise<RestoreView> {
    // Asked first: a restore that ends during the reading must not look interrupted.
    const { isRunning, error } = this.liveState(id);
    const status = await restoreStatus(this.context, id);
    const ended = outcomesOf(status).toSorted(
      (a, b) => Number(a.state === "restored") - Number(b.state === "restored"),
    );
    const shown = ended.slice(0, SHOWN_LINES);
    // While it runs its snapshots are new, and the page asks often.
    const tables = isRunning ? [] : shown.flatMap((outcome) => ("kind" in outcome ? [] : outcome));
    const [lives, others] = await Promise.all([
      // Whoever may not look at the snapshots still sees the restore.
      undoLives(this.context, tables).catch(() => []),
      isRunning ? [] : restoreIds(this.context, () => {}),
    ]);
    const lifeOf = new Map(tables.map((outcome, index) => [outcome, lives[index]]));
    const outcomes = shown.map((outcome): Finding => {
      const name = formatName(outcome.target);
      const label = { text: outcomeWord(outcome), tone: outcome.state === "restored" ? "good" : "bad" } as const;
      if ("kind" in outcome) return { name, label, text: outcomeText(outcome) };
      const undo = outcome.undo ? `\n${undoText(outcome.undo, lifeOf.get(outcome))}` : "";
      return { name, table: name, label, text: outcomeText(outcome) + undo };
    });
    const skipped = status.skipped
      .slice(0, SHOWN_LINES - shown.length)
      .map(({ kind, target, message = "" }): Finding => {
        const name = formatName(target);
        return { name, table: kind ? undefined : name, label: { text: "skipped", tone: "warn" }, text: message };
      });
    const restored = ended.filter(({ state }) => state === "restored").length;
    return {
      ...summaryOf(status, isRunning),
      text: `${restoreCountsText(status)}.`,
      origin: restoreOriginText(status),
      isUnfinished: status.state === "unfinished",
      canResume: !isRunning && canResume(status),
      canUndo: !isRunning && restored > lives.filter((life) => life?.isGone).length,
      undoneBy: others.find(({ undoes }) => undoes === id)?.id,
      error,
      outcomes: { items: [...outcomes, ...skipped], total: ended.length + status.skipped.length },
    };
  }

  private async searchable(id: string): Promise<Searchable> {
    const known = this.succeeded.get(id);
    if (known) return known;
    const { isRunning } = this.liveState(id);
    const status = await restoreStatus(this.context, id);
    const summary = summaryOf(status, isRunning);
    const names = outcomesOf(status).flatMap(({ source, target }) => [formatName(source), formatName(target)]);
    const words = [id, status.createdAt, summary.state.text, restoreOriginText(status), ...new Set(names)];
    const found = { summary, key: searchKey(words.join(" ")) };
    if (status.state === "succeeded" && !isRunning) this.succeeded.set(id, found);
    return found;
  }
}

function summaryOf(status: RestoreStatus, isRunning: boolean): RestoreSummary {
  const { id, createdAt, state, reason, undoes, definitions } = status;
  const tone = ({ succeeded: "good", failed: "bad", unfinished: "warn" } as const)[state];
  const counts: StatusCount[] = [
    { key: "restored", text: doneWord(status), count: status.restored + definitions.restored, tone: "good" },
    { key: "failed", text: "failed", count: status.failed + definitions.failed, tone: "bad" },
  ];
  const [first] = outcomesOf(status);
  return {
    id,
    createdAt,
    state: isRunning ? { text: "running", tone: "busy" } : { text: state, tone },
    isRunning,
    target: first && formatName(first.target),
    reason,
    undoes,
    total: status.total + definitions.total,
    counts: counts.filter(({ count }) => count > 0),
  };
}
