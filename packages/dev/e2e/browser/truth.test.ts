import { HOUR_MS, parseTable } from "@bqbm/core";
import { planRestore, storeRestore } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { cliAt } from "../test/cli/processes.ts";
import { holdBack, openConsole } from "../test/console/console.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS } from "../test/deploy.ts";
import { look, press, see, visit } from "./chromium.ts";

/** They read a file, or say how a terminal behaves, or where the catalog is. */
const ONLY_IN_A_TERMINAL =
  /^--(list|concurrency|samples|yes|dry-run|json|help|version|project|vault|ignore-later-erasures)$/;

it("has a control for each option that advice can name, and takes the times that it suggests", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  const { url } = await openConsole(deployment);
  const page = await visit(url);
  const bqbm = cliAt(deployment.emulator.address);
  for (const command of ["diff", "bisect", "erase", "restore"]) {
    await page.goto(`${new URL(url).origin}/#/${command === "restore" ? "new-restore" : command}?source=${ORDERS}`);
    const { stdout } = await bqbm(command, "--help");
    const flags = [...stdout.matchAll(/^ {2}(?:-\w, )?(--[a-z-]+)/gm)].map(([, flag]) => flag);
    const wanted = flags.filter((flag) => !ONLY_IN_A_TERMINAL.test(flag));
    expect(wanted.length).toBeGreaterThan(1);
    const shown = (await page.locator("form").innerText()).match(/--[a-z-]+/g);
    expect(shown?.sort(), command).toEqual(wanted.sort());
  }
  const asOf = page.getByLabel("As of");
  for (const time of [await asOf.getAttribute("placeholder"), "2 hours ago"]) {
    await asOf.fill(time ?? "");
    await press(page, "Show the plan");
    await see(page, "Restoring as of");
  }
});

it("follows overlapping runs to their ends, knows no other run, and promises no backup that will not come", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTables("shop.sales", ["a", "b", "c", "zones"]);
  await deployment.run();
  deployment.uploadPolicy("shop.sales.zones", "{");
  const ui = await openConsole(deployment);
  const page = await visit(ui.url);
  const open = (path: string) => page.goto(`${new URL(ui.url).origin}/#/${path}`);
  for (const name of ["Tables", "broken policy 1"]) await press(page, name);
  await see(page, /^1 table,/);
  const why = page.locator("td[data-column=Why] p");
  expect(await why.innerText()).toContain("JSON");
  expect(await why.evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);

  const release = holdBack(deployment, "bigquery.jobs.insert");
  for (const table of ["a", "b", "c"]) {
    clock.advance(10);
    await open(`table?table=shop.sales.${table}`);
    await press(page, "Back up now");
    await page.getByRole("list", { name: "Tables" }).getByText(`shop.sales.${table}`).waitFor();
  }
  await press(page, "Overview");
  release();
  const runs = page.getByRole("region", { name: "Recent runs" }).getByRole("listitem");
  for (const table of ["a", "b", "c"])
    await runs
      .filter({ hasText: `shop.sales.${table}:` })
      .getByText("complete")
      .waitFor();
  await open(`run?id=${Math.floor(deployment.now()) - 99_999}-H`);
  await page.getByRole("alert").getByText("No run").waitFor();

  bigquery.deleteTable(ORDERS);
  for (const table of [ORDERS, "shop.sales.odrers"]) {
    await open(`table?table=${table}`);
    await page.getByRole("region", { name: "Schedule" }).getByText(table).waitFor();
    await see(page, "never, since no scheduled run takes it");
  }
  await look(page, "table-misspelt");
});

it("finds an old restore, and offers no undo whose snapshot is gone", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  const ui = await openConsole(deployment);
  const first = await ui.start(await ui.act("plan", { source: ORDERS, existing: "overwrite", reason: "Audit" }));
  await ui.until("restore", first, { canUndo: true });
  const plan = await planRestore(deployment, { selections: [{ source: parseTable(ORDERS) }] });
  deployment.emulator.clock.advance(HOUR_MS);
  for (let count = 0; count < 20; count++) await storeRestore(deployment, plan);
  const page = await visit(ui.url);
  await press(page, "Restores");
  await see(page, "Page 1 of 2");
  await page.getByRole("searchbox").fill("audit");
  await press(page, first.id);
  const undo = page.getByRole("link", { name: "Undo" });
  await undo.waitFor();

  deployment.emulator.clock.advance(15 * 24 * HOUR_MS);
  await page.reload();
  await see(page, "It can no longer be undone");
  expect(await undo.count()).toBe(0);
});

it("offers Restore and Accept for each of many losses", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  const tables = [..."abcdefg"].map((name) => `shop.${name}.items`);
  for (const table of tables) {
    bigquery.createDataset(table.replace(".items", ""));
    bigquery.createTable(table, PLAIN, ROWS);
  }
  await deployment.run();
  for (const table of tables) bigquery.deleteTable(table);
  await deployment.nextDay();
  const page = await visit((await openConsole(deployment)).url);
  await press(page, "Show 2 more");
  await page.reload();
  await see(page, "Show fewer");
  for (const name of ["Restore…", "Accept…"]) expect(await page.getByRole("link", { name }).count()).toBe(7);

  await page.getByRole("link", { name: "Accept…" }).first().click();
  await page.getByLabel("Reason").fill("Replaced");
  await page.getByLabel("Reason").press("Enter");
  await see(page, "Accepted 1 loss");
  expect(await deployment.repository.audit.list("accept")).toMatchObject([{ reason: "Replaced" }]);
});
