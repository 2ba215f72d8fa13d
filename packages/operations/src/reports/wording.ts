// How numbers are written for people.
import prettyBytes from "pretty-bytes";

const NUMBERS = new Intl.NumberFormat("en-US");

export const numberText = (count: number | bigint): string => NUMBERS.format(count);

export const counted = (count: number, noun: string): string => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Counts can pass 2^53. */
export const countText = (count: string | undefined): string => (count === undefined ? "?" : numberText(BigInt(count)));

export const rowsText = (count: string | undefined): string => `${countText(count)} ${count === "1" ? "row" : "rows"}`;

/** BigQuery bills by the TiB. */
export const billedText = (bytes: number): string => prettyBytes(bytes, { binary: true });

export const warningLines = (warnings: string[]): string[] => warnings.map((warning) => `warning: ${warning}`);
