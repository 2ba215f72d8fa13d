import { z } from "zod";
import type { Retention } from "../retention/rule.ts";

export type Method = "snapshot" | "export";
export type MethodLabel = "BIGQUERY_SNAPSHOT" | "GCS_SNAPSHOT" | "BOTH";
export type ConfigSource = "MANUAL" | "SYSTEM";

interface ExportFormatParts {
  destinationFormat: "CSV" | "NEWLINE_DELIMITED_JSON" | "AVRO" | "PARQUET";
  compression: "NONE" | "GZIP" | "DEFLATE" | "SNAPPY";
}

const FORMAT_PARTS = {
  CSV: { destinationFormat: "CSV", compression: "NONE" },
  CSV_GZIP: { destinationFormat: "CSV", compression: "GZIP" },
  JSON: { destinationFormat: "NEWLINE_DELIMITED_JSON", compression: "NONE" },
  JSON_GZIP: { destinationFormat: "NEWLINE_DELIMITED_JSON", compression: "GZIP" },
  AVRO: { destinationFormat: "AVRO", compression: "NONE" },
  AVRO_DEFLATE: { destinationFormat: "AVRO", compression: "DEFLATE" },
  AVRO_SNAPPY: { destinationFormat: "AVRO", compression: "SNAPPY" },
  PARQUET: { destinationFormat: "PARQUET", compression: "NONE" },
  PARQUET_SNAPPY: { destinationFormat: "PARQUET", compression: "SNAPPY" },
  PARQUET_GZIP: { destinationFormat: "PARQUET", compression: "GZIP" },
} satisfies Record<string, ExportFormatParts>;

export type ExportFormat = keyof typeof FORMAT_PARTS;
export const EXPORT_FORMATS = Object.keys(FORMAT_PARTS) as ExportFormat[];
export const exportFormatParts = (format: ExportFormat): ExportFormatParts => FORMAT_PARTS[format];

export const exportOptionsSchema = z.object({
  format: z.enum(EXPORT_FORMATS),
  csvDelimiter: z.string().optional(),
  csvHeader: z.boolean().optional(),
  avroLogicalTypes: z.boolean().optional(),
});
export type ExportOptions = z.infer<typeof exportOptionsSchema>;

export interface Policy {
  cron: string;
  offsetDays: number;
  storageProject: string;
  operationProject?: string;
  /** Present if the method includes snapshots. */
  snapshot?: { dataset: string; expirationDays: number };
  /** Present if the method includes exports. The location ends in one slash. */
  export?: ExportOptions & { location: string };
  /** Present if a due backup of an unchanged table is skipped, until its last one is this old. */
  onlyIfChanged?: { maxAgeDays: number };
  /** Present if only the partitions that changed are exported. */
  incremental?: true;
  optsOutOfVault?: true;
  /** Present if any retention field is given. */
  retention?: Retention;
}

export function methodsOf(policy: Policy): Method[] {
  return (["snapshot", "export"] as const).filter((method) => policy[method]);
}

export function methodLabel(policy: Policy): MethodLabel {
  if (!policy.export) return "BIGQUERY_SNAPSHOT";
  return policy.snapshot ? "BOTH" : "GCS_SNAPSHOT";
}
