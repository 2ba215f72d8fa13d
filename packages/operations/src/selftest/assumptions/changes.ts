import { DAY_MS, isoTime, type PartitionFacts, quoteTable, type TableRef } from "@bqbm/core";
import { listPartitions } from "@bqbm/gcp";
import type { Assumption } from "../assumption.ts";
import { BY_DAY, isRefused, type Lab, TWO_ROWS, Undecided } from "../lab.ts";

const partitionsOf = (lab: Lab, table: TableRef): Promise<PartitionFacts[]> =>
  listPartitions(lab.cloud.bigquery, table, lab.where, { signal: lab.context.signal });

async function timeOfPartition(lab: Lab, table: TableRef): Promise<string> {
  const [partition] = await partitionsOf(lab, table);
  if (!partition) throw new Undecided("INFORMATION_SCHEMA.PARTITIONS did not list the table.");
  return partition.modifiedAt;
}

async function listsRows(lab: Lab, table: TableRef): Promise<boolean> {
  const listing = partitionsOf(lab, table);
  return !(await isRefused(listing)) && (await listing)[0]?.rows === "2";
}

/** Whether a statement moves the modification time of the partition that it changes. */
async function movesTime(lab: Lab, statement: (table: string) => string): Promise<boolean> {
  const table = await lab.table(BY_DAY);
  const before = await timeOfPartition(lab, table);
  await lab.change(table, statement(quoteTable(table)));
  return (await timeOfPartition(lab, table)) !== before;
}

export const CHANGES: Assumption[] = [
  {
    id: "partitionsByParameter",
    question: "Does `INFORMATION_SCHEMA.PARTITIONS` take the table's name as a parameter?",
    assumed: "Yes, as any query does",
    otherwise: "Exports and restores by partition fail, and say so",
    probe: async (lab) => listsRows(lab, await lab.table(BY_DAY)),
  },
  {
    id: "partitionsOfHidden",
    question: "Does `PARTITIONS` list a table in a hidden dataset, whose name starts with `_`?",
    assumed: "Yes, although Google excludes hidden datasets from `INFORMATION_SCHEMA` in general",
    otherwise: "Exports and restores by partition of such a table fail",
    probe: async (lab) => listsRows(lab, await lab.table(BY_DAY, TWO_ROWS, await lab.freeName("hidden"))),
  },
  {
    id: "partitionsOfClone",
    question: "Does `PARTITIONS` list a new clone at once?",
    assumed: "Yes. Its rows are added up and compared with the clone's",
    otherwise: "That export fails, and the next run tries again",
    probe: async (lab) => listsRows(lab, await lab.copy(await lab.table(BY_DAY), "CLONE")),
  },
  {
    id: "partitionsOfSnapshot",
    question: "Does `PARTITIONS` list a snapshot?",
    assumed: "Yes. Its rows are added up and compared with the snapshot's",
    otherwise: "`diff` reads every partition, and its plan shows that cost",
    isHarmless: true,
    probe: async (lab) => listsRows(lab, await lab.copy(await lab.table(BY_DAY), "SNAPSHOT")),
  },
  {
    id: "cloneKeepsTimes",
    question: "Does a clone keep its partitions' modification times?",
    assumed: "Yes",
    otherwise: "Nothing: the times are read from the table, the rows from the clone",
    isHarmless: true,
    async probe(lab): Promise<boolean> {
      const table = await lab.table(BY_DAY);
      return (await timeOfPartition(lab, table)) === (await timeOfPartition(lab, await lab.copy(table, "CLONE")));
    },
  },
  {
    id: "updateMovesTime",
    question: "Does rewriting rows move their partition's modification time?",
    assumed: "Yes",
    otherwise: "A change that keeps rows, bytes and time is missed. Turn off `gcs_incremental`",
    probe: (lab) => movesTime(lab, (table) => `UPDATE ${table} SET id = 3 WHERE id = 1`),
  },
  {
    id: "updateMovesTableTime",
    question: "Does rewriting rows move their table's modification time?",
    assumed: "Yes",
    otherwise: "A change that keeps rows, bytes and time is missed. Turn off `backup_only_if_changed`",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      const before = await lab.get(table);
      await lab.change(table, `UPDATE ${quoteTable(table)} SET id = 3 WHERE id = 1`);
      return (await lab.get(table)).lastModifiedTime !== before.lastModifiedTime;
    },
  },
  {
    id: "deleteMovesTime",
    question: "Does deleting some of a partition's rows move its modification time?",
    assumed: "No",
    otherwise: "Nothing: rows and bytes are compared too",
    isHarmless: true,
    quirk: "deleteMovesPartitionTime",
    probe: async (lab) => !(await movesTime(lab, (table) => `DELETE FROM ${table} WHERE id = 1`)),
  },
  {
    id: "flushMovesTime",
    question: "Does flushing the streaming buffer move the table's modification time?",
    assumed: "No",
    otherwise: "Nothing: rows and bytes are compared too",
    isHarmless: true,
    quirk: "flushMovesModifiedTime",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.stream(table, { id: 3 });
      const before = await lab.get(table);
      while (before.numRows === "2" && (await lab.context.pause())) {
        const { numRows, lastModifiedTime } = await lab.get(table);
        if (numRows !== "2") return lastModifiedTime === before.lastModifiedTime;
      }
      throw new Undecided("No flush was seen. It can take 90 minutes; --wait 90 waits that long.");
    },
  },
  {
    id: "partitionExpiry",
    question: "Does a partition expire at the end of its period plus the table's partition expiry?",
    assumed: "Yes",
    otherwise: "Rows that left by expiry may be reported as a loss, or a loss be taken for expiry",
    async probe(lab): Promise<boolean> {
      const now = lab.context.now();
      const dayOf = (ago: number): string => isoTime(now - ago * DAY_MS).slice(0, 10);
      const table = await lab.table(
        BY_DAY,
        [2, 3].map((id) => ({ id, day: dayOf(id) })),
      );
      // The younger partition then has half a day left, and the older one expired half a day ago.
      await lab.edits.setPartitionExpiry(
        table,
        BY_DAY.timePartitioning,
        String(Math.floor(now % DAY_MS) + 1.5 * DAY_MS),
      );
      return String(await lab.query(`SELECT id FROM ${quoteTable(table)}`)) === "2";
    },
  },
];
