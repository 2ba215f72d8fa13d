import { type BackupRecord, DAY_MS, formatName, placeName } from "@bqbm/core";
import { planPrune, runPrune } from "@bqbm/recovery";
import { SNAPSHOT_POLICY } from "../estate.ts";
import { catalogRecords, idsInBackup } from "./evidence.ts";
import { CRONS, type World } from "./world.ts";

const EXPIRING = { ...SNAPSHOT_POLICY, backup_cron: CRONS[0] };
/** Tables that nothing else in the simulation touches, with their policies. */
const VICTIMS = {
  "shop.sales.lost_dropped": EXPIRING,
  "shop.sales.lost_emptied": EXPIRING,
  "shop.sales.lost_halved": { ...EXPIRING, retention_keep_last: "1" },
};
const ROWS = ["1", "2", "3", "4"].map((id) => ({ id }));

/** Backs three tables up in peace. @returns What then befalls them. */
export async function prepareLosses(world: World, run: () => Promise<unknown>): Promise<() => void> {
  const { bigquery } = world.deployment.emulator;
  for (const [table, policy] of Object.entries(VICTIMS)) {
    bigquery.createTable(table, { schema: { fields: [{ name: "id", type: "INTEGER" }] } }, ROWS);
    world.deployment.uploadPolicy(table, policy);
  }
  await run();
  // On a busy machine calls time out even in peace, and a table with no backup has none to lose.
  for (const table of Object.keys(VICTIMS)) {
    const isBackedUp = (await world.deployment.backups(table)).length > 0;
    if (!isBackedUp) throw new Error(`${table} got no first backup. Try again when the machine is less busy.`);
  }
  return () => {
    bigquery.deleteTable("shop.sales.lost_dropped");
    bigquery.replaceRows("shop.sales.lost_emptied", []);
    bigquery.replaceRows("shop.sales.lost_halved", ROWS.slice(2));
  };
}

/** Guarantee 7: each loss has been told, and its rows are in a backup after the policy's expiry, and a prune. */
export async function checkLosses({ deployment }: World, run: () => Promise<unknown>): Promise<string[]> {
  const { emulator, config, entries } = deployment;
  // A rule waits out the grace period after the first prune that sees it.
  await runPrune(deployment, await planPrune(deployment));
  emulator.clock.advance(20 * DAY_MS);
  await run();
  await runPrune(deployment, await planPrune(deployment));
  const records = catalogRecords(emulator, config.buckets.catalog);
  return Object.keys(VICTIMS).flatMap((table) => {
    const isThere = ({ place }: BackupRecord): boolean => emulator.bigquery.findTable(placeName(place)) !== undefined;
    const own = records.filter((record) => formatName(record.source) === table && isThere(record));
    // Many tables that are dropped together are told as one loss of their dataset.
    const isTold = entries.some(
      ({ loss_scope, loss_kind }) =>
        loss_scope === table || (`${loss_scope}.lost_${loss_kind}` === table && loss_kind === "dropped"),
    );
    return [
      ...(isTold ? [] : [`7: nobody was told of the loss of ${table}`]),
      ...(own.some((record) => idsInBackup(emulator, record) === "1,2,3,4")
        ? []
        : [`7: the last good backup of ${table} is gone`]),
    ];
  });
}
