import type { Component, Config, Trace } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";

export interface ServiceContext {
  /** As it was when the service started. */
  config: Config;
  cloud: Cloud;
  now(): number;
  /** How long one request may wait for something else before it asks to be delivered again. */
  patienceMs: number;
  /** Aborted once the service has been told to stop. */
  stopping: AbortSignal;
  onClose(close: () => Promise<void> | void): void;
}

/** One Pub/Sub message. */
export interface Delivery {
  /** Its data, as JSON; undefined when it has only attributes. */
  data: unknown;
  attributes: Record<string, string>;
  messageId: string;
  publishTime: number;
}

/**
 * Does a service's job for one message, which is acknowledged once it returns or throws a permanent error.
 * @returns What to log as the call's output.
 */
export type Handler = (delivery: Delivery, trace: Trace) => Promise<object>;

export interface Service {
  name: string;
  component: Component;
  /** Logs under an application name of its own, which the views and alerts of backups do not read. */
  isAddOn?: boolean;
  createHandler(context: ServiceContext): Handler | Promise<Handler>;
}
