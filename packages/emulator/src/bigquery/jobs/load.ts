import { z } from "zod";
import { notImplemented } from "../../host/errors.ts";
import { validate } from "../../host/validate.ts";
import { authorizeLoadSchema } from "../column-access.ts";
import { encryptionSchema, fieldsOf, layoutShape, parseDefinition, requireSameLayout } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { FORMAT_NAMES, type Format, loadFormat } from "../formats/format.ts";
import { isGzip } from "../formats/text.ts";
import { requireUsableKey } from "../keys.ts";
import { partitionRows, totals, withinJobLimit } from "../partitions.ts";
import { type DecoratedRef, splitDestination } from "../sources.ts";
import { type TableState, tableName, widen } from "../tables.ts";
import { defaultOf } from "../values/defaults.ts";
import { parseRow, type Row } from "../values/rows.ts";
import { type Field, findField, tableSchemaSchema } from "../values/schema.ts";
import { ValueError } from "../values/value-error.ts";
import type { Warehouse } from "../warehouse.ts";
import {
  createDispositionSchema,
  findDestination,
  type InputFile,
  type JobContext,
  type JobKind,
  requireEmpty,
  requireObjects,
  tableRefSchema,
  type Work,
} from "./kind.ts";
import { authorizeLoad } from "./permissions.ts";

const flag = z.boolean().default(false);

export const writeShape = {
  createDisposition: createDispositionSchema,
  destinationEncryptionConfiguration: encryptionSchema,
  writeDisposition: z
    .enum(["WRITE_APPEND", "WRITE_EMPTY", "WRITE_TRUNCATE", "WRITE_TRUNCATE_DATA"])
    .default("WRITE_APPEND"),
  schemaUpdateOptions: z.array(z.enum(["ALLOW_FIELD_ADDITION", "ALLOW_FIELD_RELAXATION"])).default([]),
};

export const csvShape = {
  fieldDelimiter: z.string().min(1).default(","),
  quote: z.string().max(1).default('"'),
  encoding: z.enum(["UTF-8", "ISO-8859-1"]).default("UTF-8"),
  skipLeadingRows: z.coerce.number().int().min(0).optional(),
  nullMarker: z.string().optional(),
  allowQuotedNewlines: flag,
  allowJaggedRows: flag,
  preserveAsciiControlCharacters: flag,
};

const configurationSchema = z.object({
  ...csvShape,
  ...layoutShape,
  ...writeShape,
  destinationTable: tableRefSchema,
  destinationTableProperties: z.record(z.string(), z.unknown()).optional(),
  sourceUris: z.array(z.string()).max(10_000).default([]),
  sourceFormat: z.enum(FORMAT_NAMES).default("CSV"),
  schema: tableSchemaSchema.optional(),
  autodetect: flag,
  maxBadRecords: z.coerce.number().int().min(0).default(0),
  ignoreUnknownValues: flag,
  useAvroLogicalTypes: flag,
  decimalTargetTypes: z.array(z.enum(["NUMERIC", "BIGNUMERIC", "STRING"])).default([]),
  parquetOptions: z.object({ enableListInference: flag }).optional(),
});

/** Options that change what is loaded, so ignoring them would give a wrong table. */
const UNSUPPORTED =
  /^(hivePartitioningOptions|referenceFileSchemaUri|jsonExtension|nullMarkers|sourceColumnMatch|fileSetSpecType|timeZone|(date|time)\w*Format)$/;

type Load = z.output<typeof configurationSchema>;

/** What a load and a query with a destination have in common. */
type WriteSettings = Pick<
  Load,
  keyof typeof layoutShape | keyof typeof writeShape | "ignoreUnknownValues" | "destinationTableProperties"
>;

interface Loaded {
  /** The schema that the job brings. */
  fields: Field[];
  rows: Row[];
  badRecords: number;
}

export const loadJob: JobKind = (input) => {
  const load = validate(configurationSchema, input);
  const unsupported = Object.keys(input as object).find((option) => UNSUPPORTED.test(option));
  if (unsupported) throw notImplemented(`the load option ${unsupported}`);
  return { anchor: load.destinationTable, start: (context) => start(load, context) };
};

async function start(load: Load, context: JobContext): Promise<Work> {
  const { warehouse } = context;
  const destination = splitDestination(load.destinationTable);
  authorizeLoad(context, destination.ref, load.sourceUris);
  authorizeLoadSchema(context, destination.ref, load.schema?.fields ?? []);
  requireUsableKey(context, destination.ref.projectId, load.destinationEncryptionConfiguration);
  const existing = findDestination(warehouse, destination.ref, load.createDisposition);
  const files = findFiles(load, context);
  const format = await loadFormat(load.sourceFormat);
  const inherited = existing?.definition.schema && !load.autodetect ? fieldsOf(existing.definition) : undefined;
  const given = load.schema?.fields ?? (format.selfDescribing ? undefined : inherited);
  if (!given && !load.autodetect && !format.selfDescribing)
    throw bigQueryError("invalid", "No schema specified on job or table.");
  if (!format.selfDescribing && new Set(files.map(({ data }) => isGzip(data))).size > 1) {
    throw bigQueryError("invalid", "Cannot load compressed and uncompressed files in one job.");
  }
  const loaded = await readFiles(load, format, files, given, warehouse);
  return {
    finish: () => ({
      inputFiles: String(files.length),
      inputFileBytes: String(files.reduce((sum, { data }) => sum + data.length, 0)),
      outputRows: String(loaded.rows.length),
      outputBytes: String(writeRows(warehouse, load, destination, loaded)),
      badRecords: String(loaded.badRecords),
    }),
  };
}

function findFiles({ sourceUris }: Load, { storage, upload }: JobContext): InputFile[] {
  if (upload) return [{ name: "the upload", data: upload }];
  if (sourceUris.length === 0) throw bigQueryError("invalid", "A load job needs sourceUris or an uploaded file.");
  return sourceUris.flatMap((uri) => requireObjects(storage, uri));
}

async function readFiles(
  load: Load,
  format: Format,
  files: InputFile[],
  given: Field[] | undefined,
  { settings }: Warehouse,
): Promise<Loaded> {
  const rows: Row[] = [];
  let fields = given;
  let badRecords = 0;
  for (const { name, data } of files) {
    try {
      const content = await format.read(data, given, { ...load, quirks: settings.quirks });
      fields ??= content.fields;
      requireSameTypes(content.fields, fields, load.ignoreUnknownValues);
      for (const [index, row] of content.rows.entries()) {
        if (!(row instanceof ValueError)) rows.push(content.fields === fields ? row : fit(fields, row));
        else if (format.selfDescribing || ++badRecords > load.maxBadRecords)
          throw new ValueError(`Row ${index + 1}: ${row.message}`);
      }
    } catch (error) {
      // Each library has its own errors for a damaged file.
      throw bigQueryError(
        "invalid",
        `Error while reading data, error message: ${(error as Error).message}. File: ${name}`,
      );
    }
  }
  if (!fields?.length) throw bigQueryError("invalid", "Schema has no fields.");
  return { fields, rows, badRecords };
}

function fit(fields: Field[], row: Row): Row {
  return parseRow(fields, row, { ignoreUnknownValues: true });
}

/** Modes may differ between REQUIRED and NULLABLE, since each row is checked. */
function requireSameTypes(incoming: Field[], target: Field[], ignoreUnknown: boolean): void {
  for (const field of incoming) {
    const wanted = findField(target, field.name);
    if (!wanted && !ignoreUnknown) throw new ValueError(`Cannot add fields (field: ${field.name})`);
    if (!wanted) continue;
    if (wanted.type !== field.type)
      throw new ValueError(`Field ${field.name} has changed type from ${wanted.type} to ${field.type}`);
    if ((wanted.mode === "REPEATED") !== (field.mode === "REPEATED"))
      throw new ValueError(`Field ${field.name} has changed mode`);
    requireSameTypes(field.fields ?? [], wanted.fields ?? [], ignoreUnknown);
  }
}

/** The table's schema after an append, with the changes that `schemaUpdateOptions` allows. */
function mergeFields(table: Field[], incoming: Field[], allowed: string[]): Field[] {
  const kept = table.map((field): Field => {
    const other = findField(incoming, field.name);
    const isFilled = other ? other.mode === "REQUIRED" : field.defaultValueExpression !== undefined;
    const relaxed = field.mode === "REQUIRED" && !isFilled;
    if (relaxed && !allowed.includes("ALLOW_FIELD_RELAXATION"))
      throw new ValueError(`Field ${field.name} has changed mode from REQUIRED to NULLABLE`);
    const fields = field.fields && other?.fields && mergeFields(field.fields, other.fields, allowed);
    return { ...field, ...(relaxed && { mode: "NULLABLE" }), ...(fields && { fields }) };
  });
  const added = incoming.filter(({ name }) => !findField(table, name));
  return allowed.includes("ALLOW_FIELD_ADDITION") || table.length === 0 ? [...kept, ...added] : kept;
}

/** Returns the bytes written. */
export function writeRows(
  warehouse: Warehouse,
  load: WriteSettings,
  { ref, partition }: DecoratedRef,
  { fields, rows }: Pick<Loaded, "fields" | "rows">,
): number {
  const { tables, now } = warehouse;
  const { writeDisposition, timePartitioning, rangePartitioning, clustering } = load;
  const layout = { timePartitioning, rangePartitioning, clustering };
  if (!findDestination(warehouse, ref, load.createDisposition)) {
    const requirePartitionFilter = timePartitioning?.requirePartitionFilter;
    const definition = parseDefinition({
      ...load.destinationTableProperties,
      encryptionConfiguration: load.destinationEncryptionConfiguration,
      ...layout,
      requirePartitionFilter,
      schema: { fields },
    });
    const partitions = withinJobLimit(partitionRows(definition, rows, now(), partition));
    tables.create(ref, definition, { partitions });
    return totals(partitions).bytes;
  }
  const existing = tables.writable(ref);
  if (timePartitioning || rangePartitioning || clustering) requireSameLayout(existing.definition, layout);
  if (writeDisposition === "WRITE_EMPTY") requireEmpty(ref, existing, partition);

  let changes: Partial<TableState> & Pick<TableState, "definition">;
  if (writeDisposition === "WRITE_TRUNCATE" && !partition) {
    // The schema is replaced, so policy tags go with it, as do row access policies and constraints.
    const definition = parseDefinition({ ...existing.definition, schema: { fields }, tableConstraints: undefined });
    changes = { definition, policies: existing.policies && [] };
  } else {
    try {
      const merged = mergeFields(fieldsOf(existing.definition), fields, load.schemaUpdateOptions);
      requireSameTypes(fields, merged, load.ignoreUnknownValues);
      changes = widen(ref, existing, { ...existing.definition, schema: { fields: merged } });
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw bigQueryError("invalid", `Provided Schema does not match Table ${tableName(ref)}. ${error.message}`);
    }
  }
  const target = fieldsOf(changes.definition);
  const absent = target.filter((field) => field.defaultValueExpression && !findField(fields, field.name));
  const defaults = (): Row => Object.fromEntries(absent.map((field) => [field.name, defaultOf(field, now())]));
  const partitions = withinJobLimit(
    partitionRows(
      changes.definition,
      rows.map((row) => fit(target, absent.length > 0 ? { ...defaults(), ...row } : row)),
      now(),
      partition,
    ),
  );
  const scope = partition ? { partition } : "table";
  tables.write(
    ref,
    { partitions, replace: writeDisposition.startsWith("WRITE_TRUNCATE") ? scope : undefined },
    changes,
  );
  return totals(partitions).bytes;
}
