// GoogleSQL's lexical rules, as far as it takes to tell a name from a string or a comment. Pure.

export interface Token {
  kind: "word" | "quoted" | "string" | "symbol";
  text: string;
  start: number;
  end: number;
}

/** A backslash keeps the next character from ending the text, in a raw string too. */
const between = (quote: string): string => String.raw`${quote}(?:\\[^]|[^\\])*?(?:${quote}|\\?$)`;

const RULES = {
  skipped: String.raw`\s+|(?:--|#)[^\r\n]*|/\*[^]*?(?:\*/|$)`,
  string: `(?:[rRbB]{1,2})?(?:${['"""', "'''", '"', "'"].map(between).join("|")})`,
  quoted: between("`"),
  word: String.raw`\w+`,
  symbol: String.raw`\|>|[^]`,
};
const KINDS = Object.keys(RULES) as (keyof typeof RULES)[];
const TOKEN = new RegExp(KINDS.map((kind) => `(?<${kind}>${RULES[kind]})`).join("|"), "gy");

/** Without spaces and comments. A number is one or more words. */
export function tokenize(sql: string): Token[] {
  return [...sql.matchAll(TOKEN)].flatMap(({ 0: text, index: start, groups }) => {
    const kind = KINDS.find((each) => groups?.[each] !== undefined) ?? "symbol";
    return kind === "skipped" ? [] : [{ kind, text, start, end: start + text.length }];
  });
}
