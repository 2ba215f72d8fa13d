import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Emulator } from "@bqbm/emulator";

export const CLI = fileURLToPath(new URL("../../../../dist/cli/bqbm.mjs", import.meta.url));

export const commandEnv = ({ address }: Emulator): NodeJS.ProcessEnv => ({
  ...process.env,
  BQBM_PROJECT: "",
  BQBM_EMULATOR: address,
});

/** Runs the bundled command, and counts calls afresh. @returns Seconds. @throws if it fails. */
export async function timeCommand(emulator: Emulator, args: string[]): Promise<number> {
  emulator.calls.reset();
  const env = commandEnv(emulator);
  const start = performance.now();
  await promisify(execFile)(process.execPath, [CLI, ...args], { env, maxBuffer: Number.POSITIVE_INFINITY });
  return (performance.now() - start) / 1000;
}
