import {
  type BackupChange,
  type BackupRecord,
  type BackupSummary,
  formatName,
  isoTime,
  type Method,
  messageOf,
  type NameScope,
  placeName,
} from "@bqbm/core";
import { byTable, makeDue, Repository, VaultCatalog } from "@bqbm/repository";
import pLimit from "p-limit";
import { pMapIterable } from "p-map";
import { type AuditContext, CALLS_AT_ONCE } from "../audit-context.ts";
import { type DefinitionsChoice, type DefinitionsVerification, verifyDefinitions } from "../definitions/verify.ts";
import { isEmptiedByErasure, readErasures } from "../erase/erasures.ts";
import { findUncatalogued, type Uncatalogued } from "../import/discover.ts";
import { type Inspection, Inspector } from "./inspect.ts";
import { type IntegrityOutcome, isGone, isWhole, OUTCOMES } from "./integrity.ts";
import { newestByMethod } from "./sample.ts";
import { SnapshotListings } from "./snapshot-listings.ts";

/** Whole tables are checked together until they have this many backups, so that their exports share listings. */
const BATCH_SIZE = 1000;
const BATCHES_AT_ONCE = 4;

export interface VerifyOptions extends Pick<DefinitionsChoice, "rereads"> {
  scope?: NameScope;
  /** Check only each table's newest backup by each method. */
  newest?: boolean;
  /** With `newest`: further backups to check. */
  also?(backup: BackupSummary): boolean;
  /** Take a snapshot for whole if its dataset's listing shows it, without comparing its instant and rows. */
  trustsListings?: boolean;
  /** Mark nothing, seal nothing, and make no table due. */
  dryRun?: boolean;
  /** Called for each table that has backups whole in storage, with those, oldest first. */
  onWhole?(backups: BackupSummary[]): void;
  onProgress?(backups: number): void;
}

export interface BackupFinding {
  table: string;
  method: Method;
  instant: string;
  id: string;
  place: string;
  /** `foundAgain`: it had been marked lost, and is whole. */
  outcome: IntegrityOutcome | "foundAgain";
  reason: string;
  /** False for what needs nobody's attention, such as a loss that is known and has been made up for. */
  isProblem: boolean;
  /** It was the table's last backup, so the next run takes another. */
  isDueAgain: boolean;
  /** When it was marked lost, if that was before this verify. */
  lostAt?: string;
}

export interface VerifyReport {
  at: string;
  ok: boolean;
  /** There is no backup in the scope, because they have been erased. */
  isErased?: boolean;
  tables: number;
  /** Those that `tables` leaves out, since all their copies in the vault are marked as erased. */
  erasedTables: number;
  counts: Record<IntegrityOutcome, number>;
  findings: BackupFinding[];
  /** The addresses of records that cannot be read, so that their backups can be neither checked nor restored. */
  damagedRecords: string[];
  /** A sentence on each record of an erasure that cannot be read. They are looked for when there is no scope. */
  unreadableErasures: string[];
  /** Backups in storage that the catalog lacks. They are looked for when there is no scope. */
  uncatalogued: Uncatalogued[];
  definitions: DefinitionsVerification;
}

interface Checked {
  backup: BackupSummary;
  inspection: Inspection;
  isDueAgain: boolean;
}

/** Checks that each catalogued backup exists and is whole, and brings its record and its table's state in line. */
export async function verifyBackups(context: AuditContext, options: VerifyOptions = {}): Promise<VerifyReport> {
  const { cloud, catalog, settings, now } = context;
  const at = isoTime(now());
  const inspector = new Inspector(context, options.trustsListings ? new SnapshotListings(cloud.tables) : undefined);
  const states = settings && new Repository(cloud, settings, now).states;
  const isVault = catalog instanceof VaultCatalog;
  const known = new Set<string>();

  const check = async (backup: BackupSummary, isNewest: boolean, seen?: Inspection): Promise<Checked[]> => {
    if (!seen) return [];
    const { lost } = backup;
    const inspection: Inspection =
      lost?.isUnrestorable && isWhole(seen) ? { outcome: "lost", reason: lost.cause, isIntact: true } : seen;
    if (options.dryRun || isVault) return [{ backup, inspection, isDueAgain: false }];
    try {
      if (!(await updateRecord(context, backup, inspection))) return [];
      // Also for a loss that is known: the verify that marked it may have died before this step.
      const mayBeLast = isGone(inspection) && (isNewest || !backup.lost);
      return [{ backup, inspection, isDueAgain: !!states && mayBeLast && (await makeDue(states, backup)) }];
    } catch (error) {
      const reason = `${inspection.reason ?? "It is whole."} That could not be recorded: ${messageOf(error)}`;
      return [
        { backup, inspection: { outcome: isGone(inspection) ? "lost" : "unchecked", reason }, isDueAgain: false },
      ];
    }
  };
  const limit = pLimit(CALLS_AT_ONCE);
  const checkTables = async (tables: BackupSummary[][]): Promise<Checked[][]> => {
    if (!options.scope && !options.newest) for (const { id } of tables.flat()) known.add(id);
    const newest = new Set(tables.flatMap(newestByMethod));
    const isChosen = (backup: BackupSummary): boolean =>
      !backup.lost?.isPruned && (!options.newest || newest.has(backup) || options.also?.(backup) === true);
    const seen = await inspector.inspectAll(tables.flat().filter(isChosen));
    const checkOne = (backup: BackupSummary): Promise<Checked[]> =>
      limit(check, backup, newest.has(backup), seen.get(backup));
    return Promise.all(
      tables.map(async (backups) => (await Promise.all(backups.filter(isChosen).map(checkOne))).flat()),
    );
  };

  const counts = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as VerifyReport["counts"];
  const findings: BackupFinding[] = [];
  let [tables, erasedTables, backups] = [0, 0, 0];
  const damagedRecords: string[] = [];
  const listed = catalog.list(options.scope, ({ uri }) => damagedRecords.push(uri));
  for await (const batch of pMapIterable(inBatches(byTable(listed)), checkTables, { concurrency: BATCHES_AT_ONCE })) {
    for (const checked of batch) {
      if (checked.length > 0) tables++;
      else if (isVault) erasedTables++;
      backups += checked.length;
      for (const { inspection } of checked) counts[inspection.outcome]++;
      findings.push(...findingsOf(checked));
      const whole = checked.filter(({ inspection }) => isWhole(inspection) || inspection.isIntact);
      if (whole.length > 0) options.onWhole?.(whole.map(({ backup }) => backup));
    }
    options.onProgress?.(backups);
  }
  const uncatalogued = options.scope || options.newest || isVault ? [] : await findUncatalogued(context, known);
  const definitions = await verifyDefinitions(context, options);
  // Finding nothing, or nothing but expired backups, proves nothing.
  const isProved = tables > 0 ? counts.whole + counts.strayFiles > 0 : definitions.whole > 0;
  const unreadableErasures = options.scope || isVault ? [] : (await readErasures(cloud, catalog.bucket)).unreadable;
  const problems = damagedRecords.length + unreadableErasures.length + definitions.problems.length;
  const isErased =
    (tables === 0 && (erasedTables > 0 || (!isProved && (await isEmptiedByErasure(context, options.scope))))) ||
    undefined;
  const ok = (isProved || isErased === true) && problems === 0 && !findings.some(({ isProblem }) => isProblem);
  return {
    at,
    ok,
    isErased,
    tables,
    erasedTables,
    counts,
    findings,
    damagedRecords,
    unreadableErasures,
    uncatalogued,
    definitions,
  };
}

async function* inBatches(tables: AsyncIterable<BackupSummary[]>): AsyncGenerator<BackupSummary[][]> {
  let [batch, size]: [BackupSummary[][], number] = [[], 0];
  for await (const backups of tables) {
    batch.push(backups);
    size += backups.length;
    if (size < BATCH_SIZE) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** @returns false when the backup has been pruned meanwhile. */
async function updateRecord(
  { catalog, now }: AuditContext,
  backup: BackupSummary,
  found: Inspection,
): Promise<boolean> {
  const { toSeal, reason = "" } = found;
  const isNews = isWhole(found) ? backup.lost || toSeal : isGone(found) && !backup.lost;
  if (!isNews) return true;
  const change = (record: BackupRecord): BackupChange =>
    isGone(found) || record.lost?.isUnrestorable
      ? { lost: record.lost ?? { at: isoTime(now()), cause: reason } }
      : { seal: toSeal, lost: undefined };
  const record = await catalog.update(backup, change);
  return record !== undefined && !record.lost?.isPruned;
}

/** A loss is a problem when it is new, and for as long as no later backup by its method is whole. */
function findingsOf(checked: Checked[]): BackupFinding[] {
  const lastWhole = new Map(
    checked.flatMap(({ backup, inspection }, index) =>
      isWhole(inspection) ? [[backup.place.method, index] as const] : [],
    ),
  );
  return checked.flatMap(({ backup, inspection, isDueAgain }, index): BackupFinding[] => {
    const { source, place, instant, id, lost } = backup;
    const { outcome, reason = "It had been marked lost, and is whole again." } = inspection;
    const isSucceeded = (lastWhole.get(place.method) ?? -1) > index;
    if (outcome === "expired" || (outcome === "whole" && !lost) || (outcome === "agedOut" && !isDueAgain)) return [];
    return [
      {
        table: formatName(source),
        method: place.method,
        instant,
        id,
        place: placeName(place),
        outcome: outcome === "whole" ? "foundAgain" : outcome,
        reason,
        isProblem: outcome === "lost" ? !lost || !isSucceeded : outcome === "unchecked" || outcome === "strayFiles",
        isDueAgain,
        lostAt: lost?.at,
      },
    ];
  });
}
