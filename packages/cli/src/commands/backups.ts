import { formatName, isOneTable, parseScope, timeText, withoutPadding } from "@bqbm/core";
import { backupTexts } from "@bqbm/operations/reports/backups";
import { withCatalog } from "@bqbm/operations/session";
import { type ListedBackup, type ListedVersion, listBackups, listDefinitions, requireKnownName } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { printTable } from "../terminal/table.ts";

export async function backups(
  name: string | undefined,
  options: GlobalOptions & { definitions?: boolean },
): Promise<ExitCode> {
  const scope = name === undefined ? undefined : parseScope(name);
  const { found, versions, vault } = await withCatalog(options, (session) =>
    withProgress("Reading the catalog", async () => {
      const meant = scope && withoutPadding(scope);
      const asTyped = options.definitions ? [] : await listBackups(session, scope);
      const found = asTyped.length === 0 && meant && !options.definitions ? await listBackups(session, meant) : asTyped;
      // The JSON stays a list of one kind, and a name with backups of its own is a table's.
      const isOfTables = options.json || (scope?.table !== undefined && found.length > 0);
      const listeners = { onNewer: printNotice, onDamaged: (uri: string) => printNotice(`${uri} is damaged.`) };
      const versions = isOfTables && !options.definitions ? [] : await listDefinitions(session, scope, listeners);
      if (found.length + versions.length === 0)
        await requireKnownName(session.cloud, meant ?? scope, "table", session.catalog);
      return { found, versions, vault: session.vault };
    }),
  );
  const hasTable = scope !== undefined && isOneTable(scope);
  if (options.json) printJson(options.definitions ? versions : found);
  else if (found.length > 0) {
    const header = ["TABLE", "ID", "METHOD", "INSTANT", "ROWS", "SIZE", "EXPIRES", "PLACE", "NOTE"];
    printTable(
      header.slice(Number(hasTable)),
      found.map((backup) => rowOf(backup).slice(Number(hasTable))),
    );
  }
  if (!options.json && versions.length > 0) {
    if (found.length > 0) print("");
    printTable(
      ["DEFINITIONS OF", "ID", "INSTANT", "VIEWS", "ROUTINES", "ACCESS", "GRANTS", "COPY"],
      versions.map(versionRow),
    );
  }
  if (found.length + versions.length === 0) {
    const of = scope ? ` of ${formatName(scope)}` : "";
    printNotice(
      vault?.noCopyNote(scope && formatName(scope)) ??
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

function versionRow({ dataset, id, instant, counts, copy = "-" }: ListedVersion): string[] {
  const { views, routines, accessEntries, grants } = counts;
  return [dataset, id, timeText(instant), ...[views, routines, accessEntries, grants].map(String), copy];
}
