import { formatName, groupBy, timeText } from "@bqbm/core";
import { type ErasedItem, type ErasePlan, type EraseReceipt, type Lingering, lingeringLine } from "@bqbm/recovery";
import { tableLines } from "./table.ts";
import { counted, warningLines } from "./wording.ts";

const MAX_SHOWN = 50;
const NOUNS: Record<ErasedItem["kind"], string> = {
  snapshot: "snapshot",
  export: "export",
  safetySnapshot: "safety snapshot",
  scratchTable: "scratch table",
  definitions: "definitions version",
  definition: "stored definition",
};

const firstOf = (lines: string[]): string[] => [
  ...lines.slice(0, MAX_SHOWN),
  ...(lines.length > MAX_SHOWN ? [`  and ${lines.length - MAX_SHOWN} more`] : []),
];

function tally(items: ErasedItem[]): string {
  const counts = Object.entries(NOUNS).flatMap(([kind, noun]) => {
    const { length } = items.filter((item) => item.kind === kind);
    return length > 0 ? counted(length, noun) : [];
  });
  return counts.join(", ") || "no backup";
}

const lingeringLines = (lingering: Lingering[]): string[] => [
  "What lingers:",
  ...lingering.flatMap(({ copies = [], ...each }) => [
    `  ${lingeringLine(each)}`,
    ...firstOf(
      tableLines(
        copies.map(({ kind, of, instant, lockedUntil }) => [
          `    ${kind === "table" ? of : `definitions of ${of}`}`,
          `as of ${timeText(instant)}`,
          `locked until ${timeText(lockedUntil)}`,
        ]),
      ),
    ),
  ]),
];

/** @param isReceiptNext Nobody is asked, so it can be left to the receipt to say what lingers. */
export function erasePlanLines(
  { scope, at, before, losses, lingering, warnings }: ErasePlan,
  items: ErasedItem[],
  isReceiptNext = false,
): string[] {
  const rows = [...groupBy(items, ({ of }) => of)].map(([name, own]) => [`  ${name}`, tally(own)]);
  const whose = formatName(scope) + (before < at ? `, from before ${timeText(before)}` : "");
  return [
    items.length > 0 ? `DELETE ${tally(items)} of ${whose}.` : `There is no backup to delete of ${whose}.`,
    ...firstOf(tableLines(rows)),
    ...firstOf(losses.map((ref) => `${formatName(ref)} has an open loss, and loses its last good backup.`)),
    ...warningLines(warnings),
    "The tables themselves stay. The next run backs up any that exists and is in scope.",
    ...(isReceiptNext ? [] : lingeringLines(lingering)),
  ];
}

export function receiptLines({ scope, at, reason }: ErasePlan, receipt: EraseReceipt): string[] {
  const { by, deleted, problems, lingering, record } = receipt;
  return [
    "",
    `Receipt for ${formatName(scope)}`,
    ...tableLines([
      ["  When", timeText(at)],
      ["  Who", by],
      ["  Why", reason],
      ["  Deleted", tally(deleted)],
      ["  Record", record],
    ]),
    ...lingeringLines(lingering),
    ...firstOf(problems.map(({ table, reason }) => `${table} is NOT wholly erased. ${reason}`)),
    ...(problems.length > 0 ? ["The same command goes on with what is left."] : []),
  ];
}

export const ERASE_QUESTION = "Erase them? This cannot be undone.";
