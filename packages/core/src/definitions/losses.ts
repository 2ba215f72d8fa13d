// Views and routines that have been dropped, alone or with their dataset.

import { z } from "zod";
import { acceptanceSchema } from "../backup/record.ts";
import { groupBy } from "../collections.ts";
import { betweenText, type LossReport, MAX_TOLD_APART } from "../loss/describe.ts";
import { KNOWN_TO_COME_AND_GO } from "../loss/families.ts";
import { type DatasetRef, datasetName, formatListEntry, shellWord } from "../names.ts";
import { isoTime, isoTimeSchema, timeText } from "../time.ts";
import type { DefinitionsVersion, Grantable } from "./format.ts";

export const definitionLossSchema = z.object({
  on: z.enum(["table", "routine"]),
  name: z.string(),
  /** The last version that held it. */
  version: z.string(),
  goodAt: isoTimeSchema,
  noticedAt: isoTimeSchema,
  /** Of one that went with its dataset: the time of the run that found that gone. */
  missedAt: isoTimeSchema.optional(),
  until: isoTimeSchema,
  status: z.enum(["open", "recovered", "accepted"]),
  accepted: acceptanceSchema.optional(),
});
export type DefinitionLoss = z.infer<typeof definitionLossSchema>;

export const objectKey = ({ on, name }: Grantable): string => `${on} ${name}`;
/** A view that comes back unchanged is in the same version, so only the time tells its next loss from the last. */
export const definitionLossKey = (loss: DefinitionLoss): string => `${loss.version} ${loss.goodAt} ${objectKey(loss)}`;

export interface DefinitionLossFacts {
  known: DefinitionLoss[];
  /** The dataset's last version, and when it was last found to hold. */
  last: DefinitionsVersion | undefined;
  goodAt: string;
  /** What the dataset has now. A view that has become a table is still there. */
  present: Grantable[];
  now: number;
  /** The deadline of a loss that is noticed now. */
  until: string;
  missedAt?: string;
}

/** Adds what the last version held and the dataset lacks, closes what is back, and forgets what has lapsed. */
export function findDefinitionLosses(facts: DefinitionLossFacts): DefinitionLoss[] {
  const { known, last, goodAt, now, until, missedAt } = facts;
  const present = new Set(facts.present.map(objectKey));
  const seen = new Set(known.map(definitionLossKey));
  const { views = [], routines = [] } = last?.definitions ?? {};
  const held: Grantable[] = [
    ...views
      .filter(({ name, resource }) => !KNOWN_TO_COME_AND_GO.test(name) && !(Number(resource.expirationTime) <= now))
      .map(({ name }) => ({ on: "table" as const, name })),
    ...routines.map(({ name }) => ({ on: "routine" as const, name })),
  ];
  const news = { version: last?.id ?? "", goodAt, noticedAt: isoTime(now), missedAt, until, status: "open" as const };
  return [
    ...known
      .filter((loss) => Date.parse(loss.until) > now)
      .map((loss): DefinitionLoss => {
        const isBack = loss.status === "open" && present.has(objectKey(loss));
        return isBack ? { ...loss, status: "recovered" } : loss;
      }),
    ...held
      .map((object) => ({ ...object, ...news }))
      .filter((loss) => !present.has(objectKey(loss)) && !seen.has(definitionLossKey(loss))),
  ];
}

const someOf = (count: number): string =>
  count === 1 ? "1 view or routine" : `${count.toLocaleString("en-US")} views or routines`;

/** @param isGone The dataset itself has been dropped. */
export function reportDefinitionLosses(
  dataset: DatasetRef,
  losses: DefinitionLoss[],
  isGone: boolean,
  isApart = false,
): LossReport[] {
  const isTogether = !isApart && (isGone || losses.length > MAX_TOLD_APART);
  return (isTogether ? [losses] : losses.map((loss) => [loss])).flatMap((group): LossReport[] => {
    const [first] = group.toSorted((a, b) => a.noticedAt.localeCompare(b.noticedAt));
    if (!first) return [];
    const { on, name, version, goodAt, noticedAt, until } = first;
    const scope = isTogether ? datasetName(dataset) : `${datasetName(dataset)}.${name}`;
    const word = shellWord(isTogether ? scope : formatListEntry({ ...dataset, table: name }));
    const names = group.map((loss) => loss.name).sort();
    const some = someOf(group.length);
    const ofMany = isGone
      ? `was dropped by ${timeText(noticedAt)}, with ${some}`
      : `has ${some} that were dropped by ${timeText(noticedAt)}, such as ${names.slice(0, MAX_TOLD_APART).join(", ")}`;
    const ofOne = `(a ${on === "routine" ? on : "view or external table"}) was dropped ${betweenText(goodAt, noticedAt)}`;
    return [
      {
        scope,
        kind: isTogether && isGone ? "droppedDataset" : "dropped",
        tables: names,
        what: `${scope} ${isTogether ? ofMany : ofOne}.`,
        noticedAt,
        until,
        lastGood: [{ id: version, method: "definitions", instant: goodAt }],
        withoutBackup: 0,
        restore: `bqbm restore ${word}${isTogether && !isGone ? " --include-dropped" : ""}`,
        accept: `bqbm accept ${word}`,
      },
    ];
  });
}

/** A dropped dataset is one loss, with the tables and the views that it held. @param reports Those of tables first. */
export function togetherByScope(reports: LossReport[]): LossReport[] {
  const groups = groupBy(reports, (report) => (report.kind === "droppedDataset" ? report.scope : report));
  return [...groups.values()].map(([first, ofViews]) => {
    if (!ofViews) return first;
    const what = `${first.what.replace(/\.$/, "")} and ${someOf(ofViews.tables.length)}.`;
    return { ...first, what, tables: [...first.tables, ...ofViews.tables] };
  });
}
