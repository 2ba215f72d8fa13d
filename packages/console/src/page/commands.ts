// Messages are the command line's, and advise its commands. This finds the page that does the same.
import { DIFF_FIELDS, type Field, RESTORE_FIELDS } from "./fields.ts";
import { href, type Params } from "./route.ts";

/** As `shellWord` writes it. A full stop or a colon at its end belongs to the sentence. */
const WORD = String.raw`(?:'[^']*'(?:\\''[^']*')*|[\w.:/=@-]*[\w/=@-])`;
const OPTIONS = `(?: --[a-z-]+(?: (?!--)${WORD})?)*`;
const COMMAND = new RegExp(
  `bqbm (restore (?:status|resume|undo)|restore|diff|accept|status) (?!--)(${WORD})(${OPTIONS})\`?`,
  "g",
);
const OPTION = new RegExp(` (--[a-z-]+)(?: (?!--)(${WORD}))?`, "g");
/** What the reader is meant to fill in. */
const PLACEHOLDER = /^(COLUMN|CONDITION|TIME|ID|[A-Z]*\.?[A-Z]*\.?TABLE|SCOPE)$/;
const EXISTING: Params = { "--overwrite": "overwrite", "--append": "append", "--skip-existing": "skipExisting" };

export interface Control {
  text: string;
  href: string;
}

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

function controlOf(command: string, subject: string, options: string): Control | undefined {
  if (command === "accept") return { text: "Accept…", href: href("review", { action: "accept", scope: subject }) };
  if (command === "status") return { text: "Show the tables", href: href("tables", { search: subject }) };
  if (command.startsWith("restore ")) return { text: "Open the restore", href: href("restore", { id: subject }) };
  const isDiff = command === "diff";
  const given = paramsOf(options, isDiff ? DIFF_FIELDS : RESTORE_FIELDS);
  if (!given) return undefined;
  // With a field left to fill in, the plan would be of another command.
  const params = { source: subject, ...given, plan: Object.values(given).includes("") ? "" : "now" };
  return isDiff
    ? { text: "Compare…", href: href("diff", params) }
    : { text: "Restore…", href: href("new-restore", params) };
}

/** The text, with a control after each command that has one. */
export function withControls(text: string): (string | Control)[] {
  const parts: (string | Control)[] = [];
  let from = 0;
  for (const { 0: whole, 1: command = "", 2: subject = "", 3: options = "", index } of text.matchAll(COMMAND)) {
    const control = PLACEHOLDER.test(subject) ? undefined : controlOf(command, unquoted(subject), options);
    if (!control) continue;
    parts.push(text.slice(from, index + whole.length), control);
    from = index + whole.length;
  }
  return [...parts, text.slice(from)];
}
