// A table's page. Its parts are read apart, so that a missing permission costs only one of them.

import { formatName, type TableRef } from "@bqbm/core";
import { explainTable } from "@bqbm/operations/explain";
import { backupTexts } from "@bqbm/operations/reports/backups";
import { originText, problemLines, schedulerRows, whyUnscheduled } from "@bqbm/operations/reports/explain";
import { entryText } from "@bqbm/operations/runs/log-entries";
import { readLogs } from "@bqbm/operations/runs/logs";
import { type CloudSession, openSession } from "@bqbm/operations/session";
import { listBackups, protectionStatus } from "@bqbm/recovery";
import type { BackupView, Finding, Label, PolicyView, Reads, Some } from "../api.ts";
import { firstOf, tableFinding, unlistedFinding } from "./findings.ts";

const SHOWN_ERRORS = 10;

export async function verdictView(session: CloudSession, table: TableRef): Promise<Finding> {
  const scope = formatName(table);
  const { tables, unlisted } = await protectionStatus(await openSession(session), { scope });
  return tables[0] ? tableFinding(tables[0]) : unlistedFinding(scope, unlisted.map(({ reason }) => reason).join("\n"));
}

export async function policyView(session: CloudSession, table: TableRef): Promise<PolicyView> {
  const explanation = await explainTable(await openSession(session), table);
  const { problems, warnings } = explanation;
  return {
    origin: `This table is under ${originText(explanation)}.`,
    fields: Object.entries(explanation.policy),
    file: explanation.policyFile,
    hasOwnFile: explanation.origin !== "fallback" || explanation.isFileBroken,
    problems: [
      ...problemLines("error", problems).map((text): Label => ({ text, tone: "bad" })),
      ...problemLines("warning", warnings).map((text): Label => ({ text, tone: "warn" })),
    ],
    methods: explanation.methods.map(({ method, isUnchanged, lastBackupAt, nextDueAt, failure }) => ({
      title: `${method}s`,
      lastLabel: isUnchanged ? "Found unchanged" : "Last backup",
      lastAt: lastBackupAt,
      nextDueAt,
      failedIn: failure?.runId,
    })),
    schedulers: schedulerRows(explanation),
    unscheduled: explanation.isScheduled ? undefined : whyUnscheduled(explanation),
    canBackUp: explanation.type === "TABLE",
  };
}

export async function backupsView(session: CloudSession, table: TableRef, limit: number): Promise<Some<BackupView>> {
  const backups = (await listBackups(session, table)).map((backup): BackupView => {
    const { id, instant, expiresAt, place, state } = backup;
    return {
      id,
      instant,
      expiresAt,
      place,
      isUsable: state === "available" || state === "safety",
      ...backupTexts(backup),
    };
  });
  return firstOf(backups, limit);
}

export async function errorsView(session: CloudSession, table: TableRef): Promise<Reads["errors"][1]> {
  const selection = { table, errorsOnly: true, limit: SHOWN_ERRORS };
  const { entries, hasOlder } = await readLogs(await openSession(session), selection);
  const items = entries.map((entry) => ({
    time: entry.time,
    runId: entry.fields.global_run_id,
    text: entryText(entry),
  }));
  return { items: items.reverse(), hasOlder };
}
