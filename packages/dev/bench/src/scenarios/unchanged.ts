import assert from "node:assert/strict";
import { DAY_MS } from "@bqbm/core";
import { BOTH_POLICY, type Fields, SNAPSHOT_POLICY } from "@bqbm/e2e";
import pLimit from "p-limit";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";
import { ESTATE_SCHEDULER, runHere } from "./one-process.ts";

const DAYS = 28;
const RULE = { retention_keep_daily: "7" };
/** The cases run side by side, but for their first backups and renewals, which need the cores. */
const oneAtATime = pLimit(1);
const CASES: { key: string; label: string; policy: Fields; isHere: boolean }[] = [
  {
    key: "services_rule",
    label: "five services, snapshots under a retention rule",
    policy: { ...SNAPSHOT_POLICY, ...RULE },
    isHere: false,
  },
  { key: "process_rule", label: "one process, the same", policy: { ...SNAPSHOT_POLICY, ...RULE }, isHere: true },
  { key: "services", label: "five services, snapshots that expire", policy: SNAPSHOT_POLICY, isHere: false },
  { key: "process", label: "one process, the same", policy: SNAPSHOT_POLICY, isHere: true },
  {
    key: "process_both",
    label: "one process, snapshots and exports under a rule",
    policy: { ...BOTH_POLICY, ...RULE },
    isHere: true,
  },
];

export const unchanged: Scenario = {
  title: `Calls a day for an unchanged table, over ${DAYS} days`,
  async measure(size): Promise<Figure[]> {
    const tables = size === "quick" ? 100 : 2000;
    return Promise.all(
      CASES.map(async ({ key, label, policy, isHere }) => ({
        key: `unchanged_calls_${key}`,
        label: `${count(tables)} tables, ${label}`,
        value: (await callsOfMonth(policy, tables, isHere)) / tables / DAYS,
        target: size === "quick" ? undefined : { atMost: 1.5 },
      })),
    );
  },
};

function callsOfMonth(policy: Fields, tables: number, isHere: boolean): Promise<number> {
  const options = { policy: { ...policy, backup_only_if_changed: "true" }, variables: ESTATE_SCHEDULER };
  return Rig.use({ ...options, stages: isHere ? [] : undefined }, async (rig) => {
    const { bigquery, calls, clock } = rig.emulator;
    const { trigger } = createEstate(rig, "estate", { datasets: tables / 100, tables: 100 });
    const run = (): Promise<unknown> => (isHere ? runHere(rig, { tables, failed: 0 }) : rig.run(trigger));
    await oneAtATime(run);
    const backups = (): number => bigquery.listJobs().filter(({ kind }) => kind !== "query").length;
    const taken = backups();
    let total = 0;
    for (let day = 0; day < DAYS; day++) {
      clock.advance(DAY_MS);
      await (day === 0 ? oneAtATime(run) : run());
      total += calls.count();
    }
    assert.equal(backups(), taken);
    return total;
  });
}
