// When a capture may take a dataset's views or routines from its last version, instead of reading each.
import { digest } from "../ids.ts";
import { type DatasetRef, datasetName } from "../names.ts";
import { DAY_MS } from "../time.ts";
import { definitionChecksum } from "./format.ts";

/** Each is read this often, whatever BigQuery says of it. */
const ROUND_MS = 7 * DAY_MS;

/**
 * Says that a dataset had these definitions while BigQuery gave this sign of them. A capture that comes to the same seal
 * as the last one need not read them. A seal lapses within a week, at another time for each dataset.
 */
export function definitionsSeal(dataset: DatasetRef, definitions: unknown[], sign: unknown, runTime: number): string {
  const offset = Number.parseInt(digest(datasetName(dataset), 8), 16) / 2 ** 32;
  const round = Math.floor(runTime / ROUND_MS + offset);
  return digest([round, sign, definitionChecksum(definitions)], 24);
}
