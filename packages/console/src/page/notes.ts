import type { Tone } from "../api.ts";

const KIND = /^(warning|refused|skipped|gains access|loses access| {2})/;

/** Of a plan's action or note, if it deserves a second look. */
export const toneOf = (text = ""): Tone | undefined =>
  /^refuse/.test(text)
    ? "bad"
    : /^(warning|overwrite|append|merge|drop|(gains|loses) access)/.test(text)
      ? "warn"
      : undefined;

/** The first of each kind, so that a long listing hides no refusal. Who gains access is never left out. */
export function firstNotes(notes: string[], most: number): string[] {
  const seen = new Map<string | undefined, number>();
  return notes.filter((note) => {
    const kind = KIND.exec(note)?.[0];
    const count = (seen.get(kind) ?? 0) + 1;
    seen.set(kind, count);
    return count <= most || kind === "gains access";
  });
}
