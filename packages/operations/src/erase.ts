import { type NameScope, parseInstant } from "@bqbm/core";
import {
  checkEraseReason,
  type ErasedItem,
  type ErasePlan,
  type EraseReceipt,
  planErase,
  plannedItems,
  requireKnownName,
  runErase,
} from "@bqbm/recovery";
import { whoActs } from "@bqbm/repository";
import type { Session } from "./session.ts";

export interface PreparedErasure {
  plan: ErasePlan;
  planned: ErasedItem[];
  /** Erases, in the caller's name. */
  carryOut(onProgress?: (deleted: number) => void): Promise<EraseReceipt>;
}

/** Plans an erasure from options as they were typed. @throws InputError for a name that nothing has ever had. */
export async function prepareErase(
  session: Session,
  scope: NameScope,
  options: { reason: string; before?: string },
): Promise<PreparedErasure> {
  const { reason } = options;
  checkEraseReason(reason);
  const before = options.before === undefined ? undefined : parseInstant(options.before, session.now());
  const plan = await planErase(session, { scope, reason, before });
  const planned = plannedItems(plan);
  const isInVault = plan.lingering.some(({ copies }) => copies !== undefined);
  if (planned.length + plan.tables.length + plan.losses.length === 0 && !isInVault)
    await requireKnownName(session.cloud, scope, "table");
  return {
    plan,
    planned,
    carryOut: async (onProgress) => runErase(session, plan, await whoActs(session.cloud), onProgress),
  };
}
