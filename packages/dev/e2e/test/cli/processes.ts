import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { bqbm } from "../../../../cli/test/process.ts";

export const fromRoot = (path: string) => fileURLToPath(new URL(`../../../../../${path}`, import.meta.url));
export const CLI = fromRoot("dist/cli/bqbm.mjs");

export const envFor = (address: string) => ({ ...process.env, BQBM_PROJECT: "", BQBM_EMULATOR: address });

/** The command, pointed at an emulator. `.json` adds --json and parses the output. */
export function cliAt(address: string) {
  const run = (...args: string[]) => bqbm(args, { env: envFor(address) });
  const json = async (...args: string[]) => {
    const { stdout, ...rest } = await run(...args, "--json");
    return { ...rest, value: JSON.parse(stdout) };
  };
  return Object.assign(run, { json });
}

/** A Node process that is killed when the test ends. */
export function start(args: string[], options = {}) {
  const child = spawn(process.execPath, args, options);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (chunk) => {
      output[stream] += chunk;
    });
  }
  const exited = once(child, "close").then(([code]) => code);
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, output, exited };
}

export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "bqbm-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const PATIENTLY = { timeout: 30_000, interval: 25 };
