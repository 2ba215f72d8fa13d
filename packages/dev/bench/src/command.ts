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

/** Loaded before the command, to say at its end what it used. */
const METER = `import { readFileSync } from "node:fs"; process.on("exit", () => { const { user, system } = process.cpuUsage();
  console.error((user + system) / 1e6, /VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] * 1024 / 1e6) })`;

export interface Metered {
  stdout: string;
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
}

/** Runs the bundled command, or another program, and counts calls afresh. @throws if it fails with another code. */
export async function meterCommand(
  emulator: Emulator,
  args: string[],
  { cwd, program = CLI, exitCode = 0 }: { cwd?: string; program?: string; exitCode?: number } = {},
): Promise<Metered> {
  emulator.calls.reset();
  const node = ["--import", `data:text/javascript,${encodeURIComponent(METER)}`, program, ...args];
  const options = { env: commandEnv(emulator), cwd, maxBuffer: Number.POSITIVE_INFINITY };
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, node, options).catch(
    (error: { code: unknown; stdout: string; stderr: string }) =>
      error.code === exitCode ? error : Promise.reject(error),
  );
  const [cpuSeconds = 0, megabytes = 0] = stderr.trim().split(/\s/).slice(-2).map(Number);
  return { stdout, seconds: (performance.now() - start) / 1000, cpuSeconds, megabytes };
}

export const timeCommand = async (emulator: Emulator, args: string[]): Promise<number> =>
  (await meterCommand(emulator, args)).seconds;
