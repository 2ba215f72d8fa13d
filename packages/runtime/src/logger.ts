import { logLineOf, type RunEvent } from "@bqbm/core";
import { type DestinationStream, type Logger, pino } from "pino";

const MAX_BATCH_LENGTH = 32_768;
const SEVERITIES: Record<string, string> = { info: "INFO", warn: "WARNING", error: "ERROR", fatal: "CRITICAL" };

/** One JSON object a line, as Cloud Run expects. */
export function createLogger(stream: DestinationStream = batchedStdout()): Logger {
  return pino(
    {
      base: null,
      timestamp: false,
      messageKey: "message",
      formatters: { level: (label) => ({ severity: SEVERITIES[label] }) },
    },
    stream,
  );
}

const LEVELS = { INFO: "info", WARNING: "warn", ERROR: "error" } as const;

export function logEvent(logger: Logger, event: RunEvent): void {
  const { severity, message, fields } = logLineOf(event);
  // The log table is clustered by the span, since it cannot be by a field of the payload.
  logger[LEVELS[severity]]({ "logging.googleapis.com/spanId": event.subject.runId || undefined, ...fields }, message);
}

/**
 * Writes the lines of one turn of the event loop at its end, in few system calls. A slow reader holds the service up
 * and fills no buffer. Pino's own destination would sleep for 100 ms whenever the pipe is full.
 */
function batchedStdout(): DestinationStream {
  // A pipe has this handle. A file has none, and blocks anyway.
  (process.stdout as { _handle?: { setBlocking(on: boolean): void } })._handle?.setBlocking(true);
  let pending = "";
  const flush = (): void => {
    if (pending) process.stdout.write(pending);
    pending = "";
  };
  process.on("exit", flush);
  // Backups go on when nobody reads the log.
  process.stdout.on("error", () => undefined);
  return {
    write: (line: string): void => {
      if (!pending) setImmediate(flush);
      pending += line;
      if (pending.length > MAX_BATCH_LENGTH) flush();
    },
  };
}
