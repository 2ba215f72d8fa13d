// A table's page. Its parts are read apart, so that a missing permission costs only one of them.

import { fateOf, formatName, isOpenLoss, lossLines, type TableRef } from "@bqbm/core";
import { explainTable } from "@bqbm/operations/explain";
import { backupTexts } from "@bqbm/operations/reports/backups";
import {
  nextDueText,
  originText,
  problemLines,
  schedulerRows,
  shownMethods,
  whyUnscheduled,
} from "@bqbm/operations/reports/explain";
import { entryText } from "@bqbm/operations/runs/log-entries";
import { readLogs } from "@bqbm/operations/runs/logs";
import { type CloudSession, openSession } from "@bqbm/operations/session";
import {
  catalogOf,
  type ListedBackup,
  listBackups,
  listDefinitions,
  lossesOfTable,
  protectionStatus,
} from "@bqbm/recovery";
import type { BackupView, ChartPoint, Label, LossMark, PolicyView, Reads } from "../api.ts";
import { tableFinding, unlistedFinding } from "./findings.ts";
import { firstOf } from "./lists.ts";

const SHOWN_ERRORS = 10;
const CHARTED_BACKUPS = 400;

export async function verdictView(session: CloudSession, table: TableRef): Promise<Reads["verdict"][1]> {
  const scope = formatName(table);
  const { tables, unlisted, losses } = await protectionStatus(await openSession(session), { scope });
  const why = unlisted.map(({ reason }) => reason).join("\n");
  return {
    ...(tables[0] ? tableFinding(tables[0]) : unlistedFinding(scope, why)),
    losses: losses.map((loss) => lossLines(loss, session.cloud.connection.project).join("\n")),
  };
}

export async function lossMarks(session: CloudSession, table: TableRef): Promise<LossMark[]> {
  return (await lossesOfTable(await openSession(session), table))
    .filter(({ status }) => status !== "routine")
    .map((loss) => ({ at: loss.badAt, text: fateOf(loss), isOpen: isOpenLoss(loss, session.now()) }));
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
    methods: shownMethods(explanation).map((each) => ({
      title: `${each.method}s`,
      lastLabel: each.isUnchanged ? "Found unchanged" : "Last backup",
      lastAt: each.lastBackupAt,
      nextDueAt: explanation.isScheduled ? each.nextDueAt : null,
      nextDue: nextDueText(each, explanation.isScheduled),
      failedIn: each.failure?.runId,
    })),
    schedulers: schedulerRows(explanation),
    unscheduled: explanation.isScheduled ? undefined : whyUnscheduled(explanation),
    canBackUp: explanation.type === "TABLE",
  };
}

function backupView(backup: ListedBackup): BackupView {
  const { id, instant, expiresAt, place, state, hold } = backup;
  const isUsable = state === "available" || state === "safety";
  return { id, instant, expiresAt, place, isUsable, isHeld: hold !== undefined, ...backupTexts(backup) };
}

function chartPoint(backup: ListedBackup): ChartPoint {
  const amount = (text: string | undefined): number | undefined => (text === undefined ? undefined : Number(text));
  return { ...backupView(backup), amounts: { rows: amount(backup.rows), size: amount(backup.bytes) } };
}

export async function backupsView(session: CloudSession, table: TableRef, limit: number): Promise<Reads["backups"][1]> {
  const backups = await listBackups(session, table);
  const { items, total } = firstOf(backups, limit);
  const versions = total === 0 ? await listDefinitions({ catalog: catalogOf(session, "backups") }, table) : [];
  const definitions = firstOf(
    versions
      .map(({ instant }) => instant)
      .sort()
      .reverse(),
    limit,
  );
  return {
    items: items.map(backupView),
    total,
    definitions,
    // A safety snapshot may hold only the rows that a write changed.
    chart: backups
      .filter(({ state }) => state !== "safety")
      .slice(0, CHARTED_BACKUPS)
      .reverse()
      .map(chartPoint),
  };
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
