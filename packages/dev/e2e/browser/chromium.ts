import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

const { BQBM_CHROMIUM, BQBM_SCREENSHOTS } = process.env;

export const PHONE = { width: 375, height: 700 };

/** Opens a page, and fails the test if the page throws, breaks its content policy or calls another origin. */
export async function visit(url: string) {
  const executablePath = BQBM_CHROMIUM || execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1240, height: 720 } });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(`${new URL(url).origin}/`) || faults.push(request.url()));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(`${page.url()} shows:\n${await page.locator("body").innerText()}`);
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

export const press = (page: Page, name: string) =>
  page.getByRole("button", { name }).or(page.getByRole("link", { name })).first().click();

/** Checks that nothing sticks out sideways, and saves pictures if a folder is named. */
export async function look(page: Page, name: string) {
  expect(await page.evaluate("document.documentElement.scrollWidth - innerWidth"), name).toBeLessThanOrEqual(0);
  if (!BQBM_SCREENSHOTS) return;
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(BQBM_SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
  }
}
