import { DAY_MS } from "@bqbm/core";
import { expect, it, vi } from "vitest";
import { PATIENTLY } from "../test/cli/processes.ts";
import { holdBack, openConsole } from "../test/console/console.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS } from "../test/deploy.ts";
import { bareCloud } from "../test/setup/bare.ts";
import { look, PHONE, press, see, visit } from "./chromium.ts";

it("leads from open losses to a restore, its undo, a hold and an acceptance, at phone width", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  bigquery.createTable("shop.sales.tickets", PLAIN, ROWS);
  await deployment.run();
  await deployment.nextDay();
  bigquery.replaceRows(ORDERS, []);
  bigquery.deleteTable("shop.sales.tickets");
  await deployment.nextDay();
  const page = await visit((await openConsole(deployment)).url);
  const loss = (name: string) =>
    page.getByRole("region", { name: "Open losses" }).getByRole("listitem").filter({ hasText: name });
  await loss("orders").waitFor();
  expect(await page.getByRole("region").first().getAttribute("aria-label")).toBe("Open losses");
  await look(page, "losses");

  await press(page, ORDERS);
  await page.getByRole("region", { name: "Rows and size" }).getByText("lost all its 2 rows").waitFor();
  expect(await page.locator("svg line.loss").count()).toBe(2);
  await page.getByRole("slider").press("ArrowLeft");
  await page.getByRole("region", { name: "Rows and size" }).getByText("· 2 rows").waitFor();
  await look(page, "table-loss");
  await page.setViewportSize(PHONE);
  await look(page, "narrow-table-loss");
  await press(page, "Hold");
  await page.getByLabel("Reason").fill("Audit");
  await press(page, "Yes, hold");
  await see(page, "Held 1 backup.");
  await page.goBack();
  await see(page, "on hold: Audit");
  for (const name of ["Release", "Yes, release"]) await press(page, name);
  await see(page, "Released 1 backup.");

  await press(page, "Overview");
  await loss("tickets").getByRole("link", { name: "Accept" }).click();
  await page.getByRole("button", { name: "Yes, accept" }).dblclick();
  await see(page, "Accepted 1 loss");
  await page.reload();
  await see(page, "Accepted 1 loss");
  await press(page, "Overview");
  await see(page, "1 loss is open");
  await look(page, "narrow-losses");
  await loss("orders").getByRole("link", { name: "Restore" }).click();
  await see(page, "Plan: overwrite 1 table.");
  await look(page, "narrow-plan");
  await press(page, "Yes, restore");
  await see(page, "succeeded");
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  await look(page, "narrow-restore");
  for (const name of ["Undo…", "Yes, undo"]) await press(page, name);
  await see(page, "It undoes restore");
  await see(page, "succeeded");
  expect(bigquery.readRows(ORDERS)).toEqual([]);
  await press(page, "Restores");
  await see(page, "2 restores");
  await look(page, "narrow-restores");
  await press(page, "Tables");
  await see(page, "2 tables");
  await look(page, "narrow-tables");
});

it("does each thing once through a double click, a reload and Back", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  const page = await visit((await openConsole(deployment)).url);
  let release = holdBack(deployment, "bigquery.jobs.insert");
  await press(page, ORDERS);
  await page.getByRole("button", { name: "Back up now" }).dblclick();
  await page.getByRole("list", { name: "Tables" }).getByText(ORDERS).waitFor();
  await page.goBack();
  await see(page, "A backup of this table is under way");
  release();
  await see(page, "Restore this");
  expect(await deployment.backups(ORDERS)).toHaveLength(1);

  await press(page, "Restore…");
  await page.getByLabel("If the target exists").selectOption("append");
  await page.getByLabel("Reason").fill("Twice the fun");
  await press(page, "Show the plan");
  await see(page, "Plan: append 1 table.");
  release = holdBack(deployment, "storage.objects.insert");
  await press(page, "Yes, restore");
  await page.reload();
  await see(page, "Under way");
  release();
  await see(page, "succeeded");
  await page.getByRole("cell", { name: "append" }).waitFor();
  await page.goBack();
  await see(page, "This plan was started as");
  expect(await page.getByLabel("Reason").inputValue()).toBe("Twice the fun");
  expect(await page.getByRole("button", { name: "Yes, restore" }).count()).toBe(0);
  expect(bigquery.readRows(ORDERS)).toHaveLength(2 * ROWS.length);
});

it("keeps a list's search and place, the focus, and the emulator's time, without the services", async () => {
  const { emulator, init, run, command } = await bareCloud();
  await init("shop");
  for (let day = 0; day < 9; day++) {
    emulator.clock.advance(DAY_MS);
    emulator.bigquery.replaceRows(ORDERS, [...ROWS, { id: String(day + 10) }]);
    await run();
  }
  emulator.bigquery.createTables(
    "shop.sales",
    Array.from({ length: 60 }, (_, index) => `café_${100 + index}`),
  );
  await command(async (session) => {
    const ui = await openConsole(session);
    const page = await visit(ui.url);
    await see(page, "1 of 61 tables protected");
    await page.goto(`${new URL(ui.url).origin}/#/tables?page=-1`);
    await see(page, "Page 1 of 2");
    await page.getByRole("searchbox").fill("cafe");
    await see(page, /^60 tables/);
    for (const name of ["Next", "Previous"]) await press(page, name);
    await press(page, "café_140");
    await see(page, "The catalog has no backup");
    await page.goBack();
    await vi.waitFor(async () => expect(await page.evaluate("scrollY")).toBeGreaterThan(500), PATIENTLY);
    expect(await page.getByRole("searchbox").inputValue()).toBe("cafe");
    await press(page, "never backed up");
    await page.getByRole("searchbox").fill("orders");
    await page.getByRole("link", { name: "never backed up 0" }).waitFor();

    for (const name of ["all 1", ORDERS]) await press(page, name);
    await page.getByRole("button", { name: "Show older" }).press("Enter");
    await page.locator(".timeline li:nth-child(9):focus").waitFor();

    emulator.clock.advance(5 * DAY_MS);
    await press(page, "Overview");
    await see(page, "0 of 61 tables protected");
    await ui.close();
  });
});

it("finds when rows went bad, compares them, and puts only those back", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  await deployment.run();
  deployment.emulator.clock.advance(DAY_MS / 2);
  bigquery.replaceRows(
    ORDERS,
    ROWS.map((row) => ({ ...row, note: "bad" })),
  );
  await deployment.nextDay();
  const page = await visit((await openConsole(deployment)).url);
  for (const name of ["Tables", ORDERS, "Find when it went bad"]) await press(page, name);
  await page.getByLabel("True of a good table").fill("COUNTIF(note = 'bad') = 0");
  for (const name of ["Show the plan", "Yes, search"]) await press(page, name);
  await see(page, "It went bad between");
  await look(page, "bisect");

  await press(page, "Compare…");
  await page.getByLabel("Key columns").fill("id");
  for (const name of ["Show the plan", "Yes, compare"]) await press(page, name);
  await page
    .getByRole("region", { name: "Result" })
    .getByText(/2 changed/)
    .waitFor();
  await look(page, "diff");

  await page.goBack();
  await press(page, "Restore…");
  await page.getByLabel("Only these rows").fill(`id = ${ROWS[0].id}`);
  await page.getByLabel("Key columns").fill("id");
  for (const name of ["Show the plan", "Yes, restore"]) await press(page, name);
  await see(page, "succeeded");
  expect(bigquery.readRows(ORDERS)).toEqual(expect.arrayContaining([ROWS[0], { ...ROWS[1], note: "bad" }]));
});
