// Works out the one job that loads a file. It reads, and changes nothing.
import {
  type AutoloadSettings,
  CloudError,
  type Column,
  formatGcsUri,
  formatName,
  type GcsPath,
  InputError,
  isDatasetId,
  isTableId,
  type TableRef,
  tableDefinitionSchema,
  taggedColumns,
} from "@bqbm/core";
import type { Cloud, JobConfiguration, ObjectVersion, TableResource } from "@bqbm/gcp";
import { inspectCsv } from "./csv.ts";
import type { Mapping } from "./mappings.ts";
import { applyFileName, EXTENSIONS } from "./naming.ts";
import { type JobOption, JobOptions } from "./options.ts";
import { type FileRef, pathOf } from "./places.ts";
import { jsonTidying, MAX_TIDY_BYTES, SAMPLE_BYTES, type Tidying, textOf } from "./text.ts";

const METADATA_PREFIX = "bigquery.";
/** BigQuery cannot split a file whose cells may hold line breaks, which slows a large load. */
const QUOTED_NEWLINES_UP_TO_BYTES = 1024 ** 3;

export interface PlanContext {
  cloud: Cloud;
  settings: AutoloadSettings;
  mappings(): Promise<Mapping[]>;
  /** The operator's own options, by dotted key. They go on top. */
  overrides?: Record<string, string>;
}

/** A dropped file, and the object from which its bytes can be read. */
export interface Dropped extends FileRef {
  facts: ObjectVersion;
  bytesAt: GcsPath & { generation: string };
}

export interface LoadPlan {
  table: TableRef;
  /** With its partition, if the job names one. */
  destination: string;
  location: string;
  isNewTable: boolean;
  replacesRows: boolean;
  configuration: JobConfiguration;
  options: JobOption[];
  notes: string[];
  /** What to load in place of the file's own bytes. */
  tidied?: Buffer;
}

/** @throws InputError when the file cannot be loaded as it is. */
export async function planLoad(context: PlanContext, file: Dropped): Promise<LoadPlan> {
  const { cloud, settings } = context;
  const options = await layeredOptions(context, file);
  const tableId = options.get("destinationTable.tableId") ?? "";
  const table = allowedTable(settings, options, tableId.replace(/\$.*/, ""));
  const format = options.get("sourceFormat");
  if (!format) {
    const advice = `End it in ${EXTENSIONS.join(", ")}, or set configuration.load.sourceFormat.`;
    throw new InputError(`The file's name does not tell its format. ${advice}`);
  }
  if (file.facts.size === "0") throw new InputError("The file is empty.");
  const isText = format === "CSV" || format === "NEWLINE_DELIMITED_JSON";
  const [dataset, existing, start] = await Promise.all([
    cloud.tables.findDataset(table),
    cloud.tables.findTable(table),
    isText ? readStart(cloud, file, SAMPLE_BYTES) : undefined,
  ]);
  if (!dataset) throw new InputError(`The dataset ${table.project}.${table.dataset} does not exist. Create it.`);

  applyFormatDefaults(options, file, existing?.schema?.fields as Column[] | undefined);
  const { notes, tidied } = start ? await inspect(cloud, file, start, options) : { notes: [], tidied: undefined };
  const replacesRows = options.get("writeDisposition")?.startsWith("WRITE_TRUNCATE") ?? false;
  if (existing && replacesRows) await requireControlsKept(cloud, table, existing, options);

  const configuration = options.configuration();
  const sourceUris = [formatGcsUri(pathOf(file))];
  return {
    table,
    destination: formatName({ ...table, table: tableId }),
    location: dataset.location ?? "",
    isNewTable: !existing,
    replacesRows,
    configuration: { ...configuration, load: { ...configuration.load, sourceUris } },
    options: [{ key: "configuration.load.sourceUris", value: sourceUris, layer: "file name" }, ...options.list()],
    notes,
    tidied,
  };
}

async function layeredOptions(context: PlanContext, file: Dropped): Promise<JobOptions> {
  const { environment: env, stated, datasets } = context.settings;
  const options = new JobOptions();
  const from = (name: keyof typeof env): string => (stated.includes(name) ? `environment ${name}` : "default");
  options.set(from("PROJECT_ID"), { "destinationTable.projectId": env.PROJECT_ID });
  options.set(from("DATASET_ID"), { "destinationTable.datasetId": env.DATASET_ID });
  options.set(from("CREATE_DISPOSITION"), { createDisposition: env.CREATE_DISPOSITION });
  options.set(from("WRITE_DISPOSITION"), { writeDisposition: env.WRITE_DISPOSITION });
  options.set(from("ENCODING"), { encoding: env.ENCODING });
  const datasetNames = datasets.map(({ dataset }) => dataset);
  applyFileName(options, file.name, datasetNames);

  const { bucket, name, generation } = file;
  const { size, contentType, contentEncoding, timeCreated, md5Hash, crc32c, metadata = {} } = file.facts;
  const facts = {
    bucket,
    name,
    generation,
    size,
    contentType,
    contentEncoding,
    timeCreated,
    md5Hash,
    crc32c,
    metadata,
  };
  for (const mapping of await context.mappings()) {
    const { value, lineOf } = mapping.template({ env, file: facts });
    options.apply(mapping.name, value, (key) => `${mapping.name}, line ${lineOf(key)}`);
  }
  for (const key of Object.keys(metadata).sort()) {
    if (!key.toLowerCase().startsWith(METADATA_PREFIX)) continue;
    options.apply("object metadata", { [key.slice(METADATA_PREFIX.length)]: metadata[key] });
  }
  options.apply("--set", context.overrides ?? {});
  return options;
}

function allowedTable({ datasets }: AutoloadSettings, options: JobOptions, name: string): TableRef {
  const project = options.get("destinationTable.projectId") ?? "";
  const dataset = options.get("destinationTable.datasetId") ?? "";
  if (!isTableId(name) || !isDatasetId(dataset)) {
    const advice =
      "Name it after the table, as in cities_20240131.csv, or set configuration.load.destinationTable.tableId.";
    throw new InputError(`The file's name does not tell its table. ${advice}`);
  }
  if (!datasets.some((allowed) => allowed.project === project && allowed.dataset === dataset)) {
    throw new InputError(
      `The dataset ${project}.${dataset} (from ${options.layerOf("destinationTable.datasetId")}) is not allowed. ` +
        `Use ${datasets.map(formatName).join(" or ")}, or have the operator allow it with autoload_datasets or --allow-dataset.`,
    );
  }
  return { project, dataset, table: name };
}

function applyFormatDefaults(options: JobOptions, file: Dropped, columns: Column[] | undefined): void {
  const byDefault = (key: Parameters<JobOptions["get"]>[0], value: unknown): void => {
    if (options.get(key) === undefined) options.set("default", { [key]: value });
  };
  const format = options.get("sourceFormat");
  if (format === "AVRO") byDefault("useAvroLogicalTypes", true);
  if (format === "PARQUET") byDefault("parquetOptions.enableListInference", true);
  if (format === "CSV") byDefault("allowQuotedNewlines", Number(file.facts.size) <= QUOTED_NEWLINES_UP_TO_BYTES);
  else if (format !== "NEWLINE_DELIMITED_JSON") return;
  // Only autodetection can find the new members of JSON objects.
  const addsMembers = format !== "CSV" && options.get("schemaUpdateOptions")?.includes("ALLOW_FIELD_ADDITION");
  if (options.get("schema.fields")) options.set(options.layerOf("schema.fields") ?? "", { autodetect: false });
  else if (columns?.length && !addsMembers)
    options.set("existing table", { "schema.fields": columns, autodetect: false });
  else byDefault("autodetect", true);
}

async function readStart(cloud: Cloud, { name, bytesAt }: Dropped, limit: number): Promise<Buffer> {
  const bytes = await cloud.versions.readStart(bytesAt, limit);
  if (!bytes) throw new CloudError(`${name} was replaced or moved while it was being read.`, "transient", 404, "moved");
  return bytes;
}

async function inspect(
  cloud: Cloud,
  file: Dropped,
  start: Buffer,
  options: JobOptions,
): Promise<Pick<LoadPlan, "notes" | "tidied">> {
  const isCsv = options.get("sourceFormat") === "CSV";
  const encoding = isCsv ? options.get("encoding") : "UTF-8";
  const sample = await textOf(start, SAMPLE_BYTES, encoding);
  const { notes, tidying } = isCsv ? inspectCsv(sample, options) : { notes: [], tidying: jsonTidying(sample) };
  const recoding = (because: string): Tidying => ({ because, apply: (text) => text });
  const needed =
    tidying ??
    (sample.isUtf16 ? recoding("is UTF-16") : undefined) ??
    (sample.hasByteOrderMark && !(isCsv && options.get("skipLeadingRows"))
      ? recoding("begins with a byte order mark")
      : undefined);
  if (encoding !== "UTF-8" && (needed || sample.hasByteOrderMark)) options.set("file contents", { encoding: "UTF-8" });
  if (!needed) return { notes };
  const whole = sample.isWhole
    ? sample
    : await textOf(await readStart(cloud, file, MAX_TIDY_BYTES), MAX_TIDY_BYTES, encoding);
  if (!whole.isWhole) {
    throw new InputError(
      `The file ${needed.because}, and is too large to tidy (${MAX_TIDY_BYTES} bytes). ` +
        "Save it as UTF-8, with one row a line and nothing around the rows but a header.",
    );
  }
  return {
    notes: [...notes, `It ${needed.because}, so a tidied copy is loaded.`],
    tidied: Buffer.from(needed.apply(whole.text)),
  };
}

/** Replacing a table's rows must not open it to more readers. */
async function requireControlsKept(
  cloud: Cloud,
  table: TableRef,
  existing: TableResource,
  options: JobOptions,
): Promise<void> {
  const name = formatName(table);
  if (await cloud.tables.hasRowPolicies(table)) {
    throw new InputError(
      `Replacing the rows of ${name} would remove its row access policies. Append, or use another table.`,
    );
  }
  if (options.get("writeDisposition") !== "WRITE_TRUNCATE") return;
  const kept = taggedColumns({ schema: { fields: options.get("schema.fields") ?? [] } });
  const exposed = taggedColumns(tableDefinitionSchema.parse(existing)).find((path) => !kept.includes(path));
  if (exposed) {
    throw new InputError(`WRITE_TRUNCATE would remove the policy tag of ${name}.${exposed}. Use WRITE_TRUNCATE_DATA.`);
  }
}
