import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { storeConfig } from "@bqbm/cli/local/provision";
import { SNAPSHOT_POLICY, variablesFor } from "@bqbm/e2e";
import { meterCommand } from "../command.ts";
import { Rig } from "../rig.ts";
import { count, type Scenario } from "../scenario.ts";
import { createProtectedEstate } from "./status.ts";

export const evidence: Scenario = {
  title: "Report",
  measure: (size) =>
    Rig.use({}, async (rig) => {
      const { tables, trigger } = await createProtectedEstate(rig, size);
      const payload = { folders_include_list: trigger.scope?.folderIncludeList };
      const schedulers = [{ name: "heart_beat", cron: "0 * * * *", payload }];
      storeConfig(rig.emulator, variablesFor(SNAPSHOT_POLICY, { schedulers }));
      const cwd = await mkdtemp(join(tmpdir(), "bqbm-report-"));
      const { stdout, seconds, megabytes } = await meterCommand(
        rig.emulator,
        ["report", "--out", "report.html", "--json"],
        {
          cwd,
        },
      ).finally(() => rm(cwd, { recursive: true }));
      const { now, cost } = JSON.parse(stdout);
      assert.deepEqual([now.protected, cost.total.snapshots > tables.length], [tables.length, true]);
      return [
        {
          key: "report_seconds",
          label: `Seconds for \`bqbm report --out\`, ${count(tables.length)} tables with a snapshot each`,
          value: seconds,
          target: { atMost: 30 },
        },
        { key: "report_megabytes", label: "Peak memory, MB", value: megabytes, target: { atMost: 400 } },
      ];
    }),
};
