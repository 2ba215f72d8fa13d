// Messages are the command line's, and advise its commands. This finds the page that does the same.
import { BISECT_FIELDS, DIFF_FIELDS, type Field, RESTORE_FIELDS, RUN_FIELDS } from "./fields.ts";
import { href, type PageName, type Params } from "./route.ts";

/** As `shellWord` writes it. A full stop or a colon at its end belongs to the sentence. */
const WORD = String.raw`(?:'[^']*'(?:\\''[^']*')*|[\w.:/=@-]*[\w/=@-])`;
const OPTIONS = `(?: --[a-z-]+(?: (?!--)${WORD})?)*`;
const COMMAND = new RegExp(
  `\`?(?<command>bqbm (?<verb>restore (?:status|resume|undo)|vault sync|[a-z]+)(?: (?!--)(?<subject>${WORD}))?(?<options>${OPTIONS}))\`?`,
  "g",
);
const OPTION = new RegExp(` (--[a-z-]+)(?: (?!--)(${WORD}))?`, "g");
/** What the reader is meant to fill in. */
const PLACEHOLDER = /^(COLUMN|CONDITION|EXPRESSION|TIME|ID|[A-Z]*\.?[A-Z]*\.?TABLE|SCOPE)$/;
const EXISTING: Params = { "--overwrite": "overwrite", "--append": "append", "--skip-existing": "skipExisting" };

export interface Control {
  command: string;
  text: string;
  href: string;
}

const FORMS = new Map<string, [string, PageName, Field[]]>([
  ["restore", ["Restore…", "new-restore", RESTORE_FIELDS]],
  ["diff", ["Compare…", "diff", DIFF_FIELDS]],
  ["bisect", ["Search…", "bisect", BISECT_FIELDS]],
  ["run", ["Run now…", "new-run", RUN_FIELDS]],
]);

const LINKS = new Map<string, (subject: string) => Omit<Control, "command">>([
  ["accept", (scope) => ({ text: "Accept…", href: href("review", { action: "accept", scope }) })],
  ["status", (search) => ({ text: "Show the tables", href: href("tables", { search: search.replace(/\*$/, "") }) })],
  ["backups", (table) => ({ text: "Show the backups", href: href("table", { table }) })],
  ["restore status", (id) => ({ text: "Open the restore", href: href("restore", { id }) })],
  ["restore resume", (id) => ({ text: "Resume…", href: href("review", { action: "resume", id }) })],
  ["restore undo", (id) => ({ text: "Undo…", href: href("review", { action: "undo", id }) })],
]);

const unquoted = (word: string): string => (word.startsWith("'") ? word.slice(1, -1).replaceAll("'\\''", "'") : word);

/** Undefined if the form lacks one of the options, since it would then do something else. */
function paramsOf(options: string, fields: Field[]): Params | undefined {
  const params: Params = {};
  for (const [, flag = "", value = ""] of options.matchAll(OPTION)) {
    const field = fields.find((each) => each.flag === flag);
    if (field) params[field.name] = field.isSwitch ? "on" : unquoted(value).replace(PLACEHOLDER, "");
    else if (EXISTING[flag]) params.existing = EXISTING[flag];
    else if (flag !== "--project") return undefined;
  }
  return params;
}

function controlOf(verb: string, subject: string, options: string): Omit<Control, "command"> | undefined {
  if (verb === "vault sync") return { text: "Sync now…", href: href("review", { action: "sync" }) };
  const form = FORMS.get(verb);
  if (!form) return subject ? LINKS.get(verb)?.(subject) : undefined;
  const [text, page, fields] = form;
  const given = paramsOf(options, fields);
  if (!given || Boolean(subject) !== (fields[0]?.name === "source")) return undefined;
  // With a field left to fill in, the plan would be of another command.
  const isWhole =
    !Object.values(given).includes("") && fields.slice(1).every(({ name, isRequired }) => !isRequired || given[name]);
  return { text, href: href(page, { source: subject, ...given, plan: isWhole ? "now" : "" }) };
}

/** The text, with a control in place of each command that has one. */
export function withControls(text: string): (string | Control)[] {
  const parts: (string | Control)[] = [];
  let from = 0;
  for (const { 0: whole, groups = {}, index } of text.matchAll(COMMAND)) {
    const { command = "", verb = "", subject = "", options = "" } = groups;
    const control = PLACEHOLDER.test(subject) ? undefined : controlOf(verb, unquoted(subject), options);
    if (!control) continue;
    parts.push(text.slice(from, index), { command, ...control });
    from = index + whole.length;
  }
  return [...parts, text.slice(from)];
}
