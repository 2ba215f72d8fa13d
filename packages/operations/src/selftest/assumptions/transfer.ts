import { Readable } from "node:stream";
import { quoteTable, type TableRef } from "@bqbm/core";
import type { ReadBatch, ReadOptions } from "@bqbm/gcp";
import type { Assumption } from "../assumption.ts";
import { BY_DAY, columns, isRefused, type Lab, PLAIN, Undecided } from "../lab.ts";

const ANY_DAY = "day IS NULL OR day IS NOT NULL";
const FILTERED = { ...BY_DAY, requirePartitionFilter: true };

interface Read {
  schema: Uint8Array;
  batches: ReadBatch[];
  rows: number;
}

async function read({ context }: Lab, table: TableRef, options?: Partial<ReadOptions>): Promise<Read> {
  const session = await context.reads.createSession(table, { maxStreams: 1, ...options });
  const batches: ReadBatch[] = [];
  for (const stream of session.streams) {
    for await (const batch of context.reads.read(session, stream, context.signal)) batches.push(batch);
  }
  return { schema: session.schema, batches, rows: batches.reduce((sum, { rows }) => sum + rows, 0) };
}

async function readsBothRows(lab: Lab, table: TableRef, options: Partial<ReadOptions>): Promise<boolean> {
  const reading = read(lab, table, options);
  return !(await isRefused(reading)) && (await reading).rows === 2;
}

/** Sends rows through the Write API to a table that has just been made. The Read API puts them into Arrow. */
async function writeToNew(lab: Lab, definition: object, rows?: object[]): Promise<TableRef | undefined> {
  const { schema, batches } = await read(lab, await lab.table(PLAIN, rows));
  const table = await lab.table(definition, []);
  const { writes, signal } = lab.context;
  const writing = writes.write(table, { schema, chunks: Readable.from(batches), onProgress() {}, signal });
  return (await isRefused(writing)) ? undefined : table;
}

/** The rows of a temporary external table of two columns, defined as for the check of a large file. */
async function queryCsv(lab: Lab, text: string): Promise<(string | null)[][]> {
  const { bucket, path } = await lab.freeFolder();
  await lab.cloud.versions.writeText({ bucket, path: `${path}file` }, () => Readable.from([text]));
  const file = {
    sourceUris: [`gs://${bucket}/${path}file`],
    sourceFormat: "CSV",
    csvOptions: { encoding: "ISO-8859-1", allowQuotedNewlines: true },
    schema: columns({ a: "STRING", b: "STRING" }),
  };
  return lab.query("SELECT a, b FROM file", { file });
}

export const TRANSFER: Assumption[] = [
  {
    id: "filterInQuery",
    question: "Does `c IS NULL OR c IS NOT NULL` meet a required partition filter in a query?",
    assumed: "Yes; it tests only the partition column",
    otherwise: "A drill of such a table fails, and says so",
    probe: async (lab) =>
      !(await isRefused(lab.query(`SELECT id FROM ${quoteTable(await lab.table(FILTERED))} WHERE ${ANY_DAY}`))),
  },
  {
    id: "filterInSession",
    question: "Does that condition meet a required partition filter in a read session?",
    assumed: "Yes",
    otherwise: "The download fails, and says so. With `--no-read-api`, most tables need no filter",
    probe: async (lab) => readsBothRows(lab, await lab.table(FILTERED), { rowRestriction: ANY_DAY }),
  },
  {
    id: "sessionPartitionTime",
    question: "Can a read session select `_PARTITIONTIME`?",
    assumed:
      "Yes; [Google's Spark connector](https://github.com/GoogleCloudDataproc/spark-bigquery-connector/pull/375) " +
      "offers it as a column",
    otherwise: "The download fails; `--no-read-api` uses a query",
    async probe(lab): Promise<boolean> {
      const table = await lab.table({ ...PLAIN, timePartitioning: { type: "DAY" } });
      return readsBothRows(lab, table, { selectedFields: ["id", "_PARTITIONTIME"] });
    },
  },
  {
    id: "intervalInArrow",
    question: "Is INTERVAL a month-day-nano interval in Arrow?",
    assumed: "Yes, as third-party clients read it. One that overflows it is refused",
    otherwise: "The download finds another type in the session's schema, and fails; `--no-read-api` works",
    async probe(lab): Promise<boolean> {
      const table = await lab.table({ schema: columns({ span: "INTERVAL" }) }, [{ span: "P1Y2M3DT0H0M4S" }]);
      const expected = Buffer.from(Uint32Array.of(14, 3, 4e9, 0).buffer);
      return (await read(lab, table)).batches.some(({ message }) => Buffer.from(message).includes(expected));
    },
  },
  {
    id: "sessionSeesBuffer",
    question: "Does a read session include the streaming buffer?",
    assumed: "Yes, as a query does",
    otherwise: "A download would lack those rows unannounced. Use `--no-read-api` on a table that is streamed to",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.stream(table, { id: 3 });
      return (await read(lab, table)).rows === 3;
    },
  },
  {
    id: "writeToNewTable",
    question: "Does the Write API take rows for a table that has just been made?",
    assumed: "Yes",
    otherwise: "`upload` may fail with a table that is not found. Run it again",
    probe: async (lab) => (await writeToNew(lab, PLAIN)) !== undefined,
  },
  {
    id: "writeToOldPartition",
    question: "Does the Write API take a row for a partition of thirty years ago?",
    assumed: "No",
    otherwise: "Nothing: only a refused row leads to a load job",
    isHarmless: true,
    probe: async (lab) => (await writeToNew(lab, BY_DAY, [{ id: 1, day: "1995-01-01" }])) === undefined,
  },
  {
    id: "committedAtOnce",
    question: "Are rows that the Write API has committed counted and copied at once?",
    assumed: "Yes",
    otherwise: "Nothing: the upload sees the buffer, and moves the rows with a query",
    isHarmless: true,
    quirk: "committedRowsWaitInBuffer",
    async probe(lab): Promise<boolean> {
      const table = await writeToNew(lab, PLAIN);
      if (!table) throw new Undecided("The Write API refused the rows.");
      return (await lab.get(table)).numRows === "2" && (await lab.get(await lab.copy(table))).numRows === "2";
    },
  },
  {
    id: "jsonNull",
    question: "Does a JSON load tell JSON's `null` from NULL?",
    assumed: "No",
    otherwise: "Nothing: such rows never go through a load job",
    isHarmless: true,
    async probe(lab): Promise<boolean> {
      const table = await lab.table({ schema: columns({ id: "INTEGER", value: "JSON" }) }, [{ id: 1, value: null }]);
      return (await lab.rows(table))[0]?.[1] === null;
    },
  },
  {
    id: "appendByName",
    question:
      "Does an append match the job's schema to the table by name, in any order and without some nullable columns?",
    assumed: "Yes",
    otherwise: "A CSV file whose header differs from the table is set aside",
    async probe(lab): Promise<boolean> {
      const table = await lab.table({ schema: columns({ a: "INTEGER", b: "INTEGER", c: "INTEGER" }) }, []);
      const load = lab.upload(table, "3,1\n", { schema: columns({ c: "INTEGER", a: "INTEGER" }) });
      return !(await isRefused(load)) && String(await lab.rows(table)) === "1,,3";
    },
  },
  {
    id: "skipsEmptyLines",
    question: "Does `skipLeadingRows` count empty lines?",
    assumed: "No",
    otherwise: "Nothing: the job is given none to skip",
    isHarmless: true,
    async probe(lab): Promise<boolean> {
      const table = await lab.table(PLAIN, []);
      await lab.upload(table, "\n1,2024-01-01\n2,2024-01-01\n", { skipLeadingRows: 1 });
      return (await lab.rows(table)).length === 1;
    },
  },
  {
    id: "narrowDecimal",
    question: "Does a narrow Parquet decimal load into a BIGNUMERIC column while `decimalTargetTypes` has NUMERIC?",
    assumed: "No",
    otherwise: "Nothing: a file that has such a column beside a NUMERIC one then loads, and is not refused",
    isHarmless: true,
    async probe(lab): Promise<boolean> {
      const { uri } = await lab.export(await lab.table({ schema: columns({ n: "NUMERIC" }) }, [{ n: 1 }]), "PARQUET");
      const load = { sourceFormat: "PARQUET", schema: columns({ n: "BIGNUMERIC" }) };
      return isRefused(lab.load(uri, { ...load, decimalTargetTypes: ["NUMERIC", "BIGNUMERIC"] }));
    },
  },
  {
    id: "externalBytes",
    question: "Does an external CSV table in ISO-8859-1 give each byte as that code point, and keep spaces?",
    assumed: "Yes",
    otherwise: "The query that checks a large file may miss bytes that are not UTF-8, or spaces around a number",
    probe: async (lab) => String(await queryCsv(lab, ' é€ ,"a\nb"\n')) === Buffer.from(" é€ ,a\nb").toString("latin1"),
  },
  {
    id: "externalMisfits",
    question: "Does a query over such a table fail at a cell too many or too few, and at text after a closing quote?",
    assumed: "Yes, as a load does",
    otherwise: "That query may pass a large file whose quotes BigQuery then reads otherwise than they were meant",
    async probe(lab): Promise<boolean> {
      const rows = ["a,b,c\n", "a\n", '"a"b,c\n'];
      return (await Promise.all(rows.map((row) => isRefused(queryCsv(lab, row))))).every(Boolean);
    },
  },
  {
    id: "overwrittenGeneration",
    question: "Can an overwritten generation be read and copied in a bucket that keeps versions?",
    assumed: "Yes",
    otherwise: "The autoloader reports the file as `gone`",
    async probe(lab): Promise<boolean> {
      const { storage, versions } = lab.cloud;
      const first = await lab.keptObject();
      await storage.writeJson(first, "later", first.generation);
      const copy = { bucket: first.bucket, path: `${first.path}-copy` };
      await versions.copy(first, copy);
      const texts = await Promise.all([first, copy].map((object) => versions.readRange(object, 0, "first".length)));
      return texts.every((text) => text?.toString() === "first");
    },
  },
];
