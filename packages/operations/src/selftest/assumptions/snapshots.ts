import { DAY_MS, decorated, HOUR_MS, quoteTable } from "@bqbm/core";
import { changeExpiry, findCaller, isJobDone, JobFailed, untilDone } from "@bqbm/gcp";
import type { Assumption } from "../assumption.ts";
import { asItWas, BY_DAY, columns, isRefused, PLAIN, TWO_ROWS } from "../lab.ts";

export const SNAPSHOTS: Assumption[] = [
  {
    id: "snapshotAppearsWhole",
    question: "Does a snapshot table appear only once it is whole?",
    assumed: "Yes; copy jobs are atomic",
    otherwise: "A record could count too few rows",
    async probe(lab): Promise<boolean> {
      const [table, snapshot] = [await lab.table(), await lab.freeName()];
      const ref = lab.jobOn(table);
      let job = await lab.cloud.jobs.start(ref, lab.copyJob(table, snapshot, { operationType: "SNAPSHOT" }));
      for (let look = 0; look < 50 && !isJobDone(job); look++) {
        const seen = await lab.cloud.tables.findTable(snapshot);
        if (seen) return seen.numRows === "2";
        job = (await lab.cloud.jobs.find(ref)) ?? job;
      }
      await untilDone(lab.cloud.jobs, ref, job, lab.context.signal);
      return (await lab.get(snapshot)).numRows === "2";
    },
  },
  {
    id: "snapshotCountsRows",
    question: "Does a snapshot job give the snapshot's row count as `copiedRows`?",
    assumed: "Yes. Where it is missing, or is not the count that the run planned for, the snapshot is looked up",
    otherwise: "Nothing: each snapshot costs one more call",
    isHarmless: true,
    async probe(lab): Promise<boolean> {
      const job = await lab.copyInto(await lab.table(), await lab.freeName(), { operationType: "SNAPSHOT" });
      return job.statistics?.copy?.copiedRows === "2";
    },
  },
  {
    id: "snapshotMetadata",
    question: "Does a snapshot keep labels, description and clustering?",
    assumed: "Not all of them",
    otherwise: "Nothing: the restore sets what differs from the record",
    isHarmless: true,
    quirk: "snapshotKeepsMetadata",
    async probe(lab): Promise<boolean> {
      const table = await lab.table({ ...PLAIN, labels: { a: "b" }, description: "c", clustering: { fields: ["id"] } });
      const { labels, description, clustering } = await lab.get(await lab.copy(table, "SNAPSHOT"));
      return !(labels && description && clustering);
    },
  },
  {
    id: "snapshotOfClone",
    question: "Is the base table of a clone's snapshot the clone itself?",
    assumed: "Yes; it is the table that was snapshotted",
    otherwise:
      "A clone's snapshot may be reported as gone, and `catalog import` files it under the wrong table. Export clones",
    async probe(lab): Promise<boolean> {
      const clone = await lab.copy(await lab.table(), "CLONE");
      const { snapshotDefinition } = await lab.get(await lab.copy(clone, "SNAPSHOT"));
      return snapshotDefinition?.baseTableReference?.tableId === clone.table;
    },
  },
  {
    id: "snapshotExpiryLifts",
    question: "Does patching a snapshot's `expirationTime` to null lift it, also in a dataset with a default expiry?",
    assumed: "Yes; the default applies when a table is made",
    otherwise: "The reply shows it, and `prune` or `hold` fails and says so",
    async probe(lab): Promise<boolean> {
      const snapshot = await lab.copy(await lab.table(), "SNAPSHOT");
      await changeExpiry(lab.cloud.bigquery, snapshot, () => lab.context.now() + HOUR_MS);
      await changeExpiry(lab.cloud.bigquery, snapshot, () => undefined);
      return !(await lab.get(snapshot)).expirationTime;
    },
  },
  {
    id: "copyAcrossLocations",
    question: "Does a snapshot job cross locations?",
    assumed: "No",
    otherwise: "Nothing: bqbm asks for a destination in the table's location",
    isHarmless: true,
    quirk: "copiesAcrossLocations",
    async probe(lab): Promise<boolean> {
      const [to, table] = [await lab.freeName("elsewhere"), await lab.table()];
      return isRefused(lab.copyInto(table, to, { operationType: "SNAPSHOT" }));
    },
  },
  {
    id: "hopelessJob",
    question: "Is a job that cannot start accepted, to fail later?",
    assumed: "Yes",
    otherwise: "Nothing: a refusal of the request is reported in the same way",
    isHarmless: true,
    quirk: "refusesJobsAtInsert",
    async probe(lab): Promise<boolean> {
      const attempt = lab.copy(await lab.freeName());
      return (await isRefused(attempt)) && (await attempt.catch((error: unknown) => error)) instanceof JobFailed;
    },
  },
  {
    id: "sessionUser",
    question: "Does `SESSION_USER()` name the caller as a row access policy's grantees do?",
    assumed: "Yes: an e-mail address, or a federated identity's `principal:` name",
    otherwise: "A table with row access policies is refused, although a policy shows the caller all its rows",
    async probe(lab): Promise<boolean> {
      const table = await lab.guardedTable();
      const [policy] = await lab.cloud.tables.rowPolicies(table);
      const [[count] = []] = await lab.query(`SELECT COUNT(*) FROM ${quoteTable(table)}`);
      return count === "2" && String(policy?.grantees) === (await findCaller(lab.cloud.bigquery, lab.where));
    },
  },
];

export const TIME_TRAVEL: Assumption[] = [
  {
    id: "pastColumns",
    question: "Does a dry run of `FOR SYSTEM_TIME AS OF` give the columns of that time?",
    assumed: "Yes; it reads the definition of that time",
    otherwise: "The record of a backup with a time travel offset has the run's columns",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.edits.patch(table, { schema: columns({ id: "INTEGER", day: "DATE", added: "STRING" }) });
      const query = `SELECT * FROM ${quoteTable(table)} FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${table.at})`;
      const check = lab.cloud.jobs.dryRun(lab.where, { query: { query, useLegacySql: false } });
      return !(await isRefused(check)) && (await check).statistics?.query?.schema?.fields?.length === 2;
    },
  },
  {
    id: "pastPartitioning",
    question: "Does a snapshot taken with `@ms` keep its partitioning?",
    assumed: "No",
    otherwise: "Nothing: the restore sees that, and runs no query",
    isHarmless: true,
    quirk: "timeTravelSnapshotKeepsPartitioning",
    probe: async (lab) =>
      !(await lab.get(await lab.copy(asItWas(await lab.table(BY_DAY)), "SNAPSHOT"))).timePartitioning,
  },
  {
    id: "futureRefused",
    question: "Is `@ms` in the future refused?",
    assumed: "Yes",
    otherwise: "Nothing: it reads the present",
    isHarmless: true,
    quirk: "timeTravelAcceptsFuture",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      return isRefused(lab.copy(decorated(table, `@${table.at + DAY_MS}`), "SNAPSHOT"));
    },
  },
  {
    id: "pastDescribed",
    question: "Does `tables.get` describe `table@ms`?",
    assumed: "Yes; `@ms` is documented only for jobs",
    otherwise:
      "A backup is taken, and a dropped table's last moment is not saved. `--from time-travel` still works for one " +
      "table, given `--as-of`. An overwrite says that it could not look for late writes",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.append(table, TWO_ROWS);
      const past = lab.get(asItWas(table));
      return !(await isRefused(past)) && (await past).numRows === "2";
    },
  },
  {
    id: "pastModifiedTime",
    question: "Is the `lastModifiedTime` of `table@ms` that of the instant, and the time of the write?",
    assumed: "Yes",
    otherwise: "Rows written between a restore's safety snapshot and its copy may be only in time travel",
    async probe(lab): Promise<boolean> {
      const table = await lab.table(PLAIN, []);
      const { startTime, endTime } = (await lab.append(table, TWO_ROWS)).statistics ?? {};
      await lab.append(table, TWO_ROWS);
      const modifiedAt = Number((await lab.get(decorated(table, `@${endTime}`))).lastModifiedTime);
      return Number(startTime) <= modifiedAt && modifiedAt <= Number(endTime);
    },
  },
  {
    id: "droppedSnapshotted",
    question: "Can a dropped table be snapshotted from `table@ms`?",
    assumed: "Yes, as it can be copied",
    otherwise: "The restore fails before it takes the name. Restore under another",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.edits.drop(table);
      return !(await isRefused(lab.copy(asItWas(table), "SNAPSHOT")));
    },
  },
  {
    id: "droppedInStorage",
    question: "Does `TABLE_STORAGE` give a dropped table's last rows and change?",
    assumed: "Yes",
    otherwise: "Other counts lead to time travel, which costs a query for a partitioned table",
    probe: { needs: "a query over all of the project's tables, which goes beyond the scratch datasets" },
  },
  {
    id: "droppedDescribed",
    question: "Does `tables.get` describe `table@ms` of a dropped table?",
    assumed: "Yes",
    otherwise: "A dropped table comes back from its backup, unless you give `--from time-travel` and `--as-of`",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.edits.drop(table);
      return !(await isRefused(lab.get(asItWas(table))));
    },
  },
  {
    id: "replacedDescribed",
    question: "Does `tables.get` describe `table@ms` of a table that has been replaced?",
    assumed: "No; only copies and queries are documented to reach one",
    otherwise: "Nothing: the plan then needs no dry run to find its columns",
    isHarmless: true,
    quirk: "timeTravelCrossesReplacement",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.edits.drop(table);
      await lab.table(PLAIN, [], table);
      return isRefused(lab.get(asItWas(table)));
    },
  },
  {
    id: "pastListed",
    question: "Does `tabledata.list` take `table@ms`?",
    assumed: "Yes, as [Google's page on decorators](https://cloud.google.com/bigquery/table-decorators) says",
    otherwise: "`download` uses a query, which is billed",
    isHarmless: true,
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      await lab.append(table, TWO_ROWS);
      const past = lab.rows(asItWas(table));
      return !(await isRefused(past)) && (await past).length === 2;
    },
  },
];
