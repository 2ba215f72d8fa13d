import { formatLosses, importNotes, isSameLocation, shrinkage, timeText, valueLosses } from "@bqbm/core";
import type { TableToRestore } from "./facts.ts";
import type { RestoreRequest } from "./request.ts";
import { type Candidate, describePoint, lacksPartitionTimes, type RestorePoint, timeOf } from "./restore-point.ts";

const MAX_PASSED_OVER = 3;

/** What someone should know before relying on this point. */
export function pointWarnings(request: RestoreRequest, facts: TableToRestore, point: RestorePoint): string[] {
  const [best] = facts.candidates;
  const here = facts.dataset.found?.location ?? point.location;
  const generated = point.definition.schema.fields.filter((column) => column.generatedColumn).map(({ name }) => name);
  return [
    ...facts.passedOver.slice(0, MAX_PASSED_OVER),
    best &&
      timeOf(best, request.asOf) > timeOf(point, request.asOf) &&
      `There is a newer ${describePoint(best)}, of a run that lacks other tables. --newest takes it.`,
    sizeWarning(point, facts.candidates),
    point.place.method === "time-travel" &&
      point.place.isUnconfirmed &&
      "BigQuery did not confirm that it has the table at that time, so the restore may fail.",
    facts.droppedTarget &&
      `A table of this name was dropped with ${facts.droppedTarget.rows} rows, which this point may lack. They are saved first, in a safety snapshot.`,
    !isSameLocation(here, point.location) && `This moves the data from ${point.location} to ${here}.`,
    generated.length > 0 && `${generated.join(", ")} comes back with its values, but is no longer generated.`,
    request.dropRowPolicies && "The rows come back without the row access policies that they had.",
    ...contentWarnings(point),
  ].flatMap((warning) => warning || []);
}

/** Where a point may not hold exactly what its table did. */
export function contentWarnings(point: RestorePoint): string[] {
  return [
    point.bufferedRows !== undefined &&
      `It lacks the rows that were in the streaming buffer, about ${point.bufferedRows}.`,
    point.isSchemaLater && "Its columns were recorded after its instant. One added in between comes back as NULL.",
    ...importNotes(point),
    ...valueChanges(point),
  ].flatMap((warning) => warning || []);
}

/** A backup far smaller than the one before may hold the very accident that is to be undone. */
function sizeWarning(point: RestorePoint, candidates: Candidate[]): string | undefined {
  const before = candidates.find(
    (other) => timeOf(other) < timeOf(point) && other.runId !== point.runId && Number(other.rows) > 0,
  );
  const shrunk = shrinkage(before?.rows, point.rows);
  if (before && shrunk) return `It ${shrunk}, on ${timeText(before.instant)}.`;
  return point.rows === "0" ? "It is empty." : undefined;
}

/** What may come back other than it was. */
export function valueChanges(point: RestorePoint): string[] {
  const { place, definition, partitions } = point;
  if (place.method === "export") return (partitions ? valueLosses : formatLosses)(place.options, definition);
  const kind = place.method === "snapshot" ? "This snapshot has" : "Time travel keeps";
  return lacksPartitionTimes(point) ? [`${kind} no _PARTITIONTIME, so all rows land in the current partition.`] : [];
}
