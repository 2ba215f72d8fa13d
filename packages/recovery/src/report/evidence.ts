import { formatGcsUri, isoTime, isoTimeSchema, methodSchema } from "@bqbm/core";
import { allItems } from "@bqbm/gcp";
import {
  type AuditEntry,
  type DocumentType,
  parseDocument,
  type RepositoryContext,
  unlessNewer,
  type VaultState,
} from "@bqbm/repository";
import pMap from "p-map";
import { z } from "zod";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { Journal } from "../restore/journal.ts";
import { protectionStatus } from "../status/status.ts";
import { type StorageCost, storageCost } from "./cost.ts";
import { type DailyCoverage, type Day, dayOf, type FailureEpisode, failureEpisodes, readDays } from "./history.ts";
import { type LossEvent, mergeLosses, recordedLosses } from "./losses.ts";
import { LIST_PRICES, type Prices, usdOfFiles } from "./prices.ts";
import { restoreEntry } from "./restores.ts";

const LISTED_ITEMS = 10;

const drillSchema = z.object({
  at: isoTimeSchema,
  ok: z.boolean(),
  results: z.array(
    z.object({
      table: z.string(),
      method: methodSchema,
      instant: z.string(),
      result: z.string(),
      reason: z.string(),
      rows: z.string().optional(),
      restoreSeconds: z.number().optional(),
    }),
  ),
});
export type PastDrill = z.infer<typeof drillSchema>;
const DRILL: DocumentType<PastDrill> = { name: "drill report", version: 1, schema: drillSchema };

/** All that a report says. Lists are oldest first. */
export interface Evidence {
  project: string;
  since: string;
  at: string;
  now: DailyCoverage;
  /** One for each upkeep in the period, and `now`. */
  coverage: DailyCoverage[];
  failures: FailureEpisode[];
  /** The most failures on any one day that were counted, but not named. */
  unnamedFailures: number;
  /** Those that were open at any time in the period. */
  losses: LossEvent[];
  drills: PastDrill[];
  records: AuditEntry[];
  /** Absent where none is set. Its cost is not part of `cost`. */
  vault?: VaultState & { usdPerMonth?: number };
  cost: StorageCost;
  /** What could not be read, and so is missing here. */
  gaps: string[];
}

/** Gathers the facts of a period that ends now. It stores nothing. */
export async function gatherEvidence(
  context: RepositoryContext,
  options: { since: number; prices?: Prices; signal?: AbortSignal },
): Promise<Evidence> {
  const gaps = new Set<string>();
  const onGap = (message: string): void => void gaps.add(message);
  const [since, prices] = [isoTime(options.since), options.prices ?? LIST_PRICES];
  const past = await readDays(context, options, onGap);
  const [{ today, unnoticed, vault }, recorded, drills, records, cost] = await Promise.all([
    lookNow(context, past.at(-1), options.signal),
    recordedLosses(context),
    drillsSince(context, since, onGap),
    recordsSince(context, since, onGap),
    storageCost(context, prices, onGap, options.signal),
  ]);
  const days = [...past, today];
  const open = new Set(recorded.flatMap(({ name, status }) => (status === "open" ? name : [])));
  const present = [...recorded, ...unnoticed.filter(({ name }) => !open.has(name))];
  const losses = mergeLosses(
    past.flatMap((day) => day.losses),
    present,
    today.coverage.at,
  ).filter(({ status, noticedAt, endedAt = noticedAt }) => status === "open" || endedAt >= since);
  return {
    project: context.settings.project,
    since,
    at: today.coverage.at,
    now: today.coverage,
    coverage: days.map(({ coverage }) => coverage),
    failures: failureEpisodes(days),
    unnamedFailures: Math.max(...days.map(({ failures, failureCount }) => failureCount - failures.length)),
    losses,
    drills,
    records,
    vault: vault && {
      ...vault,
      usdPerMonth: vault.lastSync && usdOfFiles(prices, vault.lastSync.bytes, vault.lastSync.storageClass),
    },
    cost,
    gaps: [...gaps],
  };
}

/** `status` also finds the losses that no run has stored yet. */
async function lookNow(
  context: RepositoryContext,
  dayBefore: Day | undefined,
  signal?: AbortSignal,
): Promise<{ today: Day; unnoticed: LossEvent[]; vault?: VaultState }> {
  const status = await protectionStatus(context, { all: true, isBrief: true, signal });
  const unnoticed = status.losses.map(({ scope, kind, noticedAt, until, what }): LossEvent => {
    return { key: `${kind} ${scope}`, name: scope, kind, status: "open", noticedAt, until, story: what };
  });
  return { today: dayOf(status, dayBefore), unnoticed, vault: status.vault };
}

async function drillsSince(
  { cloud: { storage }, settings }: RepositoryContext,
  since: string,
  onGap: (message: string) => void,
): Promise<PastDrill[]> {
  const bucket = settings.buckets.catalog;
  const startOffset = `drills/${since.replaceAll(":", "")}`;
  const objects = await allItems((pageToken) => storage.list({ bucket, path: "drills/" }, { startOffset, pageToken }));
  const read = async (path: string): Promise<PastDrill[]> => {
    const uri = formatGcsUri({ bucket, path });
    const text = (await storage.read({ bucket, path }))?.bytes ?? "";
    const drill = await unlessNewer(() => parseDocument(DRILL, text, uri) ?? void onGap(`${uri} is damaged.`), onGap);
    return drill ? [drill] : [];
  };
  return (await pMap(objects, ({ name }) => read(name), { concurrency: CALLS_AT_ONCE })).flat();
}

async function recordsSince(
  context: RepositoryContext,
  since: string,
  onGap: (message: string) => void,
): Promise<AuditEntry[]> {
  const heads = (await Journal.heads(context, onGap)).filter(({ createdAt }) => createdAt >= since);
  const restores = await pMap(heads, (head) => restoreEntry(context, head), { concurrency: 4 });
  const logged = (await context.repository.audit.list(undefined, onGap)).filter(({ at }) => at >= since);
  return [...new Map([...logged, ...restores].map((entry) => [entry.id, entry])).values()]
    .map((entry) => ({ ...entry, items: entry.items.slice(0, LISTED_ITEMS) }))
    .sort((a, b) => a.at.localeCompare(b.at));
}
