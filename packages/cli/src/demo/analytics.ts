// A project as dbt leaves it: views on views across datasets, a function, an authorized view and an external table.
import type { DatasetDefinitions } from "@bqbm/core";
import type { Emulator } from "@bqbm/emulator";
import { type BigQueryRest, queryRows, readDefinitions } from "@bqbm/gcp";

export const ANALYTICS_DATASETS = ["raw", "staging", "marts"];

const OWNERS = { role: "OWNER", groupByEmail: "data-team@example.com" };
const INT64 = { typeKind: "INT64" };
const integers = (...names: string[]): { fields: { name: string; type: string }[] } => ({
  fields: names.map((name) => ({ name, type: "INTEGER" })),
});

export function createAnalytics({ bigquery, storage, iam }: Emulator, project: string): void {
  const view = (name: string, query: string): void =>
    bigquery.createTable(`${project}.${name}`, { view: { query, useLegacySql: false }, labels: { by: "dbt" } });
  const authorized = { view: { projectId: project, datasetId: "marts", tableId: "revenue" } };
  const condition = { title: "Until the audit ends", expression: 'request.time < timestamp("2099-01-01T00:00:00Z")' };
  bigquery.createDataset(`${project}.raw`, { access: [OWNERS], storageBillingModel: "PHYSICAL" });
  bigquery.createDataset(`${project}.staging`, { access: [OWNERS, authorized], maxTimeTravelHours: "48" });
  bigquery.createDataset(`${project}.marts`, {
    description: "What the dashboards read",
    labels: { tier: "gold" },
    defaultCollation: "und:ci",
    access: [
      OWNERS,
      { role: "READER", groupByEmail: "analysts@example.com" },
      { role: "roles/bigquery.dataViewer", userByEmail: "auditor@example.com", condition },
    ],
  });

  const orders = [1, 2, 3, 4].map((id) => ({ id, country: id % 2, cents: id * 1000 }));
  bigquery.createTable(`${project}.raw.orders`, { schema: integers("id", "country", "cents") }, orders);
  storage.createBucket(`${project}-files`, { project });
  storage.writeObject(`${project}-files`, "vat.json", '{"country":0,"percent":19}\n{"country":1,"percent":21}\n');
  bigquery.createTable(`${project}.raw.vat`, {
    schema: integers("country", "percent"),
    externalDataConfiguration: {
      sourceFormat: "NEWLINE_DELIMITED_JSON",
      sourceUris: [`gs://${project}-files/vat.json`],
    },
  });
  bigquery.createRoutine(`${project}.staging.gross`, {
    routineType: "SCALAR_FUNCTION",
    arguments: ["cents", "percent"].map((name) => ({ name, dataType: INT64 })),
    definitionBody: "DIV(cents * (100 + percent), 100)",
  });
  view(
    "staging.orders",
    `SELECT country, staging.gross(cents, percent) AS gross FROM \`${project}\`.\`raw\`.\`orders\` JOIN raw.vat USING (country)`,
  );
  view("marts.revenue", `SELECT country, SUM(gross) AS gross FROM \`${project}.staging.orders\` GROUP BY country`);
  view("marts.board", "SELECT SUM(gross) AS gross FROM marts.revenue");
  iam.grant("user:board@example.com", "roles/bigquery.dataViewer", `${project}.marts.board`);
}

export interface Picture {
  definitions: Record<string, Omit<DatasetDefinitions, "unread"> | undefined>;
  rows: Record<string, string[]>;
}

/** All that BigQuery says of the project, with its own id as PROJECT. A view's columns show in its rows. */
export async function pictureOf(rest: BigQueryRest, project: string): Promise<Picture> {
  const picture: Picture = { definitions: {}, rows: {} };
  for (const dataset of ANALYTICS_DATASETS) {
    const found = await readDefinitions(rest, { project, dataset });
    for (const { name, type, resource } of found?.views ?? []) {
      if (type === "VIEW") delete resource.schema;
      const sql = `SELECT * FROM \`${project}.${dataset}.${name}\``;
      const rows = await queryRows(rest, { project, location: found?.location ?? "", sql, parameters: {}, labels: {} });
      picture.rows[`${dataset}.${name}`] = rows.map(String).sort();
    }
    const neutral = JSON.parse(
      JSON.stringify(found ?? null).replace(new RegExp(`(?<=["\`])${project}(?=["\`.])`, "g"), "PROJECT"),
    );
    neutral?.access.sort((a: object, b: object) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
    picture.definitions[dataset] = neutral;
  }
  return picture;
}
