import { HOUR_MS, messageOf } from "@bqbm/core";
import type { Emulator } from "@bqbm/emulator";
import { upkeepLines } from "@bqbm/operations/reports/upkeep";
import { openSession, withCloud } from "@bqbm/operations/session";
import { runUpkeep } from "@bqbm/recovery";

/** Does what Terraform's upkeep job does: every hour of the emulator's clock, upkeep if it is due. @returns What stops it. */
export function scheduleUpkeep({ clock, address }: Emulator, onLines: (lines: string[]) => void): () => Promise<void> {
  const stopping = new AbortController();
  const upkeep = (): Promise<string[]> =>
    withCloud({ emulator: address }, async (cloud) => {
      const session = await openSession({ ...cloud, now: () => clock.now() });
      return upkeepLines(await runUpkeep(session, { signal: stopping.signal }));
    });
  let work = Promise.resolve();
  let isWaiting = false;
  const tick = (): void => {
    cancel = clock.schedule(clock.now() + HOUR_MS, tick);
    // The hours that one move of the clock passes count as one.
    if (isWaiting) return;
    isWaiting = true;
    work = work.then(async () => {
      isWaiting = false;
      onLines(await upkeep().catch((error: unknown) => [`Upkeep FAILED. ${messageOf(error)}`]));
    });
  };
  let cancel = clock.schedule(clock.now() + HOUR_MS, tick);
  return () => {
    cancel();
    stopping.abort();
    return work;
  };
}
