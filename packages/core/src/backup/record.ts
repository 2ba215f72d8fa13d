import { z } from "zod";
import { rowPolicySchema, tableDefinitionSchema } from "../definition.ts";
import { digest, runTimeOf } from "../ids.ts";
import { sourceLifeSchema } from "../loss/source-life.ts";
import { formatName, type TableRef, tableRefSchema } from "../names.ts";
import { exportOptionsSchema } from "../policy/policy.ts";
import { isoTimeSchema } from "../time.ts";

export const methodSchema = z.enum(["snapshot", "export"]);
const countSchema = z.string().regex(/^\d+$/);

/** Polling needs all three: outside US and EU, a job is not found without its location. */
export const jobRefSchema = z.object({ project: z.string(), location: z.string(), id: z.string() });
export type JobRef = z.infer<typeof jobRefSchema>;

const snapshotPlaceSchema = z.object({
  method: z.literal("snapshot"),
  table: tableRefSchema,
  expiresAt: isoTimeSchema.optional(),
});
const fileSetSchema = z.object({
  count: z.number().int(),
  finishedAt: isoTimeSchema,
  /** A digest of the files' sizes and checksums. Once it is set, it decides, and their times no longer matter. */
  seal: z.string().optional(),
});
const exportPlaceSchema = z.object({
  method: z.literal("export"),
  /** Ends in a slash. The files are `<folder>000000000000` and up. */
  folder: z.string(),
  options: exportOptionsSchema,
  /** Set for a partition-wise export, whose files are those of its record's `partitions`, and not in `folder`. */
  partitionCount: z.number().int().optional(),
  /** What the job counted, and when it ended: a file beyond that count, or written later, is not the job's. */
  files: fileSetSchema.optional(),
});

/** Where a backup is stored, and in what form. */
export const placeSchema = z.discriminatedUnion("method", [snapshotPlaceSchema, exportPlaceSchema]);
export type Place = z.infer<typeof placeSchema>;
export type SnapshotPlace = z.infer<typeof snapshotPlaceSchema>;
export type ExportPlace = z.infer<typeof exportPlaceSchema>;

/** One partition of a partition-wise export. Its folder may be that of an earlier export, which then shares it. */
export const partitionExportSchema = exportPlaceSchema.pick({ folder: true, files: true }).extend({
  id: z.string(),
  rows: countSchema,
  bytes: countSchema,
  /** Absent when it changed again while being exported, so that no later export takes it for unchanged. */
  modifiedAt: z.string().optional(),
});
export type PartitionExport = z.infer<typeof partitionExportSchema>;

/** What is known of the rows in a backup. */
export const contentsSchema = z.object({
  rows: countSchema.optional(),
  /** Logical bytes, as BigQuery counts them. */
  bytes: countSchema.optional(),
  /** False when rows and bytes are those of the table at a later time than the instant. */
  exact: z.boolean(),
  /** Present when the table had a streaming buffer. Buffered rows are not in the backup. */
  bufferedRows: countSchema.optional(),
  definition: tableDefinitionSchema,
  /** Set when the columns at the instant could not be found out, and the definition has those at the time of the run. */
  isSchemaLater: z.boolean().optional(),
  /** For exports. A snapshot carries its own. */
  rowPolicies: z.array(rowPolicySchema).optional(),
  sourceLife: sourceLifeSchema.optional(),
});
export type Contents = z.infer<typeof contentsSchema>;

export const fingerprintSchema = z.object({
  /** Of the whole table. Absent when it had changed since the instant, or had a streaming buffer. */
  table: z.string().optional(),
  /** Of what all partitions of a partition-wise export have in common. */
  partitions: z.string().optional(),
});
export type Fingerprint = z.infer<typeof fingerprintSchema>;

export const unchangedUntilSchema = z.object({ runId: z.string(), instant: isoTimeSchema });
export type UnchangedUntil = z.infer<typeof unchangedUntilSchema>;

/** Who said that a loss was meant, and why. */
export const acceptanceSchema = z.object({ at: isoTimeSchema, by: z.string(), reason: z.string().optional() });
export const lossKindSchema = z.enum(["dropped", "leftScope", "emptied", "halved", "vanished"]);

const UNKNOWNS = {
  schema: "Its columns were not recorded: they are read from the files, so some types may differ.",
  options: "Its partitioning, clustering, descriptions and access controls were not all recorded.",
  format: "Its export options (delimiter, header, Avro logical types) were not recorded, and are assumed.",
  completeness: "Nothing proves that its files are all that the export wrote, unchanged.",
};
/** What could not be found out about a backup that was adopted from storage. */
export type Unknown = keyof typeof UNKNOWNS;

/** One finished backup, as the catalog and the manifest beside an export store it. */
export const backupRecordSchema = contentsSchema.extend({
  formatVersion: z.literal(1),
  id: z.string(),
  source: tableRefSchema,
  location: z.string(),
  runId: z.string(),
  /** The moment whose rows the backup holds. */
  instant: isoTimeSchema,
  place: placeSchema,
  job: jobRefSchema.optional(),
  /** The state's `head` once this backup was recorded, from which damaged state is rebuilt. */
  head: z.string().optional(),
  /** Every partition that the table had at the instant, for a partition-wise export. */
  partitions: z.array(partitionExportSchema).optional(),
  /** A later backup may stand on this one only while these digests of source and policy are the same. */
  fingerprint: fingerprintSchema.optional(),
  /** The newest run that found the table unchanged since `instant`, and the instant up to which it was. */
  unchangedUntil: unchangedUntilSchema.optional(),
  /** The row access policies that a later run saw on the table, but could not back up. */
  laterRowPolicies: z.array(rowPolicySchema).optional(),
  /**
   * Set once the backup is known to be gone or damaged; with `isUnrestorable`, when it is there but a drill could not
   * restore it; or, with `isPruned`, before it is deleted. That is final.
   */
  lost: z
    .object({
      at: isoTimeSchema,
      cause: z.string(),
      isPruned: z.boolean().optional(),
      isUnrestorable: z.boolean().optional(),
    })
    .optional(),
  /** Exempts the backup from pruning. `expiresAt` is the expiry that the hold took from a snapshot. */
  hold: z.object({ at: isoTimeSchema, reason: z.string().optional(), expiresAt: isoTimeSchema.optional() }).optional(),
  /** The accepted losses of which this was the last good backup. */
  accepted: z.array(acceptanceSchema.extend({ kind: lossKindSchema, badAt: isoTimeSchema })).optional(),
  /** Set when the record was worked out from what lies in storage. */
  imported: z.object({ at: isoTimeSchema, unknown: z.array(z.enum(Object.keys(UNKNOWNS) as Unknown[])) }).optional(),
});
export type BackupRecord = z.infer<typeof backupRecordSchema>;

/** A record without its bulky parts. Listing the catalog gives these. */
export const backupSummarySchema = backupRecordSchema.omit({
  definition: true,
  rowPolicies: true,
  laterRowPolicies: true,
  partitions: true,
});
export type BackupSummary = z.infer<typeof backupSummarySchema>;

/** What finds a record in the catalog. */
export const backupKeySchema = backupRecordSchema.pick({ source: true, instant: true, id: true });
export type BackupKey = z.infer<typeof backupKeySchema>;

/** The files of one export job. */
export type FileSet = Pick<ExportPlace, "folder" | "files"> & { partition?: string };

/** All of an export's files: one set, or one per partition. */
export function fileSetsOf({ place, partitions }: Pick<BackupRecord, "place" | "partitions">): FileSet[] {
  if (place.method !== "export") return [];
  if (place.partitionCount === undefined) return [{ folder: place.folder, files: place.files }];
  if (partitions?.length !== place.partitionCount) throw new Error(`The partitions of ${place.folder} were not read.`);
  return partitions.map(({ id, folder, files }) => ({ partition: id, folder, files }));
}

/** A sentence for each thing that is not known of an imported backup. */
export function importNotes({ imported }: Pick<BackupSummary, "imported">): string[] {
  return imported?.unknown.map((unknown) => UNKNOWNS[unknown]) ?? [];
}

/** True for an imported export that nothing proves to be whole. */
export const mayBePartial = ({ imported }: Pick<BackupSummary, "imported">): boolean =>
  imported?.unknown.includes("completeness") === true;

/** Only a snapshot expires. */
export const placeExpiry = (place: Place): string | undefined =>
  place.method === "snapshot" ? place.expiresAt : undefined;

export const hasExpired = ({ place }: Pick<BackupSummary, "place">, now: number): boolean =>
  place.method === "snapshot" && place.expiresAt !== undefined && Date.parse(place.expiresAt) <= now;

/** The last run that took the backup, or found it current. Unlike an instant, this cannot be put back by a time-travel offset. */
export const lastRunOf = (backup: BackupSummary): number => runTimeOf((backup.unchangedUntil ?? backup).runId);

export function placeName(place: Place): string {
  return place.method === "snapshot" ? formatName(place.table) : place.folder;
}

/** A backup's id follows from its place, so that whoever records it writes the same record. */
export const backupIdOf = (place: Place): string => digest(placeName(place), 16);

/** The snapshot that an address from `placeUri`, or from the original tool, names. */
export function snapshotAt(uri: string | undefined): TableRef | undefined {
  const query = new URLSearchParams(uri?.split("?")[1]);
  return tableRefSchema.safeParse({ project: query.get("p"), dataset: query.get("d"), table: query.get("t") }).data;
}

/** The address that the original tool keeps in a table's state. */
export function placeUri(place: Place): string {
  if (place.method === "export") return `${place.folder}*`;
  const { project, dataset, table } = place.table;
  return `https://console.cloud.google.com/bigquery?d=${dataset}&p=${project}&page=table&t=${encodeURIComponent(table)}`;
}
