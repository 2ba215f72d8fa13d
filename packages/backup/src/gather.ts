import DataLoader from "dataloader";
import { LRUCache } from "lru-cache";
import type { Engine } from "./engine.ts";

/**
 * Handles together what comes under one key, at most once a second: Cloud Storage takes no more writes than that for
 * one object. Each call ends, or fails, with its batch.
 * @param isEager A batch that follows no other waits only a quarter of that.
 */
export function gatherer<Item>(
  { cloud }: Engine,
  handle: (items: [Item, ...Item[]]) => Promise<void>,
  { isEager = false }: { isEager?: boolean } = {},
): (key: string, item: Item) => Promise<void> {
  const apartMs = Math.ceil(cloud.connection.timing.pauseMs * 2.5);
  const gathering = new Map<string, DataLoader<Item, void>>();
  const handled = new LRUCache<string, true>({ max: 10_000, ttl: apartMs });
  return (key, item) => {
    const flush = async (items: readonly Item[]): Promise<undefined[]> => {
      gathering.delete(key);
      handled.set(key, true);
      await handle([item, ...items.slice(1)]);
      return items.map(() => undefined);
    };
    const batch =
      gathering.get(key) ??
      new DataLoader(flush, {
        cache: false,
        batchScheduleFn: (start) =>
          setTimeout(start, Math.max(handled.getRemainingTTL(key), isEager ? apartMs / 4 : apartMs)),
      });
    gathering.set(key, batch);
    return batch.load(item);
  };
}
