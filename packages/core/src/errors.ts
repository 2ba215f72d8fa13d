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

/** A CloudError goes by its name, because importing it would slow down --help. */
export function isForeseen(error: unknown): error is Error & { reason: string } {
  return error instanceof Refusal || (error instanceof Error && error.name === "CloudError");
}
