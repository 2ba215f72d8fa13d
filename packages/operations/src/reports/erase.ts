import { formatName, groupBy } from "@bqbm/core";
import { type ErasedItem, type ErasePlan, type EraseReceipt, type Lingering, lingeringLine } from "@bqbm/recovery";
import { tableLines } from "./table.ts";
import { counted, timeText } from "./wording.ts";

const MAX_SHOWN = 50;
const NOUNS: Record<ErasedItem["kind"], string> = {
  snapshot: "snapshot",
  export: "export",
  safetySnapshot: "safety snapshot",
  definitions: "definitions version",
};

const firstOf = (lines: string[]): string[] => [
  ...lines.slice(0, MAX_SHOWN),
  ...(lines.length > MAX_SHOWN ? [`  and ${lines.length - MAX_SHOWN} more`] : []),
];

const tally = (items: ErasedItem[]): string =>
  [...groupBy(items, ({ kind }) => kind)].map(([kind, { length }]) => counted(length, NOUNS[kind])).join(", ") ||
  "no backup";

const lingeringLines = (lingering: Lingering[]): string[] => [
  "What lingers:",
  ...lingering.map((each) => `  ${lingeringLine({ ...each, until: each.until && timeText(each.until) })}`),
];

export function erasePlanLines({ scope, at, before, losses, lingering }: ErasePlan, items: ErasedItem[]): string[] {
  const rows = [...groupBy(items, ({ of }) => of)].map(([name, own]) => [`  ${name}`, tally(own)]);
  return [
    `DELETE ${tally(items)} of ${formatName(scope)}${before < at ? `, from before ${timeText(before)}` : ""}.`,
    ...firstOf(tableLines(rows)),
    ...firstOf(
      losses.map(
        ({ dataset, table }) =>
          `${formatName({ ...dataset, table })} has an open loss, and loses its last good backup.`,
      ),
    ),
    "The tables themselves stay. The next run backs up any that exists and is in scope.",
    ...lingeringLines(lingering),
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
