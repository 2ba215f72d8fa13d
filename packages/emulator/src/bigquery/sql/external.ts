// External tables, permanent or temporary, over CSV and newline-delimited JSON in the emulated Cloud Storage.
import { z } from "zod";
import { notImplemented } from "../../host/errors.ts";
import { validate } from "../../host/validate.ts";
import type { Storage } from "../../storage/storage.ts";
import { canonicalLocation } from "../datasets.ts";
import { bigQueryError } from "../errors.ts";
import { loadFormat, type ReadOptions } from "../formats/format.ts";
import { isGzip } from "../formats/text.ts";
import { type JobContext, matchObjects, parseUri, requireObjects } from "../jobs/kind.ts";
import { csvShape } from "../jobs/load.ts";
import { authorizeReadingFiles } from "../jobs/permissions.ts";
import type { Row } from "../values/rows.ts";
import { parseScalar } from "../values/scalars.ts";
import { allFields, type Field, findField, tableSchemaSchema } from "../values/schema.ts";
import { ValueError } from "../values/value-error.ts";
import type { Relation } from "./relations.ts";

/** The regions whose buckets a multi-region may query, besides its own. */
const COLOCATED: Record<string, string[]> = {
  US: ["us-central1", "nam4"],
  EU: ["europe-west1", "europe-west4", "eur4"],
};

const configurationSchema = z.object({
  sourceUris: z.array(z.string()).min(1).max(10_000),
  sourceFormat: z.string(),
  schema: tableSchemaSchema.optional(),
  compression: z.enum(["NONE", "GZIP"]).default("NONE"),
  ignoreUnknownValues: z.boolean().default(false),
  maxBadRecords: z.coerce.number().default(0),
  csvOptions: z.strictObject(csvShape).prefault({}),
  hivePartitioningOptions: z
    .object({ mode: z.string(), sourceUriPrefix: z.string(), requirePartitionFilter: z.boolean().optional() })
    .optional(),
});

type Hive = NonNullable<z.output<typeof configurationSchema>["hivePartitioningOptions"]>;

/** One of a query's `tableDefinitions`. Its files are read as the caller, and must lie where the job runs. */
export function temporaryRelation(context: JobContext, table: string, configuration: unknown): Relation {
  const { storage, location } = context;
  const { sourceUris, schema } = validate(configurationSchema, configuration);
  const flexible = allFields(schema?.fields ?? []).find(({ name }) => !/^[a-z_]\w*$/i.test(name));
  if (flexible) throw bigQueryError("invalid", `External tables do not support the column name ${flexible.name}.`);
  authorizeReadingFiles(context, sourceUris);
  for (const uri of sourceUris) {
    requireObjects(storage, uri);
    const from = canonicalLocation(storage.findBucket(parseUri(uri).bucket)?.location ?? "");
    if (from === location || COLOCATED[location]?.includes(from.toLowerCase())) continue;
    throw bigQueryError("invalid", `Cannot read in different locations: source: ${from}, destination: ${location}`);
  }
  return externalRelation(storage, table, configuration);
}

/** @param fields The table's own, which hold where the configuration has none. */
export function externalRelation(storage: Storage, table: string, configuration: unknown, fields?: Field[]): Relation {
  const external = validate(configurationSchema, configuration);
  const { sourceFormat, hivePartitioningOptions: hive } = external;
  const declared = external.schema?.fields ?? fields;
  if (sourceFormat !== "NEWLINE_DELIMITED_JSON" && sourceFormat !== "CSV")
    throw notImplemented(`queries over external ${sourceFormat} files`);
  if (!declared) throw notImplemented("queries over an external table without a schema");
  const files = external.sourceUris.flatMap((uri) => matchObjects(storage, uri));
  const keys = hive ? hiveKeys(hive, table, files[0]?.name) : [];
  const stored = declared.filter(({ name }) => !findField(keys, name));
  const options = { ...external, ...external.csvOptions } as object as ReadOptions;

  const rows = async (): Promise<Row[]> => {
    const format = await loadFormat(sourceFormat);
    const all: Row[] = [];
    let badRecords = 0;
    for (const { name, data } of files) {
      const fromPath = { ...hiveValues(keys, name), _FILE_NAME: name };
      try {
        if (isGzip(data) !== (external.compression === "GZIP"))
          throw new ValueError(`Its compression is not ${external.compression}`);
        for (const row of (await format.read(data, stored, options)).rows) {
          if (!(row instanceof ValueError)) all.push({ ...row, ...fromPath });
          else if (++badRecords > external.maxBadRecords) throw row;
        }
      } catch (error) {
        // Each library has its own errors for a damaged file.
        const { message } = error as Error;
        throw new ValueError(`Error while reading table: ${table}, error message: ${message}. File: ${name}`);
      }
    }
    return all;
  };
  return {
    fields: [...stored, ...keys],
    pseudoColumns: [{ name: "_FILE_NAME", type: "STRING" }],
    requiredFilter: hive?.requirePartitionFilter ? { table, columns: keys.map(({ name }) => name) } : undefined,
    rows,
  };
}

function hiveKeys({ mode, sourceUriPrefix }: Hive, table: string, firstFile: string | undefined): Field[] {
  if (!firstFile) {
    throw bigQueryError(
      "invalid",
      `Cannot query hive partitioned data for table ${table} without any associated files`,
    );
  }
  if (mode !== "CUSTOM" && mode !== "STRINGS") throw notImplemented(`hive partitioning in mode ${mode}`);
  const found =
    mode === "CUSTOM"
      ? sourceUriPrefix.matchAll(/\{(\w+):(\w+)\}/g)
      : firstFile.slice(sourceUriPrefix.length).matchAll(/(\w+)=[^/]*\//g);
  const fields = Array.from(found, ([, name, type = "STRING"]) => ({ name, type }));
  return validate(tableSchemaSchema, { fields }).fields;
}

function hiveValues(keys: Field[], file: string): Row {
  const folders = file.split("/").slice(0, -1);
  return Object.fromEntries(
    keys.map((key) => {
      const folder = folders.find((candidate) => candidate.startsWith(`${key.name}=`));
      if (!folder) throw new ValueError(`Partition key ${key.name} is missing from the path of ${file}`);
      return [key.name, parseScalar(key, folder.slice(key.name.length + 1))];
    }),
  );
}
