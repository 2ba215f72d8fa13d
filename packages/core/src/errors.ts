/** A failure that trying again will not cure. Its message names the cause and the fix, and is shown to users as it is. */
export class Refusal extends Error {
  override readonly name: string = "Refusal";

  /** @param reason A short camelCase code, for logs and scripts. */
  constructor(
    readonly reason: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Something the user typed or supplied is wrong. */
export class InputError extends Refusal {
  override readonly name: string = "InputError";

  constructor(message: string, options?: ErrorOptions) {
    super("invalidInput", message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `transient`: worth trying again soon. `permanent`: not until something is changed. */
export type FaultKind = "transient" | "permanent" | "unknown";

/** A call to Google Cloud that failed. */
export class CloudError extends Error {
  override readonly name: string = "CloudError";

  /** @param status The HTTP status, also for gRPC calls; 0 when no answer came. */
  constructor(
    message: string,
    readonly kind: FaultKind,
    readonly status: number = 0,
    readonly reason: string = "",
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function faultKind(error: unknown): FaultKind {
  if (error instanceof Refusal) return "permanent";
  return error instanceof CloudError ? error.kind : "unknown";
}

export function isPermanent(error: unknown): error is Refusal | CloudError {
  return faultKind(error) === "permanent";
}

export const isForeseen = (error: unknown): error is Refusal | CloudError =>
  error instanceof Refusal || error instanceof CloudError;
