import { DAY_MS, parseTable, timeText } from "@bqbm/core";
import { explainTable } from "@bqbm/operations/explain";
import { explanationLines } from "@bqbm/operations/reports/explain";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deployWithOrders, ORDERS } from "../deploy.ts";
import { cliAt } from "./processes.ts";

it("explains a table's policy, schedule and failures as they change", async () => {
  const exportsNowhere = { ...BOTH_POLICY, gcs_snapshot_storage_location: "gs://no-such-bucket/" };
  const variables = { fallback_policy: { default_policy: SNAPSHOT_POLICY, folder_overrides: { 7: exportsNowhere } } };
  const deployment = await deployWithOrders({ variables });
  const { emulator, cloud, config, repository, now } = deployment;
  emulator.resourceManager.createFolder({ id: 7 });
  emulator.resourceManager.placeProject("shop", "folders/7");
  const explain = (table: string) =>
    explainTable({ cloud, config, settings: config, repository, now, onClose: () => {} }, parseTable(table));
  const bqbm = cliAt(emulator.address);

  await deployment.run();
  const midnight = new Date(Math.ceil(now() / DAY_MS) * DAY_MS).toISOString();
  const { code, stdout } = await bqbm("explain", ORDERS);
  expect(code).toBe(0);
  expect(stdout).toContain("is under the fallback override for folder 7 (SYSTEM)");
  expect(stdout).toContain("policies/policy/project=shop/dataset=sales/table=orders/backup_policy.json");
  expect(stdout).toMatch(new RegExp(`Snapshots:\n.*\n.*\n +next due +${timeText(midnight)}`));
  expect(stdout).toMatch(/Exports:\n +last backup +never\n +last failure .*no-such-bucket.*\n +next due +now/);
  expect(stdout).toMatch(/heart_beat .* covers it/);

  // The command goes by the emulator's clock.
  emulator.clock.advance(DAY_MS);
  expect((await bqbm.json("explain", ORDERS)).value.methods[0]).toMatchObject({ isDue: true, nextDueAt: null });

  deployment.uploadPolicy(ORDERS, EXPORT_POLICY);
  expect(await explain(ORDERS)).toMatchObject({ origin: "owner", methods: [{ method: "export" }], isScheduled: true });
  await deployment.run();
  deployment.uploadPolicy(ORDERS, { ...EXPORT_POLICY, backup_cron: "daily" });
  expect(await explain(ORDERS)).toMatchObject({ origin: "lastApplied", problems: [{ path: "backup_cron" }] });
  deployment.uploadPolicy(ORDERS, { inherit: true, backup_cron: "@hourly" });
  const inherited = explanationLines(await explain(`${ORDERS} `)).join("\n");
  expect(inherited).toMatch(/@hourly +from its owner's file\n.*Both +from the fallback override for folder 7/);
  expect(await explain("other.sales.orders")).toMatchObject({
    type: null,
    fallback: { level: "default" },
    schedulers: [{ coverage: "notIncluded" }],
    isScheduled: false,
  });
});
