// Which column a heading names.
import { type Column, digest } from "@bqbm/core";

const RESERVED = /^_(table_|file_|partition|row_timestamp|_root__|colidentifier|change_)/i;

function plainName(heading: string, index: number): string {
  const name = heading.normalize().replace(/[^\p{L}\p{M}\p{N}_]/gu, "_");
  return name.replace(/^\d/, "_$&").replace(RESERVED, "field$&").slice(0, 290) || `field_${index}`;
}

/** Follows from the heading alone, so that a later file finds the column in whatever order it has them. */
const distinctName = (heading: string, index: number): string => `${plainName(heading, index)}_${digest(heading, 6)}`;
const folded = (name: string): string => name.normalize().toLowerCase();
const unspaced = (name: string): string => folded(name).replace(/[\s_.-]/g, "");

/** Names for new columns. Headings that would share a name each get a suffix, but for one that is that name. */
export function columnNames(headings: string[]): string[] {
  const names = headings.map(plainName);
  const keys = names.map(folded);
  return names.map((name, index) => {
    const rivals = headings.filter((_, other) => keys[other] === keys[index]);
    const owner = rivals.length === 1 ? rivals[0] : rivals.find((rival) => rival === plainName(rival, index));
    return headings[index] === owner ? name : distinctName(headings[index] ?? "", index);
  });
}

/** Ways to spell a heading and a column's name alike, the most exact first. */
const SPELLINGS: [(heading: string, index: number) => string, (name: string) => string][] = [
  [String, String],
  [distinctName, String],
  [folded, folded],
  [(heading, index) => folded(plainName(heading, index)), folded],
  // As BigQuery's autodetection names columns.
  [(heading) => folded(heading.replace(/\W/g, "_")), folded],
  [unspaced, unspaced],
];

/** For each heading, its column. A spelling counts only where it pairs one free heading with one free column. */
export function namedColumns(headings: string[], columns: Column[]): (Column | undefined)[] {
  const named: (Column | undefined)[] = headings.map(() => undefined);
  for (const [ofHeading, ofName] of SPELLINGS) {
    const free = columns.filter((column) => !named.includes(column));
    const names = free.map(({ name }) => ofName(name));
    const keys = headings.map((heading, index) => (named[index] ? "" : ofHeading(heading, index)));
    for (const [index, key] of keys.entries()) {
      const isOnePair = key && [keys, names].every((list) => list.indexOf(key) === list.lastIndexOf(key));
      if (isOnePair) named[index] = free[names.indexOf(key)];
    }
  }
  return named;
}
