import { MINUTE_MS } from "@bqbm/core";
import PQueue from "p-queue";
import type { Connection } from "../connection.ts";
import { BigQueryRest, type RestRequest } from "./rest.ts";

/** Calls a second, under BigQuery's default limits for one user. */
export interface Pace {
  perMethod: number;
  newTables: number;
  jobReads?: number;
}

const DEFAULT_PACE: Pace = { perMethod: 100, newTables: 10, jobReads: 1000 };

/** IAM allows one user 1,500, reads and writes together. */
const IAM_CALLS_PER_MINUTE = 1400;

/** BigQuery's limit for one user, which slow answers would otherwise pass. */
const CALLS_AT_ONCE = 300;

/** Holds each API method to its rate limit, for work on many tables at once. */
export class PacedBigQueryRest extends BigQueryRest {
  private readonly queues = new Map<string, PQueue>();
  private readonly calls = new PQueue({ concurrency: CALLS_AT_ONCE });
  private readonly iam = new PQueue({ interval: MINUTE_MS, intervalCap: IAM_CALLS_PER_MINUTE, strict: true });

  constructor(
    connection: Connection,
    private readonly pace: Pace = DEFAULT_PACE,
  ) {
    super(connection);
  }

  override request<T>(operation: string, request: RestRequest): Promise<T> {
    const shape = request.path.split("/").map((segment, index) => (index % 2 ? "*" : segment));
    const method = `${request.method ?? "GET"} ${shape.join("/")}`;
    const { perMethod, newTables, jobReads = perMethod } = this.pace;
    const intervalCap = { "POST datasets/*/tables": newTables, "GET jobs/*": jobReads }[method] ?? perMethod;
    const queue = this.queues.get(method) ?? new PQueue({ interval: 1000, intervalCap, strict: true });
    this.queues.set(method, queue);
    const send = (): Promise<T> =>
      queue.add(() => this.calls.add(() => super.request<T>(operation, request)), {
        priority: request.isUrgent ? 1 : 0,
        signal: request.signal,
      });
    return /(tables|routines)\/[^/]+:[gs]etIamPolicy$/.test(request.path) ? this.iam.add(send) : send();
  }
}
