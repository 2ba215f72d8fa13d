import { once } from "node:events";
import { connect } from "node:tls";
import { CloudError, faultKind, InputError, MINUTE_MS } from "@bqbm/core";
import pRetry from "p-retry";
import pTimeout from "p-timeout";
import { toCloudError } from "./errors.ts";

export interface Timing {
  /** How long one call may take. Google's clients would wait for ever. */
  deadlineMs: number;
  retries: number;
  /** The first pause before a retry; it doubles from there. */
  pauseMs: number;
  /** How long a message waits for others to be published with. */
  gatherMs: number;
}

export interface ConnectionOptions {
  /** The host project. */
  project: string;
  /** Who is calling, for the user agent. */
  caller: string;
  /** `127.0.0.1:PORT`, to talk to the emulator in place of Google Cloud. */
  emulator?: string;
  timing?: Partial<Timing>;
}

const DEFAULT_TIMING: Timing = { deadlineMs: 30_000, retries: 3, pauseMs: 400, gatherMs: 40 };

/** BigQuery counts changes to a table over 10 seconds. With these, the pauses add up to at least 12. */
const RATE_LIMIT_RETRIES = 2;

const isRateLimited = (error: Error): boolean => error instanceof CloudError && error.reason === "rateLimitExceeded";

/** Without pings, a connection that a NAT has dropped would take every call until TCP gives up on it. */
const KEEPALIVE = { "grpc.keepalive_time_ms": 30_000, "grpc.keepalive_timeout_ms": 10_000 };

/** The one place that knows where Google's clients point, and how patient their calls are. */
export class Connection {
  readonly project: string;
  readonly timing: Timing;
  readonly userAgent: string;
  private readonly isCommand: boolean;
  private readonly emulator: { host: string; port: number } | undefined;

  constructor({ project, caller, emulator, timing }: ConnectionOptions) {
    this.project = project;
    this.timing = { ...DEFAULT_TIMING, ...timing };
    this.userAgent = `bqbm/${caller}`;
    this.isCommand = caller === "cli";
    this.emulator = emulator === undefined ? undefined : parseEmulatorAddress(emulator);
  }

  /**
   * Makes one call under a deadline, and repeats it briefly on a transient fault.
   * @param request Is told when its time is up, for a client that has no deadline of its own.
   * @throws CloudError
   */
  call<T>(operation: string, request: (signal: AbortSignal) => Promise<T>, timing?: Partial<Timing>): Promise<T> {
    const { deadlineMs, retries, pauseMs } = { ...this.timing, ...timing };
    const attempt = (): Promise<T> => {
      const abandoned = new AbortController();
      return pTimeout(request(abandoned.signal), { milliseconds: deadlineMs }).catch((error: unknown) => {
        abandoned.abort();
        throw toCloudError(operation, error, this.isCommand);
      });
    };
    return pRetry(attempt, {
      retries: retries && retries + RATE_LIMIT_RETRIES,
      minTimeout: pauseMs,
      randomize: true,
      shouldRetry: ({ error, attemptNumber }) =>
        faultKind(error) === "transient" && (attemptNumber <= retries || isRateLimited(error)),
    });
  }

  /** Without credentials, the REST clients would call anonymously and get a misleading refusal. @throws CloudError */
  async requireCredentials(): Promise<void> {
    if (this.emulator) return;
    const { GoogleAuth } = await import("google-auth-library");
    await this.call("sign in", () => new GoogleAuth({ projectId: this.project }).getClient(), { retries: 0 });
  }

  /** On Cloud Run, a new instance's route to Google's APIs can take over a minute to come up. @throws CloudError */
  async awaitRoute(): Promise<void> {
    if (this.emulator) return;
    const host = "storage.googleapis.com";
    const shakeHands = async (signal: AbortSignal): Promise<void> => {
      const socket = connect({ host, servername: host, port: 443 });
      await once(socket, "secureConnect", { signal }).finally(() => socket.destroy());
    };
    await pRetry(() => this.call(`reach ${host}`, shakeHands, { retries: 0, deadlineMs: 5000 }), {
      retries: Number.POSITIVE_INFINITY,
      minTimeout: this.timing.pauseMs,
      factor: 1,
      maxRetryTime: 4 * MINUTE_MS,
    });
  }

  /** Constructor options for the BigQuery and Storage clients. */
  async restOptions(): Promise<object> {
    const common = { projectId: this.project, userAgent: this.userAgent };
    if (!this.emulator) return common;
    return { ...common, ...(await noAuth()), apiEndpoint: `http://${this.emulator.host}:${this.emulator.port}` };
  }

  /** Constructor options for the gRPC clients. */
  async grpcOptions(): Promise<{ projectId: string }> {
    const common = { projectId: this.project, "grpc.primary_user_agent": this.userAgent, ...KEEPALIVE };
    if (!this.emulator) return common;
    const { credentials } = await import("@grpc/grpc-js");
    const { host, port } = this.emulator;
    const local = {
      servicePath: host,
      port,
      sslCreds: credentials.createInsecure(),
      "grpc.enable_http_proxy": 0,
    };
    return { ...common, ...local, ...(await noAuth()) };
  }

  /** Call options that leave deadlines and retries to `call`. */
  get grpcCall(): { timeout: number; retry: null; autoPaginate: false } {
    return { timeout: this.timing.deadlineMs, retry: null, autoPaginate: false };
  }
}

async function noAuth(): Promise<object> {
  // Otherwise the auth library looks for a metadata server, whatever client it is given.
  process.env.METADATA_SERVER_DETECTION = "none";
  const { PassThroughClient } = await import("google-auth-library");
  return { authClient: new PassThroughClient() };
}

export function parseEmulatorAddress(address: string): { host: string; port: number } {
  const port = /^(?:http:\/\/)?(?:127\.0\.0\.1|localhost):(\d{1,5})\/?$/.exec(address.trim())?.[1];
  if (!port) throw new InputError(`BQBM_EMULATOR is "${address}". Set it to 127.0.0.1:PORT, or unset it.`);
  return { host: "127.0.0.1", port: Number(port) };
}
