// Why a table cannot be restored as asked, and what to type instead. Pure.
import { type DatasetRef, formatName, Refusal, shellWord, timeText } from "@bqbm/core";
import type { Rival, TableToRestore } from "./facts.ts";
import type { RestoreRequest } from "./request.ts";
import { describePoint, type RestorePoint } from "./restore-point.ts";

export function datasetGone({ project, dataset }: DatasetRef, { vault }: RestoreRequest): Refusal {
  const name = formatName({ project, dataset });
  // Whoever restores from a vault may have no catalog, and without one no other restore works.
  const undelete = vault ? "BigQuery's UNDROP SCHEMA" : `\`bqbm restore ${name}\` with no other option`;
  return new Refusal(
    "datasetGone",
    `Dataset ${name} is gone. If it was deleted in the last 7 days, ` +
      `${undelete} undeletes it, with all that it last had. ` +
      "Creating it anew gives that up: add --create-dataset to do so, or restore to another name with --to.",
  );
}

export function noPoint({ asOf, from }: RestoreRequest, facts: TableToRestore): Refusal {
  const { source, backup, passedOver, tooNew } = facts;
  const unusable = passedOver.slice(0, 3);
  if (tooNew && asOf !== undefined) {
    const next = `The oldest backup after it is ${describePoint(tooNew)}.`;
    return new Refusal("noBackup", [`There is nothing at or before ${timeText(asOf)}.`, ...unusable, next].join(" "));
  }
  if (unusable.length > 0) return new Refusal("noBackup", `Nothing usable is left. ${unusable.join(" ")}`);
  if (backup) {
    return new Refusal(
      "noBackup",
      `${backup} is not a backup of this table. \`bqbm backups\` lists the backups of ${formatName(source)}.`,
    );
  }
  return new Refusal(
    "noBackup",
    `It has no ${from ?? "backup"}. While a table exists, --as-of takes it from time travel.`,
  );
}

/** Two points may each be the right one. Gives the command for each. */
export function needsChoice(
  request: RestoreRequest,
  facts: TableToRestore,
  newer: RestorePoint,
  rival: Rival,
  host: string,
): Refusal {
  const { source, target } = facts;
  const { mode = "create", partitions, lastDays, createDataset, dropRowPolicies, jobProject } = request;
  const commandFor = ({ id, place, instant }: RestorePoint): string =>
    [
      ...["bqbm", "restore", formatName(source), ...(request.vault ? ["--vault", request.vault] : ["--project", host])],
      ...(place.method === "time-travel" ? ["--from", "time-travel", "--as-of", instant] : ["--backup", id]),
      ...(formatName(source) === formatName(target) ? [] : ["--to", formatName(target)]),
      ...(mode === "create" ? [] : [`--${mode}`]),
      ...(partitions ? ["--partitions", partitions.join(",")] : []),
      ...(lastDays ? ["--last-days", String(lastDays)] : []),
      ...(request.location ? ["--location", request.location] : []),
      ...(request.withAccess ? ["--with-access"] : []),
      ...(createDataset ? ["--create-dataset"] : []),
      ...(dropRowPolicies ? ["--drop-row-policies"] : []),
      ...(jobProject ? ["--job-project", jobProject] : []),
    ]
      .map(shellWord)
      .join(" ");
  const has = (point: RestorePoint): string => `${describePoint(point)} has ${point.rows ?? "uncounted"} rows`;
  const doubt =
    rival.cause === "loss"
      ? `The ${has(newer)}, but the ${has(rival.point)}, so the newer one may hold the accident.`
      : `The ${has(newer)}, but not their _PARTITIONTIME. The ${has(rival.point)} with theirs, but lacks later changes.`;
  return new Refusal(
    "needsChoice",
    `${doubt} For the older one: \`${commandFor(rival.point)}\` For the newer one: \`${commandFor(newer)}\``,
  );
}
