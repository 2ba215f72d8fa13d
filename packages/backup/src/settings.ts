import type { Settings, Trace } from "@bqbm/core";
import type { Engine } from "./engine.ts";
import { unlessRefused } from "./take/failures.ts";

/** Gives the settings as they are now, so that a change counts from the next run. Broken ones must not stop backups. */
export function settingsReloader({ settings, reloadSettings }: Engine): (trace: Trace) => Promise<Settings> {
  let latest = settings;
  return async (trace) => {
    latest = (reloadSettings && (await unlessRefused(trace, reloadSettings()))) ?? latest;
    return latest;
  };
}
