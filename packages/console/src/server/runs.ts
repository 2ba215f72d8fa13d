import { formatName, HOUR_MS, MINUTE_MS, messageOf, parseRunId, parseTable, Refusal, runTimeOf } from "@bqbm/core";
import { followRun } from "@bqbm/operations/runs/follow-run";
import { subjectOf } from "@bqbm/operations/runs/log-entries";
import { isLoggedRun, listRuns, readLogs } from "@bqbm/operations/runs/logs";
import { prepareRunHere, type RunHere, runHere } from "@bqbm/operations/runs/run-here";
import type { FollowOptions, RunProgress } from "@bqbm/operations/runs/run-result";
import { type RunRequest, type StartedRun, startRun, triggersFor } from "@bqbm/operations/runs/start-run";
import { type CloudSession, isDeployed, openSession, type Session } from "@bqbm/operations/session";
import { LRUCache } from "lru-cache";
import type { RunSummary, RunView } from "../api.ts";
import type { Offer } from "./plans.ts";
import { type Followed, runSummary, runView } from "./run-views.ts";

const RECENT_RUNS = 6;
const SILENCE_MS = 15 * MINUTE_MS;
// A project may list log entries 60 times a minute. Following a run takes 30, and reading one takes a call for every few
// hundred tables. So few are followed at once, and older runs are read unasked only in a small estate.
const MAX_FOLLOWED = 2;
const SMALL_RUN_TABLES = 1000;
const LIST_LIFE_MS = 15_000;
/** BigQuery ends an export after six hours, so an older run gets no further. */
const LONGEST_RUN_MS = 7 * HOUR_MS;
const DOUBLE_CLICK_MS = 1000;
/** Enough to name the tables of a small run. */
const NAMING_ENTRIES = 200;

type Manner = Pick<FollowOptions, "silenceMs" | "isPassive">;
const ACTIVELY: Manner = { silenceMs: SILENCE_MS };
const WATCHING: Manner = { silenceMs: SILENCE_MS, isPassive: true };
const ONCE: Manner = { silenceMs: 0, isPassive: true };

interface Reading {
  followed: Followed;
  run: StartedRun | { runId: string };
  manner: Manner;
}

/** Follows runs for all pages, so that a reload or a second tab reads no log entry again. */
export class Runs {
  private readonly known = new LRUCache<string, Followed>({ max: 50 });
  private readonly following = new Map<AbortController, Promise<void>>();
  /** Runs that had to make room for another, and are read on as soon as there is room again. */
  private readonly waiting: Reading[] = [];
  private readonly backUps = new LRUCache<string, { started: Promise<{ id: string }>; at: number }>({ max: 50 });
  private listing: { ids: Promise<string[]>; at: number } | undefined;
  private listed: string[] = [];
  private readonly working = new Set<Promise<void>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly session: CloudSession,
    private readonly onBackedUp: () => void,
  ) {}

  async recent(): Promise<RunSummary[]> {
    if (!this.listing || performance.now() - this.listing.at > LIST_LIFE_MS) {
      const ids = openSession(this.session).then((deployment) => listRuns(deployment, RECENT_RUNS));
      this.listing = { ids, at: performance.now() };
    }
    this.listed = await this.listing.ids.catch((error: unknown) => {
      this.listing = undefined;
      throw error;
    });
    this.readNext();
    const listed = this.listed.map((id) => runSummary(id, this.known.get(id) ?? { startedAt: runTimeOf(id) }));
    // A run that was started here is under way before it has logged anything.
    const own = [...this.known.entries()].flatMap(([id, run]) =>
      run.isOwn && run.isFollowed ? runSummary(id, run) : [],
    );
    return [...new Map([...own, ...listed].map((run) => [run.id, run])).values()];
  }

  /** @throws Refusal for a run that has left no trace. */
  async view(id: string): Promise<RunView> {
    const runId = this.known.has(id) ? id : parseRunId(id);
    if (!this.known.has(runId) && !(await isLoggedRun(await openSession(this.session), runId))) {
      throw new Refusal("noSuchRun", `No run ${runId} is in the logs, which go back 30 days. Check the id.`);
    }
    const known = this.known.get(runId);
    const isRead = known && (known.glancedAt === undefined || known.result?.isComplete);
    return runView(runId, isRead ? known : this.follow(runId, { runId }, WATCHING));
  }

  /** The tables that a small run's log names. */
  async tablesOf(id: string): Promise<string[]> {
    const { entries } = await readLogs(await openSession(this.session), {
      runId: parseRunId(id),
      limit: NAMING_ENTRIES,
    });
    return [...new Set(entries.filter(({ fields }) => fields.global_tablespec_table).map(subjectOf))].sort();
  }

  /** As `bqbm run --table TABLE --force`. While that run is under way, asking again gives the same run. */
  async backUp(typed: string): Promise<{ id: string }> {
    const table = formatName(parseTable(typed));
    const last = this.backUps.get(table);
    const run = await last?.started.catch(() => undefined);
    if (last && run && (this.known.get(run.id)?.isFollowed || performance.now() - last.at < DOUBLE_CLICK_MS))
      return run;
    if (this.backUps.get(table) !== last) return this.backUp(typed);
    const started = this.start({ tables: [typed], force: true }, table);
    this.backUps.set(table, { started, at: performance.now() });
    return started;
  }

  /** As `bqbm run`. */
  async plan({ scheduler }: Pick<RunRequest, "scheduler">): Promise<Offer> {
    const request = { scheduler: scheduler?.trim() };
    const session = await openSession(this.session);
    const [{ isForceRun, isDryRun }] = triggersFor(session.settings, request);
    const tables = isForceRun ? "every table" : "each table that is due";
    const scope = request.scheduler ? `the scope of ${request.scheduler}` : "scope";
    return {
      verb: "run",
      question: "Start the run?",
      notes: [
        `${isDryRun ? "Only list" : "Back up"} ${tables} in ${scope}.`,
        isDeployed(session)
          ? "The services do the work."
          : "The console does the work, and then upkeep if that is due. Leave it running until the end.",
      ],
      carryOut: async () => ({ run: (await this.start(request)).id }),
    };
  }

  private async start(request: RunRequest, table?: string): Promise<{ id: string }> {
    const session = await openSession(this.session);
    if (!isDeployed(session)) return this.backUpHere(session, prepareRunHere(session, request), table);
    const started = await startRun(session, request);
    const id = `message-${started.messageId}`;
    Object.assign(this.follow(id, started, ACTIVELY), { table, isOwn: true });
    return { id };
  }

  /** As `bqbm run --follow ID`. */
  followAgain(id: string): void {
    const runId = parseRunId(id);
    if (!this.known.get(runId)?.isFollowed) this.follow(runId, { runId }, ACTIVELY);
  }

  async close(): Promise<void> {
    this.closing.abort();
    for (const stop of this.following.keys()) stop.abort();
    await Promise.all([...this.following.values(), ...this.working]);
  }

  /** Unlike following a run, doing one is never cut short to make room for another. */
  private backUpHere(session: Session, run: RunHere, table?: string): { id: string } {
    const followed: Followed = { startedAt: runTimeOf(run.runId), table, isOwn: true, isFollowed: true };
    this.known.set(run.runId, followed);
    const onProgress = (progress: RunProgress): void => {
      followed.progress = progress;
    };
    const work = runHere(session, run, { silenceMs: SILENCE_MS, signal: this.closing.signal, onProgress })
      .then(
        (result) => Object.assign(followed, { result }),
        (error: unknown) => Object.assign(followed, { error: messageOf(error) }),
      )
      .then(() => {
        followed.isFollowed = false;
        this.listing = undefined;
        this.working.delete(work);
        this.onBackedUp();
      });
    this.working.add(work);
    return { id: run.runId };
  }

  private readNext(): void {
    if (this.closing.signal.aborted || this.following.size >= MAX_FOLLOWED) return;
    const waiting = this.waiting.shift();
    if (waiting) {
      this.begin(waiting);
      return;
    }
    const isStale = ({ glancedAt, result, startedAt }: Followed): boolean =>
      glancedAt !== undefined &&
      !result?.isComplete &&
      glancedAt < startedAt + LONGEST_RUN_MS &&
      this.session.now() - glancedAt > LIST_LIFE_MS;
    const runId = this.listed.find((id) => {
      const known = this.known.get(id);
      return !known || isStale(known);
    });
    if (runId === undefined) return;
    const isSmall = (id: string): boolean => {
      const { isFollowed, progress } = this.known.get(id) ?? {};
      return (!isFollowed || progress?.isListed === true) && (progress?.counts.tables ?? 0) <= SMALL_RUN_TABLES;
    };
    if (runId === this.listed[0]) this.follow(runId, { runId }, WATCHING);
    else if (this.listed.every(isSmall)) this.follow(runId, { runId }, ONCE);
  }

  private follow(id: string, run: Reading["run"], manner: Manner): Followed {
    const startedAt = "runId" in run ? runTimeOf(run.runId) : run.startedAt;
    const { table, progress } = this.known.get(id) ?? {};
    const followed: Followed = { startedAt, table, progress, isFollowed: true };
    this.known.set(id, followed);
    for (const oldest of [...this.following.keys()].reverse().slice(MAX_FOLLOWED - 1)) oldest.abort();
    this.begin({ followed, run, manner });
    return followed;
  }

  private begin(reading: Reading): void {
    const { followed, run, manner } = reading;
    const stop = new AbortController();
    followed.isWaitingItsTurn = false;
    const ended = this.read(reading, stop.signal).then(() => {
      this.following.delete(stop);
      if (stop.signal.aborted && !followed.result?.isComplete) {
        Object.assign(followed, { isWaitingItsTurn: true, result: undefined });
        this.waiting.push(reading);
      } else {
        Object.assign(followed, { isFollowed: false, glancedAt: manner === ONCE ? this.session.now() : undefined });
        if ("messageId" in run) this.onBackedUp();
      }
      this.readNext();
    });
    this.following.set(stop, ended);
  }

  private async read({ followed, run, manner }: Reading, signal: AbortSignal): Promise<void> {
    const onProgress = (progress: RunProgress): void => {
      if (!followed.progress && "messageId" in run) {
        this.known.set(progress.runId, followed);
        this.listing = undefined;
      }
      followed.progress = progress;
    };
    try {
      followed.result = await followRun(await openSession(this.session), run, { ...manner, signal, onProgress });
    } catch (error) {
      followed.error = messageOf(error);
    }
  }
}
