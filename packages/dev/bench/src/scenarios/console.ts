import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Actions, Reads } from "@bqbm/console/api";
import { CLI, commandEnv } from "../command.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";
import { peakMegabytes } from "../usage.ts";
import { createProtectedEstate } from "./status.ts";

const schedulers = [{ name: "heart_beat", cron: "0 * * * *", payload: { projects_include_list: ["estate-0"] } }];

export const webConsole: Scenario = {
  title: "Console",
  measure: (size) =>
    Rig.use({ variables: { schedulers } }, async (rig) => {
      const { tables } = await createProtectedEstate(rig, size);
      const env = commandEnv(rig.emulator);
      const child = spawn(process.execPath, [CLI, "ui"], { env, stdio: ["ignore", "pipe", "ignore"] });
      try {
        const [line] = await once(child.stdout, "data", { signal: AbortSignal.timeout(60_000) });
        const figures = await browse(new URL(String(line)), tables.length);
        return [
          ...figures,
          { key: "console_megabytes", label: "Peak MB", value: peakMegabytes(child.pid ?? 0), target: { atMost: 400 } },
        ];
      } finally {
        child.kill();
      }
    }),
};

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function browse({ origin, hash }: URL, tables: number): Promise<Figure[]> {
  const headers = { authorization: hash.replace("#token=", "Bearer ") };
  const read = async <Name extends keyof Reads>(name: Name, query: Reads[Name][0]): Promise<Reads[Name][1]> => {
    const reply = await fetch(`${origin}/api/${name}?${new URLSearchParams(query as Record<string, string>)}`, {
      headers,
    });
    assert.equal(reply.status, 200);
    return (await reply.json()) as Reads[Name][1];
  };
  const progressMs = await timed(async () => assert.equal((await read("overview", {})).lookedAt, 0));
  const firstMs = await timed(async () => {
    while ((await read("overview", {})).lookedAt !== undefined) await sleep(100);
  });
  assert.equal((await read("overview", {})).protection?.protected, tables);

  // The last status stays while a new one is taken, or a report is made. So these are the peak.
  const act = (name: keyof Actions): Promise<unknown> =>
    fetch(`${origin}/api/${name}`, {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: "{}",
    });
  await act("refresh");
  while ((await read("overview", {})).lookedAt !== undefined) await sleep(100);
  await act("make-report");
  while ((await read("report", {})).isWorking) await sleep(100);
  assert.ok((await read("report", {})).report);

  const name = "estate-0.sales42.customer_orders_0";
  const searchMs: number[] = [];
  for (let length = 0; length <= name.length; length++) {
    const query = { search: name.slice(0, length), status: "", page: 1 + length };
    searchMs.push(await timed(async () => assert.ok((await read("tables", query)).list?.items.length)));
  }
  const table = { table: name };
  const tableMs = await timed(() =>
    Promise.all([
      read("verdict", table),
      read("policy", table),
      read("losses", table),
      read("errors", table),
      read("backups", { ...table, limit: 8 }),
    ]),
  );
  return [
    { key: "console_progress_ms", label: "Until the overview shows progress, ms", value: progressMs },
    {
      key: "console_first_seconds",
      label: `Seconds to the first overview, ${count(tables)} tables`,
      value: firstMs / 1000,
    },
    {
      key: "console_search_ms",
      label: "Slowest page of the list while a name is typed, ms",
      value: Math.max(...searchMs),
      target: { atMost: 100 },
    },
    { key: "console_table_ms", label: "All parts of a table's page, first visit, ms", value: tableMs },
  ];
}
