import type { Settings } from "../config/settings.ts";
import { digest, runTimeOf } from "../ids.ts";
import { formatName, type TableRef } from "../names.ts";
import type { Method } from "../policy/policy.ts";
import { requirePolicy } from "./applied-policy.ts";
import type { BackupRequest, StagedRequest } from "./messages.ts";
import { type BackupRecord, backupIdOf, type Contents, type Place } from "./record.ts";
import { type MethodState, methodState, type TableState, type Turn } from "./state.ts";
import { destinationOf } from "./unchanged.ts";

type Installation = Pick<Settings, "project" | "applicationName">;

/** Scheduled runs share one key per table and method, so that only one of them at a time has a job. */
export function stagingKey(installation: Installation, { method, table, isForceRun, runId }: BackupRequest): string {
  const key = stagingKeyStart(installation, table, method);
  return isForceRun ? `${key}_${runId}` : key;
}

/** What the keys of all requests for a table and method start with. */
export function stagingKeyStart(installation: Installation, table: TableRef, method: Method): string {
  return `${method}_${digest([installation.project, installation.applicationName, formatName(table)], 32)}`;
}

export const methodOfStagingKey = (key: string): Method => (key.startsWith("snapshot") ? "snapshot" : "export");

/** The staged request that a job belongs to, if the id is one of ours. */
export function stagingKeyOfJob(jobId: string): string | undefined {
  return /^bqbm_((?:snapshot|export)_[0-9a-f]{32}(?:_\d{13}-F)?)_/.exec(jobId)?.[1];
}

export const partitionJobId = (cloneJobId: string, partition: string, retry: number): string =>
  `${cloneJobId}_p${partition}_${retry}`;

export const isPartitionJob = (jobId: string): boolean => /_p[\w-]+_\d+$/.test(jobId);

export function nextTurn(request: BackupRequest, state: TableState): Turn | undefined {
  const { head, attempt } = methodState(state, request.method);
  return request.isForceRun ? undefined : { head, attempt };
}

/** Two runs that find a table due at the same turn arrive at the same job id. */
export function stageRequest(parts: Omit<StagedRequest, "formatVersion" | "job">): StagedRequest {
  const { key, turn, retry, plan } = parts;
  const id = turn ? `bqbm_${key}_${digest(turn.head, 16)}_${turn.attempt}` : `bqbm_${key}_${retry}`;
  return { formatVersion: 1, ...parts, job: { project: plan.project, location: plan.location, id } };
}

/** False once the turn's job has been recorded or has failed. It never turns true again. */
export function isCurrent(turn: Turn, current: MethodState): boolean {
  return turn.head === current.head && turn.attempt >= current.attempt;
}

/** True when a later run's policy has another destination or operation project than a staged request's. */
export function hasMovedOn(later: BackupRequest, staged: BackupRequest): boolean {
  const routeOf = ({ policy: applied, method }: BackupRequest): string => {
    const policy = requirePolicy(applied);
    return JSON.stringify([policy.operationProject, destinationOf(policy, method)]);
  };
  return runTimeOf(later.runId) > runTimeOf(staged.runId) && routeOf(later) !== routeOf(staged);
}

/** What a job says of itself. An adopted job may have another run, instant and place than its request planned. */
export interface JobFacts {
  runId: string;
  instant: string;
  place: Place;
}

/** @param measured What the finished backup itself shows, which outranks what was seen of the source. */
export function recordOf(staged: StagedRequest, done: JobFacts, measured?: Partial<Contents>): BackupRecord {
  const { request, turn, plan, job } = staged;
  return {
    formatVersion: 1,
    id: backupIdOf(done.place),
    source: request.table,
    location: job.location,
    runId: done.runId,
    instant: done.instant,
    place: done.place,
    job,
    head: turn && digest([turn.head, request.trackingId], 16),
    ...plan.contents,
    // What was seen of the source says nothing sure of a job that another plan started.
    ...(backupIdOf(done.place) === backupIdOf(plan.place) ? { fingerprint: plan.fingerprint } : { exact: false }),
    ...measured,
  };
}
