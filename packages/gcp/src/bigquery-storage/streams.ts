// What the Storage Read and Write APIs share.
import { setTimeout as sleep } from "node:timers/promises";
import type { TableRef } from "@bqbm/core";
import type { Metadata } from "@grpc/grpc-js";
import pTimeout from "p-timeout";
import type { Timing } from "../connection.ts";
import { toCloudError } from "../errors.ts";

/** A transfer can take hours, so it outlasts an outage that would end a single call. */
const EXTRA_RETRIES = 4;

export const storagePath = ({ project, dataset, table }: TableRef): string =>
  `projects/${project}/datasets/${dataset}/tables/${table}`;

/** Google routes a streaming call to its region by this header. */
export async function routing(key: string, stream: string): Promise<Metadata> {
  const { default: grpc } = await import("@grpc/grpc-js");
  const metadata = new grpc.Metadata();
  metadata.set("x-goog-request-params", `${key}=${encodeURIComponent(stream)}`);
  return metadata;
}

/** Keeps one stream going: a deadline for each message, and a pause after each break. */
export class Patience {
  /** Since the last progress. */
  private breaks = 0;

  constructor(
    private readonly operation: string,
    private readonly timing: Timing,
    private readonly signal?: AbortSignal,
  ) {}

  wait<T>(message: Promise<T>): Promise<T> {
    return pTimeout(message, { milliseconds: this.timing.deadlineMs, signal: this.signal });
  }

  progressed(): void {
    this.breaks = 0;
  }

  /** Returns when it is time to reconnect. @throws CloudError when that is of no use. */
  async broke(cause: unknown): Promise<void> {
    this.signal?.throwIfAborted();
    const error = toCloudError(this.operation, cause);
    if (error.kind !== "transient" || this.breaks >= this.timing.retries + EXTRA_RETRIES) throw error;
    await sleep(this.timing.pauseMs * 2 ** this.breaks++, undefined, { signal: this.signal });
  }
}
