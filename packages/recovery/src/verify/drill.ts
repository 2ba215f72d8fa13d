import { randomBytes } from "node:crypto";
import {
  type BackupRecord,
  type BackupSummary,
  DAY_MS,
  type DatasetRef,
  definitionDifferences,
  formatGcsUri,
  formatLosses,
  formatName,
  importNotes,
  isoTime,
  type Method,
  messageOf,
  Refusal,
  SCRATCH_PREFIX,
  scratchMark,
  tableDefinitionSchema,
} from "@bqbm/core";
import { ABSENT, TableEdits } from "@bqbm/gcp";
import pMap from "p-map";
import type { AuditContext } from "../audit-context.ts";
import { restoreAs } from "../restore/restore-table.ts";
import { differences, fingerprint, heldUntil, sourceAt, type TableChecksum } from "./fingerprint.ts";
import { isFaultOfBackup, noteRestorable } from "./unrestorable.ts";

const TABLES_AT_ONCE = 8;

export interface DrillOptions {
  /** Where the scratch datasets are made, and the jobs run. The host project by default. */
  scratchProject?: string;
  signal?: AbortSignal;
}

interface Judgement {
  /** `notCompared`: it restored, but nothing was left to compare it with. */
  result: "match" | "mismatch" | "failed" | "notCompared";
  reason: string;
  comparedWith?: "source" | Method;
}

export interface DrillResult extends Judgement {
  table: string;
  method: Method;
  instant: string;
  id: string;
  rows?: string;
  restoreSeconds?: number;
  fingerprint?: string;
}

export interface DrillReport {
  formatVersion: 1;
  at: string;
  ok: boolean;
  results: DrillResult[];
  warnings: string[];
  /** Where this report is stored, unless that failed. */
  uri?: string;
}

/** A backup, restored and measured. */
interface Restored {
  record: BackupRecord;
  rows: string;
  restoreSeconds: number;
  print: TableChecksum;
  /** Where it differs from its record's definition. */
  unlikeRecord: string[];
}

/**
 * Restores backups into scratch datasets, compares them, deletes those datasets and stores a report in the catalog.
 * @param sample For each table, the backups to restore. They can vouch for each other when the source cannot.
 */
export async function runDrill(
  context: AuditContext,
  sample: BackupSummary[][],
  options: DrillOptions = {},
): Promise<DrillReport> {
  const { cloud, catalog, now } = context;
  const at = isoTime(now());
  const drill = new Drill(context, options);
  const results = (await pMap(sample, (backups) => drill.drillTable(backups), { concurrency: TABLES_AT_ONCE })).flat();
  const warnings = await drill.cleanUp();
  const ok = warnings.length === 0 && results.every(({ result }) => result === "match" || result === "notCompared");
  const location = { bucket: catalog.bucket, path: `drills/${at.replaceAll(":", "")}_${drill.id}.json` };
  const report: DrillReport = { formatVersion: 1, at, ok, results, warnings };
  return cloud.storage.writeJson(location, JSON.stringify(report), ABSENT).then(
    () => ({ ...report, uri: formatGcsUri(location) }),
    (error: unknown) => ({ ...report, ok: false, warnings: [...warnings, messageOf(error)] }),
  );
}

class Drill {
  readonly id = randomBytes(6).toString("hex");
  private readonly edits: TableEdits;
  private readonly project: string;
  /** One for each location, since a snapshot restores only within its own. */
  private readonly datasets = new Map<string, { ref: DatasetRef; made: Promise<void> }>();

  constructor(
    private readonly context: AuditContext,
    private readonly options: DrillOptions,
  ) {
    this.edits = new TableEdits(context.cloud.bigquery);
    this.project = options.scratchProject ?? context.cloud.connection.project;
  }

  async drillTable(backups: BackupSummary[]): Promise<DrillResult[]> {
    const tries = await Promise.all(backups.map((backup) => this.restore(backup).catch(messageOf)));
    const restored = tries.filter((each) => typeof each !== "string");
    const sourcePrints = new Map<number, Promise<TableChecksum | string>>();
    return pMap(backups, async ({ source, place, instant, id }, index): Promise<DrillResult> => {
      const name = { table: formatName(source), method: place.method, instant, id };
      const own = tries[index] ?? "";
      if (typeof own === "string") return { ...name, result: "failed", reason: own };
      const { record, rows, restoreSeconds, print } = own;
      const ofSource = sourcePrints.get(heldUntil(record)) ?? this.printOfSource(record);
      sourcePrints.set(heldUntil(record), ofSource);
      const judgement = await ofSource.then(
        (found) => judgeRestored(own, found, restored),
        (error: unknown): Judgement => ({
          result: "failed",
          reason: `The source could not be read. ${messageOf(error)}`,
        }),
      );
      return { ...name, ...judgement, rows, restoreSeconds, fingerprint: print.sum };
    });
  }

  /** @returns A sentence for each dataset that is left. */
  async cleanUp(): Promise<string[]> {
    const drop = async ({ ref, made }: { ref: DatasetRef; made: Promise<void> }): Promise<string[]> => {
      const wasMade = await made.then(
        () => true,
        () => false,
      );
      return this.edits.dropDataset(ref).then(
        () => [],
        (error: unknown) => (wasMade ? [`${messageOf(error)} Its tables expire in a day.`] : []),
      );
    };
    return (await Promise.all([...this.datasets.values()].map(drop))).flat();
  }

  private async restore(backup: BackupSummary): Promise<Restored> {
    const { cloud, catalog, now } = this.context;
    const { signal } = this.options;
    signal?.throwIfAborted();
    const record = (await catalog.read(backup))?.value;
    if (!record) throw new Refusal("noRecord", "Its record is gone or damaged.");
    // The prefix keeps the dispatcher from backing the copy up.
    const table = {
      ...(await this.datasetIn(record.location)),
      table: SCRATCH_PREFIX + record.id + scratchMark(record.source),
    };
    const start = performance.now();
    await restoreAs(this.context, record, table, {
      id: `drill_${this.id}_${record.id}`,
      expiresAt: Math.round(now()) + DAY_MS,
      signal,
    }).catch(async (error: unknown) => {
      if (isFaultOfBackup(record, error)) await noteRestorable(this.context, backup, messageOf(error));
      throw error;
    });
    const restoreSeconds = Math.round(performance.now() - start) / 1000;
    if (record.lost) await noteRestorable(this.context, backup, undefined);

    const found = await cloud.tables.findTable(table);
    const definition = tableDefinitionSchema.parse(found);
    const print = await fingerprint(
      cloud,
      { project: this.project, location: record.location },
      { table, definition },
      signal,
    );
    const isRecorded = !record.imported?.unknown.some((unknown) => unknown === "schema" || unknown === "options");
    const unlikeRecord = isRecorded ? definitionDifferences(record.definition, definition) : [];
    return { record, rows: found?.numRows ?? "0", restoreSeconds, print, unlikeRecord };
  }

  private async printOfSource(record: BackupRecord): Promise<TableChecksum | string> {
    const { cloud, now } = this.context;
    const subject = await sourceAt(cloud, record, now());
    const where = { project: this.project, location: record.location };
    return typeof subject === "string" ? subject : fingerprint(cloud, where, subject, this.options.signal);
  }

  private async datasetIn(location: string): Promise<DatasetRef> {
    const key = location.toLowerCase();
    const ref = { project: this.project, dataset: `${SCRATCH_PREFIX}drill_${this.id}_${key.replaceAll("-", "_")}` };
    const dataset = this.datasets.get(key) ?? { ref, made: this.edits.createDataset(ref, location) };
    this.datasets.set(key, dataset);
    await dataset.made;
    return ref;
  }
}

/** @param source The source's fingerprint at the instant, or why there is none. */
function judgeRestored(own: Restored, source: TableChecksum | string, all: Restored[]): Judgement {
  const { record, print, unlikeRecord } = own;
  if (unlikeRecord.length > 0) return { result: "mismatch", reason: `Against its record: ${unlikeRecord.join("; ")}.` };
  // Two tables whose rows are hidden alike would look the same.
  const isVisible = ({ rows, print }: Restored): boolean => rows === print.rows;
  if (!isVisible(own))
    return { result: "notCompared", reason: "Row access policies hide some of its rows from this account." };
  const isOfSameMoment = ({ record: other }: Restored): boolean =>
    Date.parse(other.instant) <= heldUntil(record) && Date.parse(record.instant) <= heldUntil(other);
  const sibling = all.find((other) => other !== own && isVisible(other) && isOfSameMoment(other));
  const expected = typeof source === "string" ? sibling?.print : source;
  if (!expected) {
    return {
      result: "notCompared",
      reason: `There is nothing to compare with: ${source}, and no other backup is of its instant.`,
    };
  }
  const comparedWith = sibling && typeof source === "string" ? sibling.record.place.method : "source";
  const found = differences(expected, print);
  if (found.length === 0) {
    return {
      result: "match",
      comparedWith,
      reason:
        print.rows === "0"
          ? `It is empty, as the ${comparedWith} was, so only its columns were compared.`
          : `Columns, row count and contents equal those of the ${comparedWith}.`,
    };
  }
  const { place, definition } = record;
  const hints = [...(place.method === "export" ? formatLosses(place.options, definition) : []), ...importNotes(record)];
  return {
    result: "mismatch",
    comparedWith,
    reason: [`Against the ${comparedWith}: ${found.join("; ")}.`, ...hints].join(" "),
  };
}
