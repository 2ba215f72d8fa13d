import {
  CloudError,
  type DatasetRef,
  datasetName,
  type Grantable,
  type GrantsFacts,
  type GrantsRound,
  isoTime,
  type ObjectGrants,
  planGrants,
  roundAfter,
  type Trace,
  type Unread,
} from "@bqbm/core";
import { type BigQueryRest, DefinitionsReader, type WhenRoom } from "@bqbm/gcp";

const BATCH = 20;
/** How many objects of one step may have their turn early: so small estates are read in full, and large ones cheaply. */
const SPARE = { scheduled: 25, firstOrForced: 500 };
const TELL_EVERY = 1000;

export interface GrantsRead {
  /** Also of the objects that have none. */
  grants: ObjectGrants[];
  unread: Unread[];
  round: GrantsRound;
}

/** Reads grants on behalf of one step. What time or the quota does not allow waits for the next capture. */
export class GrantsReader {
  private spent = 0;

  constructor(
    private readonly rest: BigQueryRest,
    private readonly whenRoom: WhenRoom,
    private readonly trace: Trace,
    private readonly hasTime: () => boolean,
  ) {}

  async read(dataset: DatasetRef, given: Omit<GrantsFacts, "spare">): Promise<GrantsRead> {
    const allowed = !given.round || given.isForced ? SPARE.firstOrForced : SPARE.scheduled;
    const { turns, urgent } = planGrants({ ...given, spare: Math.max(allowed - this.spent, 0) });
    this.spent += turns.length;
    const wanted = [...turns, ...urgent];
    const reader = new DefinitionsReader(this.rest, dataset, this.whenRoom);
    const grants: ObjectGrants[] = [];
    let done = 0;
    // The first batch is always read, so that every capture gets somewhere.
    while (done < wanted.length && (done === 0 || this.hasTime())) {
      const batch: Grantable[] = wanted.slice(done, done + BATCH);
      const found = await reader.grants(batch).catch(unlessOverQuota);
      if (!found) break;
      grants.push(...found);
      done += batch.length;
      if (done % TELL_EVERY === 0)
        this.trace.definitions(`Read the grants on ${done} objects of ${datasetName(dataset)}`);
    }
    const { unread } = reader;
    // A turn that was refused has not been taken.
    const taken = reader.isUnread("tableGrants") ? [] : turns.slice(0, done);
    const isBehind = taken.length < turns.length;
    const at = isBehind && given.round ? given.round.at : isoTime(given.runTime);
    return { grants, unread, round: roundAfter(given, taken, at) };
  }
}

/** Other instances, and other runs, share the quota. */
function unlessOverQuota(error: unknown): undefined {
  const isOver =
    error instanceof CloudError && (error.status === 429 || /^(quota|rateLimit)Exceeded$/.test(error.reason));
  if (!isOver) throw error;
  return undefined;
}
