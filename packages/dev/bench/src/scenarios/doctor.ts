import assert from "node:assert/strict";
import { grantAsDeployed } from "@bqbm/cli/local/grants";
import { backUpModel } from "@bqbm/e2e";
import { diagnose } from "@bqbm/operations/doctor/diagnose";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const FOLDER = 7;
const schedulers = [{ name: "heart_beat", cron: "0 * * * *", payload: { folders_include_list: [FOLDER] } }];

export const doctor: Scenario = {
  title: "bqbm doctor",
  measure: (size) =>
    Rig.use({ variables: { schedulers } }, async (rig): Promise<Figure[]> => {
      const { emulator, cloud, config, repository } = rig;
      const datasets = { quick: 5, normal: 50, full: 100 }[size];
      const { tables } = createEstate(rig, "estate", { projects: 10, datasets, tables: 100 });
      const folder = emulator.resourceManager.createFolder({ id: FOLDER }).name;
      for (const id of new Set(tables.map(({ project }) => project))) emulator.resourceManager.placeProject(id, folder);
      (await backUpModel(rig)).copyTo(tables);
      grantAsDeployed(emulator, config);

      const closers: (() => unknown)[] = [];
      emulator.calls.reset();
      const before = performance.now();
      const diagnosis = await diagnose({
        cloud,
        config,
        settings: config,
        repository,
        now: Date.now,
        onClose: (close) => closers.push(close),
      });
      const seconds = (performance.now() - before) / 1000;
      await Promise.all(closers.map((close) => close()));
      assert.deepEqual([diagnosis.findings, diagnosis.checked.policyFiles], [[], tables.length]);
      const estate = `${count(tables.length)} tables in ${count(datasets * 10)} datasets`;
      return [
        { key: "doctor_s", label: `Seconds, ${estate}`, value: seconds },
        { key: "doctor_calls", label: "API calls", value: emulator.calls.count() },
      ];
    }),
};
