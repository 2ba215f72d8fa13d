// When a capture may take a dataset's views from its last version, instead of reading each.
import { digest } from "../ids.ts";
import { type DatasetRef, datasetName } from "../names.ts";
import { DAY_MS } from "../time.ts";
import { definitionChecksum, type ViewDefinition } from "./format.ts";

/** Every view is read this often, whatever BigQuery says of it. */
const VIEWS_ROUND_MS = 7 * DAY_MS;

/**
 * Says that these were a dataset's views while BigQuery gave this digest of them. A capture that comes to the same seal
 * as the last one need not read them. A seal lapses within a week, at another time for each dataset.
 */
export function viewsSeal(dataset: DatasetRef, views: ViewDefinition[], shown: string, runTime: number): string {
  const offset = Buffer.from(definitionChecksum(datasetName(dataset)), "hex").readUInt32BE() / 2 ** 32;
  const round = Math.floor(runTime / VIEWS_ROUND_MS + offset);
  return digest([round, shown, definitionChecksum(views)], 24);
}
