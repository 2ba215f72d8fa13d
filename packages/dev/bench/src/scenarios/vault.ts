import assert from "node:assert/strict";
import { EXPORT_POLICY } from "@bqbm/e2e";
import { syncVault } from "@bqbm/recovery";
import { timeCommand } from "../command.ts";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Scenario } from "../scenario.ts";
import { addExports } from "./upkeep.ts";

const TABLES = { quick: 1000, normal: 10_000, full: 100_000 };
const BUCKET = "locked-copies";

export const vault: Scenario = {
  title: "Vault",
  measure: (size) =>
    Rig.use({ policy: EXPORT_POLICY, variables: { vault_bucket: BUCKET }, stages: [] }, async (rig) => {
      const { emulator, cloud, config, repository } = rig;
      const total = TABLES[size];
      await addExports(rig, createEstate(rig, "estate", { datasets: total / 100, tables: 100 }).tables);
      await timeCommand(emulator, ["vault", "init", `gs://${BUCKET}`, "--lock-days", "30", "--yes"]);
      emulator.calls.reset();
      const first = await syncVault({ cloud, settings: config, repository, now: () => emulator.clock.now() });
      assert.deepEqual([first.problems, first.copied], [[], total]);
      const firstCalls = emulator.calls.count();
      const seconds = await timeCommand(emulator, ["vault", "sync"]);
      return [
        {
          key: "vault_first_calls",
          label: `The first sync of ${count(total)} tables with an export each: calls per table`,
          value: firstCalls / total,
        },
        {
          key: "vault_idle_calls",
          label: "A sync with nothing new: calls per table",
          value: emulator.calls.count() / total,
          target: { atMost: 0.1 },
        },
        { key: "vault_idle_s", label: "Seconds", value: seconds },
      ];
    }),
};
