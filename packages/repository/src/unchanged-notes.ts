// Which backups a run has found to be still current. Noting that in each table's state and record would cost more
// than looking at the table did, so a dataset's tables share one document, and readers lay it over both.
import {
  type BackupSummary,
  type DatasetRef,
  digest,
  groupBy,
  isoTimeSchema,
  laterFinding,
  type Method,
  runIdSchema,
  type TableRef,
  type TableState,
  type UnchangedUntil,
  withUnchanged,
} from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { z } from "zod";
import { DatasetDocuments } from "./dataset-documents.ts";
import { type DocumentText, type DocumentType, formatDocument, parseDocument } from "./documents.ts";

/** Each entry of `backups` is a key for the table and method, a colon, and the backup's id. */
const documentSchema = z.object({
  formatVersion: z.literal(1),
  runs: z.array(z.object({ runId: runIdSchema, instant: isoTimeSchema, backups: z.array(z.string()) })),
});

const NOTES: DocumentType<z.infer<typeof documentSchema>> = {
  name: "note of unchanged tables",
  version: 1,
  schema: documentSchema,
};

export interface UnchangedNote extends UnchangedUntil {
  table: TableRef;
  method: Method;
  backupId: string;
}

/** A table and method has one note at most, so the document does not grow with time. */
export type Notes = Map<string, { backupId: string; until: UnchangedUntil }>;

const keyOf = ({ table }: TableRef, method: Method): string => digest([table, method], 12);

/** Without a damaged document its tables are only looked at once more. */
function parse(text: DocumentText, uri: string): Notes {
  const notes: Notes = new Map();
  for (const { backups, ...until } of parseDocument(NOTES, text, uri)?.runs ?? []) {
    for (const [key = "", backupId = ""] of backups.map((entry) => entry.split(":")))
      notes.set(key, { backupId, until });
  }
  return notes;
}

function format(notes: Notes, replaces: DocumentText): string {
  const runs = [...groupBy(notes, ([, { until }]) => until.runId + until.instant).values()].map((group) => ({
    ...group[0][1].until,
    backups: group.map(([key, { backupId }]) => `${key}:${backupId}`),
  }));
  return formatDocument(NOTES, { formatVersion: 1, runs }, replaces);
}

export class UnchangedNotes extends DatasetDocuments<Notes> {
  constructor(cloud: Cloud, bucket: string) {
    super(cloud, bucket, { root: "unchanged", file: "backups.json", parse, isRemembered: true });
  }

  /** Of two notes on one table and method, the later run's stays. */
  add(dataset: DatasetRef, added: readonly UnchangedNote[]): Promise<void> {
    return this.rewrite(dataset, (text, uri) => {
      const notes = parse(text, uri);
      for (const { table, method, backupId, runId, instant } of added) {
        const key = keyOf(table, method);
        if (runId > (notes.get(key)?.until.runId ?? "")) notes.set(key, { backupId, until: { runId, instant } });
      }
      return format(notes, text);
    });
  }
}

function noteOn(
  notes: Notes,
  table: TableRef,
  method: Method,
  backupId: string | undefined,
): UnchangedUntil | undefined {
  const note = notes.size > 0 ? notes.get(keyOf(table, method)) : undefined;
  return note && note.backupId === backupId ? note.until : undefined;
}

/** Only a table whose backups may be skipped has notes. */
export const mayHaveNotes = ({ policy }: TableState): boolean => policy?.fields.backup_only_if_changed === "true";

export function stateWithNotes(state: TableState, table: TableRef, notes: Notes): TableState {
  const next = { ...state };
  for (const method of ["snapshot", "export"] as const) {
    const current = state[method];
    const until = current?.backup?.fingerprint && noteOn(notes, table, method, current.backup.id);
    if (current && until) next[method] = withUnchanged(current, until);
  }
  return next;
}

export function backupWithNotes(backup: BackupSummary, notes: Notes): BackupSummary {
  const until = noteOn(notes, backup.source, backup.place.method, backup.id);
  return until ? { ...backup, ...laterFinding(backup, until) } : backup;
}
