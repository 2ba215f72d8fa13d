import {
  type BackupChange,
  type BackupRecord,
  type BackupSummary,
  formatName,
  isoTime,
  type Method,
  messageOf,
  placeName,
  type ResourceRef,
} from "@bqbm/core";
import { byTable, makeDue, Repository } from "@bqbm/repository";
import pLimit from "p-limit";
import { pMapIterable } from "p-map";
import { type AuditContext, CALLS_AT_ONCE } from "../audit-context.ts";
import { findUncatalogued, type Uncatalogued } from "../import/discover.ts";
import { type Inspection, Inspector } from "./inspect.ts";
import { isGone, isWhole, OUTCOMES, type Outcome } from "./integrity.ts";
import { newestByMethod } from "./sample.ts";

export interface VerifyOptions {
  scope?: ResourceRef;
  /** Check only each table's newest backup by each method. */
  newest?: boolean;
  /** Mark nothing, seal nothing, and make no table due. */
  dryRun?: boolean;
  /** Called for each table that has whole backups, with those, oldest first. */
  onWhole?(backups: BackupSummary[]): void;
  onProgress?(backups: number): void;
}

export interface Finding {
  table: string;
  method: Method;
  instant: string;
  id: string;
  place: string;
  /** `foundAgain`: it had been marked lost, and is whole. */
  outcome: Outcome | "foundAgain";
  reason: string;
  /** False for what needs nobody's attention, such as a loss that is known and has been made up for. */
  isProblem: boolean;
  /** It was the table's last backup, so the next run takes another. */
  isDueAgain: boolean;
}

export interface VerifyReport {
  at: string;
  ok: boolean;
  tables: number;
  counts: Record<Outcome, number>;
  findings: Finding[];
  /** The addresses of records that cannot be read, so that their backups can be neither checked nor restored. */
  damagedRecords: string[];
  /** Backups in storage that the catalog lacks. They are looked for when there is no scope. */
  uncatalogued: Uncatalogued[];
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
  const inspector = new Inspector(context);
  const states = settings && new Repository(cloud, settings, now).states;
  const known = new Set<string>();

  const check = async (backup: BackupSummary, isNewest: boolean): Promise<Checked[]> => {
    const inspection = backup.lost?.isPruned ? undefined : await inspector.inspect(backup);
    if (!inspection || options.dryRun) return inspection ? [{ backup, inspection, isDueAgain: false }] : [];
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
  const checkTable = async (backups: BackupSummary[]): Promise<Checked[]> => {
    if (!options.scope) for (const { id } of backups) known.add(id);
    const newest = new Set(newestByMethod(backups));
    const chosen = backups.filter((backup) => !options.newest || newest.has(backup));
    return (await Promise.all(chosen.map((backup) => limit(check, backup, newest.has(backup))))).flat();
  };

  const counts = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as VerifyReport["counts"];
  const findings: Finding[] = [];
  let [tables, backups] = [0, 0];
  const damagedRecords: string[] = [];
  const listed = catalog.list(options.scope, ({ uri }) => damagedRecords.push(uri));
  const each = pMapIterable(byTable(listed), checkTable, { concurrency: CALLS_AT_ONCE * 4 });
  for await (const checked of each) {
    tables++;
    backups += checked.length;
    for (const { inspection } of checked) counts[inspection.outcome]++;
    findings.push(...findingsOf(checked));
    const whole = checked.filter(({ inspection }) => isWhole(inspection)).map(({ backup }) => backup);
    if (whole.length > 0) options.onWhole?.(whole);
    options.onProgress?.(backups);
  }
  const uncatalogued = options.scope || options.newest ? [] : await findUncatalogued(context, known);
  // Finding nothing, or nothing but expired backups, proves nothing.
  const ok =
    counts.whole + counts.strayFiles > 0 && damagedRecords.length === 0 && !findings.some(({ isProblem }) => isProblem);
  return { at, ok, tables, counts, findings, damagedRecords, uncatalogued };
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
    isGone(found) ? { lost: record.lost ?? { at: isoTime(now()), cause: reason } } : { seal: toSeal, lost: undefined };
  const record = await catalog.update(backup, change);
  return record !== undefined && !record.lost?.isPruned;
}

/** A loss is a problem when it is new, and for as long as no later backup by its method is whole. */
function findingsOf(checked: Checked[]): Finding[] {
  const lastWhole = new Map(
    checked.flatMap(({ backup, inspection }, index) =>
      isWhole(inspection) ? [[backup.place.method, index] as const] : [],
    ),
  );
  return checked.flatMap(({ backup, inspection, isDueAgain }, index): Finding[] => {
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
      },
    ];
  });
}
