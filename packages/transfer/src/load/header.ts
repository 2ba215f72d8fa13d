// Which lines of a CSV file are its header, and which could be something other than data.
import { type Column, InputError, show } from "@bqbm/core";
import { RE2_SPACES, re2Literal } from "@bqbm/gcp";
import { namedColumns } from "./headings.ts";
import { holdsText, isTyped } from "./types.ts";

const MAX_TITLE_ROWS = 20;
const NO_VALUE = /^(#?n\/?a|nan|null|none|nil|unknown|\\N|-+|\?|#.*[!?])?$/i;
const USUAL_HEADING =
  /^((.*[ _]|first|last|user)?(id|name|code|type|date)|key|value|title|description|category|status|city|country|notes?|comments?|text)$/i;
const TOTAL_WORD = String.raw`((grand|sub)\W?)?(totals?|totale|totaal|sum|summe|gesamt\w*|итого|合计|合計)`;
const TOTAL = new RegExp(String.raw`^${TOTAL_WORD}(?![\p{L}\d])`, "iu");
/** Words that mean totals only beside a sum. */
const SUMMARY = String.raw`(${TOTAL_WORD}|all|overall|alle|insgesamt|tous|todos)[\s\p{Z}:]*(\x00|$)`;
/** What a row of totals may begin with, where no other row does: nothing, a word, or one of those. */
const ODD_STARTS = [String.raw`(\x00|$)`, String.raw`[^\d\x00]*\p{L}`, SUMMARY];
const NO_TEXT = String.raw`[^\pL\x00]*(\d[^\x00]*|true|false|nan|inf|infinity)?${RE2_SPACES}`;
/** How many rows of figures, such as an average, may follow a sum. */
const MAX_ROWS_BELOW_SUM = 5;

export interface Row {
  written: (string | null)[];
  /** Without the spaces around them. */
  cells: string[];
  /** Where it begins and ends, from 1. */
  line: number;
  lastLine: number;
}

export const quoted = ({ cells, line }: Row): string => `Line ${line} (${show(cells.join(", "))})`;
const filled = ({ cells }: Row): string[] => cells.filter(Boolean);
const begins = ({ cells }: Row, start: string): boolean => new RegExp(`^${start}`, "iu").test(cells[0] ?? "");
const isText = (cell: string): boolean => /\p{L}/u.test(cell) && !isTyped(cell);
const valuesAt = (rows: Row[], index: number): string[] =>
  rows.map(({ cells }) => cells[index] ?? "").filter((cell) => !NO_VALUE.test(cell));
const holdsNoText = (rows: Row[], index: number): boolean =>
  valuesAt(rows, index).length > 0 && !valuesAt(rows, index).some(isText);
/** Has a word above a column of numbers or dates. */
const hasLabel = ({ cells }: Row, below: Row[]): boolean =>
  cells.some((cell, at) => !NO_VALUE.test(cell) && !/^\W*\d/.test(cell) && !isTyped(cell) && holdsNoText(below, at));

const isValue = (cell: string): boolean => isTyped(cell) || (/\d/.test(cell) && !isText(cell));
/** From what headings look like to what data does: lower case, any words, a code or an address. */
const rankOf = (cell: string): number => (/^([a-z_]+|[a-z_]{4,}\d)$/.test(cell) ? 0 : /[\d@]|:\/\//.test(cell) ? 2 : 1);

/** Above text, a row is the header only if something sets it apart from the others, and nothing speaks against it. */
function headsText(row: Row, below: Row[]): boolean {
  const columns = row.cells.map((_, at) => valuesAt(below, at));
  const isLikeData = row.cells.some((cell, at) => {
    const values = columns[at] ?? [];
    // pandas leaves a gap above its index.
    if (!cell) return values.length > 0 && (at > 0 || values[0] !== "0");
    // Main Street is like 5 High Street, but Street is not.
    const ending = / \S+$/.exec(cell)?.[0];
    return /@|:\/\//.test(cell) || values.some((value) => value === cell || (ending && value.endsWith(ending)));
  });
  const isUsual = row.cells.filter((cell) => USUAL_HEADING.test(cell)).length * 2 >= row.cells.length;
  const rank = Math.max(...filled(row).map(rankOf));
  const isPlainer = columns.some(
    (values) => values.length > 0 && values.every((value) => isValue(value) || rankOf(value) > rank),
  );
  const hasTwoStyles = [/^\p{Ll}/u, /^\p{Lu}\p{Ll}/u].every((style) => row.cells.some((cell) => style.test(cell)));
  return !isLikeData && (isUsual || (isPlainer && !hasTwoStyles));
}

/** `country,2023,2024` above amounts, or the `0,1,2` that pandas gives to columns without names. */
function isNumbered({ cells }: Row, below: Row[]): boolean {
  const isPeriod = (cell: string): boolean => /^(19|20)\d\d([-/]\d\d){0,2}$/.test(cell);
  const labels = cells.slice(cells[0] ? 0 : 1);
  return (
    labels.every((cell, index) => cell === String(index)) ||
    cells.every((cell, at) => !cell || isText(cell) || (isPeriod(cell) && !valuesAt(below, at).every(isPeriod)))
  );
}

/**
 * The header is the first row below any title. It must name known columns, or else stand apart from the rows below.
 * @throws InputError when a row could be either.
 */
export function findHeader(rows: Row[], known: Column[] | undefined): Row | undefined {
  const width = Math.max(...rows.map(({ cells }) => cells.findLastIndex(Boolean) + 1));
  const names = (row: Row): number => namedColumns(row.cells, known ?? []).filter(Boolean).length;
  const isRemark = (row: Row): boolean => filled(row).length === 0 || /^(#\s|sep=)/i.test(row.cells[0] ?? "");
  const isTitle = (row: Row): boolean => filled(row).length === 1 && width > (row.cells[0] ? 1 : 2);
  const start = rows.findIndex((row) => !isRemark(row) && !isTitle(row));
  const titles = rows.slice(0, Math.max(start, 0));
  const [first, ...others] = rows.slice(titles.length) as [Row, ...Row[]];
  const above = titles.filter((row) => filled(row).some(isText));
  // Neither the header once more nor the totals at the end say anything of the columns.
  const repeats = repeatsOf([first.cells]);
  const below = others.filter(({ cells }) => !repeats.test(cells));
  const total = below.map(totalsOf(below).find).at(-1);
  const body = below.filter(({ line }) => !total || line < total.line);
  const unsure = (row: Row): never => {
    const advice = "Set configuration.load.skipLeadingRows to the number of lines above the data (0 for none).";
    throw new InputError(`${quoted(row)} may be a header or data. ${advice}`);
  };
  if (start > MAX_TITLE_ROWS) unsure(rows[0] as Row);
  const likeData = titles.filter((row) => !isRemark(row) && row.cells.length >= width && !hasLabel(row, body));
  const header = (): Row => (likeData.length > 1 ? unsure(likeData[0] as Row) : first);
  const { cells } = first;
  if (known) {
    if (names(first) > 0 && cells.some(isText)) return header();
    const fits = (cell: string, at: number): boolean => !!cell && !isText(cell) && !holdsText(known[at]);
    const isData = cells.slice(0, known.length).some(fits) && !isNumbered(first, below);
    return isData && !above[0] ? undefined : names(first) === cells.length ? header() : unsure(above[0] ?? first);
  }
  if (cells.some(isValue)) {
    const later = [first, ...body].slice(0, MAX_TITLE_ROWS).find((row, at) => hasLabel(row, body.slice(at)));
    const hasCorner = !cells[0] && body.every((row) => row.cells[0]);
    const doubt = above[0] ?? later ?? (isNumbered(first, body) || hasCorner ? first : undefined);
    return doubt && unsure(doubt);
  }
  if (filled(first).some((cell) => NO_VALUE.test(cell) && isText(cell))) unsure(first);
  const title = above.find((row) => !isRemark(row));
  if (hasLabel(first, body) || (!title && headsText(first, body))) return header();
  return unsure(title ?? (body[0] && isUnits(body[0], body.slice(1)) ? body[0] : first));
}

/** Of the lines that a layer skips, the header is the one that names the most columns, or else the last. */
export function skippedHeader(skipped: Row[], known: Column[] | undefined): Row | undefined {
  const score = (row: Row): number =>
    new Set((known ? namedColumns(row.cells, known) : row.cells).filter(Boolean)).size;
  return skipped
    .slice(-MAX_TITLE_ROWS)
    .toSorted((a, b) => score(a) - score(b))
    .findLast((row) => score(row) > 0);
}

/** Units or a second line of headings: words or dashes, and no value, in the columns that hold values further down. */
export const isUnits = (row: Row, below: Row[]): boolean =>
  (hasLabel(row, below) || (row.cells.length > 1 && /^-+$/.test(row.cells.join("")))) && !row.cells.some(isTyped);

const SPACING = /[ _."-]/g;
const spelt = (cell: string): string => cell.replace(SPACING, "").toLowerCase();

/** Tells a row that repeats one of these headers, in any order and however spaced, as files joined end to end do. */
export function repeatsOf(headers: string[][]): { test(cells: string[]): boolean; pattern: string } {
  const keyOf = (cells: string[]): string => `${cells.map(spelt).sort()}`;
  const [keys, words] = [headers.map(keyOf), new Set(headers.flat().map(spelt))];
  const spaced = [...words].map((word) => ["", ...word, ""].map(re2Literal).join(`${SPACING.source}*`));
  return {
    test: (cells) => words.has(spelt(cells[0] ?? "")) && keys.includes(keyOf(cells)) && cells.some(isText),
    pattern: String.raw`^(${RE2_SPACES}(${spaced.join("|")})${RE2_SPACES}(\x00|$))+\x00*$`,
  };
}

/**
 * `find` takes each row in turn, and tells the row of totals if the file ended there: the last row of figures if it says
 * "Total", or one near the end that sums a column up, and says so or begins unlike the rows above.
 */
export function totalsOf(head: Row[]): { find(row: Row): Row | undefined; patterns(): string[] } {
  const sums: number[] = [];
  let [count, lastsUntil, previous, total] = [0, 0, [] as string[], undefined as Row | undefined];
  const isFirst = (test: (row: Row) => boolean, line = Infinity): boolean =>
    !head.some((row) => row.line < line && row.cells.some(Boolean) && test(row));
  const find = (row: Row): Row | undefined => {
    const { cells, line } = row;
    const label = cells.find((cell) => TOTAL.test(cell)) ?? "";
    if (!label && !cells.some((cell) => /^\P{L}*\d/u.test(cell))) return total;
    // A counter adds up by chance: 1, 2, 3.
    const isSum = (value: number, at: number): boolean =>
      Math.abs(Number(sums[at]) / value - 1) < 1e-9 && (value !== Number(previous[at]) + 1 || begins(row, SUMMARY));
    const isOdd = (start: string): boolean => begins(row, start) && isFirst((other) => begins(other, start), line);
    const isLabelled = !!label && filled(row).filter(isText).length === 1 && /\d/.test(cells.join());
    // After other cells, Total Recall is a name.
    const isTitled = isLabelled && (label === filled(row)[0] || !/[\p{L}\d]/u.test(label.replace(TOTAL, "")));
    const hasSameLabel = (other: Row): boolean => other.cells.includes(label);
    const values = cells.map((cell) => Number(cell) || (NO_VALUE.test(cell) ? 0 : Number(cell)));
    if (++count > 2 && values.some(isSum) && (isLabelled || ODD_STARTS.some(isOdd)))
      [total, lastsUntil] = [row, count + MAX_ROWS_BELOW_SUM];
    if (count > lastsUntil) total = isTitled && line !== head[0]?.line && isFirst(hasSameLabel, line) ? row : undefined;
    for (const [at, value] of values.entries()) sums[at] = (sums[at] ?? 0) + value;
    previous = cells;
    return total;
  };
  // A query cannot tell where a row is, so it looks for any that `find` might take.
  const patterns = (): string[] => [
    String.raw`^(${NO_TEXT}\x00)*${RE2_SPACES}${TOTAL_WORD}([^\pL\d\x00][^\x00]*)?(\x00${NO_TEXT})*$`,
    ...ODD_STARTS.filter((start) => isFirst((row) => begins(row, start))).map((start) => `^${RE2_SPACES}${start}`),
  ];
  return { find, patterns };
}
