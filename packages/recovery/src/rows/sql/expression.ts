import { InputError, type TableRef } from "@bqbm/core";

const MAX_LENGTH = 100_000;

/** What may hold a parenthesis or a semicolon as mere text. A backslash shields a quote in a raw string too. */
const CLOSED_BY: Record<string, RegExp> = {
  "'''": /(?:\\.|[^\\])*?'''/sy,
  '"""': /(?:\\.|[^\\])*?"""/sy,
  "'": /(?:\\.|[^\\'\r\n])*'/y,
  '"': /(?:\\.|[^\\"\r\n])*"/y,
  "`": /(?:\\.|[^\\`\r\n])*`/y,
  "/*": /.*?\*\//sy,
  "--": /[^\r\n]*/y,
  "#": /[^\r\n]*/y,
};

/**
 * Users' SQL as one operand, which cannot reach outside its parentheses. BigQuery checks the rest.
 * @param option Names it in an error.
 * @throws InputError
 */
export function oneExpression(text: string, option: string): string {
  const refuse = (fault: string): InputError =>
    new InputError(`${option} ${fault}. Write one GoogleSQL expression, as in a WHERE or HAVING clause.`);
  if (text.trim() === "") throw refuse("is empty");
  if (text.length > MAX_LENGTH) throw refuse("is longer than 100,000 characters");
  const marks = /'''|"""|\/\*|--|['"`#();]/g;
  let depth = 0;
  for (let found = marks.exec(text); found; found = marks.exec(text)) {
    const [mark] = found;
    const where = `at character ${found.index + 1}`;
    if (mark === ";") throw refuse(`has a semicolon ${where}`);
    if (mark === "(") depth++;
    if (mark === ")" && --depth < 0) throw refuse(`has a stray ) ${where}`);
    const rest = CLOSED_BY[mark];
    if (!rest) continue;
    rest.lastIndex = marks.lastIndex;
    if (!rest.test(text)) throw refuse(`does not close the ${mark} ${where}`);
    marks.lastIndex = rest.lastIndex;
  }
  if (depth > 0) throw refuse("lacks a )");
  // The line break ends a comment.
  return `(${text}\n)`;
}

/** True when a subquery in users' SQL names the table. It would read the table as it is now, whatever point is meant. */
export function readsTable(text: string, { project, dataset, table }: TableRef): boolean {
  const paths = [`${project}.${dataset}.${table}`, `${dataset}.${table}`];
  const bare = text.replaceAll("`", "");
  return [...bare.matchAll(/\b(?:FROM|JOIN)\s+/gi)].some(({ index, 0: keyword }) => {
    const start = index + keyword.length;
    return paths.some((path) => bare.startsWith(path, start) && !/[\p{L}\d_.]/u.test(bare.charAt(start + path.length)));
  });
}
