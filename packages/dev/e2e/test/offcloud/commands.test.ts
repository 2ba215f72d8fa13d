import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { CLI, cliAt, emptyFolder, envFor, start } from "../cli/processes.ts";
import { deploy, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { copying, NUMBERED, numbered, SOURCE, TARGET } from "./copies.ts";

test("a table goes out and comes back with no deployment, and only after a yes", async () => {
  const rig = await copying(NUMBERED, numbered(30), { pageSize: 10 });
  const cli = cliAt(rig.emulator.address);
  const file = rig.path("t.arrow");
  const out = await cli.json("download", SOURCE, file, "--min-rows", "10", "--page-size", "10");
  expect(out).toMatchObject({ code: 0, value: { rows: 30, path: "readApi" } });
  const unasked = await cli("upload", file, TARGET);
  expect(unasked).toMatchObject({ code: 2, stdout: expect.stringContaining("is whole: 30 rows") });
  expect(rig.bigquery.findTable(TARGET)).toBeUndefined();
  rig.bigquery.createTable(TARGET, NUMBERED, numbered(1));
  const back = await cli.json("upload", file, TARGET, "--overwrite", "--yes");
  expect(back).toMatchObject({ code: 0, value: { path: "writeApi", action: "overwrite", sha256: out.value.sha256 } });
  rig.expectEqualTables();
});

test("a catalogued snapshot is downloaded by time, and the upload over its table can be undone", async () => {
  const deployment = await deploy();
  const { bigquery, clock, address } = deployment.emulator;
  const cli = cliAt(address);
  bigquery.createTable(ORDERS, { ...PLAIN, clustering: { fields: ["id"] } }, ROWS);
  await deployment.run();
  clock.advance(60_000);
  bigquery.replaceRows(ORDERS, [{ id: "5", note: "later" }]);
  const file = `${emptyFolder()}/t.ndjson`;

  const out = await cli.json("download", ORDERS, file, "--as-of", new Date(clock.now()).toISOString());
  expect(out).toMatchObject({ code: 0, value: { rows: 2 } });
  const again = await cli.json("download", ORDERS, file, "--backup", out.value.backup, "--overwrite", "--yes");
  expect(again.value.sha256).toBe(out.value.sha256);
  const { value } = await cli.json("upload", file, ORDERS, "--overwrite", "--yes");
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  expect(bigquery.findTable(ORDERS).clustering).toEqual({ fields: ["id"] });
  expect(await cli(...value.undo.split(" ").slice(1), "--yes")).toMatchObject({ code: 0 });
  expect(bigquery.readRows(ORDERS)).toEqual([{ id: "5", note: "later" }]);
});

test("Ctrl-C and a disk that takes no more leave no file", async () => {
  const rig = await copying(NUMBERED, numbered(3000), { pageSize: 100 });
  const env = envFor(rig.emulator.address);
  const args = [CLI, "download", SOURCE, rig.path("t.ndjson"), "--min-rows", "1", "--page-size", "10"];
  const limited = spawn("sh", ["-c", 'ulimit -f 8; exec "$@"', "sh", process.execPath, ...args], { env });
  const [stderr, [code]] = await Promise.all([text(limited.stderr), once(limited, "close")]);
  expect([code, stderr, rig.files()]).toEqual([1, expect.stringContaining("Write to another disk"), []]);

  const { child, output, exited } = start(args, { env });
  rig.breaks("readsessions.batch", { before: () => child.kill("SIGINT"), hang: true }, 10);
  expect([await exited, output.stderr, rig.files()]).toEqual([1, "error: Stopped. Nothing was changed.\n", []]);
});
