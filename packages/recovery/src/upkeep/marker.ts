// One object in the catalog bucket says when upkeep last ran, and who is at it now. Every write of it is conditional.
import { randomUUID } from "node:crypto";
import { formatGcsUri, type GcsPath, HOUR_MS, isoTime, isoTimeSchema, MINUTE_MS } from "@bqbm/core";
import { ABSENT } from "@bqbm/gcp";
import { type DocumentType, formatDocument, parseDocument, type RepositoryContext } from "@bqbm/repository";
import { z } from "zod";
import type { UpkeepRound } from "./task.ts";

/** Under a day, so that a daily run that starts a little early still finds it due. */
const EVERY_MS = 23.5 * HOUR_MS;
/** A process that has not renewed its claim for this long is taken for dead. */
export const LEASE_MS = 15 * MINUTE_MS;

const lastUpkeepSchema = z.object({
  startedAt: isoTimeSchema,
  finishedAt: isoTimeSchema,
  ok: z.boolean(),
  summary: z.string(),
  /** The first few. */
  problems: z.array(z.string()),
});
export type LastUpkeep = z.infer<typeof lastUpkeepSchema>;

const markerSchema = z.object({
  formatVersion: z.literal(1),
  /** How many have finished. */
  rounds: z.number().int(),
  last: lastUpkeepSchema.optional(),
  claim: z.object({ owner: z.string(), startedAt: isoTimeSchema, until: isoTimeSchema }).optional(),
});
type Marker = z.infer<typeof markerSchema>;
const MARKER: DocumentType<Marker> = { name: "record of upkeep", version: 1, schema: markerSchema };

const locationOf = ({ settings }: RepositoryContext): GcsPath => ({
  bucket: settings.buckets.catalog,
  path: "upkeep/marker.json",
});

/** A damaged marker counts as none. */
async function readMarker(context: RepositoryContext): Promise<{ value: Marker; generation: string; text?: Buffer }> {
  const stored = await context.cloud.storage.read(locationOf(context));
  const value = stored && parseDocument(MARKER, stored.bytes, formatGcsUri(locationOf(context)));
  return {
    value: value ?? { formatVersion: 1, rounds: 0 },
    generation: stored?.generation ?? ABSENT,
    text: value && stored?.bytes,
  };
}

export const lastUpkeep = async (context: RepositoryContext): Promise<LastUpkeep | undefined> =>
  (await readMarker(context)).value.last;

/** A claim that has lapsed is a killed upkeep, which is due at once. */
function upkeepState({ last, claim }: Pick<Marker, "last" | "claim">, now: number): "due" | "notDue" | "underWay" {
  if (claim) return Date.parse(claim.until) > now ? "underWay" : "due";
  return last && Math.abs(now - Date.parse(last.startedAt)) < EVERY_MS ? "notDue" : "due";
}

/** The right to do one round. */
export class RoundClaim {
  private readonly owner = randomUUID();

  private constructor(
    private readonly context: RepositoryContext,
    readonly round: UpkeepRound,
  ) {}

  /** @returns Why not, when upkeep is not due or another process has it. That costs one call. */
  static async take(context: RepositoryContext, isForced: boolean): Promise<RoundClaim | "notDue" | "underWay"> {
    const marker = await readMarker(context);
    const state = upkeepState(marker.value, context.now());
    if (state === "underWay" || (state === "notDue" && !isForced)) return state;
    const { rounds, last, claim: killed } = marker.value;
    const claim = new RoundClaim(context, {
      number: rounds,
      startedAt: killed ? Date.parse(killed.startedAt) : Math.floor(context.now()),
      since: last ? Date.parse(last.startedAt) : 0,
    });
    await claim.write(marker, claim.heldFor(LEASE_MS));
    // A write whose reply was lost looks like another's, so the marker decides.
    return (await readMarker(context)).value.claim?.owner === claim.owner ? claim : "underWay";
  }

  /** @param ms 0 gives the round up, for the next process to take. @returns false when another has taken it over. */
  renew(ms: number = LEASE_MS): Promise<boolean> {
    return this.change(this.heldFor(ms));
  }

  async finish(last: LastUpkeep): Promise<void> {
    await this.change({ rounds: this.round.number + 1, last, claim: undefined });
  }

  private heldFor(ms: number): Partial<Marker> {
    return {
      claim: { owner: this.owner, startedAt: isoTime(this.round.startedAt), until: isoTime(this.context.now() + ms) },
    };
  }

  private async change(changes: Partial<Marker>): Promise<boolean> {
    const marker = await readMarker(this.context);
    if (marker.value.claim?.owner !== this.owner) return false;
    await this.write(marker, changes);
    return true;
  }

  private async write(
    { value, generation, text }: Awaited<ReturnType<typeof readMarker>>,
    changes: Partial<Marker>,
  ): Promise<void> {
    const json = formatDocument(MARKER, { ...value, ...changes }, text);
    await this.context.cloud.storage.writeJson(locationOf(this.context), json, generation);
  }
}
