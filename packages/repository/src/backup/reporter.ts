import type { BackupRequest } from "@bqbm/core";

type Subject = Pick<BackupRequest, "runId" | "trackingId" | "table">;

/** The part of a service's trace that backups use. */
export interface Reporter {
  identify(subject: Subject, input: object): void;
  about(subject: Subject, input: object): Reporter;
  /** An error that the backup goes on in spite of. */
  exception(error: unknown): void;
  succeeded(output: object): void;
  failed(error: unknown): void;
}

/** @param from What set the call off. */
function inputOf(request: BackupRequest, from: string): object {
  const { runId, trackingId, table, isForceRun, isDryRun, method, policy } = request;
  return { runId, trackingId, table, isForceRun, isDryRun, method, from, policy: policy.fields };
}

export function identifyBackup(reporter: Reporter, request: BackupRequest, from: string): void {
  reporter.identify(request, inputOf(request, from));
}

/**
 * Logs under the run that staged a request, whoever is driving it. Its end is logged before it is unstaged, since
 * after that nobody would come back to it.
 */
export function reporterFor(reporter: Reporter, request: BackupRequest): Reporter {
  return reporter.about(request, inputOf(request, "staged"));
}
