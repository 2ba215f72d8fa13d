import { MINUTE_MS, messageOf, parseRunId, runTimeOf } from "@bqbm/core";
import { followRun } from "@bqbm/operations/runs/follow-run";
import { listRuns } from "@bqbm/operations/runs/logs";
import { prepareRunHere, type RunHere, runHere } from "@bqbm/operations/runs/run-here";
import type { FollowOptions, RunProgress } from "@bqbm/operations/runs/run-result";
import { type StartedRun, startRun } from "@bqbm/operations/runs/start-run";
import { type CloudSession, isDeployed, openSession, type Session } from "@bqbm/operations/session";
import { LRUCache } from "lru-cache";
import type { RunSummary, RunView } from "../api.ts";
import { type Followed, runSummary, runView } from "./run-views.ts";

const RECENT_RUNS = 6;
const SILENCE_MS = 15 * MINUTE_MS;
// A project may list log entries 60 times a minute. Following a run takes 30, and reading one takes a call for every few
// hundred tables. So few are followed at once, and older runs are read unasked only in a small estate.
const MAX_FOLLOWED = 2;
const SMALL_RUN_TABLES = 1000;
const LIST_LIFE_MS = 15_000;

type Manner = Pick<FollowOptions, "silenceMs" | "isPassive">;
const ACTIVELY: Manner = { silenceMs: SILENCE_MS };
const WATCHING: Manner = { silenceMs: SILENCE_MS, isPassive: true };
const ONCE: Manner = { silenceMs: 0, isPassive: true };

/** Follows runs for all pages, so that a reload or a second tab reads no log entry again. */
export class Runs {
  private readonly known = new LRUCache<string, Followed>({ max: 50 });
  private readonly following = new Map<AbortController, Promise<void>>();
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
    return this.listed.map((runId) => runSummary(runId, this.known.get(runId) ?? { startedAt: runTimeOf(runId) }));
  }

  view(id: string): RunView {
    const runId = this.known.has(id) ? id : parseRunId(id);
    return runView(runId, this.known.get(runId) ?? this.follow(runId, { runId }, WATCHING));
  }

  /** As `bqbm run --table TABLE --force`. */
  async backUp(table: string): Promise<{ id: string }> {
    const session = await openSession(this.session);
    const request = { tables: [table], force: true };
    if (!isDeployed(session)) return this.backUpHere(session, prepareRunHere(session, request));
    const started = await startRun(session, request);
    const id = `message-${started.messageId}`;
    this.follow(id, started, ACTIVELY);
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
  private backUpHere(session: Session, run: RunHere): { id: string } {
    const followed: Followed = { startedAt: runTimeOf(run.runId), isFollowed: true };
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
    const runId = this.listed.find((id) => !this.known.has(id));
    if (runId === undefined || this.closing.signal.aborted || this.following.size >= MAX_FOLLOWED) return;
    const isSmall = (id: string): boolean => {
      const { isFollowed, progress } = this.known.get(id) ?? {};
      return (!isFollowed || progress?.isListed === true) && (progress?.counts.tables ?? 0) <= SMALL_RUN_TABLES;
    };
    if (runId === this.listed[0]) this.follow(runId, { runId }, WATCHING);
    else if (this.listed.every(isSmall)) this.follow(runId, { runId }, ONCE);
  }

  private follow(id: string, run: StartedRun | { runId: string }, manner: Manner): Followed {
    const followed: Followed = { startedAt: "runId" in run ? runTimeOf(run.runId) : run.startedAt, isFollowed: true };
    this.known.set(id, followed);
    for (const oldest of [...this.following.keys()].reverse().slice(MAX_FOLLOWED - 1)) oldest.abort();
    const stop = new AbortController();
    const ended = this.read(followed, run, { ...manner, signal: stop.signal }).then(() => {
      followed.isFollowed = false;
      this.following.delete(stop);
      this.readNext();
    });
    this.following.set(stop, ended);
    return followed;
  }

  private async read(followed: Followed, run: StartedRun | { runId: string }, options: FollowOptions): Promise<void> {
    try {
      followed.result = await followRun(await openSession(this.session), run, {
        ...options,
        onProgress: (progress) => {
          if (!followed.progress && "messageId" in run) {
            this.known.set(progress.runId, followed);
            this.listing = undefined;
          }
          followed.progress = progress;
        },
      });
    } catch (error) {
      followed.error = messageOf(error);
    }
    if ("messageId" in run) this.onBackedUp();
  }
}
