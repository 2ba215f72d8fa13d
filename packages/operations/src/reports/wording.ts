// How numbers and times are written for people.

const NUMBERS = new Intl.NumberFormat("en-US");

export const numberText = (count: number | bigint): string => NUMBERS.format(count);

export const counted = (count: number, noun: string): string => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Counts can pass 2^53. */
export const countText = (count: string | undefined): string => (count === undefined ? "?" : numberText(BigInt(count)));

export const rowsText = (count: string | undefined): string => `${countText(count)} ${count === "1" ? "row" : "rows"}`;

export const timeText = (iso: string): string => `${iso.slice(0, 19).replace("T", " ")} UTC`;
