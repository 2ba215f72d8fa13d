import { setImmediate as endOfTurn } from "node:timers/promises";
import type { GcsPath } from "@bqbm/core";
import type { ListedObject, StorageApi } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import { metadataOf } from "./documents.ts";

/** Room for the state of over 100,000 tables, since Pub/Sub may deliver a backlog in any order. */
const MAX_CACHED_BYTES = 150_000_000;
/** Enough for names that come roughly in order. */
export const IN_ORDER_BYTES = 24_000_000;
/** What an object takes besides its name and metadata. */
const OBJECT_BYTES = 250;
/** Keeps the stretches few enough to search one by one. */
const MAX_STRETCHES = 1000;
/** A page costs about as much as this many single reads. */
const LOOKUPS_PER_PAGE = 20;
const FREE_PAGES = 50;
/** Once a page has given this many answers, the next will most likely be needed too. */
const ANSWERS_BEFORE_READING_AHEAD = 400;

/** A stretch of names in which every object is known. `last` is undefined when it runs to the end. */
interface Stretch {
  first: string;
  last: string | undefined;
  objects: Map<string, ListedObject>;
  answers: number;
}

/** Compares as Cloud Storage orders: by UTF-8 bytes. */
const sortKey = (name: string): string =>
  Buffer.byteLength(name) === name.length ? name : Buffer.from(name).toString("latin1");
const nameOf = (key: string): string => Buffer.from(key, "latin1").toString();

const bytesOf = (object: ListedObject): number => OBJECT_BYTES + object.name.length + (metadataOf(object)?.length ?? 0);

/**
 * Answers "what is stored at this name?" from pages of a listing, fetched as they are needed.
 * Its memory is bounded, and it stops listing when names come in an order that makes pages a waste.
 */
export class Listing {
  private readonly stretches: LRUCache<string, Stretch>;
  /** The one that gave the last answer, and most likely has the next. */
  private latest: Stretch | undefined;
  private fetching: Promise<void> | undefined;
  /** A request leaves only when the event loop turns, which answers from memory would put off until they run out. */
  private sending: Promise<void> | undefined;
  private lookups = 0;
  private pages = 0;

  constructor(
    private readonly storage: StorageApi,
    private readonly prefix: GcsPath,
    maxBytes: number = MAX_CACHED_BYTES,
  ) {
    this.stretches = new LRUCache<string, Stretch>({
      max: MAX_STRETCHES,
      maxSize: maxBytes,
      sizeCalculation: ({ objects }) => [...objects.values()].reduce((bytes, object) => bytes + bytesOf(object), 1),
    });
  }

  /**
   * @param group The folder of the name's close neighbours. A page starts there if it can.
   * @returns null when there is no such object, and undefined when the caller has to read for itself.
   */
  async find(name: string, group: string): Promise<ListedObject | null | undefined> {
    this.lookups++;
    const key = sortKey(name);
    for (let ownPages = 0; ; ) {
      const stretch = this.covering(key);
      if (stretch) {
        if (++stretch.answers === ANSWERS_BEFORE_READING_AHEAD) this.readAhead(stretch);
        if (this.sending) await this.sending;
        return stretch.objects.get(name) ?? null;
      }
      if (!this.fetching) {
        if (ownPages === 2 || this.pages >= FREE_PAGES + this.lookups / LOOKUPS_PER_PAGE) return undefined;
        this.begin(this.startOfPage(name, group, ownPages++ === 0));
      }
      // One page at a time, since the one on its way most likely holds this name too.
      await this.fetching;
    }
  }

  private readAhead({ last }: Stretch): void {
    if (last === undefined || this.fetching || this.covering(`${last}\0`)) return;
    this.begin(nameOf(last));
    this.sending = endOfTurn().then(() => {
      this.sending = undefined;
    });
  }

  private begin(startOffset: string): void {
    this.fetching = this.fetch(startOffset).finally(() => {
      this.fetching = undefined;
    });
    // A failure concerns only those who wait for this page, and there may be none.
    this.fetching.catch(() => undefined);
  }

  private covering(key: string): Stretch | undefined {
    const covers = ({ first, last }: Stretch): boolean => first <= key && (last === undefined || key <= last);
    if (!this.latest || !covers(this.latest)) this.latest = this.stretches.find(covers);
    return this.latest;
  }

  /** First try where the known names below this one end, since names tend to come in order, but only roughly. */
  private startOfPage(name: string, group: string, isFirstTry: boolean): string {
    if (!isFirstTry) return name;
    const key = sortKey(name);
    let start = sortKey(group);
    for (const { last } of this.stretches.values()) {
      if (last !== undefined && last > start && last < key) start = last;
    }
    return nameOf(start);
  }

  private async fetch(startOffset: string): Promise<void> {
    this.pages++;
    const { items, nextPageToken } = await this.storage.list(this.prefix, { startOffset });
    const lastName = items.at(-1)?.name;
    if (nextPageToken && lastName === undefined) return;
    const first = sortKey(startOffset);
    let last = nextPageToken && lastName ? sortKey(lastName) : undefined;
    // What a later stretch holds already is not kept twice.
    for (const other of this.stretches.values()) {
      if (other.first > first && (last === undefined || other.first < last)) last = other.first;
    }
    const kept = items.filter(({ name }) => last === undefined || sortKey(name) <= last);
    this.stretches.set(first, {
      first,
      last,
      answers: 0,
      objects: new Map(kept.map((object) => [object.name, object])),
    });
  }
}
