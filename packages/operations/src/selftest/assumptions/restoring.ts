import { DAY_MS, decorated, isoTime, messageOf, quoteTable, type TableRef } from "@bqbm/core";
import { DefinitionEdits, requireNoRowPolicies, tablePath, toTableReference } from "@bqbm/gcp";
import type { Assumption } from "../assumption.ts";
import { asItWas, BY_DAY, isRefused, PLAIN, TWO_ROWS, Undecided } from "../lab.ts";

const OVERLAP_ROUNDS = 4;
const REPLACING = { writeDisposition: "WRITE_TRUNCATE" };

export const RESTORING: Assumption[] = [
  {
    id: "restoreIntoEmpty",
    question: "May a snapshot be restored into a table that exists and is empty?",
    assumed: "Yes; that is what `WRITE_EMPTY` means for a copy",
    otherwise:
      "The restore of a partitioned snapshot into a dataset with a default partition expiry fails, and says so",
    async probe(lab): Promise<boolean> {
      const [snapshot, empty] = [await lab.copy(await lab.table(), "SNAPSHOT"), await lab.table(PLAIN, [])];
      return !(await isRefused(lab.copyInto(snapshot, empty, { operationType: "RESTORE" })));
    },
  },
  {
    id: "appendDuringMerge",
    question: "Does a row that is inserted while a `MERGE` runs survive it, and do both statements succeed?",
    assumed: "Yes; an `INSERT` conflicts with nothing",
    otherwise: "`restore --where` fails, or loses such a row, while others write to the table",
    async probe(lab): Promise<boolean> {
      for (let round = 0; round < OVERLAP_ROUNDS; round++) {
        const table = await lab.table();
        const name = quoteTable(table);
        const statements = [
          `INSERT INTO ${name} (id) VALUES (3)`,
          `MERGE ${name} AS t USING (SELECT 1 AS id) AS s ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = 0`,
        ];
        const both = Promise.all(statements.map((query) => lab.run(table, { query: { query, useLegacySql: false } })));
        if (await isRefused(both)) return false;
        if ((await lab.rows(table)).map(([id]) => id).join() !== "0,2,3") return false;
        const [insert, merge] = (await both).map(({ statistics }) => statistics);
        const insertedAt = Number(insert?.endTime);
        if (Number(merge?.startTime) < insertedAt && insertedAt <= Number(merge?.endTime)) return true;
      }
      throw new Undecided(`In ${OVERLAP_ROUNDS} tries, no INSERT ended while the MERGE ran.`);
    },
  },
  {
    id: "undeleteOfLiving",
    question: "Is undeleting a dataset that is there refused as a conflict, and one that never was as not found?",
    assumed: "Yes",
    otherwise: "A restore that repeats an undelete, or is too late for one, fails with BigQuery's message",
    async probe(lab): Promise<boolean> {
      const { project, dataset } = await lab.context.scratch.dataset("main");
      const edits = new DefinitionEdits(lab.cloud.bigquery);
      const both = Promise.all([dataset, `${dataset}_never`].map((name) => edits.undelete({ project, dataset: name })));
      return !(await isRefused(both)) && (await both).join() === "true,false";
    },
  },
  {
    id: "undeleteBringsAllBack",
    question: "Does an undeleted dataset have its tables, views and access again, apart from what it had authorized?",
    assumed: "Yes, as documented",
    otherwise: "The restore then brings back from the backups whatever the dataset lacks",
    probe: { needs: "a dataset that may stay for a week, since an undeleted one cannot be deleted sooner" },
  },
  {
    id: "tooManyPartitions",
    question: "How does a load of more than 4,000 partitions fail?",
    assumed: 'With a message that has the word "partitions"',
    otherwise: "The restore fails with that message, and does not try an unpartitioned table",
    async probe(lab): Promise<boolean> {
      const table = await lab.table(BY_DAY, []);
      const rows = Array.from({ length: 4001 }, (_, id) => ({ id, day: isoTime(id * DAY_MS).slice(0, 10) }));
      const load = lab.append(table, rows);
      const message = await load.then(() => undefined, messageOf);
      if (message === undefined) throw new Undecided("BigQuery loaded 4,001 partitions with one job.");
      return /\bpartitions\b/i.test(message) || !(await isRefused(load));
    },
  },
  {
    id: "copyLeavesExpiryOff",
    question: "Does a copy into an existing table leave its partition expiry off?",
    assumed: "Yes",
    otherwise: "The row count is checked afterwards, and the restore fails",
    async probe(lab): Promise<boolean> {
      const [source, target] = await Promise.all([lab.table(BY_DAY), lab.table(BY_DAY, [])]);
      await lab.edits.setPartitionExpiry(source, BY_DAY.timePartitioning, String(36_500 * DAY_MS));
      await lab.copyInto(source, target, REPLACING);
      return !(await lab.get(target)).timePartitioning?.expirationMs;
    },
  },
  {
    id: "emptyPartitionEmpties",
    question: "Does a truncating copy of an empty partition empty its destination?",
    assumed: "Yes",
    otherwise: "An undo or a rollback leaves restored rows in a partition that had none",
    async probe(lab): Promise<boolean> {
      const [source, target] = await Promise.all([lab.table(BY_DAY, []), lab.table(BY_DAY)]);
      const copy = lab.copyInto(decorated(source, "$20240101"), decorated(target, "$20240101"), REPLACING);
      return !(await isRefused(copy)) && (await lab.rows(target)).length === 0;
    },
  },
  {
    id: "partitionKeepsKeys",
    question: "Does replacing one partition keep the table's primary key?",
    assumed: "Yes; Google says only that replacing a table removes it",
    otherwise: "After `restore --partitions`, look at the table's keys, and add them again",
    async probe(lab): Promise<boolean> {
      const tableConstraints = { primaryKey: { columns: ["id"] } };
      const [source, target] = await Promise.all([lab.table(BY_DAY), lab.table({ ...BY_DAY, tableConstraints })]);
      await lab.copyInto(decorated(source, "$20240101"), decorated(target, "$20240101"), REPLACING);
      return (await lab.get(target)).tableConstraints?.primaryKey !== undefined;
    },
  },
];

export const ROW_POLICIES: Assumption[] = [
  {
    id: "policyHoldsAtOnce",
    question: "Does a new row access policy hold for the next query?",
    assumed: "Yes",
    otherwise: "For a moment, readers of the dataset may see all rows of a restore's scratch table",
    probe: async (lab) =>
      String(await lab.query(`SELECT id FROM ${quoteTable(await lab.guardedTable("id = 1"))}`)) === "1",
  },
  {
    id: "policyMovesTime",
    question: "Does a new row access policy move its table's modification time?",
    assumed: "Yes. Runs compare the policies too",
    otherwise:
      "A table that gets its first policy after its last run, and is then dropped, comes back without it. Use `--from time-travel`",
    quirk: "policyKeepsModifiedTime",
    async probe(lab): Promise<boolean> {
      const table = await lab.table();
      const before = await lab.get(table);
      await lab.guard(table);
      return (await lab.get(table)).lastModifiedTime !== before.lastModifiedTime;
    },
  },
  {
    id: "policyRefusesSample",
    question: "Is the dry run of a query refused if it samples a table that has a row access policy?",
    assumed: "Yes. One such dry run shows that many tables have none",
    otherwise: "A first policy on an unchanged table is backed up late. Turn off `backup_only_if_changed`",
    async probe(lab): Promise<boolean> {
      const [plain, guarded] = await Promise.all([lab.table(), lab.guardedTable()]);
      const ask = (...tables: TableRef[]): Promise<void> =>
        requireNoRowPolicies(
          lab.cloud.bigquery,
          lab.where,
          tables.map((table) => ({ table, definition: { schema: { fields: [] } } })),
        );
      await ask(plain);
      return isRefused(ask(plain, guarded));
    },
  },
  {
    id: "copyCarriesPolicies",
    question: "Does a copy carry row access policies, also over an existing table?",
    assumed: "Yes. The target's are read back afterwards",
    otherwise: "The missing policies are added some seconds after the rows",
    async probe(lab): Promise<boolean> {
      const [source, target] = await Promise.all([lab.guardedTable(), lab.table()]);
      await lab.copyInto(source, target, REPLACING);
      return lab.cloud.tables.hasRowPolicies(target);
    },
  },
  {
    id: "copyOverSameNames",
    question: "May a copy replace a table that has policies of the same names?",
    assumed: "No; Google documents a collision of names as an error",
    otherwise: "Nothing: a restore gives its scratch table's policies other names",
    isHarmless: true,
    quirk: "replacesPoliciesOfSameName",
    async probe(lab): Promise<boolean> {
      const [source, target] = await Promise.all([lab.guardedTable(), lab.guardedTable()]);
      return isRefused(lab.copyInto(source, target, REPLACING));
    },
  },
  {
    id: "pastCarriesPolicies",
    question: "Does a copy from history carry row access policies?",
    assumed: "Yes",
    otherwise: "The table's, or its newest backup's, are put on the scratch table once the copy has ended",
    async probe(lab): Promise<boolean> {
      const table = await lab.guardedTable();
      const at = Number((await lab.append(table, TWO_ROWS)).statistics?.endTime);
      return lab.cloud.tables.hasRowPolicies(await lab.copy(asItWas({ ...table, at })));
    },
  },
  {
    id: "loadRemovesPolicies",
    question: "Does a load that replaces a table remove its row access policies?",
    assumed: "Yes",
    otherwise: "Nothing: `load`'s refusal is needless",
    isHarmless: true,
    async probe(lab): Promise<boolean> {
      const table = await lab.guardedTable();
      await lab.append(table, TWO_ROWS, { ...REPLACING, ...PLAIN });
      return !(await lab.cloud.tables.hasRowPolicies(table));
    },
  },
  {
    id: "refusalNamesGrantee",
    question: "Does the refusal of a policy name the grantee that no longer exists?",
    assumed: "Yes",
    otherwise: "The restore of such a table fails with BigQuery's message, instead of leaving that grantee out",
    async probe(lab): Promise<boolean> {
      const { id, project } = lab.context.scratch.plan;
      const account = `gone-${id}@${project}.iam.gserviceaccount.com`;
      const table = await lab.table();
      const rowAccessPolicyReference = { ...toTableReference(table), policyId: "guard" };
      const body = { rowAccessPolicyReference, filterPredicate: "TRUE", grantees: [`serviceAccount:${account}`] };
      const path = `${tablePath(table)}/rowAccessPolicies`;
      const adding = lab.cloud.bigquery.request("add a row access policy", { method: "POST", project, path, body });
      if (!(await isRefused(adding))) throw new Undecided("A grantee that does not exist was accepted.");
      return (await adding.then(String, messageOf)).includes(account);
    },
  },
  {
    id: "listingRefusesFiltered",
    question:
      "Does `tabledata.list` refuse a reader from whom policies hide rows, and who may therefore not copy the table?",
    assumed: "Yes; a read session would filter silently, so `download` and a restore's plan list one row first",
    otherwise:
      "A restore's copy fails instead of its plan. A download's missing rows are found only by their count, and only " +
      "if the table stands still",
    async probe(lab): Promise<boolean> {
      // Shows that a refusal is not for want of the right to read.
      await lab.rows(await lab.table());
      const listing = lab.rows(await lab.guardedTable("id = 1"));
      const status = await listing.then(
        () => 200,
        (error: { status?: number }) => error.status,
      );
      return status === 403 || isRefused(listing);
    },
  },
];
