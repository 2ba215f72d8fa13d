import { BigQuery } from "./bigquery/bigquery.ts";
import type { Context, Host } from "./context.ts";
import { Firestore } from "./firestore/firestore.ts";
import { serveFirestore } from "./firestore/rpc.ts";
import { Clock } from "./host/clock.ts";
import { type Calls, type FaultRule, Gate, type Hooks } from "./host/gate.ts";
import { Grpc } from "./host/grpc.ts";
import { listen } from "./host/listener.ts";
import { Paging } from "./host/paging.ts";
import { Persistence } from "./host/persistence.ts";
import { parseJson, Rest } from "./host/rest.ts";
import { authorizeCall } from "./iam/calls.ts";
import { containerLevel, storageLevel } from "./iam/hierarchy.ts";
import { Iam } from "./iam/iam.ts";
import { Logging } from "./logging/logging.ts";
import { serveLogging } from "./logging/rpc.ts";
import { PubSub } from "./pubsub/pubsub.ts";
import { servePubSub } from "./pubsub/rpc.ts";
import { serveResourceManager } from "./resource-manager/api.ts";
import { servePermissionTests } from "./resource-manager/permission-tests.ts";
import { ResourceManager } from "./resource-manager/resource-manager.ts";
import { serveBuckets } from "./storage/bucket-routes.ts";
import { publishNotifications } from "./storage/notifications.ts";
import { serveObjects } from "./storage/object-routes.ts";
import { Storage } from "./storage/storage.ts";

export interface EmulatorOptions {
  hostProject: string;
  /** 0, the default, takes a free one. */
  port?: number;
  /** A folder that keeps the state across restarts. */
  dir?: string;
  /** Caps every page of every list. */
  pageSize?: number;
  /** Real milliseconds added to every call. */
  latencyMs?: number;
  /** A second write to one object name within a second gets 429. */
  throttleObjectWrites?: boolean;
  /** How many of the newest log entries are kept. With 0 they are only counted and routed. */
  maxLogEntries?: number;
}

export interface Emulator {
  /** "127.0.0.1:PORT", for both REST and gRPC. */
  address: string;
  port: number;
  hostProject: string;
  clock: Clock;
  calls: Calls;
  faults: Hooks<FaultRule>;
  iam: Iam;
  bigquery: BigQuery;
  storage: Storage;
  pubsub: PubSub;
  logging: Logging;
  resourceManager: ResourceManager;
  firestore: Firestore;
  setLatency(ms: number): void;
  close(): Promise<void>;
}

export async function startEmulator(options: EmulatorOptions): Promise<Emulator> {
  const { host, close } = createHost(options);
  const { hostProject, clock, gate, iam } = host;
  try {
    const storage = new Storage(host);
    storage.throttleObjectWrites = options.throttleObjectWrites ?? false;
    const pubsub = new PubSub(host);
    const logging = new Logging(host, pubsub, options.maxLogEntries);
    const resourceManager = new ResourceManager(host);
    const firestore = new Firestore(host);
    const context: Context = { ...host, storage, logging, resourceManager };
    const bigquery = new BigQuery(context);

    iam.levels.add((name) => storageLevel(storage, name) ?? containerLevel(resourceManager, name));
    gate.guards.add((call) => authorizeCall(iam, storage, call));
    publishNotifications(storage, pubsub);
    serveBuckets(context);
    serveObjects(context);
    servePubSub(host, pubsub);
    serveLogging(context, resourceManager);
    serveResourceManager(host, resourceManager);
    servePermissionTests(context);
    serveFirestore(host, firestore);
    serveControl(context);
    const port = await listen(host, options.port ?? 0);
    return {
      address: `127.0.0.1:${port}`,
      port,
      hostProject,
      clock,
      calls: gate.calls,
      faults: gate.faults,
      iam,
      bigquery,
      storage,
      pubsub,
      logging,
      resourceManager,
      firestore,
      setLatency: (ms) => {
        gate.latencyMs = ms;
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function createHost(options: EmulatorOptions): { host: Host; close: () => Promise<void> } {
  const persistence = new Persistence(options.dir);
  const clock = new Clock(persistence);
  const gate = new Gate();
  gate.latencyMs = options.latencyMs ?? 0;
  const cleanups: (() => unknown)[] = [];
  const host: Host = {
    hostProject: options.hostProject,
    clock,
    gate,
    iam: new Iam(),
    persistence,
    paging: new Paging(options.pageSize),
    rest: new Rest(gate),
    grpc: new Grpc(gate),
    onClose: (cleanup) => void cleanups.unshift(cleanup),
  };
  const close = async (): Promise<void> => {
    gate.close();
    clock.stop();
    for (const cleanup of cleanups.splice(0)) await cleanup();
    persistence.close();
  };
  return { host, close };
}

function serveControl({ rest, clock, gate, hostProject }: Host): void {
  const time = (): object => ({ now: new Date(clock.now()) });
  rest.route("GET", "/emulator/v1/info", { handle: () => ({ hostProject }) });
  rest.route("GET", "/emulator/v1/clock", { handle: time });
  rest.route("POST", "/emulator/v1/clock/advance", {
    handle: ({ body }) => {
      clock.advance(parseJson<{ ms: number }>(body).ms);
      return time();
    },
  });
  rest.route("GET", "/emulator/v1/calls", { handle: () => gate.calls.byCaller() });
  rest.route("DELETE", "/emulator/v1/calls", { handle: () => gate.calls.reset() });
}
