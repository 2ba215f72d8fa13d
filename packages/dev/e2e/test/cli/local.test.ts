import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { CLI, cliAt, emptyFolder, fromRoot, PATIENTLY, start } from "./processes.ts";

const EXAMPLE = fromRoot("docs/examples/emulator.tfvars.json");

async function startEmulator(...args: string[]) {
  const started = start([CLI, "emulator", "--config", EXAMPLE, "--port", "0", ...args]);
  await expect.poll(() => started.output.stdout, PATIENTLY).toContain("ready");
  return { ...started, address: /BQBM_EMULATOR=(\S+)/.exec(started.output.stderr)?.[1] ?? "" };
}

/** The addresses on which services have begun to listen. */
async function serviceUrls(address: string): Promise<string[]> {
  return (await cliAt(address)("logs")).stdout.match(/(?<=is listening on )\S+/g) ?? [];
}

async function countListening(urls: string[]) {
  const answers = await Promise.allSettled(urls.map((url) => fetch(`${url}/health`)));
  return answers.filter(({ status }) => status === "fulfilled").length;
}

it("serves the documented session, survives a service's death, and keeps its state", async () => {
  const dir = emptyFolder();
  const { address, child, output, exited } = await startEmulator("--dir", dir, "--json");
  const bqbm = cliAt(address);
  const manual = readFileSync(fromRoot("docs/reference/emulator.md"), "utf8");
  const session = /```sh\n(export BQBM_EMULATOR[^`]*)```/.exec(manual)?.[1] ?? "";
  const script = session.replace("127.0.0.1:9050", address).replaceAll("curl ", "curl --fail --noproxy '*' ");
  await promisify(execFile)("sh", ["-ec", script]);

  expect(await bqbm.json("doctor")).toMatchObject({
    code: 0,
    value: { findings: [{ reason: "nobodyIsTold" }], notChecked: [] },
  });

  process.kill(JSON.parse(output.stdout).pids.configurator, "SIGKILL");
  await expect.poll(() => output.stderr, PATIENTLY).toContain("Starting s2-configurator again");
  expect(await bqbm.json("run")).toMatchObject({ code: 0, value: { counts: { tables: 1, backedUp: 1 } } });
  const get = async (path: string) => JSON.parse(await (await fetch(`http://${address}/${path}`)).text());
  const snapshots = "bigquery/v2/projects/vault/datasets/snapshots/tables";
  const { tableId } = (await get(snapshots)).tables[0].tableReference;
  expect((await get(`${snapshots}/${tableId}/data`)).rows).toEqual([{ f: [{ v: "1" }, { v: "anvil" }] }]);
  expect(JSON.stringify(await get("storage/v1/b/vault-exports/o"))).toContain("/AVRO_SNAPPY/");

  const taken = await bqbm("emulator", "--config", EXAMPLE, "--port", address.split(":")[1] ?? "");
  expect([taken.code, taken.stderr]).toEqual([2, expect.stringContaining("is in use")]);

  const urls = await serviceUrls(address);
  expect(await countListening(urls)).toBe(5);
  child.kill("SIGINT");
  expect(await exited).toBe(0);
  expect(await countListening(urls)).toBe(0);
  expect(await bqbm("run")).toMatchObject({ code: 1, stderr: expect.stringContaining("No emulator answers") });

  const again = await startEmulator("--dir", dir);
  expect(again.output.stdout).toBe("ready\n");
  const { value } = await cliAt(again.address).json("explain", "shop.sales.orders");
  expect(value.methods).toMatchObject(Array(2).fill({ lastBackupAt: expect.any(String) }));

  const newUrls = (await serviceUrls(again.address)).slice(-5);
  expect(await countListening(newUrls)).toBe(5);
  again.child.kill("SIGKILL");
  await expect.poll(() => countListening(newUrls), PATIENTLY).toBe(0);
});

it("lists every problem of a bad configuration", async () => {
  const file = join(emptyFolder(), "bad.tfvars.json");
  writeFileSync(file, '{"project": "Not An Id"}');
  const { code, stderr } = await cliAt("")("emulator", "--config", file);
  expect(code).toBe(2);
  expect(stderr).toMatch(/bad.tfvars.json has problems:\nproject.*schedulers.*fallback_policy/s);
});

it("gives a demo that ignores the user's settings and leaves nothing behind", async () => {
  const folder = emptyFolder();
  const env = { ...process.env, HOME: folder, TMPDIR: folder, BQBM_PROJECT: "prod", BQBM_EMULATOR: "nonsense" };
  const { exited, output } = start([CLI, "demo"], { cwd: folder, env });
  expect([await exited, output.stderr]).toEqual([0, ""]);
  expect(output.stdout).toMatch(/3 backed up, 0 not due, 0 failed.*0 backed up, 3 not due, 0 failed/s);
  expect(output.stdout).not.toContain("Warnings");
  expect(output.stdout).toContain("acme-shop.sales.orders: snapshot of 240 rows");
  expect(output.stdout).toMatch(/restored: acme-shop.sales.customers, 6 rows.*The rows are the same/s);
  expect(output.stdout).toMatch(
    /It went bad.*2 added, 0 removed, 10 changed.*10 changed rows put back.*are still there/s,
  );
  expect(output.stdout).toMatch(/gains access: analysts@.*In acme-standby, every.*In acme-analytics, every/s);
  expect(readdirSync(folder)).toEqual([]);
});
