import { InputError } from "../errors.ts";
import { didYouMean, Findings, formatProblems, readBoolean, readText, show } from "../input/problems.ts";
import { formatListEntry, formatName, parseDataset, parseProject, parseTable } from "../names.ts";
import { compilePattern, isPattern, MAX_PATTERNS } from "./exclusions.ts";
import { parseFolder } from "./folder.ts";

const MAX_LIST_ENTRIES = 100_000;
const MAX_REPORTED_PROBLEMS = 20;

const readDataset = (text: string): string => formatName(parseDataset(text));
const readTable = (text: string): string => formatListEntry(parseTable(text));

const LISTS = {
  folderIncludeList: { variable: "folders_include_list", read: parseFolder },
  projectIncludeList: { variable: "projects_include_list", read: parseProject },
  projectExcludeList: { variable: "projects_exclude_list", read: exclusion(parseProject) },
  datasetIncludeList: { variable: "datasets_include_list", read: readDataset },
  datasetExcludeList: { variable: "datasets_exclude_list", read: exclusion(readDataset) },
  tableIncludeList: { variable: "tables_include_list", read: readTable },
  tableExcludeList: { variable: "tables_exclude_list", read: exclusion(readTable) },
};
type ListName = keyof typeof LISTS;
export const LIST_NAMES = Object.keys(LISTS) as ListName[];

export type Scope = Record<ListName, string[]>;

export interface Trigger {
  isForceRun: boolean;
  isDryRun: boolean;
  scope: Scope;
}

/** Broadest first. */
export const INCLUDE_LISTS = LIST_NAMES.filter((name) => name.endsWith("IncludeList"));

/** A list's name in a scheduler's payload. */
export const variableOf = (list: ListName): string => LISTS[list].variable;

export const FLAG_VARIABLES = { isForceRun: "is_force_run", isDryRun: "is_dry_run" };

/** Both spellings of each key. */
const KEYS = new Map<string, string>(
  [...Object.entries(FLAG_VARIABLES), ...LIST_NAMES.map((name) => [name, variableOf(name)])].flatMap(
    ([name = "", variable = ""]) => [
      [name, name],
      [variable, name],
    ],
  ),
);
const SCOPE_KEY = "bigQueryScope";

/**
 * Reads what Cloud Scheduler publishes, or a scheduler's snake_case payload.
 * @throws InputError for any unknown key too: it may be a mistyped dry-run flag or exclusion list.
 */
export function parseTrigger(value: unknown): Trigger {
  const findings = new Findings();
  const trigger = readTrigger(value, findings);
  if (trigger) return trigger;
  const unreported = findings.problems.length - MAX_REPORTED_PROBLEMS;
  const problems = formatProblems(findings.problems.slice(0, MAX_REPORTED_PROBLEMS));
  throw new InputError(`Bad trigger: ${problems}${unreported > 0 ? ` And ${unreported} more.` : ""}`);
}

export function formatTrigger({ isForceRun, isDryRun, scope }: Trigger): object {
  return { isForceRun, isDryRun, [SCOPE_KEY]: scope };
}

/** A scheduler's payload in the variables, without what is empty or false. */
export function formatPayload({ isForceRun, isDryRun, scope }: Trigger): object {
  return {
    ...(isForceRun && { [FLAG_VARIABLES.isForceRun]: true }),
    ...(isDryRun && { [FLAG_VARIABLES.isDryRun]: true }),
    ...Object.fromEntries(LIST_NAMES.filter((list) => scope[list][0]).map((list) => [variableOf(list), scope[list]])),
  };
}

/** Undefined if it added any problem to `findings`. */
export function readTrigger(value: unknown, findings: Findings): Trigger | undefined {
  const known = findings.problems.length;
  const record = findings.record(value, '{"projects_include_list": ["my-project"]}');
  if (!record) return undefined;
  const { [SCOPE_KEY]: nested, ...flat } = record;
  const given = new Map<string, Given>();
  collect(flat, findings, given);
  collect(findings.at(SCOPE_KEY).record(nested ?? {}, "the lists in braces") ?? {}, findings.at(SCOPE_KEY), given);

  const flag = (name: string): boolean => {
    const entry = given.get(name);
    return entry?.findings.attempt(() => readBoolean(entry.value)) ?? false;
  };
  const scope = Object.fromEntries(LIST_NAMES.map((name) => [name, readList(name, given.get(name))])) as Scope;
  const trigger = { isForceRun: flag("isForceRun"), isDryRun: flag("isDryRun"), scope };
  if (findings.problems.length > known) return undefined;
  if (INCLUDE_LISTS.some((name) => scope[name].length > 0)) return trigger;
  return findings.refuse(`includes nothing. Fill one include list: ${INCLUDE_LISTS.map(variableOf).join(", ")}.`);
}

interface Given {
  value: unknown;
  findings: Findings;
}

function collect(record: Record<string, unknown>, findings: Findings, given: Map<string, Given>): void {
  for (const [key, value] of Object.entries(record)) {
    const name = KEYS.get(key);
    const here = findings.at(key);
    if (name === undefined) here.refuse(`is not a known key. ${didYouMean(key, [...KEYS.keys(), SCOPE_KEY])}`);
    else if (given.has(name)) here.refuse("is given twice, in two spellings or places. Keep one.");
    else if (value != null) given.set(name, { value, findings: here });
  }
}

function readList(name: ListName, given: Given | undefined): string[] {
  if (!given) return [];
  const { findings } = given;
  const entries = findings.list(given.value);
  if (entries.length > MAX_LIST_ENTRIES) {
    findings.refuse(`has more than ${MAX_LIST_ENTRIES} entries. Name their datasets or projects instead.`);
    return [];
  }
  if (entries.filter((entry) => typeof entry === "string" && isPattern(entry.trim())).length > MAX_PATTERNS) {
    findings.refuse(`has more than ${MAX_PATTERNS} patterns. Join some with |, or list plain names.`);
    return [];
  }
  const read = (entry: unknown): string => {
    const text = readText(entry);
    if (isPattern(text) && INCLUDE_LISTS.includes(name)) {
      throw new InputError(`${show(text)} is a pattern, which only exclusion lists accept. Write the name.`);
    }
    return LISTS[name].read(text);
  };
  return entries.flatMap((entry, index) => findings.at(index).attempt(() => read(entry)) ?? []);
}

/** A literal that is not a full name could never match, so the run would take more than its author meant. */
function exclusion(readName: (text: string) => string): (text: string) => string {
  return (text) => {
    if (isPattern(text)) {
      compilePattern(text);
      return text;
    }
    if (/[*^$]/.test(text)) throw new InputError(`${show(text)} is not a name. Start a pattern with "regex:".`);
    const name = readName(text.toLowerCase());
    return name === text.toLowerCase() ? text : name;
  };
}
