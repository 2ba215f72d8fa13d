import {
  type BackupRequest,
  encryptionOf,
  type Failure,
  formatName,
  hiddenRowsRefusal,
  isPermanent,
  methodState,
  Refusal,
  type StagedRequest,
  type TableState,
  type Trace,
  type Turn,
  withFailure,
  withPolicy,
} from "@bqbm/core";
import type { Repository } from "@bqbm/repository";
import type { BackupContext } from "./method.ts";
import { tableDeleted } from "./source.ts";

const MAX_STORED_MESSAGE = 800;

export type Cause = Omit<Failure, "runId">;

export function failureOf({ runId, method, table }: BackupRequest, cause: Cause): Failure {
  const message = `${method} of ${formatName(table)}: ${cause.message}`;
  return { runId, reason: cause.reason, message };
}

/** As `failureOf`, for a job that BigQuery refused, with the fix where its own message does not give one. */
export async function explainFailure(
  { cloud, caller }: BackupContext,
  { request, job, plan }: StagedRequest,
  cause: Cause,
): Promise<Failure> {
  if (cause.reason === "invalid" && /snapshots? (and|or) clones?|clones? (and|or) snapshots?/i.test(cause.message)) {
    const fix =
      "A table can have 1,000 snapshots and clones: lower bq_snapshot_expiration_days, or back up less often. " +
      "Under a retention rule, keep fewer, and check that `bqbm prune` runs.";
    return failureOf(request, { reason: "snapshotLimit", message: `${cause.message} ${fix}` });
  }
  if (cause.reason === "notFound" && (await cloud.tables.findTable(request.table).catch(() => null)) === undefined) {
    return failureOf(request, tableDeleted());
  }
  if (cause.reason !== "accessDenied") return failureOf(request, cause);
  const key = encryptionOf(plan.contents.definition)?.kmsKeyName;
  const copy = plan.clone ?? (plan.place.method === "snapshot" ? plan.place.table : undefined);
  if (key && copy && /\bKMS\b|cloudkms/.test(cause.message)) return failureOf(request, keyDenied(key, copy.project));
  if (/policy tag|data policy/i.test(cause.message)) {
    const fix =
      "Grant roles/datacatalog.categoryFineGrainedReader on the column's taxonomy, or raw access under its data policy.";
    return failureOf(request, { reason: "maskedColumn", message: `${cause.message} ${fix}` });
  }
  const policies = await cloud.tables.rowPolicies(request.table).catch(() => []);
  const member = policies.length > 0 && (await caller(job).catch(() => undefined));
  return failureOf(request, (member && hiddenRowsRefusal(request.table, policies, member)) || cause);
}

const keyDenied = (key: string, project: string): Cause => ({
  reason: "keyDenied",
  message:
    `its backup has to be encrypted as it is, but BigQuery may not use the key ${key} in project ${project}. ` +
    `Grant roles/cloudkms.cryptoKeyEncrypterDecrypter on that key to the account that ` +
    `\`bq show --encryption_service_account --project_id=${project}\` prints.`,
});

/** For a step that a table can be protected without: a permanent error is reported, and gives undefined. */
export function unlessRefused<T>(trace: Trace, step: Promise<T>): Promise<T | undefined> {
  return step.catch((error: unknown) => {
    if (!isPermanent(error)) throw error;
    trace.exception(error);
    return undefined;
  });
}

export const refusalOf = ({ reason, message }: Failure): Refusal => new Refusal(reason, message);

/** Notes in the table's state why it was not backed up. It stays due. @param spent The turn whose job failed. */
export async function noteFailure(
  repository: Repository,
  request: BackupRequest,
  failure: Failure,
  spent?: Turn,
): Promise<void> {
  const stored = { ...failure, message: failure.message.slice(0, MAX_STORED_MESSAGE) };
  const change = (state: TableState): TableState => ({
    ...withPolicy(state, request.policy, request.runId),
    [request.method]: withFailure(methodState(state, request.method), stored, spent),
  });
  await repository.states.update(request.table, change, request.state);
}
