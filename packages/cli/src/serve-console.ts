import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { startConsole } from "@bqbm/console/server";
import { type SessionOptions, withCatalog } from "@bqbm/operations/session";
import { reportError } from "./terminal/exit.ts";
import { withInterrupt } from "./terminal/interrupt.ts";
import { printNotice } from "./terminal/output.ts";

/** Serves the console until Ctrl-C. Like `restore`, it starts where only the catalog is left. */
export function serveConsole(
  options: SessionOptions & { port: number },
  announce: (url: string) => void,
): Promise<void> {
  // Where memory is plentiful, V8 would let garbage grow to three times what is in use before it collects any.
  setFlagsFromString("--heap-growing-percent=10");
  return withCatalog(options, (session) =>
    withInterrupt(async (signal) => {
      const stopped = once(signal, "abort");
      const assets = fileURLToPath(new URL("../console", import.meta.url));
      const server = await startConsole(session, {
        port: options.port,
        assets,
        onUnforeseen: (error) => reportError(error, false),
      });
      announce(server.url);
      await stopped;
      const advice = (id: string): string => `Stopping restore ${id}. To finish it: bqbm restore resume ${id}`;
      printNotice(...server.runningRestores().map(advice));
      await server.close();
    }),
  );
}
