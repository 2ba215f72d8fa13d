import { MINUTE_MS, runTimeOf } from "@bqbm/core";
import { LRUCache } from "lru-cache";

const MAX_AGE_MS = 30 * MINUTE_MS;
const MAX_KEYS = 20_000;

/**
 * Caches a look-up so that no run gets an answer from before it began. An earlier run shares a later one's answers,
 * so overlapping runs do not push each other out. A failure is not kept.
 */
export function perRun<T>(): (runId: string, key: string, load: () => Promise<T>) => Promise<T> {
  const cache = new LRUCache<string, { runTime: number; answer: Promise<T> }>({ max: MAX_KEYS, ttl: MAX_AGE_MS });
  return (runId, key, load) => {
    const runTime = runTimeOf(runId);
    const cached = cache.get(key);
    if (cached && cached.runTime >= runTime) return cached.answer;
    const entry = { runTime, answer: load() };
    cache.set(key, entry);
    entry.answer.catch(() => cache.peek(key) === entry && cache.delete(key));
    return entry.answer;
  };
}
