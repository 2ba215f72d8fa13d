import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { CLI, cliAt, emptyFolder, fromRoot, PATIENTLY, start } from "../cli/processes.ts";
import { MANUAL, queryAt } from "./monitor.ts";

const EXAMPLE = fromRoot("docs/examples/emulator.tfvars.json");
const { project } = JSON.parse(readFileSync(EXAMPLE, "utf8"));
const shell = async (command: string, ...args: string[]) => (await promisify(execFile)(command, args)).stdout;

async function startEmulator(dir: string) {
  const started = start([CLI, "emulator", "--config", EXAMPLE, "--port", "0", "--dir", dir]);
  await expect.poll(() => started.output.stdout, PATIENTLY).toContain("ready");
  return { ...started, address: /BQBM_EMULATOR=(\S+)/.exec(started.output.stderr)?.[1] ?? "" };
}

/** Runs a page's shell example against the emulator. */
function example(page: string, firstWords: string, address: string) {
  const script =
    new RegExp(`\`\`\`sh\n(${firstWords}.*?)\`\`\``, "s").exec(readFileSync(fromRoot(page), "utf8"))?.[1] ?? "false";
  return shell(
    "sh",
    "-ec",
    script.replace("127.0.0.1:9050", address).replaceAll("curl ", "curl --fail --noproxy '*' "),
  );
}

/** The ids of the running processes below one. */
async function descendants(root: number) {
  const rows = (await shell("ps", "-Ao", "pid=,ppid=,stat=,args=")).split("\n").map((line) => line.trim().split(/\s+/));
  const below = (parent: string) =>
    rows.filter((row) => row[1] === parent).flatMap((row) => [row, ...below(row[0] ?? "")]);
  return { below: below(String(root)), running: rows.filter((row) => !row[2]?.startsWith("Z")).map(([pid]) => pid) };
}

it("`bqbm emulator` answers the manual's queries, keeps the log, and leaves no SQL engine behind", async () => {
  const dir = emptyFolder();
  const first = await startEmulator(dir);
  await example("docs/reference/emulator.md", "export BQBM_EMULATOR", first.address);
  const { runId } = (await cliAt(first.address).json("run")).value;
  expect(await example("docs/reference/monitoring.md", "curl", first.address)).toContain(runId);
  first.child.kill("SIGINT");
  expect(await first.exited).toBe(0);

  const { address, child } = await startEmulator(dir);
  const results = await Promise.all(Object.values(MANUAL).map((query) => queryAt(address, project, query)));
  expect(results.map((rows) => rows.length)).toEqual([1, 0, 0, 1, 1, 1]);
  expect(results[0]).toMatchObject([{ run_id: runId, details: { backed_up_tables_count: 1 } }]);

  const root = child.pid ?? 0;
  const engine = (await descendants(root)).below.find((row) => row[3]?.includes("remote_server"))?.[0];
  expect(engine).toBeDefined();
  child.kill("SIGKILL");
  await expect.poll(async () => (await descendants(root)).running, PATIENTLY).not.toContain(engine);
});
