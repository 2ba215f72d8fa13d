import type { RestoreContext } from "./context.ts";
import type { Losses } from "./losses.ts";
import type { RestoreRequest } from "./request.ts";
import type { Warehouse } from "./warehouse.ts";

/** What the steps of one plan share. */
export interface Search {
  context: RestoreContext;
  request: RestoreRequest;
  warehouse: Warehouse;
  losses: Losses;
  /** The addresses of records that could not be read. */
  damaged: string[];
}
