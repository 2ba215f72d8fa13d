// The job options that a mapping or a file's metadata may set. Nothing else reaches BigQuery.
import { type Column, didYouMean, InputError, isDatasetId, isProjectId, isTableId, show } from "@bqbm/core";
import type { JobConfiguration } from "@bqbm/gcp";
import { dset } from "dset";
import { z } from "zod";

const LABELS = "configuration.labels.";
const LOAD = "configuration.load.";

// Metadata and rendered values are always text. Each error completes the sentence "Write ...".
const scalar = (error: string): z.ZodType<string> =>
  z.union([z.string(), z.number(), z.boolean()], { error }).transform(String);
const checked = (isValid: (text: string) => boolean, error: string): z.ZodType<string> =>
  scalar(error)
    .transform((text) => text.trim())
    .refine(isValid, { error });
const oneOf = (...words: string[]): z.ZodType<string> =>
  checked((text) => words.includes(text.toUpperCase()), words.join(" or ")).transform((text) => text.toUpperCase());
const listOf = (item: z.ZodType<string>): z.ZodType<string[]> =>
  z.preprocess(
    (value) => (typeof value === "string" ? value.match(/[^\s,"[\]]+/g) : value),
    z.array(item, { error: "a list" }),
  );
const text = scalar("text");
const flag = oneOf("TRUE", "FALSE").transform((word) => word === "TRUE");
const integer = checked((value) => /^-?\d{1,19}$/.test(value), "a whole number");
const count = checked((value) => /^\d{1,9}$/.test(value), "a whole number from 0").transform(Number);

const COLUMNS = 'a list of columns, such as [{"name": "id", "type": "INTEGER"}]';
const column: z.ZodType<Column> = z.strictObject(
  {
    name: scalar(COLUMNS),
    type: scalar(COLUMNS).transform((type) => type.toUpperCase()),
    mode: oneOf("NULLABLE", "REQUIRED", "REPEATED").optional(),
    description: text.optional(),
    maxLength: integer.optional(),
    precision: integer.optional(),
    scale: integer.optional(),
    rangeElementType: z.strictObject({ type: text }).optional(),
    fields: z.lazy(() => z.array(column)).optional(),
  },
  { error: COLUMNS },
);

function fromJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

const LOAD_OPTIONS = {
  "destinationTable.projectId": checked(isProjectId, "a project id"),
  "destinationTable.datasetId": checked(isDatasetId, "a dataset name: letters, digits and underscores"),
  "destinationTable.tableId": checked(
    (name) => isTableId(name.replace(/\$\d{1,19}$/, "")),
    "a table name: letters, digits, underscores, dashes and spaces, with or without a $partition",
  ),
  "destinationTableProperties.description": text,
  "destinationTableProperties.friendlyName": text,
  createDisposition: oneOf("CREATE_IF_NEEDED", "CREATE_NEVER"),
  writeDisposition: oneOf("WRITE_APPEND", "WRITE_EMPTY", "WRITE_TRUNCATE", "WRITE_TRUNCATE_DATA"),
  sourceFormat: oneOf("CSV", "NEWLINE_DELIMITED_JSON", "AVRO", "PARQUET", "ORC"),
  encoding: oneOf("UTF-8", "ISO-8859-1"),
  autodetect: flag,
  "schema.fields": z.preprocess(fromJson, z.array(column, { error: COLUMNS }).min(1, { error: COLUMNS })),
  schemaUpdateOptions: listOf(oneOf("ALLOW_FIELD_ADDITION", "ALLOW_FIELD_RELAXATION")),
  skipLeadingRows: count,
  fieldDelimiter: text.refine(Boolean, "a delimiter").transform((value) => value.replace(/^(\\t|tab)$/, "\t")),
  quote: text.refine((value) => value.length <= 1, "one character, or none"),
  nullMarker: text,
  nullMarkers: z.array(text, { error: "a list" }),
  allowQuotedNewlines: flag,
  allowJaggedRows: flag,
  preserveAsciiControlCharacters: flag,
  ignoreUnknownValues: flag,
  maxBadRecords: count,
  timeZone: text,
  dateFormat: text,
  datetimeFormat: text,
  timeFormat: text,
  timestampFormat: text,
  jsonExtension: oneOf("GEOJSON"),
  columnNameCharacterMap: oneOf("STRICT", "V1", "V2"),
  useAvroLogicalTypes: flag,
  decimalTargetTypes: listOf(oneOf("NUMERIC", "BIGNUMERIC", "STRING")),
  "parquetOptions.enableListInference": flag,
  "parquetOptions.enumAsString": flag,
  "timePartitioning.type": oneOf("HOUR", "DAY", "MONTH", "YEAR"),
  "timePartitioning.field": text,
  "timePartitioning.expirationMs": integer,
  "timePartitioning.requirePartitionFilter": flag,
  "rangePartitioning.field": text,
  "rangePartitioning.range.start": integer,
  "rangePartitioning.range.end": integer,
  "rangePartitioning.range.interval": integer,
  "clustering.fields": listOf(text),
};

type LoadKey = keyof typeof LOAD_OPTIONS;
export type LoadValues = { [Key in LoadKey]?: z.output<(typeof LOAD_OPTIONS)[Key]> };

const SCHEMAS: [string, z.ZodType][] = [
  ["configuration.jobType", oneOf("LOAD")],
  ["configuration.dryRun", flag],
  ["configuration.jobTimeoutMs", integer],
  ...Object.entries(LOAD_OPTIONS).map(([key, schema]): [string, z.ZodType] => [LOAD + key, schema]),
];
/** Some uploaders lower-case the keys of metadata. */
const BY_LOWER_CASE = new Map(SCHEMAS.map((entry) => [entry[0].toLowerCase(), entry]));
const label = checked((value) => /^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$/u.test(value), "up to 63 lower-case letters or digits");

function findOption(key: string): [string, z.ZodType] | undefined {
  const isLabel = key.startsWith(LABELS) && /^(?!app$)[a-z][a-z0-9_-]{0,62}$/.test(key.slice(LABELS.length));
  return isLabel ? [key, label] : BY_LOWER_CASE.get(key.toLowerCase());
}

export interface JobOption {
  key: string;
  value: unknown;
  /** What set it. */
  layer: string;
}

/** A load job's options by dotted key. A later layer wins; a list is replaced whole, and null unsets. */
export class JobOptions {
  private readonly options = new Map<string, JobOption>();

  /**
   * Lays nested or dotted keys on top.
   * @param place Names, for a message, where a key was written.
   * @throws InputError
   */
  apply(layer: string, value: unknown, place: (key: string) => string = () => layer, path: string[] = []): void {
    const dotted = path.join(".");
    const refuse = (problem: string): InputError => new InputError(`${place(path.at(-1) ?? "")}: ${problem}`);
    const [key, schema] = findOption(dotted) ?? [];
    if (key && schema) {
      if (value === null) return void this.options.delete(key);
      const result = schema.safeParse(value);
      if (!result.success) throw refuse(`${key} is ${show(value)}. Write ${result.error.issues[0]?.message}.`);
      this.options.set(key, { key, value: result.data, layer });
    } else if (typeof value === "object" && value !== null && !Array.isArray(value) && path.length < 8) {
      for (const [name, member] of Object.entries(value)) this.apply(layer, member, place, [...path, name]);
    } else if (path.length === 0) {
      throw refuse(`It renders ${show(value)}. Write one object, in braces.`);
    } else {
      const known = SCHEMAS.map(([name]) => name);
      throw refuse(`${show(dotted)} is not an option that may be set. ${didYouMean(dotted, known)}`);
    }
  }

  /** Sets the options of `configuration.load` that are not undefined. One that has that value keeps its layer. */
  set(layer: string, values: LoadValues): void {
    for (const [name, value] of Object.entries(values)) {
      const key = LOAD + name;
      if (value !== undefined && value !== this.options.get(key)?.value) this.options.set(key, { key, value, layer });
    }
  }

  get<Key extends LoadKey>(key: Key): LoadValues[Key] {
    return this.options.get(LOAD + key)?.value as LoadValues[Key];
  }

  layerOf(key: LoadKey): string | undefined {
    return this.options.get(LOAD + key)?.layer;
  }

  list(): JobOption[] {
    return [...this.options.values()];
  }

  configuration(): JobConfiguration {
    const job: Record<string, unknown> = {};
    for (const { key, value } of this.options.values()) dset(job, key, value);
    return job.configuration as JobConfiguration;
  }
}
