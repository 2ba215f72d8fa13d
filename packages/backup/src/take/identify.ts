import type { BackupRequest, Trace } from "@bqbm/core";

/** @param from What set the call off. */
function inputOf(request: BackupRequest, from: string): object {
  const { runId, trackingId, table, isForceRun, isDryRun, method, policy } = request;
  return { runId, trackingId, table, isForceRun, isDryRun, method, from, policy: policy.fields };
}

export function identifyBackup(trace: Trace, request: BackupRequest, from: string): void {
  trace.identify(request, inputOf(request, from));
}

/**
 * Logs under the run that staged a request, whoever is driving it. Its end is logged before it is unstaged, since
 * after that nobody would come back to it.
 */
export function traceFor(trace: Trace, request: BackupRequest): Trace {
  return trace.about(request, inputOf(request, "staged"));
}
