import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { CLI, cliAt, emptyFolder, envFor, fromRoot, PATIENTLY, start } from "../cli/processes.ts";
import { PLAIN, ROWS } from "../deploy.ts";

const TABLES = { "shop.sales.orders": "US", "analytics.marts.revenue": "EU" };

it("backs up two locations with two commands on a bare emulator, and restores a dropped table", async () => {
  const { output } = start([CLI, "emulator", "--project", "my-backups", "--port", "0"]);
  await expect.poll(() => output.stdout, PATIENTLY).toBe("ready\n");
  const address = /BQBM_EMULATOR=(\S+)/.exec(output.stderr)?.[1] ?? "";
  const call = async (method: string, path: string, body?: unknown) => {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(`http://${address}/${path}`, { method, body: text });
    expect(response.ok, `${method} ${path}`).toBe(true);
    return JSON.parse((await response.text()) || "{}");
  };
  const pathOf = (name: string) => name.replace(/(.*)\.(.*)\.(.*)/, "bigquery/v2/projects/$1/datasets/$2/tables/$3");
  expect((await call("GET", "storage/v1/b?project=my-backups")).items).toBeUndefined();
  for (const [name, location] of Object.entries(TABLES)) {
    const [projectId, datasetId, tableId] = name.split(".");
    await call("POST", `bigquery/v2/projects/${projectId}/datasets`, { datasetReference: { datasetId }, location });
    await call("POST", `storage/v1/b?project=${projectId}`, { name: projectId, location });
    await call(
      "POST",
      `upload/storage/v1/b/${projectId}/o?name=rows`,
      ROWS.map((row) => JSON.stringify(row)).join("\n"),
    );
    const source = { sourceUris: [`gs://${projectId}/rows`], sourceFormat: "NEWLINE_DELIMITED_JSON" };
    const load = { ...source, ...PLAIN, destinationTable: { projectId, datasetId, tableId } };
    await call("POST", `bigquery/v2/projects/${projectId}/jobs`, { configuration: { load } });
  }

  const bqbm = cliAt(address);
  const init = ["init", "shop", "analytics.marts", "--project", "my-backups"];
  expect(await bqbm(...init)).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/1 dataset in EU, 1 dataset in US.*create +gs:\/\/my-backups-bqbm-eu/s),
    stderr: expect.stringContaining("Add --yes"),
  });
  expect(await bqbm(...init, "--yes")).toMatchObject({ code: 0, stderr: "" });
  expect(await bqbm.json("run", "--project", "my-backups")).toMatchObject({
    code: 0,
    value: { counts: { tables: 2, backedUp: 2 }, warnings: [] },
  });

  const rows = (await call("GET", `${pathOf("analytics.marts.revenue")}/data`)).rows;
  expect(rows).toHaveLength(ROWS.length);
  await call("DELETE", pathOf("analytics.marts.revenue"));
  expect(await bqbm("restore", "analytics.marts.revenue", "--yes")).toMatchObject({ code: 0 });
  expect((await call("GET", `${pathOf("analytics.marts.revenue")}/data`)).rows).toEqual(rows);

  const cwd = emptyFolder();
  const { value: variables } = await bqbm.json("config", "get");
  variables.fallback_policy.default_policy.retention_keep_daily = "14";
  writeFileSync(join(cwd, "bqbm.tfvars.json"), JSON.stringify(variables));
  expect(await bqbm("config", "set", join(cwd, "bqbm.tfvars.json"), "--yes")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('~ fallback_policy.default_policy.retention_keep_daily: "7" -> "14"'),
  });

  // The image for a Cloud Run job holds this one file.
  copyFileSync(fromRoot("dist/services/jobs.mjs"), join(cwd, "service.mjs"));
  const job = start(["service.mjs", "run", "--force", "--json"], { cwd, env: envFor(address) });
  expect(await job.exited).toBe(0);
  expect(JSON.parse(job.output.stdout).counts).toMatchObject({ backedUp: 2 });
});
