import { setTimeout as sleep } from "node:timers/promises";
import { enforceGrants, grantAsDeployed, memberOfAccount } from "@bqbm/cli/local/grants";
import { provision, serviceOf, storeConfig } from "@bqbm/cli/local/provision";
import { configurator } from "@bqbm/configurator";
import {
  type BackupSummary,
  type Config,
  DAY_MS,
  formatProblems,
  HOUR_MS,
  parseConfig,
  parseTable,
  parseTrigger,
  runIdFor,
  type Settings,
  STAGES,
  type Stage,
  type TableState,
} from "@bqbm/core";
import { dispatcher } from "@bqbm/dispatcher";
import { type Emulator, type EmulatorOptions, startEmulator } from "@bqbm/emulator";
import { Cloud, type Timing } from "@bqbm/gcp";
import { Repository, readTableFiles } from "@bqbm/repository";
import { type Handler, type RunningService, type Service, type ServiceContext, startService } from "@bqbm/runtime";
import { snapshoterBq } from "@bqbm/snapshoter-bq";
import { snapshoterGcs } from "@bqbm/snapshoter-gcs";
import { tagger } from "@bqbm/tagger";
import { EXPORT_BUCKET, type Fields, HOST, SNAPSHOT_POLICY, SNAPSHOTS, VAULT, variablesFor } from "./estate.ts";

const SERVICES: Record<Stage, Service> = {
  dispatcher,
  configurator,
  snapshoter_bq: snapshoterBq,
  snapshoter_gcs: snapshoterGcs,
  tagger,
};

export type Entry = Record<string, string>;

export interface DeploymentOptions {
  /** The default fallback policy. */
  policy?: Fields;
  /** Terraform variables, over those of `variablesFor`. */
  variables?: object;
  emulator?: Partial<EmulatorOptions>;
  timing?: Partial<Timing>;
  patienceMs?: number;
  /** By default the services may do only what terraform/access.json grants them. */
  iam?: false;
}

export interface TriggerOptions {
  isForceRun?: boolean;
  isDryRun?: boolean;
  /** The project `shop` by default. */
  scope?: Record<string, (string | number)[]>;
}

/** The clock starts at 06:00 UTC of the next day, so that no test meets midnight by chance. Pages hold two items. */
export async function prepareEmulator(options: DeploymentOptions): Promise<{ emulator: Emulator; config: Config }> {
  const variables = variablesFor(options.policy ?? SNAPSHOT_POLICY, options.variables);
  const parsed = parseConfig(variables);
  if (!parsed.ok) throw new Error(formatProblems(parsed.problems));
  const emulator = await startEmulator({ hostProject: HOST, pageSize: 2, ...options.emulator });
  emulator.clock.advance(DAY_MS - (emulator.clock.now() % DAY_MS) + 6 * HOUR_MS);
  provision(emulator, parsed.config, variables);
  emulator.bigquery.createDataset(SNAPSHOTS);
  emulator.bigquery.createDataset("shop.sales");
  emulator.storage.createBucket(EXPORT_BUCKET, { project: VAULT });
  return { emulator, config: parsed.config };
}

/** Publishes what Cloud Scheduler would. @returns The run id. */
export function publishTrigger(
  emulator: Emulator,
  config: Config,
  { isForceRun = false, isDryRun = false, scope = { projectIncludeList: ["shop"] } }: TriggerOptions = {},
): string {
  // Whatever a test has just done lies before the run, not in the same millisecond.
  emulator.clock.advance(2);
  const payload = JSON.stringify({ isForceRun, isDryRun, bigQueryScope: scope });
  const { publishTime } = emulator.pubsub.publish(config.stages.dispatcher.topic, payload);
  return runIdFor(Date.parse(publishTime), { isForceRun, isDryRun });
}

function mortal(service: Service, isKilled: () => boolean): Service {
  return {
    ...service,
    async createHandler(context: ServiceContext): Promise<Handler> {
      const handler = await service.createHandler(context);
      return (delivery, trace) =>
        handler(delivery, trace).finally(() => {
          if (isKilled()) throw new Error("This instance was killed.");
        });
    },
  };
}

/** The emulator and the five services in this process, on the emulator's clock, joined by real HTTP push. */
export class Deployment {
  /** The payload of every log entry that a service has written. */
  readonly entries: Entry[] = [];
  readonly cloud: Cloud;
  readonly settings: Settings;
  readonly repository: Repository;
  private readonly running = new Map<Stage, RunningService>();
  private readonly restarting: Promise<void>[] = [];
  private readonly closing: Promise<void>[] = [];
  private readonly serving = new Set<string>();
  private readonly killed = new Set<string>();
  private readonly processes = new Map<string, AbortController>();
  private readonly granted = new Set<string>();
  private readonly visitors: Cloud[] = [];
  private starts = 0;

  private constructor(
    readonly emulator: Emulator,
    readonly config: Config,
    private readonly options: DeploymentOptions,
  ) {
    this.cloud = new Cloud({
      project: config.project,
      caller: "test",
      emulator: emulator.address,
      timing: this.timing,
    });
    this.settings = config;
    this.repository = new Repository(this.cloud, config, this.now);
    emulator.faults.add(({ caller }) =>
      this.killed.has(caller) ? { fail: { status: 503, reason: "backendError" } } : undefined,
    );
  }

  static async start(options: DeploymentOptions = {}): Promise<Deployment> {
    const { emulator, config } = await prepareEmulator(options);
    return Deployment.startOn(emulator, config, options);
  }

  /** As `start`, on an emulator that has been provisioned. */
  static async startOn(emulator: Emulator, config: Config, options: DeploymentOptions = {}): Promise<Deployment> {
    const deployment = new Deployment(emulator, config, options);
    if (options.iam !== false) enforceGrants(emulator, config);
    deployment.grantFor();
    await Promise.all(STAGES.map((stage) => deployment.restart(stage)));
    return deployment;
  }

  readonly now = (): number => this.emulator.clock.now();

  get timing(): Partial<Timing> {
    return { pauseMs: 4, gatherMs: 1, ...this.options.timing };
  }

  /** Sends a stage's messages to a new instance, whose caller is `<service>#<number>`. */
  async restart(stage: Stage): Promise<void> {
    const source = { project: this.config.project, service: this.config.stages[stage].serviceName };
    const instance = String(++this.starts);
    const caller = `${serviceOf(stage)}#${instance}`;
    const isKilled = (): boolean => this.killed.has(caller);
    const write = (line: string): void => {
      if (isKilled()) return;
      this.entries.push(JSON.parse(line));
      this.emulator.logging.ingestStdout(source, line);
    };
    const started = await startService(mortal(SERVICES[stage], isKilled), {
      project: this.config.project,
      port: 0,
      emulator: this.emulator.address,
      logStream: { write },
      clock: this.now,
      timing: this.timing,
      patienceMs: this.options.patienceMs ?? 2000,
      instance,
    });
    const old = this.running.get(stage);
    this.running.set(stage, started);
    this.serving.add(caller);
    this.emulator.pubsub.subscription(this.config.stages[stage].subscription).setEndpoints([started.url]);
    if (old) this.closing.push(old.close());
  }

  /** From now on an instance's calls, log entries and acknowledgements come to nothing, and a new one takes over. */
  kill(caller: string): void {
    if (this.processes.has(caller)) this.killed.add(caller);
    this.processes.get(caller)?.abort();
    const stage = this.stageOf(caller);
    if (!stage || !this.serving.delete(caller)) return;
    this.killed.add(caller);
    this.restarting.push(this.restart(stage));
  }

  /** Lets `kill` end a caller that is no service. @returns What tells it so. */
  enrol(caller: string): AbortSignal {
    const controller = new AbortController();
    this.processes.set(caller, controller);
    return controller.signal;
  }

  urlOf(stage: Stage): string | undefined {
    return this.running.get(stage)?.url;
  }

  stageOf(caller: string): Stage | undefined {
    return STAGES.find((stage) => caller.split("#")[0] === serviceOf(stage));
  }

  /**
   * What the functions behind a command take, acting as a member ("user:ann@example.com") or as an account of
   * access.json ("prune"). `emulator.iam.grant` gives a member roles. From now on a spawned command is that member too.
   */
  as(who: string): Pick<Deployment, "cloud" | "config" | "settings" | "repository" | "now"> {
    const { emulator, config, now, timing } = this;
    const member = who.includes(":") ? who : memberOfAccount(config, who);
    const caller = `visitor-${this.visitors.length}`;
    for (const name of [caller, "cli"]) emulator.iam.members.set(name, member);
    const cloud = new Cloud({ project: HOST, caller, emulator: emulator.address, timing });
    this.visitors.push(cloud);
    return { cloud, config, settings: config, repository: new Repository(cloud, config, now), now };
  }

  /** The grants that docs/reference/access.md leaves to the operator, on a taxonomy, a key or the project that holds them. */
  allowGuardedTables(on: string): void {
    const { iam, bigquery } = this.emulator;
    for (const member of ["snapshoter_bq", "snapshoter_gcs"].map((account) => memberOfAccount(this.config, account))) {
      iam.grant(member, "roles/datacatalog.categoryFineGrainedReader", on);
      iam.grant(member, "roles/bigquerydatapolicy.rawDataReader", on);
    }
    iam.grant(bigquery.encryptionAgent(VAULT), "roles/cloudkms.cryptoKeyEncrypterDecrypter", on);
  }

  /** As the operator's scripts would, for each place that is new. So a grant that a test has revoked stays away. */
  grantFor(scope?: TriggerOptions["scope"], config: Config = this.config): void {
    const trigger = scope && parseTrigger({ bigQueryScope: scope });
    const schedulers = config.schedulers.flatMap((each) => (trigger ? [each, { ...each, trigger }] : [each]));
    grantAsDeployed(this.emulator, { ...config, schedulers }, this.granted);
  }

  /** As `terraform apply` with another default policy or other variables would. */
  reconfigure(policy: Fields, variables: object = {}): void {
    const changed = variablesFor(policy, { ...this.options.variables, ...variables });
    storeConfig(this.emulator, changed);
    const parsed = parseConfig(changed);
    if (parsed.ok) this.grantFor(undefined, parsed.config);
  }

  trigger(options?: TriggerOptions): string {
    this.grantFor(options?.scope);
    return publishTrigger(this.emulator, this.config, options);
  }

  /** Waits until all messages are handled and all short jobs have ended, moving the clock over Pub/Sub's backoff. */
  async settle(backoffMs: number = HOUR_MS): Promise<void> {
    const { pubsub, bigquery } = this.emulator;
    const isEnding = (job: { state: string; createdAt: number }): boolean =>
      job.state !== "DONE" && this.now() - job.createdAt < 500;
    for (let round = 0; round < 2000; round++) {
      await Promise.all(this.restarting.splice(0));
      await pubsub.drain(backoffMs);
      if (!bigquery.listJobs().some(isEnding) && !pubsub.subscriptions().some(({ busy }) => busy)) return;
      await sleep(5);
    }
    throw new Error("The deployment does not come to rest.");
  }

  /** One run, to its end. @returns The run id. */
  async run(options?: TriggerOptions): Promise<string> {
    const runId = this.trigger(options);
    await this.settle();
    return runId;
  }

  /** Moves the clock a day on, past the default policy's midnight, and runs. */
  nextDay(options?: TriggerOptions): Promise<string> {
    this.emulator.clock.advance(DAY_MS);
    return this.run(options);
  }

  /** Uploads a table's policy file as its owner would. */
  uploadPolicy(table: string, content: Fields | string | Buffer): void {
    const { bucket, path } = this.repository.policies.location(parseTable(table));
    const isFields = typeof content === "object" && !Buffer.isBuffer(content);
    this.emulator.storage.writeObject(bucket, path, isFields ? JSON.stringify(content, null, 2) : content);
  }

  backups(table: string): Promise<BackupSummary[]> {
    return this.repository.catalog.backupsOf(parseTable(table));
  }

  async state(table: string): Promise<TableState> {
    return (await readTableFiles(this.repository, parseTable(table))).state.value;
  }

  /** The messages of the permanent errors, also in listing, of one run or of all. */
  errors(runId?: string): string[] {
    return this.entries
      .filter((entry) => runId === undefined || entry.global_run_id === runId)
      .flatMap((entry) => entry.non_retryable_ex_msg ?? entry.failed_dispatcher_ex_msg ?? []);
  }

  async close(): Promise<void> {
    for (const subscription of this.emulator.pubsub.subscriptions()) subscription.pause();
    await Promise.all([
      ...this.closing,
      ...[...this.running.values()].map((service) => service.close()),
      ...[this.cloud, ...this.visitors].map((cloud) => cloud.close()),
    ]);
    await this.emulator.close();
  }
}
