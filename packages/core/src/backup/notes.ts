// What people have decided about a backup. A copy lies with the backup itself, so that it outlives the catalog.
import type { z } from "zod";
import { manifestUri } from "./places.ts";
import { backupRecordSchema } from "./record.ts";

/** The keys of a record that are mirrored, and that `catalog import` brings back. */
export const backupNotesSchema = backupRecordSchema.pick({ hold: true, accepted: true });
export type BackupNotes = z.infer<typeof backupNotesSchema>;

/** "{}" when there are none. */
export const formatNotes = (record: BackupNotes): string => JSON.stringify(backupNotesSchema.parse(record));

export function parseNotes(json: string | undefined): BackupNotes {
  try {
    return backupNotesSchema.parse(JSON.parse(json ?? "{}"));
  } catch {
    return {};
  }
}

/** An export's notes are numbered objects beside its manifest. None is rewritten, and the last one counts. */
export const notesPrefix = (folder: string): string => manifestUri(folder).replace(/json$/, "notes-");
export const notesUri = (folder: string, number: number): string =>
  `${notesPrefix(folder)}${String(number).padStart(6, "0")}.json`;

const NOTES_LINE = /(?:^|\n\n)bqbm notes on backup ([0-9a-f]{16}): (\{[^\n]*\})$/;

/** A snapshot's notes are the last line of its description. The id keeps a line that it inherited from counting. */
export function notesInDescription(description: string | undefined, id: string): string | undefined {
  const [, owner, json] = NOTES_LINE.exec(description ?? "") ?? [];
  return owner === id ? json : undefined;
}

export const withoutNotes = (description: string | undefined): string | undefined =>
  description?.replace(NOTES_LINE, "") || undefined;

export function withNotes(description: string | undefined, id: string, json: string): string | undefined {
  const line = json === "{}" ? undefined : `bqbm notes on backup ${id}: ${json}`;
  return [withoutNotes(description), line].filter(Boolean).join("\n\n") || undefined;
}
