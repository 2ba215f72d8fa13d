import { type Config, formatProblems, parseConfig, parseTable } from "@bqbm/core";
import type { Emulator, RowInput, TableInput } from "@bqbm/emulator";
import type { Repository } from "@bqbm/repository";

// Acme: a shop and a finance department, backed up into a project of their own.

const FOLDERS = [
  { id: "100", displayName: "Acme" },
  { id: "110", displayName: "Retail", parent: "folders/100" },
  { id: "120", displayName: "Finance", parent: "folders/100" },
];
const PROJECTS = { "acme-shop": "folders/110", "acme-finance": "folders/120" };
const VAULT = "acme-vault";
const BUCKET = "acme-exports";

const DAILY = { backup_cron: "0 0 0 * * *", backup_time_travel_offset_days: "0", backup_storage_project: VAULT };
const SNAPSHOT = { bq_snapshot_storage_dataset: "snapshots", bq_snapshot_expiration_days: "15" };
const exportAs = (format: string): object => ({
  gcs_snapshot_storage_location: `gs://${BUCKET}/`,
  gcs_snapshot_format: format,
});

export const VARIABLES = {
  project: "acme-backups",
  compute_region: "us-central1",
  data_region: "US",
  schedulers: [
    {
      name: "heart_beat",
      cron: "0 * * * *",
      payload: { folders_include_list: [100], tables_exclude_list: ["regex:\\.tmp_"] },
    },
  ],
  fallback_policy: {
    default_policy: { ...DAILY, backup_method: "BigQuery Snapshot", ...SNAPSHOT },
    folder_overrides: { 120: { ...DAILY, backup_method: "Both", ...SNAPSHOT, ...exportAs("PARQUET_SNAPPY") } },
  },
  additional_backup_destinations: { "acme-shop": [VAULT, `gs://${BUCKET}/`] },
};

export const OWNED_TABLE = "acme-shop.sales.customers";
const OWNERS_POLICY = {
  ...DAILY,
  backup_cron: "0 0 0 * * MON",
  backup_method: "GCS Snapshot",
  ...exportAs("CSV"),
  gcs_csv_delimiter: ",",
  gcs_csv_export_header: "true",
};

interface DemoTable {
  name: string;
  about: string;
  definition: TableInput;
  rows: RowInput[];
}

const columns = (types: Record<string, string>): { name: string; type: string }[] =>
  Object.entries(types).map(([name, type]) => ({ name, type }));
const numbered = (count: number, row: (id: number) => RowInput): RowInput[] =>
  Array.from({ length: count }, (_, index) => row(index + 1));
const day = (id: number): string => `2026-03-${10 + (id % 7)}`;
const NAMES = ["Amara Okafor", "Björn Lindqvist", "Chen Wei", "Dolores Núñez", "Emre Yıldız", "Fatima Haddad"];
const SKUS = ["anvil", "rocket-skates", "bird-seed", "giant-magnet"];

export const TABLES: DemoTable[] = [
  {
    name: "acme-shop.sales.orders",
    about: "partitioned by day, nested items",
    definition: {
      schema: {
        fields: [
          ...columns({ id: "INTEGER", customer_id: "INTEGER", placed_at: "TIMESTAMP" }),
          { name: "items", type: "RECORD", mode: "REPEATED", fields: columns({ sku: "STRING", price: "NUMERIC" }) },
        ],
      },
      timePartitioning: { type: "DAY", field: "placed_at" },
    },
    rows: numbered(240, (id) => ({
      id,
      customer_id: 1 + (id % NAMES.length),
      placed_at: `${day(id)}T${10 + (id % 12)}:30:00Z`,
      items: SKUS.slice(id % SKUS.length).map((sku) => ({ sku, price: `${sku.length * 3}.99` })),
    })),
  },
  {
    name: OWNED_TABLE,
    about: "its owner wants a weekly CSV",
    definition: { schema: { fields: columns({ id: "INTEGER", name: "STRING" }) } },
    rows: NAMES.map((name, index) => ({ id: index + 1, name })),
  },
  {
    name: "acme-shop.sales.tmp_import",
    about: "excluded by a pattern",
    definition: { schema: { fields: columns({ line: "STRING" }) } },
    rows: numbered(3, (id) => ({ line: `line ${id}` })),
  },
  {
    name: "acme-finance.books.ledger",
    about: "partitioned by day",
    definition: {
      schema: { fields: columns({ entry: "INTEGER", booked_on: "DATE", amount: "NUMERIC" }) },
      timePartitioning: { type: "DAY", field: "booked_on" },
    },
    rows: numbered(90, (entry) => ({ entry, booked_on: day(entry), amount: `${(entry * 137) % 900}.25` })),
  },
];

export function companyConfig(): Config {
  const result = parseConfig(VARIABLES);
  if (!result.ok) throw new Error(formatProblems(result.problems));
  return result.config;
}

export function createCompany({ resourceManager, bigquery, storage }: Emulator, repository: Repository): void {
  for (const folder of FOLDERS) resourceManager.createFolder(folder);
  for (const [project, folder] of Object.entries(PROJECTS)) resourceManager.placeProject(project, folder);
  for (const dataset of ["acme-shop.sales", "acme-finance.books", `${VAULT}.snapshots`])
    bigquery.createDataset(dataset);
  for (const { name, definition, rows } of TABLES) bigquery.createTable(name, definition, rows);
  storage.createBucket(BUCKET, { project: VAULT });
  const { bucket, path } = repository.policies.location(parseTable(OWNED_TABLE));
  storage.writeObject(bucket, path, JSON.stringify(OWNERS_POLICY, null, 2));
}

/** Gives the console something to do. @returns The table's name. */
export function addNewTable({ bigquery }: Emulator): string {
  const name = "acme-shop.sales.returns";
  const rows = numbered(12, (id) => ({ order_id: id * 7, returned_on: day(id) }));
  bigquery.createTable(name, { schema: { fields: columns({ order_id: "INTEGER", returned_on: "DATE" }) } }, rows);
  return name;
}
