import { fateOf, isAbsence } from "@bqbm/core";
import { unlessStatus } from "@bqbm/gcp";
import { unlessNewer } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { catalogOf, type RestoreContext } from "../restore/context.ts";
import type { PlannedTable, RestorePlan } from "../restore/planned.ts";

/** Says of each table that is refused for want of a backup what became of it, if a run has noticed. */
export async function withFates(context: RestoreContext, plan: RestorePlan): Promise<RestorePlan> {
  const read = catalogOf(context, "backups").losses.ofTablesFromNow();
  const explain = async (table: PlannedTable): Promise<PlannedTable> => {
    if (table.reason !== "noBackup") return table;
    const losses = await unlessNewer(
      () => unlessStatus(403, unlessStatus(404, read(table.source))),
      () => {},
    );
    const fate = losses?.findLast(isAbsence);
    return fate && fate.status !== "recovered" ? { ...table, why: `${fateOf(fate)}\n${table.why}` } : table;
  };
  return { ...plan, tables: await pMap(plan.tables, explain, { concurrency: CALLS_AT_ONCE }) };
}
