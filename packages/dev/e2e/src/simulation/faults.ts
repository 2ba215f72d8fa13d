import { DAY_MS, HOUR_MS, isoTime, parseTable } from "@bqbm/core";
import type { Call, Fault } from "@bqbm/emulator";
import { isProcess } from "../one-process.ts";
import type { Dice } from "./dice.ts";
import { BROKEN_POLICIES, CRONS, OPERATION_PROJECTS, OWNER_POLICIES, type World } from "./world.ts";

/** Switches one kind of fault on for a heartbeat. @returns What switches it off. */
type Injector = (world: World, dice: Dice) => (() => void) | undefined;

const refused = (status: number, reason: string): Fault => ({ fail: { status, reason } });

/** Gives some calls of the services, or of a run in one process, a fault. */
function onCalls(probability: number, fault: (world: World, dice: Dice, call: Call) => Fault | undefined): Injector {
  return (world, dice) =>
    world.deployment.emulator.faults.add((call) => {
      const stage = isProcess(call.caller) ? "process" : world.deployment.stageOf(call.caller);
      return stage && dice.chance(`${stage} ${call.method}`, probability) ? fault(world, dice, call) : undefined;
    });
}

/** Has someone do something in the middle of a run. */
const inMidRun = (probability: number, act: (world: World, dice: Dice, table: string) => void): Injector =>
  onCalls(probability, (world, dice) => ({ before: () => act(world, dice, dice.pick("table", world.tables)) }));

function onJobs(
  outcome: (dice: Dice, job: { kind: string; configuration: object }, world: World) => object | false,
): Injector {
  return (world, dice) =>
    world.deployment.emulator.bigquery.jobRules.add((job) => outcome(dice, job, world) || undefined);
}

/** Only a first attempt meets a fault: copies of failed copies would multiply without end. */
function onDeliveries(probability: number, fault: (dice: Dice) => object): Injector {
  return ({ deployment }, dice) =>
    deployment.emulator.pubsub.deliveryFaults.add(({ subscription, attempt }) =>
      attempt === 1 && dice.chance(subscription, probability) ? fault(dice) : undefined,
    );
}

function spoilState(content: (now: number) => string): Injector {
  return inMidRun(0.02, (world, _dice, table) => {
    const { repository, emulator, now } = world.deployment;
    const { bucket, path } = repository.states.location(parseTable(table));
    world.unthrottled(() => emulator.storage.writeObject(bucket, path, content(now())));
  });
}

const FAULTS = {
  duplicateDeliveries: onDeliveries(0.3, (dice) => ({ duplicates: dice.pick("copies", [1, 2]) })),
  lateDeliveries: onDeliveries(0.2, (dice) => ({
    delayMs: dice.pick("delay", [30, 2000, 2 * HOUR_MS, 7 * HOUR_MS]),
    duplicates: dice.pick("copies", [0, 1]),
  })),
  lostAcks: onDeliveries(0.2, () => ({ loseAck: true })),
  serverErrors: onCalls(0.15, (_world, dice) =>
    dice.pick("error", [
      refused(429, "rateLimitExceeded"),
      refused(500, "internalError"),
      refused(503, "backendError"),
    ]),
  ),
  rateLimits: onCalls(0.3, (_world, _dice, { method }) =>
    method.startsWith("bigquery") ? refused(403, "rateLimitExceeded") : undefined,
  ),
  hangingCalls: onCalls(0.01, () => ({ hang: true })),
  // The longest takes effect after its caller has given up on it.
  slowCalls: onCalls(0.08, (_world, dice) => ({
    delayMs: dice.pick("delay", [20, 50, 100, 100, 200, 200, 300, 1700]),
  })),
  lostReplies: onCalls(0.15, () => ({ loseReply: true })),
  killedServices: onCalls(0.03, ({ deployment }, dice, { caller }) => {
    // A process makes all the calls of a run, and should get somewhere.
    if (isProcess(caller) && dice.chance("spared", 0.6)) return undefined;
    const kill = (): void => deployment.kill(caller);
    return dice.chance("takes effect", 0.5) ? { after: kill } : { before: kill, ...refused(503, "backendError") };
  }),
  jobsFailOnce: onJobs((dice, { kind }) => dice.chance(kind, 0.3) && { fail: { reason: "backendError" } }),
  jobsFailAlways: onJobs(
    (_dice, { configuration }) => JSON.stringify(configuration).includes('"orders') && { fail: { reason: "invalid" } },
  ),
  quotaFailsJobs: onJobs((dice, { kind }) => dice.chance(kind, 0.7) && { fail: { reason: "quotaExceeded" } }),
  quotaRefusesJobs: onCalls(0.6, (_world, _dice, { method }) =>
    method === "bigquery.jobs.insert" ? refused(403, "quotaExceeded") : undefined,
  ),
  longExports: onJobs(
    (dice, { kind }) =>
      kind === "extract" && dice.chance(kind, 0.4) && { durationMs: dice.pick("hours", [1.5, 5, 8]) * HOUR_MS },
  ),
  unreliableSink: ({ deployment }, dice) =>
    deployment.emulator.logging.sinkFaults.add(() =>
      dice.pick("event", [{ drop: true }, { duplicates: 2 }, { delayMs: 4 * HOUR_MS }]),
    ),
  noSink: ({ deployment }) => deployment.emulator.logging.sinkFaults.add(() => ({ drop: true })),
  policyUploads: inMidRun(0.02, (world, dice, table) =>
    world.upload(
      table,
      dice.pick("policy", [...OWNER_POLICIES.map((policy) => JSON.stringify(policy)), ...BROKEN_POLICIES]),
    ),
  ),
  fallbackChanges: inMidRun(0.03, (world, dice) =>
    world.setFallback({
      backup_cron: dice.pick("cron", CRONS),
      backup_operation_project: dice.pick("project", OPERATION_PROJECTS),
    }),
  ),
  tablesWritten: inMidRun(0.05, (world, _dice, table) => world.write(table)),
  tablesDropped: inMidRun(0.01, (world, _dice, table) => world.drop(table)),
  tablesReplaced: inMidRun(0.02, (world, _dice, table) => world.rebuild(table)),
  unreachableLocation: ({ deployment }) => {
    const { settings } = deployment.emulator.bigquery;
    settings.unreachableLocations = ["US"];
    return () => {
      settings.unreachableLocations = [];
    };
  },
  damagedState: spoilState(() => '{"last_backup_at": "2024-05-'),
  futureState: spoilState((now) => JSON.stringify({ last_backup_at: isoTime(now + 400 * DAY_MS) })),
  firestoreDown: onCalls(1, (_world, _dice, { method }) =>
    method.startsWith("firestore") ? refused(503, "backendError") : undefined,
  ),
} satisfies Record<string, Injector>;

/** The last six are in what is started, not in what happens to it. */
export const FAULT_NAMES = [
  ...(Object.keys(FAULTS) as (keyof typeof FAULTS)[]),
  "overlappingSchedulers",
  "forcedRuns",
  "prunes",
  "processBesideServices",
  "processAlone",
  "losses",
] as const;
export type FaultName = (typeof FAULT_NAMES)[number];

export function inject(name: FaultName, world: World, dice: Dice): (() => void) | undefined {
  return name in FAULTS ? (FAULTS[name as keyof typeof FAULTS] as Injector)(world, dice) : undefined;
}
