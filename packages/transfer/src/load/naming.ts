import { posix } from "node:path";
import type { JobOptions, LoadValues } from "./options.ts";

const JSON_LINES = { sourceFormat: "NEWLINE_DELIMITED_JSON" };
const FORMATS = new Map<string, LoadValues>([
  [".csv", { sourceFormat: "CSV" }],
  [".tsv", { sourceFormat: "CSV", fieldDelimiter: "\t" }],
  ...[".json", ".jsonl", ".ndjson", ".js"].map((extension): [string, object] => [extension, JSON_LINES]),
  [".avro", { sourceFormat: "AVRO" }],
  [".parquet", { sourceFormat: "PARQUET" }],
  [".orc", { sourceFormat: "ORC" }],
]);

export const EXTENSIONS = [...FORMATS.keys()];

/** The number that BigQuery, Spark or Beam gives to each file of one export. */
export const SHARD = /(?<!\d)0{6}\d{6}(?!\d)|(?<=\bpart-(?:[mr]-)?)\d{5}(?!\d)|\d{5}(?=-of-\d{5})/;
/** Spark names each shard after its job, so only the folder tells the table. */
const SPARK_SHARD = /^part-\d+-(tid-\d+-)?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/;

const wordsOf = (text: string): string[] => text.normalize().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
const snakeCase = (text: string): string => wordsOf(text).join("_").toLowerCase();

/**
 * Sets what an object's name says. `dataset/table/file.csv` names both; elsewhere the table is the base name without
 * its extensions and its trailing digits. A Spark shard goes by its folder, unless that is a partition (`day=1`).
 * @param datasets The allowed ones, whose spelling a folder takes.
 */
export function applyFileName(options: JobOptions, name: string, datasets: string[]): void {
  const [base = "", table, dataset, ...above] = name.split("/").reverse();
  const format = FORMATS.get(posix.extname(base.toLowerCase().replace(/\.gz$/, "")));
  options.set("file name", format ?? {});
  if (dataset && table && above.length === 0) {
    const allowed =
      datasets.find((each) => each === dataset) ?? datasets.find((each) => snakeCase(each) === snakeCase(dataset));
    options.set("file name", {
      "destinationTable.datasetId": allowed ?? snakeCase(dataset),
      "destinationTable.tableId": snakeCase(table),
    });
  } else {
    const label = !SPARK_SHARD.test(base) ? base : table?.includes("=") ? undefined : table;
    const stem = snakeCase(label?.split(".")[0] ?? "");
    options.set("file name", { "destinationTable.tableId": /^.*[^\d_]/.exec(stem)?.[0] });
  }
}
