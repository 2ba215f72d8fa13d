import { setImmediate as endOfTurn } from "node:timers/promises";

export interface Page<T> {
  items: T[];
  nextPageToken?: string;
}

export const PAGE_SIZE = 1000;

/** Follows every page token, holding one page at a time. */
export async function* eachItem<T>(list: (pageToken?: string) => Promise<Page<T>>): AsyncGenerator<T> {
  let pageToken: string | undefined;
  do {
    const page = await list(pageToken);
    yield* page.items;
    pageToken = page.nextPageToken;
  } while (pageToken);
}

/** As `eachItem`, for a caller that goes to the end: the next page is on its way while it works through this one. */
export function eachItemAhead<T>(list: (pageToken?: string) => Promise<Page<T>>): AsyncGenerator<T> {
  let next: Promise<Page<T>> | undefined;
  return eachItem(async () => {
    const page = await (next ?? list());
    next = page.nextPageToken ? list(page.nextPageToken) : undefined;
    // Its failure is thrown when its turn comes.
    next?.catch(() => undefined);
    // The request leaves only when the event loop turns.
    await endOfTurn();
    return page;
  });
}

export async function allItems<T>(list: (pageToken?: string) => Promise<Page<T>>): Promise<T[]> {
  const items: T[] = [];
  for await (const item of eachItem(list)) items.push(item);
  return items;
}
