import { expect, test } from "vitest";
import { ref, SALES, schema, warehouse } from "./bigquery.ts";
import { PROJECT } from "./platform.ts";

const INT = { typeKind: "INT64" };
const OWNER = { role: "OWNER", specialGroup: "projectOwners" };

async function shop() {
  const rig = await warehouse();
  const { bigquery, api, client } = rig;
  bigquery.createTable(ref("orders"), { schema: schema("a:INT64 b:INT64") }, [{ a: 5, b: 2 }]);
  return {
    ...rig,
    view: (tableId, query, kind = "view") =>
      api("POST", "/datasets/sales/tables", { tableReference: { tableId }, [kind]: { query, useLegacySql: false } }),
    routine: (routineId, definitionBody, routineType = "SCALAR_FUNCTION") =>
      api("POST", "/datasets/sales/routines", {
        routineReference: { routineId },
        routineType,
        definitionBody,
        arguments: ["a", "b"].map((name) => ({ name, dataType: INT })),
      }),
    select: async (query) => (await client.query({ query, location: "EU" }))[0],
  };
}

test("views and functions are checked when they are created, and can be queried", async () => {
  const { view, routine, select, api, bigquery, clock } = await shop();
  expect((await view("v", "SELECT * FROM sales.missing")).status).toBe(404);
  expect((await view("v", "SELECT sales.minus(a, b) AS c FROM sales.orders")).status).toBe(400);
  expect((await routine("minus", "a - c")).status).toBe(400);
  expect((await routine("minus", "a - b -- as it says")).status).toBe(200);
  expect((await routine("twice", "2 * sales.minus(a, b)")).status).toBe(400);
  expect((await routine("twice", `2 * \`${SALES}.minus\`(a, b)`)).status).toBe(200);
  const between = "SELECT o.a AS n FROM sales.orders o WHERE o.a BETWEEN 1 AND 9";
  expect((await routine("some", between, "TABLE_VALUED_FUNCTION")).status).toBe(200);
  await view("v", "SELECT sales.twice(b, a) AS c, n FROM sales.orders, sales.some(1, (9)) AS s");
  expect(bigquery.findTable(ref("v")).schema.fields).toMatchObject([{ name: "c" }, { name: "n" }]);
  expect(await select("SELECT * FROM sales.v")).toEqual([{ c: -6, n: 5 }]);
  expect((await api("GET", "/datasets/sales/routines")).json.routines[0]).not.toHaveProperty("definitionBody");

  await view("m", "SELECT SUM(a) AS a FROM sales.orders", "materializedView");
  expect(await select("SELECT * FROM sales.m")).toEqual([{ a: 5 }]);
  clock.advance(1);
  bigquery.deleteTable(ref("orders"));
  bigquery.createTable(ref("orders"), { schema: schema("a:INT64") });
  await expect(select("SELECT * FROM sales.m")).rejects.toThrow("deleted and recreated");
});

test("access lists: conditions, members who have left, and authorizations that lapse", async () => {
  const { emulator, api, bigquery } = await shop();
  const grant = async (entry, version = "?accessPolicyVersion=3") =>
    (await api("PATCH", `/datasets/sales${version}`, { access: [OWNER, entry] })).status;
  const conditional = { role: "READER", userByEmail: "a@example.com", condition: { expression: "true" } };
  emulator.iam.deletedMembers.add("user:gone@example.com");
  expect(await grant({ role: "READER", userByEmail: "gone@example.com" })).toBe(400);
  expect(await grant({ view: ref("v") })).toBe(400);
  expect(await grant(conditional, "")).toBe(400);
  expect(await grant(conditional)).toBe(200);
  expect((await api("GET", "/datasets/sales")).json.access[1].role).toMatch(/^READER_withcond_/);

  bigquery.createTable(ref("v"), { view: { query: "SELECT 1 AS one", useLegacySql: false } });
  expect(await grant({ view: ref("v") })).toBe(200);
  bigquery.patchTable(ref("v"), { description: "changed" });
  expect(bigquery.findDataset(SALES).access).toEqual([OWNER]);
});

test("tables and routines have policies of their own, which go with them; models are listed", async () => {
  const { api, bigquery } = await shop();
  bigquery.createRoutine(`${SALES}.p`, { routineType: "PROCEDURE", definitionBody: "SELECT 1" });
  bigquery.createModel(`${SALES}.churn`);
  const bindings = [{ role: "roles/bigquery.dataViewer", members: ["user:a@example.com"] }];
  for (const path of ["/datasets/sales/tables/orders", "/datasets/sales/routines/p"]) {
    const { etag } = (await api("POST", `${path}:getIamPolicy`)).json;
    expect((await api("POST", `${path}:setIamPolicy`, { policy: { etag, bindings } })).status).toBe(200);
    expect((await api("POST", `${path}:setIamPolicy`, { policy: { etag } })).status).toBe(409);
    expect((await api("POST", `${path}:getIamPolicy`)).json.bindings).toEqual(bindings);
  }
  bigquery.deleteTable(ref("orders"));
  bigquery.createTable(ref("orders"));
  expect(bigquery.findTable(ref("orders")).bindings).toEqual([]);
  expect((await api("GET", "/datasets/sales/models")).json.models).toMatchObject([
    { modelReference: { projectId: PROJECT, modelId: "churn" } },
  ]);
});
