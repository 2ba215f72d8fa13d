import assert from "node:assert/strict";
import { DAY_MS } from "@bqbm/core";
import { Deployment, SNAPSHOT_POLICY } from "@bqbm/e2e";
import { meterCommand } from "../command.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const TABLE = "shop.sales.orders";
const BACKUPS = 365;
const FIRST_BAD = 200;
const ROWS = { quick: 100, normal: 1000, full: 4000 };

const fields = ["id", "total"].map((name) => ({ name, type: "INTEGER" }));

export const rows: Scenario = {
  title: "Finding and repairing ten damaged rows",
  async measure(size): Promise<Figure[]> {
    const policy = { ...SNAPSHOT_POLICY, bq_snapshot_expiration_days: "400" };
    const deployment = await Deployment.start({ policy, emulator: { pageSize: undefined } });
    try {
      return await measure(deployment, ROWS[size]);
    } finally {
      await deployment.close();
    }
  },
};

async function measure(deployment: Deployment, size: number): Promise<Figure[]> {
  const { emulator } = deployment;
  const { bigquery, clock } = emulator;
  const orders = (zeroed: number): { id: number; total: number }[] =>
    Array.from({ length: size }, (_, id) => ({ id, total: id < zeroed ? 0 : 5 }));
  bigquery.createTable(TABLE, { schema: { fields } }, orders(0));
  for (let day = 0; day < BACKUPS; day++) {
    clock.advance(DAY_MS);
    bigquery.replaceRows(TABLE, orders(day < FIRST_BAD ? 0 : 10));
    await deployment.run();
  }
  const backups = await deployment.backups(TABLE);
  assert.equal(backups.length, BACKUPS);

  const run = async (
    ...args: string[]
  ): Promise<{ value: Record<string, never>; seconds: number; bytes: number[] }> => {
    const before = bigquery.listJobs().length;
    const { stdout, seconds } = await meterCommand(emulator, [...args, "--yes", "--json"], {
      exitCode: args[0] === "diff" ? 1 : 0,
    });
    const queries = bigquery
      .listJobs()
      .slice(before)
      .filter(({ kind }) => kind === "query");
    const bytes = queries.map(({ statistics }) =>
      Number((statistics as { totalBytesProcessed: string }).totalBytesProcessed),
    );
    return { value: JSON.parse(stdout), seconds, bytes };
  };
  const good = backups[FIRST_BAD - 1]?.id ?? "";
  const bisect = await run("bisect", TABLE, "--good", "COUNTIF(total = 0) = 0");
  assert.deepEqual(
    [bisect.value.goodAt, bisect.value.badAt],
    backups.slice(FIRST_BAD - 1, FIRST_BAD + 1).map(({ instant }) => instant),
  );
  const diff = await run("diff", TABLE, "--backup", good, "--key", "id");
  assert.deepEqual([diff.value.changed, diff.value.compared], [10, { before: size, after: size }]);
  const restore = await run("restore", TABLE, "--backup", good, "--where", "id < 10", "--key", "id");
  assert.equal(bigquery.readRows(TABLE).filter(({ total }) => total === "5").length, size);
  const bothSides = 2 * (bigquery.findTable(TABLE)?.bytes ?? 0);
  return [
    {
      key: "bisect_queries",
      label: `\`bisect\` over ${BACKUPS} backups: queries`,
      value: bisect.bytes.length,
      target: { atMost: 11 },
    },
    { key: "bisect_s", label: "Seconds", value: bisect.seconds },
    {
      key: "diff_queries",
      label: `A keyed \`diff\` of ${count(size)} rows: queries`,
      value: diff.bytes.length,
      target: { atMost: 1 },
    },
    {
      key: "diff_reads",
      label: "Bytes read, over the size of both sides",
      value: diff.bytes.reduce((a, b) => a + b, 0) / bothSides,
      target: { atMost: 1 },
    },
    { key: "diff_s", label: "Seconds", value: diff.seconds },
    { key: "row_restore_queries", label: "`restore --where`, planning included: queries", value: restore.bytes.length },
    { key: "row_restore_s", label: "Seconds", value: restore.seconds },
  ];
}
