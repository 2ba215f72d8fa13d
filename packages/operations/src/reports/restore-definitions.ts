// What a restore's plan and result say of datasets, views, routines and access.
import { formatName, groupBy, timeText } from "@bqbm/core";
import {
  bodyOf,
  comparable,
  type DefinitionOutcome,
  describeEntry,
  isAccess,
  isWrite,
  labelOf,
  type PlannedDefinition,
  withBody,
} from "@bqbm/recovery";
import { structuredPatch } from "diff";
import type { Cell } from "./table.ts";
import { counted } from "./wording.ts";

/** Texts that differ in more lines than this are shown whole, since comparing them would take long. */
const MAX_CHANGED_LINES = 2000;

/** Access that is only kept through a replacement is no change to anyone. */
export const isShown = (line: PlannedDefinition): boolean => line.action !== "grant" || Boolean(line.entries?.length);

export function definitionRow(line: PlannedDefinition): Cell[] {
  const { action, source, target, instant } = line;
  const from = action === "undelete" ? "BigQuery" : instant && "definitions";
  const what = isAccess(line) ? action : `${action} ${labelOf(line)}`;
  return [
    what,
    formatName(source),
    formatName(target),
    from,
    instant && action !== "undelete" ? timeText(instant) : "",
    "",
    "",
  ];
}

/** The query or body first, then one line for each other property. */
function asLines(resource: Record<string, unknown>): string[] {
  const properties = (value: unknown, path: string): string[] =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(([key, each]) => properties(each, path ? `${path}.${key}` : key))
      : value === undefined
        ? []
        : [`${path}: ${JSON.stringify(value)}`];
  const body = bodyOf(resource);
  return [...(body ? body.split(/\r?\n/) : []), ...properties(comparable(withBody(resource, undefined)), "").sort()];
}

/** What an overwrite changes, as lines that start with `-`, `+` or a space. */
export function differenceOf({ action, before, definition }: PlannedDefinition): string[] | undefined {
  if (action !== "overwrite" || !before || !definition) return undefined;
  const [old, wanted] = [asLines(before), asLines(definition)];
  const text = (lines: string[]): string => `${lines.join("\n")}\n`;
  const patch = structuredPatch("", "", text(old), text(wanted), "", "", {
    context: 2,
    maxEditLength: MAX_CHANGED_LINES,
  });
  const whole = [...old.map((line) => `-${line}`), ...wanted.map((line) => `+${line}`)];
  return patch?.hunks.flatMap(({ lines }, index) => (index > 0 ? [" ...", ...lines] : lines)) ?? whole;
}

function datasetNote({ action, target, location, definition }: PlannedDefinition): string[] {
  const name = formatName(target);
  if (action === "create")
    return [`Dataset ${name} will be created in ${location}${definition ? ", with its settings" : ""}.`];
  if (action === "drop") return [`Dataset ${name} will be removed: the restore created it, and it will be empty.`];
  if (action !== "undelete") return [];
  if (!location) return [`Dataset ${name} has been undeleted, and only what it still lacks is restored.`];
  return [
    `Dataset ${name} will be undeleted, with all that it last had, and only what it then lacks is restored. It cannot be deleted again for seven days. If BigQuery no longer has it, it is created in ${location} as listed here.`,
  ];
}

/** @param some Shortens a list that may be long. Who gains access is never shortened. */
export function definitionNotes(lines: PlannedDefinition[], some: (lines: string[]) => string[]): string[] {
  const changes = lines.flatMap(({ action, target, instant, entries = [] }) =>
    entries.map((entry) => ({
      who: `${action === "revoke" ? "loses" : "gains"} access: ${describeEntry(entry)}`,
      where: formatName(target) + (instant ? ` (as of ${timeText(instant)})` : ""),
    })),
  );
  const access = [...groupBy(changes, ({ who }) => who)].map(
    ([who, same]) => `${who}, on ${some(same.map(({ where }) => where)).join(", ")}`,
  );
  const differences = lines.flatMap((line) => {
    const difference = differenceOf(line);
    return difference ? [`${formatName(line.target)} changes:`, ...difference.map((text) => `  ${text}`)] : [];
  });
  return [
    ...some(lines.filter(({ kind }) => kind === "dataset").flatMap(datasetNote)),
    ...some(differences),
    ...(lines.some(({ action }) => action === "rebuild")
      ? ["A materialized view is rebuilt only if the restore breaks it."]
      : []),
    ...access,
    ...(lines.some((line) => isAccess(line) && line.instant)
      ? ["Access with a time is as a run last read it. What was taken away between then and the drop comes back too."]
      : []),
  ];
}

/** Such as "create 3 views". */
export function definitionTotals(lines: PlannedDefinition[]): string[] {
  const nounOf = (line: PlannedDefinition): string => (isAccess(line) ? "access list" : labelOf(line));
  const verbOf = (line: PlannedDefinition): string => (isAccess(line) && isWrite(line) ? "change" : line.action);
  return [...groupBy(lines.filter(isShown), (line) => `${verbOf(line)} ${nounOf(line)}`).values()].map((same) => {
    const { size } = new Set(same.map(({ target }) => formatName(target)));
    return `${verbOf(same[0])} ${counted(size, nounOf(same[0]))}`;
  });
}

export function definitionJson(line: PlannedDefinition): object {
  const { definition: _, before: __, needs: ___, ...brief } = line;
  return { ...brief, difference: differenceOf(line) };
}

const DONE: Partial<Record<PlannedDefinition["action"], string>> = {
  create: "created",
  undelete: "undeleted, with all that it last had",
  overwrite: "replaced",
  rebuild: "is in working order",
  drop: "dropped again",
  grant: "given",
  revoke: "taken back",
};

export const definitionOutcomeText = ({ state, label, action, notes = [], message = "" }: DefinitionOutcome): string =>
  state === "restored" ? [`${label} ${DONE[action]}.`, ...notes].join(" ") : message;
