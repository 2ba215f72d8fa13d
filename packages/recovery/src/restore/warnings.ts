import { formatLosses, importNotes, shrinkage, valueLosses } from "@bqbm/core";
import type { RestoreRequest } from "./request.ts";
import { type Candidate, describePoint, lacksPartitionTimes, type RestorePoint, timeOf } from "./restore-point.ts";

const MAX_PASSED_OVER = 3;

/** What else a table could be restored from. */
export interface Alternatives {
  /** The backup that was asked for. */
  backup?: string;
  /** Its usable points at or before the time asked for, best first. */
  candidates: Candidate[];
  /** Why each better point cannot be used. */
  passedOver: string[];
  isSourceGone?: boolean;
}

/** What someone should know before relying on this point. */
export function pointWarnings(request: RestoreRequest, facts: Alternatives, point: RestorePoint): string[] {
  const [best] = facts.candidates;
  const isLatest = request.asOf === undefined && !request.from && !facts.backup;
  return [
    ...facts.passedOver.slice(0, MAX_PASSED_OVER),
    best &&
      best.id !== point.id &&
      `There is a newer ${describePoint(best)}, of a run that lacks other tables. --newest takes it.`,
    sizeWarning(point, facts.candidates),
    point.place.method === "time-travel" &&
      point.place.isUnconfirmed &&
      "BigQuery did not confirm that it has the table at that time, so the restore may fail.",
    isLatest &&
      facts.isSourceGone &&
      "Time travel has the table up to the moment it was dropped: try --from time-travel.",
    point.bufferedRows !== undefined &&
      `It lacks the rows that were in the streaming buffer, about ${point.bufferedRows}.`,
    point.isSchemaLater && "Its columns were recorded after its instant. One added in between comes back as NULL.",
    request.dropRowPolicies && "The rows come back without the row access policies that they had.",
    ...importNotes(point),
    ...losses(point),
  ].flatMap((warning) => warning || []);
}

/** A backup far smaller than the one before may hold the very accident that is to be undone. */
function sizeWarning(point: RestorePoint, candidates: Candidate[]): string | undefined {
  const before = candidates.find(
    (other) => timeOf(other) < timeOf(point) && other.runId !== point.runId && Number(other.rows) > 0,
  );
  const shrunk = shrinkage(before?.rows, point.rows);
  if (before && shrunk) return `It ${shrunk}. To take that one, of ${before.instant}: --backup ${before.id}`;
  return point.rows === "0" ? "It is empty." : undefined;
}

function losses(point: RestorePoint): string[] {
  const { place, definition, partitions } = point;
  if (place.method === "export") return (partitions ? valueLosses : formatLosses)(place.options, definition);
  const kind = place.method === "snapshot" ? "This snapshot has" : "Time travel keeps";
  return lacksPartitionTimes(point) ? [`${kind} no _PARTITIONTIME, so all rows land in the current partition.`] : [];
}
