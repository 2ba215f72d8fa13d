// What a restore does about each view and routine. Pure.
import { datasetName, formatName, shellWord, timeText } from "@bqbm/core";
import { isWrite } from "../planned.ts";
import type { RestoreRequest } from "../request.ts";
import type { DefinitionsToRestore, ObjectToRestore } from "./facts.ts";
import type { Moves } from "./moves.ts";
import { isInPlace } from "./plan-datasets.ts";
import { keyOf, type PlannedDefinition, type Resource } from "./planned.ts";
import { isSame, moved } from "./resources.ts";

type Decision = Pick<PlannedDefinition, "action" | "reason" | "why" | "before">;

export interface Surroundings {
  moves: Moves;
  /** The plan's lines for datasets, by their target's name. */
  datasets: Map<string, PlannedDefinition>;
  now: number;
}

/** Why a view or routine is not part of what its dataset is restored to. */
export function absenceOfObject(
  { asOf, includeDropped }: RestoreRequest,
  object: ObjectToRestore,
  now: number,
): string | undefined {
  if (object.isNamed || includeDropped) return undefined;
  if (object.wasDropped) return "It was dropped before the last run, and that loss is closed.";
  return Number(object.definition.expirationTime) <= (asOf ?? now) ? "It had reached its expiration time." : undefined;
}

export function planObject(
  request: RestoreRequest,
  object: ObjectToRestore,
  { moves, datasets, now }: Surroundings,
): PlannedDefinition {
  const { kind, source, target, instant } = object;
  const { expirationTime, ...lasting } = object.definition;
  const { definition, warnings } = moved(
    Number(expirationTime) > now ? object.definition : lasting,
    source,
    target,
    moves,
  );
  const dataset = datasets.get(datasetName(target));
  const absence = absenceOfObject(request, object, now);
  const decision: Decision = absence
    ? { action: "skip", reason: "dropped", why: `${absence} --include-dropped brings it back.` }
    : dataset && !isWrite(dataset) && dataset.reason !== "targetExists"
      ? { action: dataset.action, reason: dataset.reason, why: dataset.why }
      : decide(request, object, definition);
  return { kind, source, target, instant, definition, ...decision, ...(isWrite(decision) && { warnings }) };
}

function decide({ mode, skipExisting, asOf }: RestoreRequest, object: ObjectToRestore, wanted: Resource): Decision {
  const { present, isNamed } = object;
  const taken = (action: "skip" | "refuse", why: string): Decision => ({ action, reason: "targetExists", why });
  if (!present) return { action: "create" };
  const before = present.definition;
  if (before && isSame(before, wanted)) {
    // Whoever asks for one view that is there thinks it wrong, and a run may have backed the mistake up.
    const hint = ` It is the same as its backup of ${timeText(object.instant)}. \`bqbm backups ${shellWord(formatName(object.source))}\` lists the others, for --as-of.`;
    return taken("skip", `It is already there.${isNamed && isInPlace(object) ? hint : ""}`);
  }
  if (before && mode === "overwrite") return { action: "overwrite", before };
  const isLeftAlone = skipExisting || (!isNamed && asOf === undefined && isInPlace(object));
  const why = before
    ? "It is there, with another definition. --overwrite shows the difference and replaces it."
    : "A table has its name now. Drop that first, or choose another name with --to.";
  return taken(isLeftAlone ? "skip" : "refuse", why);
}

/** Names what will not come back. Only a dataset that is made anew is the poorer for what its policy should have kept. */
export function planUnsaved({ unsaved }: DefinitionsToRestore, { datasets }: Surroundings): PlannedDefinition[] {
  return unsaved.flatMap(({ source, target, type, isExcluded }): PlannedDefinition[] => {
    const dataset = datasets.get(datasetName(target));
    if (dataset?.reason === "dropped") return [];
    const kind = type === "MODEL" ? "model" : type === "ROUTINE" ? "routine" : "table";
    const isByDesign = isExcluded || type === "MODEL" || type === "SNAPSHOT";
    const cause = isExcluded
      ? ": the scope excludes it"
      : isByDesign
        ? `: ${type.toLowerCase()}s are not backed up`
        : "";
    const action = !isByDesign && dataset?.action === "create" ? "refuse" : "skip";
    return [
      { kind, source, target, action, reason: "noBackup", why: `Its dataset had it, but it has no backup${cause}.` },
    ];
  });
}

/** What the backup of a dataset's definitions is known to lack. */
export function unreadWarnings({ datasets }: DefinitionsToRestore, asOf: number | undefined): string[] {
  return datasets.flatMap(({ source, version, isWhole, present, target }) => {
    if (!isWhole || (present && isInPlace({ source, target }) && asOf === undefined)) return [];
    if (!version)
      return `The views, routines, settings and access of ${formatName(source)} have no backup${asOf ? " of that time" : ""}.`;
    return version.definitions.unread.map(
      ({ part, message }) =>
        `The backup of ${formatName(source)} may lack ${part.replace("Grants", " grants")}. ${message}`,
    );
  });
}

/** A line needs its dataset, if the restore makes that. */
export function withDatasetNeeds(lines: PlannedDefinition[]): PlannedDefinition[] {
  const made = new Set(lines.filter((line) => line.kind === "dataset" && line.action === "create").map(keyOf));
  return lines.map((line) => {
    const key = keyOf({ kind: "dataset", target: { project: line.target.project, dataset: line.target.dataset } });
    return line.kind !== "dataset" && isWrite(line) && made.has(key)
      ? { ...line, needs: [key, ...(line.needs ?? [])] }
      : line;
  });
}
