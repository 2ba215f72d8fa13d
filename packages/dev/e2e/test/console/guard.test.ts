import { expect, it, vi } from "vitest";
import { CLI, cliAt, emptyFolder, envFor, PATIENTLY, start } from "../cli/processes.ts";
import { deploy } from "../deploy.ts";
import { clientOf, openConsole } from "./console.ts";

it("answers only its own page, with the token of this launch", async () => {
  const deployment = await deploy();
  const [ui, other] = [await openConsole(deployment), await openConsole(deployment)];
  const { host, port } = new URL(ui.url);
  expect(host).toBe(`127.0.0.1:${port}`);
  const codes = async (headers: object) => [
    (await ui.send("/api/info", undefined, headers)).code,
    (await ui.send("/api/follow", { id: "1700000000000-H" }, headers)).code,
  ];

  expect(await codes({ origin: `http://${host}` })).toEqual([200, 200]);
  expect(await codes({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toEqual([200, 200]);
  for (const authorization of ["", "Bearer ", "Bearer é", `Bearer ${other.url.split("=")[1]}`]) {
    expect(await codes({ authorization }), authorization).toEqual([401, 401]);
  }
  for (const name of [`site.example:${port}`, `127.0.0.1.site.example:${port}`, "127.0.0.1"]) {
    expect(await codes({ host: name }), name).toEqual([403, 403]);
  }
  for (const origin of ["https://site.example", "null", new URL(other.url).origin]) {
    expect(await codes({ origin }), origin).toEqual([403, 403]);
  }
  expect((await ui.send("/%61pi/info", undefined, { authorization: "" })).code).toBe(401);

  const page = await ui.send("/", undefined, { authorization: "" });
  expect(page.code).toBe(200);
  expect(page.headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
  expect(page.headers).not.toHaveProperty("set-cookie");

  expect((await ui.send("/api/plan", "{")).code).toBe(400);
  expect((await ui.send("/api/plan", "{}", { "content-length": 2 ** 20 })).code).toBe(413);
  await expect(ui.act("plan", { source: "shop", list: "package.json" })).rejects.toThrow(/400 .*"list"/);
  await expect(ui.read("policy", { table: "shop.sales" })).rejects.toThrow(/400 .*shop\.sales/);
});

it("is served by the bundled command from any folder, until Ctrl-C", async () => {
  const { emulator } = await deploy();
  const { child, output, exited } = start([CLI, "ui"], { env: envFor(emulator.address), cwd: emptyFolder() });
  await vi.waitFor(() => expect(output.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}\n$/), PATIENTLY);
  const ui = clientOf(output.stdout.trim());
  expect((await ui.send("/main.js")).body).toContain("Back up now");
  expect(await ui.read("runs")).toEqual([]);

  const second = await cliAt(emulator.address)("ui", "--port", new URL(output.stdout).port);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining("Choose another") });
  child.kill("SIGINT");
  expect(await exited).toBe(0);
});
