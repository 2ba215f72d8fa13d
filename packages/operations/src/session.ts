import { get } from "node:http";
import { json } from "node:stream/consumers";
import { type Config, catalogBucketOf, InputError, isProjectId, messageOf, Refusal, type Settings } from "@bqbm/core";
import { Cloud, parseEmulatorAddress } from "@bqbm/gcp";
import { Catalog, findSettings, Repository, type StoredSettings, type VaultCatalog } from "@bqbm/repository";
import { openVault, type VaultOptions } from "./vault/session.ts";

const EMULATOR_DEADLINE_MS = 10_000;
/** Stands in for a host project. Google gives no project an id with its own name in it. */
const NO_PROJECT = "no-google-project";
const CLOCK_SLACK_MS = 1000;

/** Access to Google Cloud, or to the emulator. */
export interface CloudSession {
  cloud: Cloud;
  /** The emulator's clock, if there is one. */
  now: () => number;
  /** Asks the emulator for its time again. A command that runs for long calls it, since that clock can be moved. */
  readClock?(): Promise<void>;
  /** Lets go of a further client when the command ends. */
  onClose(close: () => Promise<void> | void): void;
}

/** Access to one host project. */
export interface Session extends CloudSession, StoredSettings {
  repository: Repository;
}

/** Access to a host project in which the five services are deployed. */
export type DeployedSession = Session & { config: Config };

export const isDeployed = (session: Session): session is DeployedSession => session.config !== undefined;

export interface SessionOptions extends VaultOptions {
  /** The host project. */
  project?: string;
  /** In place of BQBM_EMULATOR. */
  emulator?: string;
}

/** Opens the host project that the global options name, and closes it once `use` has ended. */
export function withSession<T>(options: SessionOptions, use: (session: Session) => Promise<T>): Promise<T> {
  return withCloud(options, async (session) => use(await openSession(session)));
}

export const notSetUp = (project: string): InputError =>
  new InputError(
    `No backups are set up in ${project}: gs://${catalogBucketOf(project)} holds no settings. Check that it is the ` +
      `host project. To set it up, run terraform apply or: bqbm init PROJECT_TO_BACK_UP --project ${project}`,
  );

/** Reads the settings as they are now. */
export async function openSession(session: CloudSession): Promise<Session> {
  const stored = await findSettings(session.cloud);
  if (!stored) throw notSetUp(session.cloud.connection.project);
  return { ...session, ...stored, repository: new Repository(session.cloud, stored.settings, session.now) };
}

/** Access to the catalog, which can outlive its deployment. */
export interface CatalogSession extends CloudSession {
  catalog: Catalog;
  settings: Settings | undefined;
  /** Set when `catalog` is a vault. */
  vault?: VaultCatalog;
}

/** For commands that must still work when only the catalog is left, or has been imported anew. */
export function withCatalog<T>(options: SessionOptions, use: (session: CatalogSession) => Promise<T>): Promise<T> {
  return withCloud(options, async (session) => {
    if (options.vault !== undefined) {
      const vault = await openVault(session, options);
      return use({ ...session, settings: undefined, catalog: vault, vault });
    }
    if (options.ignoreLaterErasures) throw new InputError("--ignore-later-erasures needs --vault and --as-of.");
    const { cloud } = session;
    const { project } = cloud.connection;
    const bucket = catalogBucketOf(project);
    const { settings } = (await findSettings(cloud)) ?? {};
    if (!settings && !(await cloud.storage.findBucket(bucket))) {
      throw new InputError(
        `The catalog gs://${bucket} does not exist. Check that ${project} is the host project. ` +
          "If the catalog is gone, rebuild it: bqbm catalog import gs://BUCKET/FOLDER/ PROJECT.DATASET",
      );
    }
    return use({ ...session, settings, catalog: new Catalog(cloud, bucket) });
  });
}

/** For commands that also work where nothing is deployed. */
export async function withCloud<T>(options: SessionOptions, use: (session: CloudSession) => Promise<T>): Promise<T> {
  const emulator = options.emulator ?? (process.env.BQBM_EMULATOR || undefined);
  const named = options.project?.trim() || undefined;
  // A vault outlives its host project, so any other will do, or none.
  const isVault = options.vault !== undefined;
  const { project: host, ...clock } = emulator
    ? await askEmulator(emulator)
    : { project: checked(isVault ? NO_PROJECT : named), now: Date.now };
  const project = named && named !== host ? checked(named) : host;
  const cloud = new Cloud({ project, caller: "cli", emulator });
  const closers: (() => Promise<void> | void)[] = [() => cloud.close()];
  try {
    // Cloud Run sets this in a job, which has no startup probe to wait for its network.
    if (process.env.CLOUD_RUN_JOB) await cloud.connection.awaitRoute();
    await cloud.connection.requireCredentials();
    // A restore from a vault may have put its journal in a catalog bucket of another project.
    if (project !== host && !isVault && !(await cloud.storage.findBucket(catalogBucketOf(project)))) {
      throw new InputError(
        `The emulator on ${emulator} hosts ${host}, not ${project}. Drop --project and BQBM_PROJECT, or unset BQBM_EMULATOR.`,
      );
    }
    return await use({ cloud, ...clock, onClose: (close) => void closers.push(close) });
  } finally {
    await Promise.allSettled(closers.map((close) => close()));
  }
}

function checked(project: string | undefined): string {
  if (project === undefined) {
    throw new InputError(
      "Name the host project with --project or BQBM_PROJECT. To use the emulator, set BQBM_EMULATOR=127.0.0.1:PORT.",
    );
  }
  if (!isProjectId(project)) {
    throw new InputError(`"${project}" is not a project id. Give the id of the host project, not its name or number.`);
  }
  return project;
}

async function askEmulator(address: string): Promise<{ project: string } & Pick<CloudSession, "now" | "readClock">> {
  const [{ hostProject }, { now }] = await Promise.all([control(address, "info"), control(address, "clock")]);
  if (!hostProject || !now) {
    throw new Refusal("noEmulator", `What listens on ${address} is not the emulator. Check BQBM_EMULATOR.`);
  }
  let offset = Date.parse(now) - Date.now();
  const readClock = async (): Promise<void> => {
    const askedAt = Date.now();
    const time = Date.parse((await control(address, "clock")).now ?? "");
    // The reply's delay must not turn the time back.
    if (time < askedAt + offset - CLOCK_SLACK_MS || time > Date.now() + offset) offset = time - Date.now();
  };
  return { project: hostProject, now: () => Date.now() + offset, readClock };
}

/** Not fetch, which refuses some ports. */
function control(address: string, name: string): Promise<Record<string, string | undefined>> {
  const request = {
    ...parseEmulatorAddress(address),
    path: `/emulator/v1/${name}`,
    agent: false,
    signal: AbortSignal.timeout(EMULATOR_DEADLINE_MS),
  };
  return new Promise((resolve, reject) => {
    get(request, (response) => resolve(json(response).then(Object, () => ({})))).on("error", (error) => {
      const advice = "Start it with `bqbm emulator`, or unset BQBM_EMULATOR.";
      reject(new Refusal("noEmulator", `No emulator answers on ${address} (${messageOf(error)}). ${advice}`));
    });
  });
}
