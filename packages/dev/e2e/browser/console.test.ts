import { expect, it, vi } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, SNAPSHOT_POLICY } from "../src/index.ts";
import { CLI, emptyFolder, PATIENTLY, start } from "../test/cli/processes.ts";
import { holdBack, openConsole, refuse } from "../test/console/console.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../test/deploy.ts";
import { look, press, see, visit } from "./chromium.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const LONG_NAME = `shop.sales.Größe 注文 ${"wide_".repeat(40)}`;

it("leads from the overview to a table's cause, by keyboard, and shows what people wrote as text", async () => {
  const deployment = await deployWithOrders({ emulator: { pageSize: 1000 } });
  const { bigquery } = deployment.emulator;
  bigquery.createTables(
    "shop.sales",
    Array.from({ length: 54 }, (_, index) => `events_${2000 + index}`),
  );
  for (const name of ["invoices", "customers", "tickets"]) bigquery.createTable(`shop.sales.${name}`, PLAIN, ROWS);
  deployment.uploadPolicy(ORDERS, BOTH_POLICY);
  await deployment.run();
  await deployment.nextDay();
  deployment.uploadPolicy("shop.sales.invoices", {
    ...EXPORT_POLICY,
    gcs_snapshot_storage_location: "gs://elsewhere/",
  });
  deployment.uploadPolicy("shop.sales.customers", { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "archive" });
  bigquery.deleteTable("shop.sales.tickets");
  await deployment.nextDay();
  bigquery.createTable("shop.sales.returns", PLAIN, ROWS);
  const page = await visit((await openConsole(deployment)).url);

  await see(page, "56 of 58 tables protected");
  await page.getByText("complete", { exact: true }).nth(1).waitFor();
  expect(page.url()).not.toContain("token");
  await look(page, "overview");
  await press(page, "Heartbeat");
  await see(page, "broken policy");
  await look(page, "run-failed");

  bigquery.createTable(LONG_NAME, PLAIN, ROWS);
  await press(page, "Tables");
  await press(page, "Refresh");
  await see(page, "60 tables");
  await look(page, "tables");
  await press(page, "Next");
  await see(page, "Page 2 of 2");
  await page.getByRole("searchbox").focus();
  await page.keyboard.type("SALES orders");
  await see(page, /^1 table,/);
  await page.reload();
  await see(page, /^1 table,/);
  expect(await page.getByRole("searchbox").inputValue()).toBe("SALES orders");
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await see(page, "its owner's policy");
  await see(page, "No error in the last 30 days");
  await vi.waitFor(async () => expect(await page.getByText("Restore this").count()).toBe(7), PATIENTLY);
  await look(page, "table");

  deployment.uploadPolicy("shop.sales.customers", { ...SNAPSHOT_POLICY, backup_method: MARKUP });
  await press(page, "Overview");
  await press(page, "shop.sales.customers");
  await page.getByRole("region", { name: "Policy" }).getByText(MARKUP).waitFor();
  await page.getByRole("region", { name: "Errors" }).getByText("vault.archive").first().waitFor();
  expect(await page.locator("main img").count()).toBe(0);
  await look(page, "table-failing");

  await page.setViewportSize({ width: 420, height: 800 });
  await press(page, "Overview");
  await see(page, LONG_NAME);
  await look(page, "narrow-overview");
  await press(page, LONG_NAME);
  await see(page, "The catalog has no backup");
  await see(page, "default fallback policy");
  await look(page, "narrow-table");
});

it("overwrites a table after showing the plan, survives a reload, and gives the undo command", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  await deployment.run();
  bigquery.replaceRows(ORDERS, []);
  const page = await visit((await openConsole(deployment)).url);
  const yes = page.getByRole("button", { name: "Yes, restore" });

  for (const name of ["Tables", ORDERS, "Restore this", "Show the plan"]) await press(page, name);
  await see(page, "Plan: refuse 1 table.");
  expect(await yes.count()).toBe(0);
  await look(page, "plan-refused");

  await page.getByLabel("If the target exists").selectOption("overwrite");
  await press(page, "Show the plan");
  await yes.waitFor();
  await page.getByLabel("Restore to").fill(" ");
  await yes.waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await yes.waitFor();
  await page.keyboard.press("Enter");
  await look(page, "plan-overwrite");
  await press(page, "No, change nothing");
  expect(bigquery.readRows(ORDERS)).toEqual([]);

  await press(page, "Show the plan");
  const release = holdBack(deployment, "bigquery.jobs.insert");
  await yes.click();
  await see(page, "0 of 1 table restored");
  await page.reload();
  await see(page, "The restore goes on");
  await look(page, "restore-running");
  release();
  await see(page, /To undo, until .*: bqbm restore shop\.sales\.orders --project \S+ --backup \S+ --overwrite/);
  await see(page, "succeeded");
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  await look(page, "restore-done");

  bigquery.deleteTable(ORDERS);
  const allow = refuse(deployment, "bigquery.jobs.insert");
  for (const name of ["Restores", "New restore"]) await press(page, name);
  await page.getByLabel("Table, dataset or project").fill("shop.sales");
  for (const name of ["Show the plan", "Yes, restore", "Resume"]) await press(page, name);
  await yes.waitFor();
  await look(page, "restore-failed");
  allow();
  await yes.click();
  await see(page, "succeeded");
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  await press(page, "Restores");
  await page.getByRole("table").waitFor();
  await look(page, "restores");
});

it("says so when it is loading, has nothing, may not read, lacks the token or has stopped", async () => {
  const deployment = await deploy();
  const ui = await openConsole(deployment);
  const page = await visit(new URL(ui.url).origin);
  await see(page, "Open the whole address");
  await look(page, "no-token");

  const release = holdBack(deployment, "bigquery.datasets.list");
  const allow = refuse(deployment, "logging.entries.list");
  await page.goto(ui.url);
  await see(page, "Looking at every table");
  await see(page, "read the logs");
  await look(page, "loading-and-error");
  release();
  allow();
  await press(page, "Try again");
  await see(page, "No run in the last 30 days");
  await page.getByRole("region", { name: "Needs attention" }).getByText("Definitions of shop.sales").waitFor();
  for (const name of ["Run now", "Yes, run"]) await press(page, name);
  await see(page, "complete");
  await press(page, "Overview");
  await see(page, "There is no table to back up");
  await look(page, "empty");
  await press(page, "Tables");
  await page.getByRole("searchbox").fill("shop.sales.odrers");
  await see(page, "No table matches");
  await look(page, "no-match");
  await press(page, "anyway");
  await see(page, "shop.sales.odrers does not exist");
  await look(page, "no-such-table");

  await ui.close();
  await press(page, "Restores");
  await see(page, "The console does not answer");
});

it("is left running by the demo, where a new table can be backed up", async () => {
  const { child, output, exited } = start([CLI, "demo", "--ui"], { cwd: emptyFolder() });
  const address = /The console is at (\S+)/;
  await vi.waitFor(() => expect(output.stdout).toMatch(address), { ...PATIENTLY, timeout: 120_000 });
  const page = await visit(address.exec(output.stdout)?.[1] ?? "");
  for (const name of ["acme-shop.sales.returns", "Back up now"]) await press(page, name);
  await see(page, "1 backed up");
  await see(page, "complete");
  expect(page.url()).toMatch(/run\?id=\d+-F$/);
  await look(page, "run");
  await press(page, "Overview");
  await see(page, "Every table in scope is protected");
  child.kill("SIGINT");
  expect(await exited).toBe(0);
});
