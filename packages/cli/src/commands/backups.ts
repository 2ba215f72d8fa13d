import { formatName, isOneTable, parseScope, withoutPadding } from "@bqbm/core";
import { backupTexts } from "@bqbm/operations/reports/backups";
import { timeText } from "@bqbm/operations/reports/wording";
import { withCatalog } from "@bqbm/operations/session";
import { type ListedBackup, listBackups, requireKnownName } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { printJson, printNotice } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { printTable } from "../terminal/table.ts";

export async function backups(name: string | undefined, options: GlobalOptions): Promise<ExitCode> {
  const scope = name === undefined ? undefined : parseScope(name);
  const found = await withCatalog(options, (session) =>
    withProgress("Reading the catalog", async () => {
      const asTyped = await listBackups(session, scope);
      const meant = scope && withoutPadding(scope);
      const listed = asTyped.length === 0 && meant ? await listBackups(session, meant) : asTyped;
      if (listed.length === 0) await requireKnownName(session.cloud, meant ?? scope, "table");
      return listed;
    }),
  );
  const hasTable = scope !== undefined && isOneTable(scope);
  if (options.json) printJson(found);
  else if (found.length > 0) {
    const header = ["TABLE", "ID", "METHOD", "INSTANT", "ROWS", "SIZE", "EXPIRES", "PLACE", "NOTE"];
    printTable(
      header.slice(Number(hasTable)),
      found.map((backup) => rowOf(backup).slice(Number(hasTable))),
    );
  }
  if (found.length === 0) {
    const of = scope ? ` of ${formatName(scope)}` : "";
    printNotice(
      `The catalog has no backup${of}. Names are case-sensitive. \`bqbm catalog import\` adopts backups that it lacks.`,
    );
  }
  return EXIT.ok;
}

function rowOf(backup: ListedBackup): string[] {
  const { table, id, instant, expiresAt, place } = backup;
  const { method, rows, size, note } = backupTexts(backup);
  return [table, id, method, timeText(instant), rows, size, expiresAt ? timeText(expiresAt) : "-", place, note];
}
