import { CloudError, type FaultKind, messageOf } from "@bqbm/core";

const TRANSIENT_REASONS = new Set([
  "backendError",
  "internalError",
  "badGateway",
  "rateLimitExceeded",
  "userRateLimitExceeded",
  "jobBackendError",
  "jobInternalError",
  "jobRateLimitExceeded",
  "tableUnavailable",
]);

/** HTTP's equivalent of each gRPC status code, by index. */
const HTTP_STATUS_OF_GRPC = [200, 503, 500, 400, 504, 404, 409, 403, 429, 400, 503, 400, 501, 500, 503, 500, 401];

export const isTransientReason = (reason: string | undefined): boolean => TRANSIENT_REASONS.has(reason ?? "");

interface ClientError {
  code?: number | string;
  details?: string;
  errors?: { reason?: string; message?: string }[];
  name?: string;
  type?: string;
}

function kindOf(status: number, reason: string): FaultKind {
  if (isTransientReason(reason) || status === 408 || status === 429) return "transient";
  if (status >= 500) return status === 501 ? "permanent" : "transient";
  return status === 401 ? "unknown" : "permanent";
}

const SIGN_IN = "Run `gcloud auth application-default login`.";

/**
 * What to do about a refusal by Google Cloud, as a sentence to append.
 * @param isCommand The call came from the command line, whose user's grants `doctor` knows nothing of.
 */
export function adviceFor(reason: string | undefined, status = 0, isCommand = false): string {
  if (isCommand && status === 401) return ` Your credentials were not accepted. ${SIGN_IN}`;
  if (reason === "quotaExceeded") {
    return " Wait for the quota to refill, or spread jobs over more projects with backup_operation_project.";
  }
  const isDenied = reason === "accessDenied" || reason === "forbidden" || (status === 403 && !reason);
  if (!isDenied) return "";
  return isCommand
    ? " Check the name, and that the account of your Application Default Credentials has this permission."
    : " Grant the missing permission; for a service's account, `bqbm doctor` prints the command.";
}

/** Sorts whatever a Google client threw by whether trying again can help. */
export function toCloudError(operation: string, error: unknown, isCommand = false): CloudError {
  if (error instanceof CloudError) return error;
  const { code, details, errors, name, type } = (error ?? {}) as ClientError;
  const detail = errors?.[0]?.message ?? details ?? messageOf(error);
  // A sign-in that has expired is refused by the token endpoint, with a 400 that each client reports in its own way.
  if (isCommand && detail.includes("invalid_grant")) {
    const message = `Could not ${operation}: ${detail.replace(/\.?$/, ".")}${adviceFor(undefined, 401, true)}`;
    return new CloudError(message, "permanent", 401, "expiredCredentials", { cause: error });
  }
  if (typeof code !== "number") {
    if (detail.includes("Could not load the default credentials")) {
      const advice = `There are no Google credentials. ${SIGN_IN}`;
      return new CloudError(`Could not ${operation}. ${advice}`, "permanent", 401, "noCredentials", { cause: error });
    }
    const isTransport = typeof code === "string" || name === "TimeoutError" || type === "request-timeout";
    const kind = isTransport ? "transient" : "unknown";
    const cause = name === "TimeoutError" ? "no answer came in time." : detail;
    return new CloudError(`Could not ${operation}: ${cause}`, kind, 0, code ?? name, { cause: error });
  }
  const status = HTTP_STATUS_OF_GRPC[code] ?? code;
  const reason = errors?.[0]?.reason ?? "";
  const advice = adviceFor(reason, status, isCommand);
  const message = `Could not ${operation}: ${detail.replace(/\.?$/, ".")}${advice}`;
  return new CloudError(message, kindOf(status, reason), status, reason, { cause: error });
}

/** Resolves to undefined where the call fails with one status that the caller expects, such as 404. */
export async function unlessStatus<T>(status: number, call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof CloudError && error.status === status) return undefined;
    throw error;
  }
}
