import { DefinitionEdits } from "@bqbm/gcp";
import type { Erasures } from "../erase/erasures.ts";
import { bigQueryOf, type RestoreContext } from "./context.ts";
import { SavedDefinitions } from "./definitions/saved.ts";
import { Losses } from "./losses.ts";
import type { RestoreRequest } from "./request.ts";
import { Warehouse } from "./warehouse.ts";

/** What the steps of one plan share. */
export interface Search {
  context: RestoreContext;
  request: RestoreRequest;
  warehouse: Warehouse;
  losses: Losses;
  saved: SavedDefinitions;
  edits: DefinitionEdits;
  /** The addresses of records that could not be read. */
  damaged: string[];
  /** Read when the first table is to come from time travel. */
  erasures?: Promise<Erasures>;
}

export function newSearch(context: RestoreContext, request: RestoreRequest): Search {
  const damaged: string[] = [];
  return {
    context,
    request,
    warehouse: new Warehouse(context),
    losses: new Losses(context),
    saved: new SavedDefinitions(context, damaged),
    edits: new DefinitionEdits(bigQueryOf(context)),
    damaged,
  };
}
