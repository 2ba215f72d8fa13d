import { readFile } from "node:fs/promises";
import { DAY_MS } from "@bqbm/core";
import { expect, it } from "vitest";
import { openConsole } from "../test/console/console.ts";
import { deployWithOrders, ORDERS } from "../test/deploy.ts";
import { deployWithVault } from "../test/vault/estate.ts";
import { look, PHONE, press, see, visit } from "./chromium.ts";

const RECENT = "shop.sales.recent";
const view = (query: string) => ({ view: { query, useLegacySql: false } });

it("shows a view's backups, how a dataset's restore changes it, and takes that back", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  bigquery.createTable(RECENT, view("SELECT 1 AS one"));
  await deployment.run();
  bigquery.patchTable(RECENT, view("SELECT 2 AS one"));
  const query = async () =>
    (await deployment.cloud.tables.findTable({ project: "shop", dataset: "sales", table: "recent" }))?.view?.query;
  const page = await visit((await openConsole(deployment)).url);
  for (const name of ["Tables", RECENT]) await press(page, name);
  await see(page, "In its dataset's definitions of");
  await look(page, "view");

  await press(page, "Restore this");
  await page.getByLabel("If the target exists").selectOption("overwrite");
  await press(page, "Show the plan");
  await see(page, "Plan: overwrite 1 view.");
  await page.getByLabel("Table, dataset or project").fill("shop.sales");
  await page.getByLabel("As of").fill("");
  await page.getByLabel("--include-dropped").check();
  await press(page, "Show the plan");
  await page.getByRole("cell", { name: "overwrite view" }).waitFor();
  await see(page, "-SELECT 2 AS one");
  await look(page, "plan-definitions");
  await press(page, "Yes, restore");
  await see(page, "1 of 1 definition restored");
  expect(await query()).toBe("SELECT 1 AS one");
  await look(page, "restore-definitions");
  for (const name of ["Undo…", "Yes, undo"]) await press(page, name);
  await see(page, "It undoes restore");
  await see(page, "succeeded");
  expect(await query()).toBe("SELECT 2 AS one");
});

it("shows the vault's lag and syncs it, erases a table's backups, and reports on both with the cost", async () => {
  const { deployment, emulator, names } = await deployWithVault();
  await deployment.run();
  emulator.clock.advance(3 * DAY_MS);
  const page = await visit((await openConsole(deployment)).url);
  const vault = page.getByRole("region", { name: "Vault" });
  await vault.getByText("overdue", { exact: true }).waitFor();
  await look(page, "vault-overdue");
  for (const name of ["Sync now", "Yes, sync"]) await press(page, name);
  await see(page, "Copied 1 backup");
  expect(names("").join()).toContain("orders");
  await press(page, "Overview");
  await vault.getByText("lags by").waitFor();

  await press(page, "Report");
  await page.getByLabel("Since").fill("last spring");
  await press(page, "Make the report");
  await page.getByRole("alert").getByText("last spring").waitFor();
  await page.getByLabel("Since").fill("");
  await page.getByRole("button", { name: "Make the report" }).dblclick();
  await page.getByRole("region", { name: "The dearest tables" }).getByText(ORDERS).waitFor();
  await page.reload();
  await see(page, "Cost a month");
  await look(page, "report");
  await page.setViewportSize(PHONE);
  await look(page, "narrow-report");

  for (const name of ["Tables", ORDERS, "Erase…"]) await press(page, name);
  await page.getByLabel("Reason").fill("Request 4711");
  await press(page, "Show the plan");
  await see(page, "This cannot be undone");
  await look(page, "narrow-erase");
  expect(await deployment.backups(ORDERS)).toHaveLength(1);
  await press(page, "Yes, erase");
  await see(page, `Receipt for ${ORDERS}`);
  expect(await deployment.backups(ORDERS)).toEqual([]);
  await look(page, "narrow-receipt");

  for (const name of ["Report", "Make the report"]) await press(page, name);
  await see(page, "1 erase");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
  expect(await readFile(await download.path(), "utf8")).toMatch(/^<!doctype html>.*Request 4711/s);
});
