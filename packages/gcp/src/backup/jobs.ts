import {
  EXPORT_FORMATS,
  type ExportOptions,
  encryptionOf,
  exportFormatParts,
  isoTime,
  type JobFacts,
  type PartitionExport,
  type Place,
  Refusal,
  type StagedRequest,
  type TableRef,
} from "@bqbm/core";
import { fromTableReference, type JobConfiguration, type JobResource, toTableReference } from "../bigquery/rest.ts";

type Extract = NonNullable<JobConfiguration["extract"]>;

function extractOptions({ format, csvDelimiter, csvHeader, avroLogicalTypes }: ExportOptions): Extract {
  return {
    ...exportFormatParts(format),
    fieldDelimiter: csvDelimiter,
    printHeader: csvHeader,
    useAvroLogicalTypes: avroLogicalTypes,
  };
}

function exportOptionsOf(extract: Extract): ExportOptions | undefined {
  const format = EXPORT_FORMATS.find((candidate) => {
    const { destinationFormat, compression } = exportFormatParts(candidate);
    return (
      destinationFormat === (extract.destinationFormat ?? "CSV") && compression === (extract.compression ?? "NONE")
    );
  });
  if (format?.startsWith("CSV")) {
    return { format, csvDelimiter: extract.fieldDelimiter ?? ",", csvHeader: extract.printHeader ?? true };
  }
  if (format?.startsWith("AVRO")) return { format, avroLogicalTypes: extract.useAvroLogicalTypes ?? false };
  return format && { format };
}

/** The job that takes a staged backup. Its labels let whoever adopts it tell its run and instant. */
export function backupJob({ request, plan }: StagedRequest, applicationName: string): JobConfiguration {
  const instant = Date.parse(plan.instant);
  const labels = { app: applicationName, bqbm_run: request.runId.toLowerCase(), bqbm_instant: String(instant) };
  const sourceTable = toTableReference(request.table, plan.isLive ? "" : `@${instant}`);
  const { place, clone } = plan;
  // Without it, a snapshot or clone would get the default key of its dataset, or none.
  const destinationEncryptionConfiguration = encryptionOf(plan.contents.definition);
  if (clone) {
    return {
      labels,
      copy: {
        operationType: "CLONE",
        sourceTable,
        destinationTable: toTableReference(clone),
        destinationEncryptionConfiguration,
        writeDisposition: "WRITE_EMPTY",
      },
    };
  }
  if (place.method === "export") {
    return {
      labels,
      extract: { sourceTable, destinationUris: [`${place.folder}*`], ...extractOptions(place.options) },
    };
  }
  return {
    labels,
    copy: {
      operationType: "SNAPSHOT",
      sourceTable,
      destinationTable: toTableReference(place.table),
      writeDisposition: "WRITE_EMPTY",
      destinationExpirationTime: place.expiresAt,
      destinationEncryptionConfiguration,
    },
  };
}

/** The job that exports a whole table into a folder. */
export const extractJob = (table: TableRef, folder: string, options: ExportOptions): JobConfiguration => ({
  extract: { sourceTable: toTableReference(table), destinationUris: [`${folder}*`], ...extractOptions(options) },
});

/** The job that exports one partition of a staged request's clone. */
export function partitionJob(
  staged: StagedRequest,
  applicationName: string,
  { id, folder }: PartitionExport,
): JobConfiguration {
  const { clone, place } = staged.plan;
  if (!clone || place.method !== "export") throw new Error(`${staged.key} is not an export by partition.`);
  const extract = {
    sourceTable: toTableReference(clone, `$${id}`),
    destinationUris: [`${folder}*`],
    ...extractOptions(place.options),
  };
  return { labels: backupJob(staged, applicationName).labels, extract };
}

/** Where a copy or extract job wrote, and how many files. */
export function placeOfJob({ configuration, statistics }: JobResource): Place | undefined {
  const { copy, extract } = configuration ?? {};
  if (copy) return { method: "snapshot", table: fromTableReference(copy.destinationTable) };
  const options = extract && exportOptionsOf(extract);
  const folder = extract?.destinationUris?.[0]?.replace(/\*$/, "");
  if (!options || !folder) return undefined;
  const count = Number(statistics?.extract?.destinationUriFileCounts?.[0] ?? 0);
  const files = statistics?.endTime ? { count, finishedAt: isoTime(Number(statistics.endTime)) } : undefined;
  return { method: "export", folder, options, files };
}

/** Reads back what `backupJob` wrote. */
export function backupJobFacts(job: JobResource): JobFacts {
  const { bqbm_run: run, bqbm_instant: instant } = job.configuration?.labels ?? {};
  const place = placeOfJob(job);
  if (!run || !instant || !place) {
    throw new Refusal("foreignJob", `Job ${job.id} is not one of our backups. Use another operation project.`);
  }
  return { runId: run.toUpperCase(), instant: isoTime(Number(instant)), place };
}
