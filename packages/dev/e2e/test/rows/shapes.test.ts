import { DAY_MS } from "@bqbm/core";
import { expect, test } from "vitest";
import { EXPORT_POLICY } from "../../src/index.ts";
import { deploy, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { scratchTables, sorted } from "../restore/restoring.ts";
import { rowsOf, SHAPES } from "../restore/tables.ts";
import { bisect, columns, diff, planRows, restoreRows } from "./rows.ts";

test("rows of every type, under any column name, are compared and put back exactly", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  const tables = ["nested", "by_month", "Größe 東京-1", "rare_types"].map((name) => {
    const { fields: tagged, ...layout } = SHAPES[name];
    const fields = tagged.map(({ policyTags: _, ...field }) => field);
    const table = `shop.sales.${name}`;
    bigquery.createTable(table, { schema: { fields }, ...layout }, rowsOf(fields, 1));
    return { table, good: bigquery.readRows(table) };
  });
  await deployment.run();
  clock.advance(1000);
  for (const { table, good } of tables) {
    bigquery.replaceRows(table, [{ id: "1" }, ...good.filter(({ id }) => id !== "1" && id !== "2")]);
    expect(await diff(deployment, { table, key: ["id"] }), table).toMatchObject({ added: 0, removed: 1, changed: 1 });
    const { outcome } = await restoreRows(deployment, "TRUE", { table, key: ["id"] });
    expect(sorted(bigquery.readRows(table)), outcome.message).toEqual(sorted(good));
  }
});

test("a missing row returns to the partition that it arrived in", async () => {
  const deployment = await deploy({ policy: EXPORT_POLICY, emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, { ...PLAIN, timePartitioning: { type: "DAY" } });
  for (const [index, row] of ROWS.entries()) bigquery.appendRows(`${ORDERS}$2024010${index + 1}`, [row]);
  await deployment.nextDay();
  clock.advance(DAY_MS);
  expect(await diff(deployment)).toMatchObject({ isSame: true, skippedPartitions: 2 });
  bigquery.deleteTable(`${ORDERS}$20240101`);
  await restoreRows(deployment, "_PARTITIONDATE = '2024-01-01'", { newest: true });
  expect(bigquery.readRows(`${ORDERS}$20240101`)).toEqual(ROWS.slice(0, 1));
  expect(scratchTables(deployment)).toEqual([]);
});

test("whoever sees masked values is refused, and a patch keeps the table's tags", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, iam } = deployment.emulator;
  bigquery.createTable(ORDERS, PLAIN, ROWS);
  await deployment.run();
  const policyTags = { names: ["projects/rules/locations/us/taxonomies/1/policyTags/2"] };
  const [id, note] = PLAIN.schema.fields;
  bigquery.patchTable(ORDERS, { schema: { fields: [id, { ...note, policyTags }] } });
  bigquery.deleteRows(ORDERS, (row) => row.id === "1");
  await restoreRows(deployment, "TRUE", { newest: true });
  const patch = bigquery.listTables("shop.sales").find((name) => name.startsWith("bqbm_before_"));
  expect(bigquery.findTable(`shop.sales.${patch}`).schema.fields[1]).toMatchObject({ policyTags });

  const ann = "user:ann@example.com";
  iam.members.set("test", ann);
  for (const project of ["shop", "vault", "host-project"])
    for (const role of ["roles/bigquery.admin", "roles/storage.admin"]) iam.grant(ann, role, project);
  iam.grant(ann, "roles/bigquerydatapolicy.maskedReader", policyTags.names[0]);
  for (const command of [
    () => bisect(deployment, "COUNT(note) > 0"),
    () => diff(deployment),
    () => planRows(deployment, "TRUE"),
  ])
    await expect(command()).rejects.toThrow(/The answer could be wrong/);
});

test("a field that is newer than the backup survives where its record was NULL, and widened numbers are equal", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  const create = (rate: string, buyer: Record<string, string>, rows: object[]) => {
    const fields = [...columns({ id: "INTEGER", rate }), { name: "buyer", type: "RECORD", fields: columns(buyer) }];
    bigquery.createTable(ORDERS, { schema: { fields } }, rows);
  };
  const row = (id: string, buyer: object | null) => ({ id, rate: "0.00001", buyer });
  create("NUMERIC", { name: "STRING" }, [row("1", null), row("2", null)]);
  await deployment.run();
  clock.advance(1000);
  bigquery.deleteTable(ORDERS);
  const damaged = [row("1", { name: "x", tier: "gold" }), row("2", { name: "x", tier: null })];
  create("FLOAT", { name: "STRING", tier: "STRING" }, damaged);
  const key = ["id"];
  expect((await diff(deployment, { key })).changedColumns).toEqual([{ column: "buyer", rows: 2 }]);
  await restoreRows(deployment, "TRUE", { key });
  const buyers = Object.fromEntries(bigquery.readRows(ORDERS).map(({ id, buyer }) => [id, buyer]));
  expect(buyers).toEqual({ 1: { name: null, tier: "gold" }, 2: null });
  expect((await planRows(deployment, "TRUE", { key })).tables).toMatchObject([{ reason: "unchanged" }]);
});
