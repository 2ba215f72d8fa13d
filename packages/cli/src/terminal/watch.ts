import { Refusal } from "@bqbm/core";
import { counted, numberText } from "@bqbm/operations/reports/wording";
import type { Watcher } from "@bqbm/transfer/offcloud";
import { withInterrupt } from "./interrupt.ts";
import { printNotice } from "./output.ts";
import { withProgress } from "./progress.ts";

/** Runs a transfer with a line of progress, and lets Ctrl-C stop it cleanly. */
export function watch<T>(verb: string, total: number, work: (watcher: Watcher) => Promise<T>): Promise<T> {
  return withInterrupt((signal) =>
    withProgress(verb, async (update) => {
      const onProgress = (rows: number): void =>
        update(`${verb}: ${numberText(rows)} of ${counted(Math.max(total, rows), "row")}`);
      const onWarning = (warning: string): void => {
        // The line of progress is drawn again below it.
        if (process.stderr.isTTY) process.stderr.write("\r");
        printNotice(`warning: ${warning}`);
      };
      try {
        return await work({ signal, onProgress, onWarning });
      } catch (error) {
        const isStop = signal.aborted && (error as Error).name === "AbortError";
        throw isStop ? new Refusal("stopped", "Stopped. Nothing was changed.") : error;
      }
    }),
  );
}
