import { z } from "zod";
import { ApiError, notImplemented } from "../../host/errors.ts";
import { validate } from "../../host/validate.ts";
import { masked, maskedAmong } from "../column-access.ts";
import { canonicalLocation } from "../datasets.ts";
import { fieldsOf } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { FORMAT_NAMES, loadFormat } from "../formats/format.ts";
import { iterateRows, totals } from "../partitions.ts";
import type { Quirks } from "../quirks.ts";
import { seesAllRows } from "../row-access.ts";
import { readSource, requireStored, type Source } from "../sources.ts";
import { tableName } from "../tables.ts";
import type { Row } from "../values/rows.ts";
import { type JobContext, type JobKind, parseUri, tableRefSchema, type Work } from "./kind.ts";
import { authorizeExtract } from "./permissions.ts";

const configurationSchema = z.object({
  sourceTable: tableRefSchema,
  destinationUri: z.string().optional(),
  destinationUris: z.array(z.string()).max(500).default([]),
  destinationFormat: z.enum(FORMAT_NAMES).default("CSV"),
  compression: z.string().default("NONE"),
  fieldDelimiter: z.string().min(1).default(","),
  printHeader: z.boolean().default(true),
  useAvroLogicalTypes: z.boolean().default(false),
});

type Extract = z.output<typeof configurationSchema>;

interface OutputFile {
  /** Its index in `destinationUris`. */
  uri: number;
  bucket: string;
  name: string;
  rows: Row[];
}

export function parseExtract(input: unknown): Extract {
  const extract = validate(configurationSchema, input);
  if (extract.destinationUris.length === 0 && extract.destinationUri)
    extract.destinationUris = [extract.destinationUri];
  if (extract.destinationUris.length === 0) throw bigQueryError("invalid", "An extract job needs destinationUris.");
  if (extract.compression === "ZSTD") throw notImplemented("ZSTD compression");
  return extract;
}

export const extractJob: JobKind = (input) => {
  const extract = parseExtract(input);
  return { anchor: extract.sourceTable, start: (context) => start(extract, context) };
};

async function start(extract: Extract, context: JobContext): Promise<Work> {
  const { warehouse, storage, caller } = context;
  const { quirks } = warehouse.settings;
  authorizeExtract(context, extract.sourceTable, extract.destinationUris);
  const source = readSource(warehouse, extract.sourceTable, caller);
  requireExtractable(source, quirks);
  // No filter is evaluated: a caller without a TRUE policy gets no rows, and no error.
  const rows = seesAllRows(warehouse, source.policies, caller) ? [...iterateRows(source.partitions)] : [];
  const hidden = maskedAmong(context, source.ref, fieldsOf(source.state.definition));
  const files = planFiles(
    extract.destinationUris,
    rows.map((row) => masked(row, hidden)),
    source,
    context,
  );

  const format = await loadFormat(extract.destinationFormat);
  if (!format.compressions.includes(extract.compression)) {
    throw bigQueryError(
      "invalid",
      `Compression ${extract.compression} is not supported for ${extract.destinationFormat}.`,
    );
  }
  const encode = format.writer(fieldsOf(source.state.definition), { ...extract, quirks });
  const encoded = await Promise.all(files.map(async ({ rows, ...file }) => ({ ...file, data: await encode(rows) })));
  const write = (count: number): void => {
    try {
      for (const { bucket, name, data } of encoded.slice(0, count)) storage.writeObject(bucket, name, data);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      throw bigQueryError(
        error.status === 403 ? "accessDenied" : error.reason,
        `Error while writing data: ${error.message}`,
      );
    }
  };
  return {
    finish(): object {
      write(encoded.length);
      const counts = extract.destinationUris.map((_, index) =>
        String(encoded.filter(({ uri }) => uri === index).length),
      );
      const rowLevelSecurityStatistics = source.policies?.length ? { rowLevelSecurityApplied: true } : undefined;
      const inputBytes = String(totals(source.partitions).bytes);
      return { destinationUriFileCounts: counts, inputBytes, rowLevelSecurityStatistics };
    },
    abandon: () => write(quirks.failedExtractCleansUp ? 0 : 1),
  };
}

function requireExtractable(source: Source, quirks: Quirks): void {
  requireStored(source);
  const { definition } = source.state;
  const refuse = (why: string): never => {
    throw bigQueryError("invalid", `Cannot export ${tableName(source.ref)}: ${why}.`);
  };
  if (fieldsOf(definition).length === 0) refuse("it has no schema");
  if (definition.snapshotDefinition && !quirks.extractsSnapshots) refuse("it is a SNAPSHOT");
  if (source.partition && source.time && !quirks.extractsPartitionsFromHistory)
    refuse("a partition cannot be combined with a time");
  if (definition.requirePartitionFilter && !source.partition && quirks.partitionFilterBlocksExtract) {
    refuse("it requires a partition filter");
  }
}

/** Files go to the wildcard URIs in turn, each counting from 0. */
function planFiles(uris: string[], rows: Row[], source: Source, { warehouse, storage }: JobContext): OutputFile[] {
  const { quirks, rowsPerFile } = warehouse.settings;
  const targets = uris.map((uri) => {
    const target = parseUri(uri);
    if (target.suffix?.includes("/") || (uris.length > 1 && target.suffix === undefined)) {
      throw bigQueryError("invalid", `Invalid extract destination URI ${uri}: it needs a wildcard in the file name.`);
    }
    const bucket = storage.findBucket(target.bucket);
    if (!bucket) throw bigQueryError("notFound", `Not found: URI ${uri}`);
    const [from, to] = [source.dataset.properties.location, canonicalLocation(bucket.location)];
    if (from !== to && !quirks.extractsAcrossLocations) {
      throw bigQueryError(
        "invalid",
        `Cannot read and write in different locations: source: ${from}, destination: ${to}`,
      );
    }
    return target;
  });
  return targets.flatMap(({ bucket, prefix, suffix }, uri) => {
    if (suffix === undefined) return [{ uri, bucket, name: prefix, rows }];
    const total = Math.max(Math.ceil(rows.length / rowsPerFile), quirks.emptyExtractWritesFile ? 1 : 0);
    return Array.from({ length: Math.ceil((total - uri) / targets.length) }, (_, counter) => {
      const first = (counter * targets.length + uri) * rowsPerFile;
      return {
        uri,
        bucket,
        name: `${prefix}${String(counter).padStart(12, "0")}${suffix}`,
        rows: rows.slice(first, first + rowsPerFile),
      };
    });
  });
}
