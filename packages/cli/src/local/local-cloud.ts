import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { AUTOLOADER, type Config, InputError, messageOf, STAGES, type Stage } from "@bqbm/core";
import { type Emulator, type EmulatorOptions, startEmulator } from "@bqbm/emulator";
import { enforceGrants, grantAsDeployed } from "./grants.ts";
import { createExportSink, provision, serviceOf } from "./provision.ts";
import { ServiceProcess } from "./supervisor.ts";
import { scheduleUpkeep } from "./upkeep.ts";

export interface LocalCloudOptions {
  config: Config;
  /** Terraform's variables as JSON, from which `config` was read. */
  variables: unknown;
  emulator?: Omit<EmulatorOptions, "hostProject">;
  /** One of each by default. */
  instances?: Partial<Record<Stage, number>>;
  /** The folder of the services' bundles. By default, those that share their libraries with the command. */
  bundles?: string;
  /** Adds the log table, its sink and the views. */
  withMonitoring?: boolean;
  /** The services may do only what terraform/access.json grants them. */
  withIam?: boolean;
  onRestart?: (service: string, cause: string) => void;
  /** With this, upkeep runs on the emulator's clock, and its report goes here. */
  onUpkeep?: (lines: string[]) => void;
}

export interface LocalCloud {
  emulator: Emulator;
  services: Record<Stage, ServiceProcess[]> & { autoloader?: ServiceProcess[] };
  close(): Promise<void>;
}

const besideBundle = (folder: string): string => fileURLToPath(new URL(`../${folder}`, import.meta.url));

/** The emulator with nothing in it but what its folder has kept. */
export function startBareCloud(options: EmulatorOptions): Promise<Emulator> {
  return startEmulator(options).catch((error: unknown) => {
    const isTaken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    const cause = isTaken ? `Port ${options.port} is in use. Choose another.` : messageOf(error);
    throw new InputError(`The emulator cannot start. ${cause}`, { cause: error });
  });
}

/** The emulator, set up as Terraform would, with the five services as processes. Resolves once all of them listen. */
export async function startLocalCloud(options: LocalCloudOptions): Promise<LocalCloud> {
  const { config, variables } = options;
  const emulator = await startBareCloud({ ...options.emulator, hostProject: config.project });
  const services = Object.fromEntries(
    STAGES.map((stage) => [
      stage,
      instancesOf(serviceOf(stage), config.stages[stage], options.instances?.[stage] ?? 1, emulator, options),
    ]),
  );
  if (config.autoload) services.autoloader = instancesOf("autoloader", AUTOLOADER, 1, emulator, options);
  const processes = Object.values(services).flat();
  const stopUpkeep = options.onUpkeep && scheduleUpkeep(emulator, options.onUpkeep);
  const close = async (): Promise<void> => {
    await stopUpkeep?.();
    for (const subscription of emulator.pubsub.subscriptions()) subscription.pause();
    await Promise.all(processes.map((each) => each.stop()));
    await emulator.close();
  };
  try {
    provision(emulator, config, variables, options.withMonitoring ? besideBundle("monitoring") : undefined);
    sinkEveryProject(emulator, config);
    grantEveryPlace(emulator, config);
    if (options.withIam) enforceGrants(emulator, config);
    await Promise.all(processes.map((each) => each.start()));
  } catch (error) {
    await close();
    throw error;
  }
  return { emulator, services: services as LocalCloud["services"], close };
}

function instancesOf(
  bundle: string,
  { serviceName, subscription }: { serviceName: string; subscription: string },
  length: number,
  emulator: Emulator,
  options: LocalCloudOptions,
): ServiceProcess[] {
  const { config, bundles = besideBundle("cli/services") } = options;
  const source = { project: config.project, service: serviceName, region: config.computeRegion };
  const instances: ServiceProcess[] = Array.from(
    { length },
    () =>
      new ServiceProcess({
        file: join(bundles, `${bundle}.mjs`),
        env: { BQBM_PROJECT: config.project, BQBM_EMULATOR: emulator.address },
        onLine: (line) => emulator.logging.ingestStdout(source, line),
        onChange: () =>
          emulator.pubsub.subscription(subscription).setEndpoints(instances.flatMap(({ url }) => url ?? [])),
        onRestart: (cause) => options.onRestart?.(serviceName, cause),
      }),
  );
  return instances;
}

/** Projects appear here as they are named, so each gets its sink with its first job, or when it is asked for it. */
function sinkEveryProject(emulator: Emulator, config: Config): void {
  const withSink = new Set(config.operationProjects);
  const addSink = (project: string): void => {
    if (!withSink.has(project)) createExportSink(emulator, config, project);
    withSink.add(project);
  };
  emulator.bigquery.jobObservers.add(({ projectId }) => addSink(projectId));
  emulator.calls.observe(({ method, resource }) => {
    if (method === "logging.sinks.get") addSink(resource.split("/")[1] ?? "");
  });
}

/** Folders and datasets are made after the start, and get their grants then. */
function grantEveryPlace(emulator: Emulator, config: Config): void {
  const done = new Set<string>();
  const after = (): void => grantAsDeployed(emulator, config, done);
  after();
  const makesPlace = /^resourcemanager\.\w+\.create$|^bigquery\.datasets\.insert$/;
  emulator.faults.add(({ method }) => (makesPlace.test(method) ? { after } : undefined));
}
