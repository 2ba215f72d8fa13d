import type { Clock } from "./host/clock.ts";
import type { Gate } from "./host/gate.ts";
import type { Grpc } from "./host/grpc.ts";
import type { Paging } from "./host/paging.ts";
import type { Persistence } from "./host/persistence.ts";
import type { Rest } from "./host/rest.ts";
import type { Iam } from "./iam/iam.ts";
import type { Logging } from "./logging/logging.ts";
import type { ResourceManager } from "./resource-manager/resource-manager.ts";
import type { Storage } from "./storage/storage.ts";

/** What every emulated service stands on. */
export interface Host {
  hostProject: string;
  clock: Clock;
  gate: Gate;
  iam: Iam;
  paging: Paging;
  persistence: Persistence;
  rest: Rest;
  grpc: Grpc;
  /** Cleanups run in reverse order, before the last save. */
  onClose(cleanup: () => unknown): void;
}

/** The host, with the services that BigQuery reads from and writes to. */
export interface Context extends Host {
  storage: Storage;
  logging: Logging;
  resourceManager: ResourceManager;
}
