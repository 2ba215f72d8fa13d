import DataLoader from "dataloader";
import type { Engine } from "./engine.ts";

/**
 * Handles together what comes under one key within a second: Cloud Storage takes no more writes than that for one
 * object. Each call ends, or fails, with its batch.
 */
export function gatherer<Item>(
  { cloud }: Engine,
  handle: (items: [Item, ...Item[]]) => Promise<void>,
): (key: string, item: Item) => Promise<void> {
  const gathering = new Map<string, DataLoader<Item, void>>();
  return (key, item) => {
    const flush = async (items: readonly Item[]): Promise<undefined[]> => {
      gathering.delete(key);
      await handle([item, ...items.slice(1)]);
      return items.map(() => undefined);
    };
    const batch =
      gathering.get(key) ??
      new DataLoader(flush, {
        cache: false,
        batchScheduleFn: (start) => setTimeout(start, cloud.connection.timing.pauseMs * 2.5),
      });
    gathering.set(key, batch);
    return batch.load(item);
  };
}
