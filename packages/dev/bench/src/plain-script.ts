// What a team would write without bqbm: a snapshot of every table in a project, 100 jobs at once.
import { setTimeout as sleep } from "node:timers/promises";
import { allItems, Cloud, isJobDone, jobFailure, PacedBigQueryRest, toTableReference } from "@bqbm/gcp";
import pMap from "p-map";

/** 100 jobs then stay under BigQuery's 1,000 looks a second. */
const POLL_MS = 125;

const [project = "", destination = ""] = process.argv.slice(2);
const [vault = "", snapshots = ""] = destination.split(".");
const { tables, jobs } = new Cloud(
  { project: vault, caller: "script", emulator: process.env.BQBM_EMULATOR },
  PacedBigQueryRest,
);

const datasets = await allItems((pageToken) => tables.listDatasets(project, pageToken));
const listed = await pMap(datasets, ({ ref }) => allItems((pageToken) => tables.listTables(ref, pageToken)));
await pMap(
  listed.flat(),
  async ({ ref }) => {
    const name = `${ref.dataset}_${ref.table}_${Date.now()}`;
    const id = { project: vault, location: "US", id: name };
    const destinationTable = toTableReference({ project: vault, dataset: snapshots, table: name });
    let job = await jobs.start(id, {
      copy: { operationType: "SNAPSHOT", sourceTable: toTableReference(ref), destinationTable },
    });
    while (!isJobDone(job)) job = (await sleep(POLL_MS).then(() => jobs.find(id))) ?? job;
    if (jobFailure(job)) throw new Error(jobFailure(job)?.message);
  },
  { concurrency: 100 },
);
