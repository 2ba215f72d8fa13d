import { setMaxListeners } from "node:events";
import { setImmediate as endOfTurn } from "node:timers/promises";
import { faultKind, InputError, MINUTE_MS, Trace } from "@bqbm/core";
import { Cloud, type Timing } from "@bqbm/gcp";
import { type FastifyError, type FastifyInstance, fastify } from "fastify";
import pRetry from "p-retry";
import type { DestinationStream } from "pino";
import { parseDelivery } from "./delivery.ts";
import { createLogger, logEvent } from "./logger.ts";
import type { Handler, Service } from "./service.ts";

/** Pub/Sub's largest message, in base64. */
const MAX_BODY_BYTES = 14 * 1024 * 1024;
const DEFAULT_PATIENCE_MS = 120_000;

export interface ServerOptions {
  project: string;
  port: number;
  emulator?: string;
  /** In place of stdout. */
  logStream?: DestinationStream;
  clock?: () => number;
  timing?: Partial<Timing>;
  patienceMs?: number;
  /** Tells instances of one service apart in the user agent. */
  instance?: string;
}

export interface RunningService {
  url: string;
  /** Finishes the requests in flight, then lets go of everything. */
  close(): Promise<void>;
}

/** @throws InputError listing every problem in the stored configuration. */
export async function startService(service: Service, options: ServerOptions): Promise<RunningService> {
  const { project, emulator, timing, instance, clock = Date.now, patienceMs = DEFAULT_PATIENCE_MS } = options;
  const cloud = new Cloud({
    project,
    emulator,
    timing,
    caller: instance ? `${service.name}#${instance}` : service.name,
  });
  // On Cloud Run, a new instance's route to Google's APIs can take over a minute to come up.
  const config = await pRetry(() => cloud.loadConfig(), {
    retries: Number.POSITIVE_INFINITY,
    minTimeout: cloud.connection.timing.pauseMs,
    maxTimeout: 5000,
    maxRetryTime: 3 * MINUTE_MS,
    shouldRetry: ({ error }) => faultKind(error) === "transient",
  });
  const application = service.isAddOn ? `${config.applicationName}/${service.name}` : config.applicationName;
  const logger = createLogger(options.logStream).child({ global_app: application });
  const stopping = new AbortController();
  // Every request in flight may listen to it.
  setMaxListeners(0, stopping.signal);
  const closers: (() => Promise<void> | void)[] = [() => cloud.close()];

  // Pub/Sub's clock names the runs, so ours must never be behind it.
  let latestPublishTime = 0;
  const handler = await service.createHandler({
    config,
    cloud,
    now: () => Math.max(clock(), latestPublishTime),
    patienceMs,
    stopping: stopping.signal,
    onClose: (close) => closers.push(close),
  });
  const app = pushEndpoint(
    (delivery, trace) => {
      latestPublishTime = Math.max(latestPublishTime, delivery.publishTime);
      return handler(delivery, trace);
    },
    () => new Trace((event) => logEvent(logger, event), service.component),
  );

  const url = await app.listen({ port: options.port, host: emulator ? "127.0.0.1" : "0.0.0.0" });
  logger.info(`${service.name} is listening on ${url}`);
  return {
    url,
    close: async () => {
      stopping.abort();
      await app.close();
      await Promise.all(closers.map((close) => close()));
    },
  };
}

/** Acknowledges (204) a message that is done or can never be, and asks for any other again (503). */
function pushEndpoint(handler: Handler, newTrace: () => Trace): FastifyInstance {
  const app = fastify({ bodyLimit: MAX_BODY_BYTES, forceCloseConnections: "idle" });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, (_request, body, done) => done(null, body));
  app.get("/health", async () => ({ status: "ok" }));
  app.post<{ Body: string | undefined }>("/", async (request, reply) => {
    const trace = newTrace();
    let status = 204;
    try {
      trace.succeeded(await handler(parseDelivery(request.body ?? ""), trace));
    } catch (error) {
      trace.failed(error);
      if (faultKind(error) !== "permanent") status = 503;
    }
    // The log must be written by then: the CPU may be taken away after a reply.
    await endOfTurn();
    // A connection that turns idle after the stop began would hold the server open.
    if (!app.server.listening) reply.header("connection", "close");
    return reply.code(status).send();
  });
  app.setErrorHandler(async (error: FastifyError, _request, reply) => {
    const message =
      error.statusCode === 413 ? `The request is larger than the limit of ${MAX_BODY_BYTES} bytes.` : error.message;
    newTrace().failed(new InputError(message));
    await endOfTurn();
    return reply.code(error.statusCode ?? 500).send({ message });
  });
  return app;
}
