// The vault's documents. Its writer's account may be stolen, so a reader trusts only what that account cannot change:
// an object's name, the bytes of a generation, and the date that Cloud Storage gave it.
import {
  type BackupRecord,
  type BackupSummary,
  backupRecordSchema,
  backupSummarySchema,
  type DefinitionsSummary,
  definitionsStateSchema,
  definitionsSummarySchema,
  digest,
  isoTimeSchema,
  lossSchema,
  unchangedUntilSchema,
} from "@bqbm/core";
import { z } from "zod";
import type { DocumentType } from "../documents.ts";
import { backupKeys } from "../stored-keys.ts";

export const VAULT_ROOTS = {
  copies: "copies",
  files: "files",
  definitions: "definitions",
  syncs: "syncs",
  erasures: "erasures",
} as const;

const copyFactsSchema = z.object({
  /** When its last file was written. No later generation of a file is part of the copy. */
  copiedAt: isoTimeSchema,
  /** Of all its files, and of those that no earlier copy shares. */
  storedBytes: z.number(),
  addedBytes: z.number(),
});

/** Nothing but counted files can be a copy. */
const isCounted = ({ place }: BackupSummary): boolean =>
  place.method === "export" && (place.files ?? place.partitionCount) !== undefined;
const hasItsPartitions = ({ place, partitions }: BackupRecord): boolean =>
  place.method === "export" && place.partitionCount === partitions?.filter(({ files }) => files).length;

const copySummarySchema = backupSummarySchema.extend(copyFactsSchema.shape).refine(isCounted);
export type CopySummary = z.infer<typeof copySummarySchema>;
const manifestSchema = backupRecordSchema.extend(copyFactsSchema.shape).refine(isCounted).refine(hasItsPartitions);
/** The catalog's record of the backup, with the vault's folders. */
export type Manifest = z.infer<typeof manifestSchema>;

const kind = { name: "vault manifest", version: 1, keys: backupKeys };
export const MANIFEST: DocumentType<Manifest> = { ...kind, schema: manifestSchema };
export const COPY_SUMMARY: DocumentType<CopySummary> = { ...kind, schema: copySummarySchema };
export const DEFINITIONS_SUMMARY: DocumentType<DefinitionsSummary> = {
  name: "version of a dataset's definitions",
  version: 1,
  schema: definitionsSummarySchema,
};

const syncNoteSchema = z.object({
  formatVersion: z.literal(1),
  /** The backups that later runs found to be still current. */
  unchanged: z.array(unchangedUntilSchema.extend({ ids: z.array(z.string()) })),
  /** By `project.dataset`. */
  losses: z.record(z.string(), z.array(lossSchema)),
  definitions: z.record(z.string(), definitionsStateSchema.pick({ goneAt: true, losses: true })),
});
/** What a restore needs to know of the catalog, and no manifest can say because it happened later. */
export type SyncNote = z.infer<typeof syncNoteSchema>;
export const SYNC_NOTE: DocumentType<SyncNote> = { name: "note of a vault sync", version: 1, schema: syncNoteSchema };

/** A document's name ends in the digest of its summary, so a listing's metadata can be believed where it matches. */
export const nameEnding = (summaryText: string): string => `_${digest(summaryText, 32)}.json`;
