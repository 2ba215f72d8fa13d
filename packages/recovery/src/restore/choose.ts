// Which point each table is restored from. Pure.
import { mayBePartial } from "@bqbm/core";
import { type Candidate, timeOf } from "./restore-point.ts";

const PREFERENCE = ["snapshot", "time-travel", "export"];

/** Best first: whole before doubtful, then closest to the time, then the method that brings most back. */
export function rank(candidates: Candidate[], asOf?: number): Candidate[] {
  return candidates.toSorted(
    (a, b) =>
      Number(mayBePartial(a)) - Number(mayBePartial(b)) ||
      timeOf(b, asOf) - timeOf(a, asOf) ||
      PREFERENCE.indexOf(a.place.method) - PREFERENCE.indexOf(b.place.method),
  );
}

/** Run ids sort by time. A backup also stands for the later runs that found its table unchanged. */
const covers = ({ runId, unchangedUntil }: Candidate, run: string): boolean =>
  runId <= run && run <= (unchangedUntil?.runId ?? runId);

/** The best of each of a table's two newest runs. Agreement between tables is not worth losing more than that. */
function reachable(ranked: Candidate[]): Candidate[] {
  const [best] = ranked;
  const earlier = ranked.find((candidate) => candidate.runId !== best?.runId && !mayBePartial(candidate));
  return [best, earlier].flatMap((candidate) => candidate ?? []);
}

/**
 * One point for each table of a dataset, all from the newest run that has them all if there is one.
 * @param tables Each table's usable candidates, ranked.
 */
export function chooseTogether(tables: Candidate[][]): { points: (Candidate | undefined)[]; isOneRun: boolean } {
  const best = tables.map(([first]) => first);
  const backedUp = tables.filter(([first]) => first && first.place.method !== "time-travel").map(reachable);
  // Time travel is of the very instant asked for, and no run comes closer.
  if (best.some((point) => point?.place.method === "time-travel"))
    return { points: best, isOneRun: backedUp.length === 0 };
  const runs = new Set(backedUp.flat().map(({ runId, unchangedUntil }) => unchangedUntil?.runId ?? runId));
  const common = [...runs]
    .sort()
    .findLast((run) => backedUp.every((points) => points.some((point) => covers(point, run))));
  if (common === undefined) return { points: best, isOneRun: backedUp.length === 0 };
  return { points: tables.map((ranked) => reachable(ranked).find((point) => covers(point, common))), isOneRun: true };
}
