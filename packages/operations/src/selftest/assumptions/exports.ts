import { isDeepStrictEqual } from "node:util";
import { decorated } from "@bqbm/core";
import { jobFailure, toTableReference, untilDone } from "@bqbm/gcp";
import type { Assumption } from "../assumption.ts";
import { BY_DAY, columns, isRefused, type Lab, type LabTable, PLAIN, TWO_ROWS, Undecided } from "../lab.ts";

const MOMENT = "2024-02-29 10:11:12.184708 UTC";
const NEEDLESS_WARNING = "Nothing: the warning in a restore's plan is needless";

const tableOf = (lab: Lab, type: string, ...values: unknown[]): Promise<LabTable> =>
  lab.table(
    { schema: columns({ id: "INTEGER", value: type }) },
    values.map((value, id) => ({ id, value })),
  );

async function keepsMicroseconds(lab: Lab, format: string): Promise<boolean> {
  const { text } = await lab.export(await tableOf(lab, "TIMESTAMP", MOMENT), format);
  return (await text()).includes("12.184708");
}

/** Whether the values come back from an export that is loaded under the table's own schema. */
async function comesBack(lab: Lab, sourceFormat: string, type: string, ...values: unknown[]): Promise<boolean> {
  const table = await tableOf(lab, type, ...values);
  const { uri } = await lab.export(table, sourceFormat);
  const schema = columns({ id: "INTEGER", value: type });
  const load = lab.load(uri, { sourceFormat, schema, ...(sourceFormat === "CSV" && { skipLeadingRows: 1 }) });
  return !(await isRefused(load)) && isDeepStrictEqual(await lab.rows(await load), await lab.rows(table));
}

export const EXPORTS: Assumption[] = [
  {
    id: "exportAcrossLocations",
    question: "May a bucket be in another location than the dataset?",
    assumed: "Google's pages disagree. No, unless one location lies within the other",
    otherwise: "Nothing: bqbm asks for a bucket in the table's location",
    isHarmless: true,
    quirk: "extractsAcrossLocations",
    probe: async (lab) => lab.refusesExport(await lab.table(PLAIN, TWO_ROWS, await lab.freeName("elsewhere"))),
  },
  {
    id: "exportIgnoresFilter",
    question: "Does a required partition filter stop an export?",
    assumed: "No; it is documented for queries only",
    otherwise: "The export of such a table fails, and is reported. Give it snapshots or `gcs_incremental`",
    quirk: "partitionFilterBlocksExtract",
    probe: async (lab) => !(await lab.refusesExport(await lab.table({ ...BY_DAY, requirePartitionFilter: true }))),
  },
  {
    id: "exportOfSnapshot",
    question: "Can a snapshot be exported?",
    assumed: "No",
    otherwise: "Nothing: bqbm exports tables and clones",
    isHarmless: true,
    quirk: "extractsSnapshots",
    probe: async (lab) => lab.refusesExport(await lab.copy(await lab.table(), "SNAPSHOT")),
  },
  {
    id: "exportOfPastPartition",
    question: "Can `table$partition@ms` be exported?",
    assumed: "No",
    otherwise: "Nothing: bqbm exports the partitions of a clone",
    isHarmless: true,
    quirk: "extractsPartitionsFromHistory",
    async probe(lab): Promise<boolean> {
      const table = await lab.table(BY_DAY);
      return lab.refusesExport(decorated(table, `$20240101@${table.at}`));
    },
  },
  {
    id: "exportOfInterval",
    question: "Can INTERVAL and RANGE columns be exported as text?",
    assumed: "No. The probe tries INTERVAL, as JSON",
    otherwise: "Nothing: such an export succeeds, and `check`'s warning is needless",
    isHarmless: true,
    quirk: "extractsIntervalAndRange",
    probe: async (lab) => lab.refusesExport(await tableOf(lab, "INTERVAL", "P1Y2M3DT4H5M6S")),
  },
  {
    id: "exportOfNothing",
    question: "Does an empty table's export have a file?",
    assumed: "No",
    otherwise: "Nothing: the record lists the files that there are",
    isHarmless: true,
    quirk: "emptyExtractWritesFile",
    probe: async (lab) => (await lab.export(await lab.table(PLAIN, []))).files.length === 0,
  },
  {
    id: "exportCutShort",
    question: "Does an export that is cut short leave a file behind?",
    assumed: "Yes. The probe cancels one",
    otherwise: "Nothing: only a finished export is recorded",
    isHarmless: true,
    quirk: "failedExtractCleansUp",
    async probe(lab): Promise<boolean> {
      const { jobs, bigquery, storage } = lab.cloud;
      const [folder, table] = [await lab.freeFolder(), await lab.table()];
      const ref = lab.jobOn(table);
      const job = await jobs.start(ref, {
        extract: { sourceTable: toTableReference(table), destinationUris: [folder.uri] },
      });
      const { project, location, id } = ref;
      await bigquery.request("cancel a job", {
        method: "POST",
        project,
        path: `jobs/${id}/cancel`,
        query: { location },
      });
      if (jobFailure(await untilDone(jobs, ref, job, lab.context.signal))?.reason !== "stopped") {
        throw new Undecided("The export ended before it could be cancelled.");
      }
      return (await storage.list(folder)).items.length > 0;
    },
  },
  {
    id: "filesBeforeEnd",
    question: "Is each file of an export created before its job's `endTime`?",
    assumed: "Yes; the job ends once they are written. The two clocks are taken to agree",
    otherwise: "The first `verify` marks a whole export lost",
    async probe(lab): Promise<boolean> {
      const { job, files } = await lab.export(await lab.table());
      if (files.length === 0) throw new Undecided("The export has no file.");
      return files.every(({ timeCreated }) => Date.parse(timeCreated) <= Number(job.statistics?.endTime));
    },
  },
];

export const FORMATS: Assumption[] = [
  {
    id: "jsonMicroseconds",
    question: "Does a JSON export keep a TIMESTAMP's microseconds?",
    assumed:
      "Yes. [A user quotes](https://github.com/shun0102/embulk-parser-jsonl/issues/7) `21:34:02.123456 UTC` as the " +
      "exported form, and Apache Beam's `BigQueryAvroUtils` writes six digits to match the JSON export",
    otherwise: "A restore would cut them unannounced. Use AVRO",
    probe: (lab) => keepsMicroseconds(lab, "NEWLINE_DELIMITED_JSON"),
  },
  {
    id: "jsonInJson",
    question: "Do JSON columns come back from a JSON export?",
    assumed: "Yes; they are written as values, not as strings",
    otherwise: "A restore would change them unannounced. Use AVRO",
    probe: (lab) => comesBack(lab, "NEWLINE_DELIMITED_JSON", "JSON", { a: [1, null] }, "text", 7),
  },
  {
    id: "csvMicroseconds",
    question: "Does a CSV export keep a TIMESTAMP's microseconds?",
    assumed: "No; no evidence found",
    otherwise: NEEDLESS_WARNING,
    isHarmless: true,
    quirk: "csvKeepsMicroseconds",
    probe: async (lab) => !(await keepsMicroseconds(lab, "CSV")),
  },
  {
    id: "csvEmptyStrings",
    question: "Does a CSV export tell an empty string from NULL?",
    assumed: "No; no evidence found",
    otherwise: NEEDLESS_WARNING,
    isHarmless: true,
    quirk: "csvKeepsEmptyStrings",
    probe: async (lab) => !(await comesBack(lab, "CSV", "STRING", "", null)),
  },
  {
    id: "parquetDoubles",
    question: "Does a Parquet export write FLOAT64 with 64 bits?",
    assumed: "No; Google's type table says `FLOAT`",
    otherwise: NEEDLESS_WARNING,
    isHarmless: true,
    quirk: "parquetKeepsDoubles",
    probe: async (lab) => !(await comesBack(lab, "PARQUET", "FLOAT", 0.1)),
  },
  {
    id: "parquetJson",
    question: "Does Parquet load into a JSON column?",
    assumed: "No",
    otherwise: "Nothing: the restore loads text, and converts it with a query",
    isHarmless: true,
    quirk: "parquetLoadsJson",
    async probe(lab): Promise<boolean> {
      const { uri } = await lab.export(await tableOf(lab, "STRING", '{"a":1}'), "PARQUET");
      return isRefused(lab.load(uri, { sourceFormat: "PARQUET", schema: columns({ id: "INTEGER", value: "JSON" }) }));
    },
  },
  {
    id: "avroSqlTypes",
    question: "Do GEOGRAPHY and JSON load from Avro under an explicit schema?",
    assumed: "Yes. The same Beam class maps both to strings with a `sqlType`",
    otherwise: "The restore of such a table from Avro fails, and says so. Keep snapshots of it",
    probe: async (lab) =>
      (await comesBack(lab, "AVRO", "GEOGRAPHY", "POINT(1 2)")) && comesBack(lab, "AVRO", "JSON", { a: 1 }),
  },
];
