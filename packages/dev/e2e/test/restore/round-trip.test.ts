import { DAY_MS, EXPORT_FORMATS, formatName } from "@bqbm/core";
import { expect, test } from "vitest";
import { EXPORT_POLICY, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, ORDERS } from "../deploy.ts";
import { restore, restoreJobs, scratchTables, sorted } from "./restoring.ts";
import { rowsOf, SHAPES } from "./tables.ts";

const SEED = Number(process.env.BQBM_SEED ?? 1);

const exportAs = (format: string, more = {}) => ({
  ...EXPORT_POLICY,
  gcs_snapshot_format: format,
  gcs_avro_use_logical_types: format.startsWith("AVRO") ? "true" : undefined,
  ...(format.startsWith("CSV") && { gcs_csv_delimiter: ",", gcs_csv_export_header: "true" }),
  ...more,
});

/** By dataset. Compression does not meet layout, so a compressed format gets only the shapes with all types. */
const POLICIES = {
  snapshot: SNAPSHOT_POLICY,
  ...Object.fromEntries(EXPORT_FORMATS.map((format) => [format, exportAs(format)])),
  incremental: exportAs("AVRO", { gcs_incremental: "true" }),
  CSV_GZIP: exportAs("CSV_GZIP", { gcs_csv_delimiter: "|", gcs_csv_export_header: "false" }),
  AVRO_DEFLATE: exportAs("AVRO_DEFLATE", { gcs_avro_use_logical_types: "false" }),
};
function shapesOf(dataset: string, isKind: boolean) {
  if (isKind && dataset !== "snapshot") return dataset.includes("_") ? [] : ["plain", "no rows", "rare_types"];
  if (dataset === "incremental") return ["no rows", "by_day", "by_range", "by_arrival"];
  return dataset.includes("_") ? ["plain", "nested"] : Object.keys(SHAPES);
}

const KIND = {
  ...{ snapshotKeepsMetadata: true, timeTravelSnapshotKeepsPartitioning: true, emptyExtractWritesFile: true },
  ...{
    csvKeepsMicroseconds: true,
    csvKeepsEmptyStrings: true,
    parquetKeepsDoubles: true,
    extractsIntervalAndRange: true,
  },
};

/** The backups that must fail, and say why. */
function refusalOf(dataset: string, shape: string, isKind: boolean) {
  if (dataset.startsWith("CSV") && shape === "nested") return /nested or repeated/;
  if (dataset === "AVRO" && shape.includes("東京")) return /not valid in Avro/;
  const holdsRare = dataset === "snapshot" || (isKind && ["CSV", "JSON"].includes(dataset));
  return shape === "rare_types" && !holdsRare ? /RANGE|INTERVAL/ : undefined;
}

/** Applies to the rows the changes that the plan announced, and no others. */
function asAnnounced(fields, row, said: string) {
  const change = (value, field) => {
    if (value === null) return null;
    if (Array.isArray(value)) return value.map((item) => change(item, field));
    if (field.fields) return asAnnounced(field.fields, value, said);
    if (!said.includes(field.name)) return value;
    if (said.includes("empty string") && value === "") return null;
    if (said.includes("milliseconds") && field.type === "TIMESTAMP") return new Date(value).toISOString();
    return said.includes("32 bits") && field.type === "FLOAT" ? String(Math.fround(Number(value))) : value;
  };
  return Object.fromEntries(fields.map((field) => [field.name, change(row[field.name], field)]));
}

test.each([false, true])("every table comes back equal, or as the plan says (kind BigQuery: %s)", async (isKind) => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery } = deployment.emulator;
  deployment.allowGuardedTables("taxonomies/1");
  Object.assign(bigquery.settings, { rowsPerFile: 4, quirks: isKind ? KIND : {} });
  const stateOf = (name: string) => {
    const { createdAt, modifiedAt, bytes, ...table } = bigquery.findTable(name) ?? {};
    const partitions = bigquery.listPartitions(name).map(({ id, rows }) => [id, rows]);
    return { table, partitions, rows: bigquery.readRows(name) };
  };

  const cases = Object.entries(POLICIES).flatMap(([dataset, policy], seed) => {
    bigquery.createDataset(`shop.${dataset}`);
    return shapesOf(dataset, isKind).map((shape) => {
      const name = `shop.${dataset}.${shape}`;
      const { fields, ...layout } = SHAPES[shape];
      const rows = shape === "no rows" ? [] : rowsOf(fields, SEED * 100 + seed);
      bigquery.createTable(
        name,
        { schema: { fields }, description: "Größe", friendlyName: shape, labels: { team: "a" }, ...layout },
        rows,
      );
      if (shape === "by_arrival") bigquery.appendRows(`${name}$20200101`, rows.slice(0, 3));
      deployment.uploadPolicy(name, policy);
      return { name, shape, fields, refusal: refusalOf(dataset, shape, isKind), before: stateOf(name) };
    });
  });
  await deployment.run();
  for (const { name } of cases) bigquery.deleteTable(name);
  // Time travel would be preferred to a format that changes values.
  deployment.emulator.clock.advance(8 * DAY_MS);

  const { plan, status } = await restore(deployment, "shop");
  expect(status.tables.flatMap(({ message }) => message ?? [])).toEqual([]);
  for (const { name, fields, refusal, before } of cases) {
    const planned = plan.tables.find(({ source }) => formatName(source) === name);
    if (refusal) {
      expect([planned, (await deployment.state(name)).export?.failure?.message], name).toEqual([
        undefined,
        expect.stringMatching(refusal),
      ]);
      continue;
    }
    const said = planned?.warnings.join("\n") ?? "";
    const after = stateOf(name);
    const comparable = ({ rows }) => sorted(rows.map((row) => asAnnounced(fields, row, isKind ? "" : said)));
    expect(comparable(after), name).toEqual(comparable(before));
    expect(after.table, name).toEqual(before.table);
    expect(after.partitions, name).toEqual(before.partitions);
  }
  expect(Object.keys(POLICIES).flatMap((dataset) => scratchTables(deployment, `shop.${dataset}`))).toEqual([]);

  const queried = new Set(
    restoreJobs(deployment).flatMap(
      ({ configuration }) => /`shop\.(\w+)\./.exec(String(configuration.query?.query))?.[1] ?? [],
    ),
  );
  expect([queried.has("CSV"), queried.has("JSON"), queried.has("AVRO"), queried.has("snapshot")]).toEqual([
    false,
    false,
    true,
    !isKind,
  ]);
});

test.each([
  ["export", "DATE", { timePartitioning: { type: "DAY", field: "k" } }],
  ["snapshot", "INTEGER", { rangePartitioning: { field: "k", range: { start: "-10", end: "8100", interval: "2" } } }],
] as const)("more partitions than one job may write come back from the %s", async (from, type, layout) => {
  const deployment = await deploy({ policy: from === "export" ? EXPORT_POLICY : SNAPSHOT_POLICY });
  const { bigquery } = deployment.emulator;
  const keyOf = (n: number) => (type === "DATE" ? new Date(n * DAY_MS).toISOString().slice(0, 10) : String(2 * n - 13));
  const rows = [{ k: null }, ...Array.from({ length: 4060 }, (_, n) => ({ k: keyOf(n) }))];
  bigquery.createTable(ORDERS, { schema: { fields: [{ name: "k", type }] }, ...layout }, rows);
  await deployment.run();
  const { outcome } = await restore(deployment, ORDERS, { to: "shop.sales.back" });
  expect([outcome?.message, sorted(bigquery.readRows("shop.sales.back"))]).toEqual([undefined, sorted(rows)]);
  expect(bigquery.findTable("shop.sales.back")).toMatchObject(layout);
});
