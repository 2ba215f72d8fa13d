import type { Trace } from "@bqbm/core";
import { isPermanent } from "@bqbm/core";
import { promise as workQueue } from "fastq";
import type { Lister } from "./listing.ts";
import { entityOf, type Task } from "./tasks.ts";

/** Listings at once. At a quarter of a second each, this stays under BigQuery's 100 requests a second. */
const CONCURRENCY = 24;
/** Deliveries in which one page may fail for a transient reason before its scope is reported. */
const MAX_TRIES = 4;

/**
 * Works through the tasks and all that they find, newest first, so that few are waiting however large the estate is.
 * A listing that fails does not stop the others.
 * @returns The tasks that are left for another delivery.
 */
export async function walk(tasks: Task[], lister: Lister, trace: Trace, hasTime: () => boolean): Promise<Task[]> {
  const remaining: Task[] = [];
  let started = 0;
  const queue = workQueue(async (task: Task): Promise<void> => {
    // The first task always runs, so that every delivery gets somewhere.
    if (started++ > 0 && !hasTime()) {
      remaining.push(task);
      return;
    }
    const failures = (task.failures ?? 0) + 1;
    try {
      const found = await lister.perform(task, failures >= MAX_TRIES);
      // Idle workers would begin with the last, and so work against the order of the stored files' listings.
      queue.pause();
      for (const each of found.reverse()) queue.unshift(each);
      queue.resume();
    } catch (error) {
      if (isPermanent(error) || failures >= MAX_TRIES) trace.notListed(entityOf(task), error);
      else remaining.push({ ...task, failures });
    }
  }, CONCURRENCY);
  lister.definitions.expect(tasks);
  for (const task of tasks) queue.push(task);
  if (tasks.length > 0) await queue.drained();
  return remaining;
}
