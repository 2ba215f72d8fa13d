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
/** What a row of totals may begin with, where no other row does: nothing, or a word. */
const ODD_STARTS = [String.raw`(\x00|$)`, String.raw`[^\d\x00]*\p{L}`];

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
  const [first = rows[0] as Row, ...below] = rows.slice(Math.max(start, 0));
  const above = rows.slice(0, Math.max(start, 0)).filter((row) => filled(row).some(isText));
  const unsure = (row: Row): never => {
    const advice = "Set configuration.load.skipLeadingRows to the number of lines above the data (0 for none).";
    throw new InputError(`${quoted(row)} may be a header or data. ${advice}`);
  };
  if (start > MAX_TITLE_ROWS) unsure(rows[0] as Row);
  const { cells } = first;
  if (known) {
    if (names(first) > 0 && cells.some(isText)) return first;
    const fits = (cell: string, at: number): boolean => !!cell && !isText(cell) && !holdsText(known[at]);
    const isData = cells.slice(0, known.length).some(fits) && !isNumbered(first, below);
    return isData && !above[0] ? undefined : names(first) === cells.length ? first : unsure(above[0] ?? first);
  }
  // A line of totals at the end says nothing of the columns.
  const body = isTotal(below.at(-1) ?? first, below.slice(0, -1)) ? below.slice(0, -1) : below;
  if (cells.some(isValue)) {
    const later = [first, ...body].slice(0, MAX_TITLE_ROWS).find((row, at) => hasLabel(row, body.slice(at)));
    const hasCorner = !cells[0] && body.every((row) => row.cells[0]);
    const doubt = above[0] ?? later ?? (isNumbered(first, body) || hasCorner ? first : undefined);
    return doubt && unsure(doubt);
  }
  if (filled(first).some((cell) => NO_VALUE.test(cell) && isText(cell))) unsure(first);
  if (hasLabel(first, body)) return first;
  const title = above.find((row) => !isRemark(row));
  if (!title && headsText(first, body)) return first;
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

const oddStarts = (above: Row[]): string[] =>
  ODD_STARTS.filter((start) => !above.some(({ cells }) => new RegExp(`^${start}`, "u").test(cells[0] ?? "")));

/** Adds a row to the sums of its columns. That of a column with text is NaN. */
export function addUp(sums: number[], { cells }: Row): number[] {
  for (const [at, cell] of cells.entries())
    if (!Number.isNaN(sums[at]))
      sums[at] = (sums[at] ?? 0) + (Number(cell) || (NO_VALUE.test(cell) ? 0 : Number(cell)));
  return sums;
}

/**
 * A last row that says "Total" beside numbers, or that sums a column up and begins unlike the rows above.
 * @param sums Of all rows, this one too.
 */
export function isTotal(row: Row, above: Row[], sums = [...above, row].reduce(addUp, [])): boolean {
  const labelAt = row.cells.findIndex((cell) => TOTAL.test(cell));
  const label = row.cells[labelAt] ?? "";
  const isLabelled = !!label && filled(row).filter(isText).length === 1 && /\d/.test(row.cells.join());
  // A counter adds up by chance: 1, 2, 3.
  const isSum = (cell: string, at: number): boolean =>
    Math.abs(Number(sums[at]) / Number(cell) - 2) < 1e-9 && Number(cell) !== Number(above.at(-1)?.cells[at]) + 1;
  const addsUp = above.length > 1 && row.cells.some(isSum);
  // After other cells, Total Recall is a name.
  const isName = label !== filled(row)[0] && /[\p{L}\d]/u.test(label.replace(TOTAL, ""));
  if (isLabelled) return addsUp || (above.length > 0 && !isName && !valuesAt(above, labelAt).includes(label));
  return addsUp && oddStarts(above).some((start) => new RegExp(`^${start}`, "u").test(row.cells[0] ?? ""));
}

/** For a query, which cannot tell the last row: any row that `isTotal` might take for one. */
export function totalPatterns(above: Row[]): string[] {
  const noText = String.raw`[^\pL\x00]*(\d[^\x00]*|true|false|nan|inf|infinity)?${RE2_SPACES}`;
  const label = String.raw`${TOTAL_WORD}([^\pL\d\x00][^\x00]*)?`;
  return [
    String.raw`^(${noText}\x00)*${RE2_SPACES}${label}(\x00${noText})*$`,
    ...oddStarts(above).map((start) => `^${RE2_SPACES}${start}`),
  ];
}
