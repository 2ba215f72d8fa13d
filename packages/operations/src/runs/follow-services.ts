import { setTimeout as sleep } from "node:timers/promises";
import { pubsubQueue } from "@bqbm/backup";
import {
  eventOfLogEntry,
  faultKind,
  HOUR_MS,
  type JobRef,
  MINUTE_MS,
  messageOf,
  type ResumeRequest,
  RunTally,
  runTimeOf,
  stagingKeyOfJob,
  TALLIED_LOGS,
} from "@bqbm/core";
import { type LogEntry, type LogReader, logMatch, logSince, type Page } from "@bqbm/gcp";
import type { DeployedSession } from "../session.ts";
import type { FollowOptions, RunResult } from "./run-result.ts";
import { ofRun, ofServices, withLogReader } from "./service-logs.ts";
import type { StartedRun } from "./start-run.ts";

/** These make about 45 polls in the first minute and 30 in each later one, of the 60 that a project may make. */
const POLL = { firstMs: 50, growth: 1.2, longestMs: 2000 };
const FAULT_PAUSE_MS = 5000;
const FIRST_REREAD_MS = 2000;
/** As many tracking ids as fit in a filter. */
const MAX_REREAD_TABLES = 250;
/** How long a run may stand still before its exports are asked after. Nearly all of a sink's events take under a minute. */
const ASK_AFTER = { noSinkMs: 500, sinkMs: 90_000, perExportMs: 20, longestMs: 5 * MINUTE_MS };
/** BigQuery ends an export after six hours. */
const LONGEST_EXPORT_MS = 6 * HOUR_MS;

/** Follows a run through its log entries until it has ended. @throws CloudError if they may not be read. */
export function followServices(
  session: DeployedSession,
  run: StartedRun | { runId: string },
  options: FollowOptions,
): Promise<RunResult> {
  return withLogReader(session, (reader) => new Follower(session, reader, options).follow(run));
}

class Follower {
  private readonly tally = new RunTally();
  private readonly seen = new Set<string>();
  private readonly warnings = new Set<string>();
  private pauseMs = POLL.firstMs;
  private newestReceipt = 0;
  private askedAt = 0;
  private heardAt = performance.now();
  /** Since when the run has got no further, and how often it has been read again. */
  private standstill = { steps: 0, since: performance.now(), rereads: 0 };

  constructor(
    private readonly session: DeployedSession,
    private readonly reader: LogReader,
    private readonly options: FollowOptions,
  ) {}

  async follow(run: StartedRun | { runId: string }): Promise<RunResult> {
    const runId = "runId" in run ? run.runId : await this.findRun(run);
    if (runId !== null) await this.readToEnd(runId);
    const report = this.tally.report();
    const ending = report.isComplete ? "complete" : this.options.signal?.aborted ? "interrupted" : "silent";
    return { runId, ending, ...report, warnings: [...report.warnings, ...this.warnings] };
  }

  private async findRun({ messageId, startedAt }: StartedRun): Promise<string | null> {
    const conditions = [
      logMatch("jsonPayload.run_trigger_message_id", messageId),
      logSince("timestamp", startedAt - HOUR_MS),
    ];
    do {
      for await (const { items } of this.pages(conditions)) if (items[0]) return items[0].fields.global_run_id ?? null;
    } while (await this.pause());
    return null;
  }

  private async readToEnd(runId: string): Promise<void> {
    const { tally } = this;
    const conditions = [...ofRun(runId), logMatch("jsonPayload.global_app_log", ...TALLIED_LOGS)];
    do {
      for await (const { items, nextPageToken } of this.pages([...conditions, ...this.nextRead()])) {
        for (const entry of items) this.take(entry);
        this.options.onProgress?.({
          runId,
          isListed: tally.isListed,
          isBehind: nextPageToken !== undefined,
          counts: tally.counts(),
        });
      }
      const { trackingIds, exports } = tally.open();
      if (tally.isListed && trackingIds.length === 0) return;
      if (tally.steps > this.standstill.steps) {
        this.standstill = { steps: tally.steps, since: performance.now(), rereads: 0 };
      }
      const mayStillExport = this.session.now() < runTimeOf(runId) + LONGEST_EXPORT_MS;
      if (mayStillExport && !this.options.isPassive) await this.askAfter(exports);
    } while (await this.pause());
  }

  private take(entry: LogEntry): void {
    if (this.seen.has(entry.id)) return;
    this.seen.add(entry.id);
    const event = eventOfLogEntry(entry.fields);
    if (event) this.tally.add(event);
    this.heardAt = performance.now();
    this.newestReceipt = Math.max(this.newestReceipt, entry.receivedAt);
  }

  /**
   * Mostly what has been received since the last read. An entry can turn up after newer ones, though, so a run that
   * stands still is read again from its start, ever more rarely.
   */
  private nextRead(): string[] {
    const { standstill, tally } = this;
    if (performance.now() - standstill.since < FIRST_REREAD_MS * 3 ** standstill.rereads) {
      return [logSince("receiveTimestamp", this.newestReceipt)];
    }
    standstill.rereads++;
    const { trackingIds } = tally.open();
    const isNarrow = tally.isListed && trackingIds.length <= MAX_REREAD_TABLES;
    return isNarrow ? [logMatch("jsonPayload.global_tracker", ...trackingIds)] : [];
  }

  /** Does what the next heartbeat's sweep would, for exports whose project has no sink or whose event is lost. */
  private async askAfter(jobs: JobRef[]): Promise<void> {
    const { cloud, config } = this.session;
    const { since } = this.standstill;
    const waited = performance.now() - since;
    const hasSink = ({ project }: JobRef): boolean => config.operationProjects.includes(project);
    const overdue = jobs.filter((job) => waited > ASK_AFTER.sinkMs || !hasSink(job));
    // The longer the wait and the more exports there are, the more rarely they are asked after.
    const pause = Math.max(ASK_AFTER.noSinkMs, waited / 2, overdue.length * ASK_AFTER.perExportMs);
    const isTime = performance.now() - Math.max(since, this.askedAt) >= Math.min(pause, ASK_AFTER.longestMs);
    if (overdue.length === 0 || !isTime) return;
    this.askedAt = performance.now();
    const keys = overdue.flatMap(({ id }) => stagingKeyOfJob(id) ?? []);
    const requests = keys.map((key): ResumeRequest => ({ kind: "resume", key }));
    await pubsubQueue(cloud.publisher, config)
      .send("snapshoter_gcs", requests)
      .catch((error: unknown) => this.warnings.add(messageOf(error)));
  }

  /** A backlog is read as fast as the quota allows: a refused page is asked for again. */
  private async *pages(conditions: string[]): AsyncGenerator<Page<LogEntry>> {
    const query = { conditions: [...ofServices(this.session.config), ...conditions] };
    let pageToken: string | undefined;
    while (!this.options.signal?.aborted) {
      try {
        const page = await this.reader.list(query, pageToken);
        yield page;
        pageToken = page.nextPageToken;
        if (!pageToken) return;
      } catch (error) {
        if (faultKind(error) !== "transient") throw error;
        if (await this.pause(FAULT_PAUSE_MS)) continue;
        if (!this.options.signal?.aborted) this.warnings.add(messageOf(error));
        return;
      }
    }
  }

  /** @returns Whether to go on. */
  private async pause(ms: number = this.pauseMs): Promise<boolean> {
    const { signal, silenceMs } = this.options;
    if (performance.now() - this.heardAt > silenceMs) return false;
    this.pauseMs = Math.min(this.pauseMs * POLL.growth, POLL.longestMs);
    return sleep(ms, true, { signal }).catch(() => false);
  }
}
