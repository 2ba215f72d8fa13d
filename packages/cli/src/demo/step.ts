import type { Emulator } from "@bqbm/emulator";
import type { DeployedSession } from "@bqbm/operations/session";

/** How long a run may be silent. */
export const SILENCE_MS = 30_000;

export interface Demo {
  emulator: Emulator;
  session: DeployedSession;
}

export interface DemoStep {
  title: string;
  /** @returns What to show, and the same for --json. @throws Refusal if it goes wrong. */
  run(demo: Demo): Promise<{ lines: string[]; result: unknown }>;
}
