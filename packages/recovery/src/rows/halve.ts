/** `unusable` says nothing of a point's neighbours. `tooOld` says that none before it can be checked either. */
export type PointVerdict = "good" | "bad" | "unusable" | "tooOld";

/** The most checks that `halve` makes of so many usable points. */
export const stepsFor = (points: number): number => Math.ceil(Math.log2(points + 1));

/**
 * Searches points, oldest first, that are good up to some point and bad from there on. It names only points that it
 * has checked.
 * @param startsWithNewest Saves the other checks where all are likely to be good.
 */
export async function halve<T>(
  points: T[],
  check: (point: T) => Promise<PointVerdict>,
  startsWithNewest = false,
): Promise<{ lastGood?: T; firstBad?: T }> {
  const found: { lastGood?: T; firstBad?: T } = {};
  for (let open = points; open.length > 0; ) {
    const index = startsWithNewest && found.firstBad === undefined ? open.length - 1 : open.length >> 1;
    const point = open[index] as T;
    const finding = await check(point);
    if (finding === "good") found.lastGood = point;
    if (finding === "bad") found.firstBad = point;
    if (finding === "unusable") open = open.toSpliced(index, 1);
    else open = finding === "bad" ? open.slice(0, index) : open.slice(index + 1);
  }
  return found;
}
