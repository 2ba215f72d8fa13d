// What upkeep notes each day, since state and losses tell only of the present.
import { formatGcsUri, isoTime, isoTimeSchema } from "@bqbm/core";
import { ABSENT, allItems } from "@bqbm/gcp";
import { type DocumentType, parseDocument, type RepositoryContext, unlessNewer } from "@bqbm/repository";
import pMap from "p-map";
import { z } from "zod";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import type { StatusReport } from "../status/report.ts";
import { lossEventSchema } from "./losses.ts";

const ROOT = "upkeep/history/";
const MAX_NAMED_FAILURES = 500;
const MAX_REASON_LENGTH = 400;

const coverageSchema = z.object({
  at: isoTimeSchema,
  protected: z.number().int(),
  unprotected: z.number().int(),
  /** Datasets whose views, routines and access were not backed up. */
  unprotectedDefinitions: z.number().int(),
  /** Folders, projects and datasets that could not be looked into. */
  unlisted: z.number().int(),
  openLosses: z.number().int(),
  /** Of each table's newest backup by each method, the one that lay furthest back. */
  worstRecoveryPoint: z.object({ table: z.string(), method: z.string(), instant: isoTimeSchema }).optional(),
  /** Absent where no vault is set, or no sync has been complete. */
  vaultLagSeconds: z.number().optional(),
});
export type DailyCoverage = z.infer<typeof coverageSchema>;

const daySchema = z.object({
  coverage: coverageSchema,
  /** The first few of `failureCount`, by name. */
  failures: z.array(z.object({ name: z.string(), status: z.string(), reason: z.string() })),
  failureCount: z.number().int(),
  /** The status of each table or dataset that the day before named as a failure. One that is no longer seen has none. */
  sequels: z.array(z.object({ name: z.string(), status: z.string() })).optional(),
  /** Those that have begun or ended since the day before, and the key and status of all that were on record. */
  losses: z.array(lossEventSchema),
  knownLosses: z.array(z.string()),
  /** A digest of each of Terraform's variables. */
  variables: z.record(z.string(), z.string()).optional(),
});
export type Day = z.infer<typeof daySchema>;
const DAY: DocumentType<Day> = { name: "day of history", version: 1, schema: daySchema };

const FAILURES = new Set(["failing", "neverBackedUp", "expired", "overdue"]);

export function dayOf(status: StatusReport, dayBefore: Day | undefined): Day {
  const { at, counts, unprotected, unlisted, losses, oldestRecoveryPoint, tables, definitions } = status;
  const failures = [
    ...unlisted.map(({ scope, reason }) => ({ table: scope, status: "unlisted", reason })),
    ...tables.filter((table) => FAILURES.has(table.status)),
    ...definitions.datasets.flatMap((each) => (FAILURES.has(each.status) ? { ...each, table: each.dataset } : [])),
  ];
  const exposedDatasets = [
    ...definitions.datasets.slice(0, definitions.unprotected).map(({ dataset }) => dataset),
    ...tables.flatMap(({ table, kind, status }) =>
      kind && (FAILURES.has(status) || status === "erased") ? table.slice(0, table.lastIndexOf(".")) : [],
    ),
  ];
  const hadFailed = new Set(dayBefore?.failures.map(({ name }) => name));
  const sequelOf = (name: string, status: string): Day["sequels"] & {} =>
    hadFailed.has(name) ? [{ name, status }] : [];
  return {
    coverage: {
      at,
      protected: counts.protected,
      // `status` forgives these until the next run, but they have no backup.
      unprotected: unprotected + counts.erased,
      unprotectedDefinitions: new Set(exposedDatasets).size,
      unlisted: unlisted.length,
      openLosses: losses.length,
      worstRecoveryPoint: oldestRecoveryPoint,
      vaultLagSeconds: status.vault?.lagSeconds,
    },
    failures: failures
      .slice(0, MAX_NAMED_FAILURES)
      .map(({ table, status, reason }) => ({ name: table, status, reason: reason.slice(0, MAX_REASON_LENGTH) })),
    failureCount: failures.length,
    sequels: [
      ...tables.flatMap(({ table, status }) => sequelOf(table, status)),
      ...definitions.datasets.flatMap(({ dataset, status }) => sequelOf(dataset, status)),
    ],
    losses: [],
    knownLosses: [],
  };
}

export async function storeDay({ cloud, settings }: RepositoryContext, day: Day): Promise<void> {
  const location = { bucket: settings.buckets.catalog, path: `${ROOT}${day.coverage.at}.json` };
  await cloud.storage.writeJson(location, JSON.stringify({ formatVersion: DAY.version, ...day }), ABSENT);
}

/** Oldest first. @param last Reads only so many, from the end. */
export async function readDays(
  { cloud: { storage }, settings }: RepositoryContext,
  { since = 0, last }: { since?: number; last?: number },
  onGap: (message: string) => void,
): Promise<Day[]> {
  const bucket = settings.buckets.catalog;
  const startOffset = ROOT + isoTime(since);
  const objects = await allItems((pageToken) => storage.list({ bucket, path: ROOT }, { startOffset, pageToken }));
  const read = async (path: string): Promise<Day[]> => {
    const uri = formatGcsUri({ bucket, path });
    const text = (await storage.read({ bucket, path }))?.bytes ?? "";
    const day = await unlessNewer(() => parseDocument(DAY, text, uri) ?? void onGap(`${uri} is damaged.`), onGap);
    return day ? [day] : [];
  };
  return (
    await pMap(objects.slice(-(last ?? objects.length)), ({ name }) => read(name), { concurrency: CALLS_AT_ONCE })
  ).flat();
}

export interface FailureEpisode {
  name: string;
  /** As it last was. */
  status: string;
  reason: string;
  firstSeen: string;
  lastSeen: string;
  /** The first look that no longer found it. Absent while it goes on. */
  endedBy?: string;
  /** Its status then, such as `protected` or `sourceDeleted`. Absent if that look did not see it, as when it has left the scope. */
  endedAs?: string;
}

/** Joins the days on which a table stayed unprotected. A day that does not name all its failures ends none. */
export function failureEpisodes(days: Day[]): FailureEpisode[] {
  const episodes: FailureEpisode[] = [];
  const open = new Map<string, FailureEpisode>();
  for (const { coverage, failures, failureCount, sequels } of days) {
    const { at } = coverage;
    for (const failure of failures) {
      const episode = open.get(failure.name) ?? { ...failure, firstSeen: at, lastSeen: at };
      if (!open.has(failure.name)) episodes.push(episode);
      open.set(failure.name, Object.assign(episode, failure, { lastSeen: at }));
    }
    const unlisted = failures.filter(({ status }) => status === "unlisted");
    for (const [name, episode] of open) {
      const isUnseen = failureCount > failures.length || unlisted.some((scope) => name.startsWith(`${scope.name}.`));
      if (episode.lastSeen === at || isUnseen) continue;
      episode.endedBy = at;
      episode.endedAs = sequels?.find((sequel) => sequel.name === name)?.status;
      open.delete(name);
    }
  }
  return episodes;
}
