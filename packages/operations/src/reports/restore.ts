import { datasetName, formatName, groupBy, SAFETY_SNAPSHOT_DAYS, shellWord, timeText } from "@bqbm/core";
import {
  type DefinitionOutcome,
  doneWord,
  isAccess,
  isWrite,
  type Outcome,
  outcomeWord,
  type PlannedTable,
  placeOf,
  type RestorePlan,
  type RestoreStatus,
  type RowCounts,
  type UndoLife,
} from "@bqbm/recovery";
import prettyMs from "pretty-ms";
import {
  definitionJson,
  definitionNotes,
  definitionOutcomeText,
  definitionRow,
  definitionTotals,
  isShown,
} from "./restore-definitions.ts";
import { type Cell, tableLines } from "./table.ts";
import { billedText, counted, countText, numberText, rowsText, warningLines } from "./wording.ts";

/** More would scroll the question off the screen. */
const MAX_LINES = 40;

function shortened(lines: string[], isFull: boolean, where: string): string[] {
  if (isFull || lines.length <= MAX_LINES) return lines;
  return [...lines.slice(0, MAX_LINES), `... and ${lines.length - MAX_LINES} more: ${where}`];
}

/** Says each thing once, however many tables it is true of. */
function remarks(label: string, said: { table: string; text: string }[]): string[] {
  return [...groupBy(said, ({ text }) => text)].map(([text, [first, ...others]]) => {
    const more = others.length > 0 ? ` and ${counted(others.length, "other")}` : "";
    return `${label}: ${first.table}${more}: ${text}`;
  });
}

function planRow(
  { action, source, target, point, ageMs, partitions, targetRows, rowChange }: PlannedTable,
  isAsOf: boolean,
): Cell[] {
  const age = ageMs === undefined ? "" : prettyMs(Math.max(ageMs, 1000), { unitCount: 2, secondsDecimalDigits: 0 });
  const from = point?.place.method === "export" ? `export (${point.place.options.format})` : point?.place.method;
  return [
    action +
      (targetRows !== undefined && ["overwrite", "drop"].includes(action) && !partitions
        ? ` ${rowsText(targetRows)}`
        : ""),
    formatName(source),
    formatName(target),
    from,
    point && timeText(point.instant),
    isAsOf && ageMs === 0 ? "none" : age,
    rowChange
      ? numberText(rowChange.added + rowChange.changed + rowChange.removed)
      : partitions
        ? counted(partitions.length, "partition")
        : point && (point.exact ? "" : "~") + countText(point.rows),
  ];
}

const rowCountsText = ({ added, changed, removed }: RowCounts): string =>
  `${counted(changed, "changed row")} put back, ${counted(added, "missing row")} added${removed > 0 ? `, ${counted(removed, "row")} removed` : ""}`;

function rowChangeNotes({ action, rowChange }: PlannedTable): string[] {
  if (!rowChange) return [];
  const { matched, key, bytes } = rowChange;
  const picked = matched === undefined ? [] : [`--where picks ${counted(matched, "row")} there.`];
  const merged = `${key.length > 0 ? `By ${key.join(", ")}` : "By whole rows"}: ${rowCountsText(rowChange)}. No other row is touched, and the undo is kept for ${SAFETY_SNAPSHOT_DAYS} days.`;
  return [
    [...picked, ...(action === "merge" ? [merged] : [])].join(" "),
    `It is billed for about ${billedText(bytes)}.`,
  ];
}

export interface PlanWording {
  /** What is said before the table. */
  opening: string[];
  header: string[];
  rows: Cell[][];
  notes: string[];
  totals: string;
}

/** @param some Shortens a list that may be long. */
export function planWording(
  { asOf, undoes, tables, definitions, newDatasets, warnings }: RestorePlan,
  some = (lines: string[]): string[] => lines,
): PlanWording {
  const withAction = (action: string): PlannedTable[] => tables.filter((table) => table.action === action);
  const reasons = (label: string, action: string): string[] =>
    some(
      remarks(
        label,
        [...withAction(action), ...definitions.filter((line) => line.action === action)].map((line) => ({
          table: formatName("kind" in line && (line.kind === "dataset" || isAccess(line)) ? line.target : line.source),
          text: line.why ?? "",
        })),
      ),
    );
  const header = ["ACTION", "SOURCE", "TARGET", "FROM", "AS OF", asOf ? "GAP" : "AGE", "ROWS"];
  const objects = definitions.filter((line) => line.action !== "skip" && !isAccess(line));
  const datasets = new Set(objects.flatMap(({ kind, target }) => (kind === "dataset" ? formatName(target) : [])));
  const rows = [
    ...objects.filter(({ kind }) => kind === "dataset").map(definitionRow),
    ...tables.filter(({ action }) => action !== "skip").map((table) => planRow(table, asOf !== undefined)),
    ...objects.filter(({ kind }) => kind !== "dataset").map(definitionRow),
  ];
  const [only] = tables.length === 1 && objects.every(({ kind }) => kind === "dataset") ? tables.filter(isWrite) : [];
  const place = only?.point && placeOf(only.point);
  const cautions = [...tables, ...definitions].flatMap(({ source, warnings = [] }) =>
    warnings.map((text) => ({ table: formatName(source), text })),
  );
  const unsaved = definitions.filter(({ kind }) => kind === "table");
  const others = definitions.filter(({ kind }) => kind !== "table");
  const totals = ["create", "overwrite", "append", "merge", "drop", "skip", "refuse"].flatMap((action) => {
    const { length } = [...withAction(action), ...unsaved.filter((line) => line.action === action)];
    return length > 0 ? [`${action} ${counted(length, "table")}`] : [];
  });
  const notes = [
    ...(only ? [only.why + (place ? ` It is stored at ${place}` : ""), ...rowChangeNotes(only)] : []),
    ...newDatasets
      .filter((dataset) => !datasets.has(datasetName(dataset)))
      .map(
        ({ project, dataset, location }) =>
          `Dataset ${formatName({ project, dataset })} will be created in ${location}, without its project's default viewers and editors.`,
      ),
    ...(withAction("overwrite").length + withAction("drop").length > 0
      ? [`What is overwritten or dropped is first saved in a snapshot, for ${SAFETY_SNAPSHOT_DAYS} days.`]
      : []),
    ...definitionNotes(definitions, some),
    ...warningLines(warnings),
    ...some(remarks("warning", cautions)),
    ...reasons("skipped", "skip"),
    ...reasons("refused", "refuse"),
  ];
  const opening = [undoes && `Undoing restore ${undoes}.`, asOf && `Restoring as of ${timeText(asOf)}.`].flatMap(
    (line) => line || [],
  );
  return {
    opening,
    header,
    rows,
    notes,
    totals: `Plan: ${[...totals, ...definitionTotals(others)].join(", ") || "nothing to do"}.`,
  };
}

export function planLines(plan: RestorePlan, isFull: boolean): string[] {
  const some = (lines: string[]): string[] => shortened(lines, isFull, "--dry-run shows all.");
  const { opening, header, rows, notes, totals } = planWording(plan, some);
  return [...opening, ...(rows.length > 0 ? some(tableLines([header, ...rows])) : []), ...notes, totals];
}

export function planQuestion({ tables, definitions, undoes }: RestorePlan): string {
  const counts = {
    table: tables.filter(isWrite).length,
    definition: definitions.filter(isWrite).filter(isShown).length,
  };
  const what = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
  const rows = tables.some(({ rowChange }) => rowChange) ? "these rows of " : "";
  return `${undoes ? "Undo the restore of" : "Restore"} ${rows}${what.join(" and ")}?`;
}

/** The plan without each table's whole definition. */
export function planJson({ asOf, undoes, reason, tables, definitions, newDatasets, warnings }: RestorePlan): object {
  const brief = ({ point, destination: _, droppedTarget, ...table }: PlannedTable): object => ({
    ...table,
    savesDroppedTarget: droppedTarget && true,
    ...(point && {
      from: point.place.method,
      backup: point.id,
      instant: point.instant,
      rows: point.rows,
      place: placeOf(point),
    }),
  });
  return {
    asOf,
    undoes,
    reason,
    newDatasets,
    warnings,
    tables: tables.map(brief),
    definitions: definitions.map(definitionJson),
  };
}

export const outcomeText = (outcome: Outcome | DefinitionOutcome): string =>
  "kind" in outcome ? definitionOutcomeText(outcome) : tableOutcomeText(outcome);

export const outcomesOf = ({ tables, definitions }: RestoreStatus): (Outcome | DefinitionOutcome)[] => [
  ...tables,
  ...definitions.outcomes,
];

const tableOutcomeText = ({ state, rows, rowCounts, isDropped, notes = [], message = "" }: Outcome): string =>
  state === "restored"
    ? [
        isDropped ? "the restore had created it." : `${rowCounts ? rowCountsText(rowCounts) : rowsText(rows)}.`,
        ...notes,
      ].join(" ")
    : message;

export const canResume = (status: RestoreStatus): boolean =>
  status.state === "unfinished" || outcomesOf(status).some(({ state }) => state === "failed");

function outcomeLine(outcome: Outcome | DefinitionOutcome): string {
  const { state, target } = outcome;
  const undo = "undo" in outcome && outcome.undo;
  return `${outcomeWord(outcome)}: ${formatName(target)}${state === "restored" ? "," : ":"} ${outcomeText(outcome)}${undo ? ` To undo: ${undo}` : ""}`;
}

export const restoreOriginText = ({ by, startedOn, reason, undoes }: RestoreStatus): string =>
  [
    by.length > 0 && `Run by ${by.join(" and ")}${startedOn ? `, from ${startedOn}` : ""}.`,
    undoes && `It undoes restore ${undoes}.`,
    reason && `Reason: ${reason}`,
  ]
    .filter(Boolean)
    .join(" ");

export function undoText(command: string, life: UndoLife | undefined): string {
  if (life?.isGone) return "It can no longer be undone: its safety snapshot has expired or was deleted.";
  return `To undo${life?.until ? `, until ${timeText(life.until)}` : ""}: ${command}`;
}

/** What is there already, as all of an undeleted dataset is, shares a line. What is not back gets its own. */
function skippedLines(skipped: RestoreStatus["skipped"], isFull: boolean): string[] {
  const groups = groupBy(skipped, (skip) => (skip.reason === "targetExists" && !isFull ? "there" : skip));
  return [...groups.values()].flatMap((group) =>
    remarks(
      "skipped",
      group.map(({ target, message = "" }) => ({ table: formatName(target), text: message })),
    ),
  );
}

export function statusLines(status: RestoreStatus, isFull: boolean): string[] {
  const { id, project, state, skipped } = status;
  const command = (verb: string): string => `bqbm restore ${verb} ${id} --project ${shellWord(project)}`;
  const some = (lines: string[]): string[] => shortened(lines, isFull, command("status"));
  // What has a note, such as a member who got no access, must not be among the lines that are cut.
  const outcomes = outcomesOf(status).toSorted((a, b) => Number(!a.notes) - Number(!b.notes));
  const lines = (wanted: boolean): string[] =>
    some(outcomes.filter((outcome) => (outcome.state === "restored") === wanted).map(outcomeLine));
  const origin = restoreOriginText(status);
  const undeleted = status.definitions.outcomes.filter(
    ({ action, state }) => action === "undelete" && state === "restored",
  ).length;
  const undoable = status.restored + status.definitions.restored - undeleted;
  return [
    ...lines(true),
    ...some(skippedLines(skipped, isFull)),
    ...lines(false),
    ...(isFull && origin ? [origin] : []),
    `Restore ${id} ${state === "unfinished" ? "is unfinished" : state}: ${restoreCountsText(status)}.`,
    ...(canResume(status)
      ? [`${state === "unfinished" ? "If it was interrupted" : "To try what failed again"}: ${command("resume")}`]
      : []),
    ...(undoable > 0
      ? [`To take ${undeleted > 0 ? "all but the undelete" : "all of it"} back: ${command("undo")}`]
      : []),
  ];
}

export function restoreCountsText({
  total,
  restored,
  definitions,
  skipped,
  updatedAt,
  ...status
}: RestoreStatus): string {
  const failed = status.failed + definitions.failed;
  const left = total + definitions.total - restored - definitions.restored - failed;
  const parts = [
    ...(total > 0 || definitions.total === 0 ? [`${restored} of ${counted(total, "table")}`] : []),
    ...(definitions.total > 0 ? [`${definitions.restored} of ${counted(definitions.total, "definition")}`] : []),
  ];
  const open = left > 0 ? `, ${left} not yet done (last news ${timeText(updatedAt)})` : "";
  const more = skipped.length > 0 ? `; ${skipped.length} more skipped` : "";
  const doubled = status.tables.reduce((sum, { doubledRows = 0 }) => sum + doubledRows, 0);
  const twice = doubled > 0 ? `, ${counted(doubled, "row")} now there twice` : "";
  return `${parts.join(" and ")} ${doneWord(status)}, ${failed} failed${twice}${open}${more}`;
}
