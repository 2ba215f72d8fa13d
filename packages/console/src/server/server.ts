import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, isForeseen, messageOf } from "@bqbm/core";
import type { CloudSession } from "@bqbm/operations/session";
import Fastify, { type FastifyError } from "fastify";
import { guard } from "./guard.ts";
import { Plans } from "./plans.ts";
import { Restores } from "./restores.ts";
import { addRoutes } from "./routes.ts";
import { Runs } from "./runs.ts";
import { StatusCache } from "./status-cache.ts";

/** Room for the 10,000 partition ids that a restore may name. */
const MAX_BODY_BYTES = 256 * 1024;

const FILES = {
  "/": ["index.html", "text/html"],
  "/main.js": ["main.js", "text/javascript"],
  "/style.css": ["style.css", "text/css"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

export interface ConsoleOptions {
  /** 0 takes a free one. */
  port: number;
  /** The folder of the bundled page. */
  assets: string;
  /** Gets each error that is a fault of ours. */
  onUnforeseen?(error: unknown): void;
}

export interface RunningConsole {
  /** The token is in its fragment, which a browser sends nowhere. */
  url: string;
  runningRestores(): string[];
  /** Waits for the tables that a restore is changing. */
  close(): Promise<void>;
}

export async function startConsole(
  session: CloudSession,
  { port, assets, onUnforeseen }: ConsoleOptions,
): Promise<RunningConsole> {
  const token = randomBytes(24).toString("base64url");
  const status = new StatusCache(session);
  const runs = new Runs(session, () => status.outdate());
  const restores = new Restores(session, () => status.outdate());
  const plans = new Plans(session.now);

  const app = Fastify({ bodyLimit: MAX_BODY_BYTES, forceCloseConnections: true });
  guard(app, token, Object.keys(FILES));
  // If the emulator is gone, the call that needs it says so.
  app.addHook("preHandler", async () => session.readClock?.().catch(() => {}));
  app.setErrorHandler((error: FastifyError, _, reply) => {
    const isBadRequest = error instanceof InputError;
    const code = isBadRequest ? 400 : isForeseen(error as unknown) ? 422 : (error.statusCode ?? 500);
    if (code === 500) onUnforeseen?.(error);
    return reply.code(code).send({ message: messageOf(error) });
  });
  for (const [path, [file, type]] of Object.entries(FILES)) {
    const content = await readFile(join(assets, file));
    app.get(path, (_, reply) => reply.type(`${type}; charset=utf-8`).send(content));
  }
  addRoutes(app, { session, status, runs, restores, plans });

  const origin = await app.listen({ host: "127.0.0.1", port }).catch((error: unknown) => {
    throw new InputError(`The console cannot listen on port ${port}. Choose another. ${messageOf(error)}`);
  });
  return {
    url: `${origin}/#token=${token}`,
    runningRestores: () => restores.runningIds(),
    async close(): Promise<void> {
      await Promise.all([app.close(), status.close(), runs.close(), plans.close(), restores.close()]);
      // A plan that was confirmed at the last moment has started its restore only now.
      await restores.close();
    },
  };
}
