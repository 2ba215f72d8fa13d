import { byKey, catalogBucketOf, formatName, importNotes, placeName, timeText } from "@bqbm/core";
import { tableLines } from "@bqbm/operations/reports/table";
import { counted, numberText } from "@bqbm/operations/reports/wording";
import { withCloud } from "@bqbm/operations/session";
import { applyImport, type ImportPlan, type Omission, planImport } from "@bqbm/recovery";
import { Catalog, findSettings } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printerFor, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

const MAX_SHOWN = 20;

export function catalogImport(places: string[], options: AskOptions & { jobProject?: string[] }): Promise<ExitCode> {
  return withCloud(options, async ({ cloud, now }) => {
    const catalog = new Catalog(cloud, catalogBucketOf(cloud.connection.project));
    const context = { cloud, now, catalog, settings: (await findSettings(cloud))?.settings };
    const plan = await withProgress("Searching", (update) =>
      planImport(context, {
        places,
        jobProjects: options.jobProject,
        onProgress: (backups) => update(`Looked at ${counted(backups, "backup")}`),
      }),
    );
    const { records, definitions } = plan;
    const found = records.length + definitions.length;
    const lines = planLines(plan);
    if (found === 0) printerFor(options.json)(...lines);
    const answer = found > 0 ? await approve(lines, `Add ${counted(found, "record")}?`, options) : "nothingNew";
    const unwritten =
      answer === "approved"
        ? await withProgress("Writing", (update) =>
            applyImport(context, plan, (written) => update(`Wrote ${counted(written, "record")}`)),
          )
        : [];
    const failed = new Set(unwritten.map(({ place }) => place));
    const written = (places: string[]): number =>
      answer === "approved" ? places.filter((place) => !failed.has(place)).length : 0;
    const imported = written(records.map(({ place }) => placeName(place)));
    const importedVersions = written(definitions.map(({ place }) => place));
    const ofDefinitions =
      importedVersions > 0 ? [`Imported ${counted(importedVersions, "version")} of definitions.`] : [];
    if (options.json) printJson({ ...resultOf(plan, imported, unwritten), importedVersions });
    else if (answer === "approved")
      print(...omissionLines("Not written", unwritten), ...ofDefinitions, `Imported ${counted(imported, "backup")}.`);
    const foundNothing = found + plan.alreadyCatalogued + plan.definitionsCatalogued === 0;
    return answer === "declined" || foundNothing || plan.failures.length + unwritten.length > 0 ? EXIT.failed : EXIT.ok;
  });
}

function resultOf({ records, failures, ...plan }: ImportPlan, imported: number, unwritten: Omission[]): object {
  const backups = records.map(({ source, place, instant, id, imported }) => {
    return {
      table: formatName(source),
      method: place.method,
      instant,
      id,
      place: placeName(place),
      unknown: imported?.unknown,
    };
  });
  return { ...plan, imported, backups, failures: [...failures, ...unwritten] };
}

function someOf(lines: string[]): string[] {
  const rest = lines.length - MAX_SHOWN;
  const more = rest > 0 ? [`and ${numberText(rest)} more; --json lists all`] : [];
  return [...lines.slice(0, MAX_SHOWN), ...more].map((line) => `  ${line}`);
}

function omissionLines(title: string, omissions: Omission[]): string[] {
  if (omissions.length === 0) return [];
  return [`${title}:`, ...someOf(omissions.map(({ place, reason }) => `${place}: ${reason}`))];
}

function planLines({
  places,
  newBucket,
  records,
  alreadyCatalogued,
  definitions,
  leftOut,
  failures,
  warnings,
}: ImportPlan): string[] {
  const tables = new Map<string, { snapshot: number; export: number; newest: string }>();
  const doubts = new Map<string, number>();
  for (const record of records) {
    const entry = tables.get(formatName(record.source)) ?? { snapshot: 0, export: 0, newest: "" };
    entry[record.place.method]++;
    if (record.instant > entry.newest) entry.newest = record.instant;
    tables.set(formatName(record.source), entry);
    for (const note of importNotes(record)) doubts.set(note, (doubts.get(note) ?? 0) + 1);
  }
  const rows = [...tables]
    .sort(byKey)
    .map(([table, each]) => [table, each.snapshot, each.export, timeText(each.newest)]);
  return [
    `Searched ${places.join(", ")}.`,
    `Found ${counted(records.length, "new backup")} of ${counted(tables.size, "table")}, and ${alreadyCatalogued} in the catalog already.`,
    ...(rows.length > 0 ? someOf(tableLines([["TABLE", "SNAPSHOTS", "EXPORTS", "NEWEST"], ...rows])) : []),
    ...(definitions.length > 0
      ? [`Found ${counted(definitions.length, "new version")} of datasets' definitions.`]
      : []),
    ...[...doubts].map(([note, count]) => `For ${counted(count, "backup")}: ${note}`),
    ...omissionLines("Left out", leftOut),
    ...omissionLines("Could not be looked at", failures),
    ...(warnings.length > 0 ? ["Evidence that could not be had:", ...someOf(warnings)] : []),
    ...(newBucket
      ? [`The catalog's bucket gs://${newBucket.name} does not exist. It will be made in ${newBucket.location}.`]
      : []),
  ];
}
