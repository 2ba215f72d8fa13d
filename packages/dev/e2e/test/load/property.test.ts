// Random tables, written as three tools write them. Every cell must come back, in a new table and in an existing one.
import type { BatchResult } from "@bqbm/transfer";
import { expect, test } from "vitest";
import { dropBucket } from "./bucket.ts";

const SEEDS = Number(process.env.LOAD_SEEDS ?? 8);
const HEADINGS = [
  "margin",
  "margin %",
  "margin #",
  "Margin",
  "a b",
  "a_b",
  "price ($)",
  "price (€)",
  "名前",
  "x,y",
  'q"',
];
const TEXTS = [
  "Köln",
  "a,b",
  "a;b",
  'say "hi"',
  '5"',
  "two\nlines",
  " padded ",
  "NULL",
  "=1+1",
  "😀",
  "\uFEFFx",
  "it's",
];

function randomTable(seed) {
  let state = seed * 7919;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const pick = (list) => list[below(list.length)];
  const digits = (length) => Array.from({ length }, (_, at) => (at % (length - 1) ? below(10) : 1 + below(9))).join("");
  const kinds = [
    () => `${pick(["", "-"])}${digits(2 + below(16))}`,
    () => String(below(1e9) / 7),
    () => `${digits(17)}.${digits(2 + below(20))}`,
    () => digits(20),
    () => (below(20) ? digits(5) : `${pick(["0", "+"])}${digits(4)}`),
    () => `20${10 + below(20)}-0${1 + below(9)}-${10 + below(19)}`,
    () => `2024-03-04 1${below(10)}:05:06.${digits(pick([6, 6, 6, 9]))}`,
    () => pick(["True", "False"]),
    () => pick(TEXTS),
  ];
  const headings = HEADINGS.filter(() => below(2)).concat("id");
  const makers = headings.map(() => pick(kinds));
  const length = pick([3, 20, 20, 700]);
  const rows = Array.from({ length }, (_, id) =>
    makers.map((make, at) => (at === makers.length - 1 ? String(id + 1) : below(8) ? make() : null)),
  );
  return { headings, rows, delimiter: pick([",", ";", "\t"]) };
}

const line = (cells, delimiter, quote) =>
  cells.map((cell) => (/["\n]/.test(cell) || cell?.includes(delimiter) ? `"${quote(cell)}"` : cell)).join(delimiter);
const doubled = (cell) => cell.replaceAll('"', '""');
const escaped = (cell) => cell.replace(/["\\]/g, "\\$&");
const WRITERS = {
  pandas: (all) => all.map((cells, at) => `${line([at ? String(at - 1) : "", ...cells], ",", doubled)}\n`).join(""),
  excel: (all, delimiter) => {
    const text = `\uFEFF${all.map((cells) => `${line(cells, delimiter, doubled)}\r\n`).join("")}`;
    return Buffer.from(text, delimiter === "\t" ? "utf16le" : "utf8");
  },
  spark: (all) => all.map((cells) => `${line(cells, ",", escaped)}\n`).join(""),
};

/** A stored value, spelt as the tables above spell it. */
function spelt(value, type) {
  if (value && type === "TIMESTAMP") return value.replace("T", " ").replace("Z", "");
  return value && type === "BOOLEAN" ? value.replace(/^./, (first) => first.toUpperCase()) : value;
}

test.each(Object.keys(WRITERS))("every cell that %s writes is loaded unchanged", { timeout: 600_000 }, async (tool) => {
  const bucket = await dropBucket();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { headings, rows, delimiter } = randomTable(seed);
    const all = [headings, ...rows];
    const reversed = all.map((cells) => cells.toReversed());
    for (const cells of [all, reversed]) {
      bucket.drop(`t${seed}x.csv`, WRITERS[tool](cells, delimiter));
      const [{ outcome, reason }] = (await bucket.load()) as [BatchResult];
      expect(reason ?? outcome, `seed ${seed}`).toBe("loaded");
    }
    const fields = bucket.fields(`Staging.t${seed}x`)?.slice(tool === "pandas" ? 1 : 0) ?? [];
    const stored = bucket
      .rows(`Staging.t${seed}x`)
      .map((row) => fields.map(({ name, type }) => spelt(row[name], type)));
    expect(stored, `seed ${seed}`).toEqual([...rows, ...rows]);
  }
});
