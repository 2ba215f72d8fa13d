import { type BackupSummary, formatName, parseGcsUri, placeName, Refusal } from "@bqbm/core";
import type { Emulator } from "@bqbm/emulator";
import { reportLines } from "@bqbm/operations/reports/run";
import { tableLines } from "@bqbm/operations/reports/table";
import { counted } from "@bqbm/operations/reports/wording";
import { followRun } from "@bqbm/operations/runs/follow-run";
import { startRun } from "@bqbm/operations/runs/start-run";
import { createCompany, TABLES } from "./company.ts";
import { loseAndRebuild } from "./rebuild.ts";
import { dropAndRestore } from "./restore.ts";
import { damageAndRepair } from "./rows.ts";
import { type Demo, type DemoStep, SILENCE_MS } from "./step.ts";

type Shown = ReturnType<DemoStep["run"]>;

export const STEPS: DemoStep[] = [
  { title: "A small company", run: company },
  { title: "The first heartbeat backs up every table in scope", run: heartbeat },
  { title: "The next heartbeat finds nothing due", run: heartbeat },
  { title: "What was stored where", run: stored },
  { title: "Someone drops a table, and it is restored", run: dropAndRestore },
  { title: "An UPDATE zeroes ten rows, and only those are put back", run: damageAndRepair },
  { title: "A project of views is deleted, and comes back with its access", run: loseAndRebuild },
];

async function company({ emulator, session }: Demo): Shown {
  createCompany(emulator, session.repository);
  const lines = [
    ...tableLines(TABLES.map(({ name, rows, about }) => [name, counted(rows.length, "row"), about])),
    "",
    "The folder Acme is in scope, with its sub-folders Retail and Finance.",
    "A table gets a daily snapshot by default, and in Finance a Parquet export too.",
  ];
  return { lines, result: TABLES.map(({ name, rows }) => ({ table: name, rows: rows.length })) };
}

async function heartbeat({ session }: Demo): Shown {
  const result = await followRun(session, await startRun(session, {}), { silenceMs: SILENCE_MS });
  const lines = reportLines(result);
  if (!result.ok) throw new Refusal("demoFailed", ["The run did not end well.", ...lines].join("\n"));
  return { lines, result };
}

async function stored({ emulator, session: { repository, config } }: Demo): Shown {
  const backups: BackupSummary[] = [];
  for await (const backup of repository.catalog.list()) backups.push(backup);
  const folders: [string, string, string][] = [
    [config.buckets.catalog, "backups/", "a record of each backup"],
    [config.buckets.policies, "policy/", "each table's policy"],
    [config.buckets.policies, "state/", "when each was last backed up"],
  ];
  const bookkeeping = folders.map(([bucket, prefix, about]) => [
    `gs://${bucket}/${prefix}`,
    counted([...emulator.storage.listObjects(bucket, prefix)].length, "file"),
    about,
  ]);
  const lines = backups.flatMap((backup) => [
    `${formatName(backup.source)}: ${contents(emulator, backup)}`,
    `  ${placeName(backup.place)}`,
  ]);
  return { lines: [...lines, "", ...tableLines(bookkeeping)], result: backups };
}

/** Looks at the backup itself, not at its record. */
function contents({ bigquery, storage }: Emulator, { place }: BackupSummary): string {
  if (place.method === "snapshot") {
    const rows = counted(bigquery.readRows(formatName(place.table)).length, "row");
    return `snapshot of ${rows}, kept until ${place.expiresAt?.slice(0, 10)}`;
  }
  const { bucket, path } = parseGcsUri(place.folder);
  const files = [...storage.listObjects(bucket, path)];
  const bytes = files.reduce((total, { data }) => total + data.length, 0);
  return `${place.options.format} export, ${counted(bytes, "byte")} in ${counted(files.length, "file")}`;
}
