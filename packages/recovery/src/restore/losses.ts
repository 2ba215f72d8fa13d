// What the rules for losses say of the tables that a restore covers.
import {
  type BackupSummary,
  DEFAULT_LOSS_KEEP_DAYS,
  datasetName,
  findLosses,
  groupBy,
  isOpenLoss,
  isShrinkage,
  type Loss,
  type LossFacts,
  type TableRef,
  withFamilies,
} from "@bqbm/core";
import { catalogOf, type RestoreContext } from "./context.ts";
import type { TableToRestore } from "./facts.ts";

export class Losses {
  private readonly stored = new Map<string, Promise<Map<string, Loss[]>>>();

  constructor(private readonly context: RestoreContext) {}

  /** What runs have stored about a table, brought up to date from its backups. */
  async of(
    source: TableRef,
    backups: BackupSummary[],
    seen: Pick<LossFacts, "presence" | "liveRows">,
  ): Promise<Loss[]> {
    const { now, settings } = this.context;
    const byTable =
      this.stored.get(datasetName(source)) ??
      catalogOf(this.context, "backups")
        .losses.read(source)
        .then(({ losses }) => groupBy(losses, ({ table }) => table));
    this.stored.set(datasetName(source), byTable);
    const known = (await byTable).get(source.table) ?? [];
    const keepDays = settings?.lossKeepDays ?? DEFAULT_LOSS_KEEP_DAYS;
    return findLosses({ table: source.table, backups, known, keepDays, now: now(), ...seen });
  }
}

/** When a table last had the rows that it has since lost, if that loss is open. */
export const lastWholeAt = (losses: Loss[], now: number): string | undefined =>
  losses.findLast((loss) => isShrinkage(loss) && isOpenLoss(loss, now))?.goodAt;

/** Adds to the tables of one dataset what is known of their drops. */
export function noteDrops(tables: TableToRestore[], now: number): void {
  const living = new Map(
    tables.flatMap(({ source, presence: { createdAt } }) => (createdAt ? [[source.table, createdAt] as const] : [])),
  );
  const drops = withFamilies(
    tables.flatMap(({ drops = [] }) => drops),
    living,
    now,
  );
  const byTable = groupBy(drops, ({ table }) => table);
  for (const { source, presence } of tables) {
    const drop = byTable
      .get(source.table)
      ?.find(({ badAt }) => Date.parse(badAt) >= (presence.cadence?.lastRunAt ?? 0));
    const state = drop && isOpenLoss(drop, now) ? "open" : drop?.status === "routine" ? "routine" : "closed";
    presence.drop = drop && { state, noticedAt: Date.parse(drop.badAt) };
  }
}

export const dropsAmong = (losses: Loss[]): Loss[] => losses.filter((loss) => loss.kind === "dropped");
