import type { ErasureLookup } from "../erase/erasures.ts";
import type { RestoreContext } from "./context.ts";
import { Losses } from "./losses.ts";
import type { RestoreRequest } from "./request.ts";
import { Warehouse } from "./warehouse.ts";

/** What the steps of one plan share. */
export interface Search {
  context: RestoreContext;
  request: RestoreRequest;
  warehouse: Warehouse;
  losses: Losses;
  /** The addresses of records that could not be read. */
  damaged: string[];
  /** Read when the first table is to come from time travel. */
  erasures?: Promise<ErasureLookup>;
}

export const newSearch = (context: RestoreContext, request: RestoreRequest): Search => ({
  context,
  request,
  warehouse: new Warehouse(context),
  losses: new Losses(context),
  damaged: [],
});
