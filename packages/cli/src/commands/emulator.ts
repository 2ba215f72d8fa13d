import { once } from "node:events";
import { type Config, InputError, parseProject } from "@bqbm/core";
import type { Emulator } from "@bqbm/emulator";
import type { GlobalOptions } from "../declarations/declare.ts";
import { readConfigFile, requireValid } from "../input/config-file.ts";
import { startBareCloud, startLocalCloud } from "../local/local-cloud.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";

interface EmulatorOptions extends GlobalOptions {
  config?: string;
  port: number;
  dir?: string;
  iam?: boolean;
}

interface Started {
  emulator: Emulator;
  /** By service. */
  pids: Record<string, number | undefined>;
  close(): Promise<void>;
}

export async function emulator(options: EmulatorOptions): Promise<ExitCode> {
  const { config: file, json } = options;
  const deployment = file === undefined ? undefined : await requireValid(file, readConfigFile);
  return withInterrupt(async (signal) => {
    const stopped = once(signal, "abort");
    const started = await (deployment ? startDeployed(deployment, options) : startBare(options));
    const { address, hostProject: project } = started.emulator;
    printNotice(
      `The emulator hosts ${project} on http://${address}. Ctrl-C stops it. In another terminal:`,
      `  export BQBM_EMULATOR=${address}`,
    );
    if (json) printJson({ status: "ready", address, project, pids: started.pids });
    else print("ready");
    await stopped;
    await started.close();
    return EXIT.ok;
  });
}

async function startBare({ project, port, dir, iam }: EmulatorOptions): Promise<Started> {
  if (iam) throw new InputError("--iam holds the services to their grants, and a bare cloud has none. Add --config.");
  if (!project?.trim()) {
    throw new InputError(
      "Name the host project with --project for a bare cloud, or a file of Terraform's variables with --config for " +
        "one with the five services.",
    );
  }
  const bare = await startBareCloud({ hostProject: parseProject(project), port, dir });
  return { emulator: bare, pids: {}, close: bare.close };
}

async function startDeployed(
  { config, variables }: { config: Config; variables: unknown },
  { port, dir, iam }: EmulatorOptions,
): Promise<Started> {
  const local = await startLocalCloud({
    withMonitoring: true,
    onUpkeep: (lines) => printNotice(...lines),
    withIam: iam,
    config,
    variables,
    emulator: { port, dir },
    onRestart: (service, cause) => printNotice(...`Starting ${service} again. It ended with ${cause}`.split("\n")),
  });
  const pids = Object.entries(local.services).map(([stage, [instance]]) => [stage, instance?.pid]);
  return { ...local, pids: Object.fromEntries(pids) };
}
