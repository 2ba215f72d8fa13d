// Works out the one job that loads a file. It reads, and changes nothing.
import { isDeepStrictEqual } from "node:util";
import {
  type AutoloadSettings,
  formatName,
  InputError,
  isDatasetId,
  isTableId,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import type { JobConfiguration } from "@bqbm/gcp";
import { keepDefinition } from "@bqbm/table-writer";
import { type FileContents, type ReadContext, readContents } from "./contents.ts";
import type { Mapping } from "./mappings.ts";
import { applyFileName, EXTENSIONS } from "./naming.ts";
import { type JobOption, JobOptions } from "./options.ts";
import { type Dropped, uriOf } from "./places.ts";

const METADATA_PREFIX = "bigquery.";
/** What a template may know of a file. */
const FILE_FACTS = "bucket name generation size contentType contentEncoding timeCreated md5Hash crc32c metadata";
const MAX_FILES_IN_JOB = 10_000;

/** The fault may lie with the settings, and not with the file. */
export class NoDataset extends InputError {}

export interface PlanContext extends ReadContext {
  settings: AutoloadSettings;
  mappings(): Promise<Mapping[]>;
  /** The operator's own options, by dotted key. They go on top. */
  overrides?: Record<string, string>;
}

export interface Target {
  table: TableRef;
  /** With its partition, if the job names one. */
  destination: string;
  replacesRows: boolean;
}

export interface LoadPlan extends Target, FileContents {
  location: string;
  isNewTable: boolean;
  configuration: JobConfiguration;
  options: JobOption[];
}

/** Where a file goes, whatever it holds. @throws InputError */
export async function findTarget(context: PlanContext, file: Dropped): Promise<[Target, JobOptions]> {
  const options = await layeredOptions(context, file);
  const tableId = options.get("destinationTable.tableId") ?? "";
  const table = allowedTable(context.settings, options, tableId.replace(/\$.*/, ""));
  if (!options.get("sourceFormat")) {
    if (/\.arrow$/i.test(file.name))
      throw new InputError("BigQuery loads no Arrow files. If bqbm download wrote it, use: bqbm upload FILE TABLE.");
    const advice = `End it in ${EXTENSIONS.join(", ")}, or set configuration.load.sourceFormat.`;
    throw new InputError(`The file's name does not tell its format. ${advice}`);
  }
  const replacesRows = options.get("writeDisposition")?.startsWith("WRITE_TRUNCATE") ?? false;
  return [{ table, destination: formatName({ ...table, table: tableId }), replacesRows }, options];
}

/**
 * @param files One, or a set that replaces a table's rows together.
 * @throws InputError when they cannot be loaded as they are.
 */
export async function planLoad(context: PlanContext, files: Dropped[]): Promise<LoadPlan> {
  const { tables } = context.cloud;
  const [first, ...others] = files as [Dropped, ...Dropped[]];
  const [target, options] = await findTarget(context, first);
  const { table } = target;
  if (files.length > MAX_FILES_IN_JOB) throw new InputError(`One job takes ${MAX_FILES_IN_JOB} files. Join some.`);
  for (const other of others) {
    if (isDeepStrictEqual((await layeredOptions(context, other)).configuration().load, options.configuration().load))
      continue;
    throw new InputError(`${first.name} and ${other.name} differ in format or options. Make them alike.`);
  }
  const [dataset, found] = await Promise.all([tables.findDataset(table), tables.findTable(table)]);
  if (!dataset) {
    const advice = "Create it, or name another with --dataset or DATASET_ID.";
    throw new NoDataset(`The dataset ${table.project}.${table.dataset} does not exist. ${advice}`);
  }
  const existing = found && tableDefinitionSchema.parse(found);
  const stated = options.get("schema.fields");
  const contents = await readContents(context, files, options, target.destination, existing?.schema.fields);
  if (existing && target.replacesRows && (await tables.hasRowPolicies(table))) {
    const advice = "Append, or use another table.";
    throw new InputError(`Replacing the rows of ${formatName(table)} would remove its row access policies. ${advice}`);
  }
  const { load = {}, ...configuration } = options.configuration();
  const sourceUris = files.map(uriOf);
  const kept = existing && keepDefinition(target.destination, existing, load, stated);
  return {
    ...target,
    ...contents,
    location: dataset.location ?? "",
    isNewTable: !existing,
    configuration: { ...configuration, load: { ...load, ...kept, sourceUris } },
    options: [{ key: "configuration.load.sourceUris", value: sourceUris, layer: "file name" }, ...options.list()],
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

  const all: Record<string, unknown> = { metadata: {}, ...file.facts, bucket: file.bucket };
  const facts = Object.fromEntries(FILE_FACTS.split(" ").map((key) => [key, all[key]]));
  const { metadata = {} } = file.facts;
  for (const mapping of await context.mappings()) {
    const { value, lineOf } = mapping.template({ env, file: { ...facts, name: file.name } });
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
    throw new NoDataset(
      `The dataset ${project}.${dataset} (from ${options.layerOf("destinationTable.datasetId")}) is not allowed. ` +
        `Use ${datasets.map(formatName).join(" or ")}, or have the operator allow it with autoload_datasets or --allow-dataset.`,
    );
  }
  return { project, dataset, table: name };
}
