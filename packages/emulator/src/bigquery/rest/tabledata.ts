import { z } from "zod";
import type { Host } from "../../context.ts";
import { notImplemented } from "../../host/errors.ts";
import type { RestRequest } from "../../host/rest.ts";
import { validate } from "../../host/validate.ts";
import { requireTrueValues } from "../column-access.ts";
import { fieldsOf, typeOf } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { attempt } from "../formats/format.ts";
import { iterateRows, partitionRows, totals } from "../partitions.ts";
import { rowAccessDenied, seesAllRows } from "../row-access.ts";
import { readSource, type Source, splitDestination, withBufferedRows } from "../sources.ts";
import { tableName } from "../tables.ts";
import { parseRow, type Row } from "../values/rows.ts";
import { parseJson } from "../values/scalars.ts";
import { type Field, findField } from "../values/schema.ts";
import { ValueError } from "../values/value-error.ts";
import type { Warehouse } from "../warehouse.ts";
import { rowResource, type TimestampFormat, unlessEmpty } from "./resources.ts";
import { TABLE, tableResourceName } from "./tables.ts";

const insertAllSchema = z.object({
  rows: z
    .array(z.object({ json: z.unknown() }))
    .min(1)
    .max(50_000),
  skipInvalidRows: z.boolean().default(false),
  ignoreUnknownValues: z.boolean().default(false),
  templateSuffix: z.string().optional(),
});

const listSchema = z.object({
  startIndex: z.coerce.number().int().min(0).default(0),
  "formatOptions.timestampOutputFormat": z.enum(["FLOAT64", "INT64", "ISO8601_STRING"]).optional(),
});

export function serveTableData({ rest, paging }: Host, warehouse: Warehouse): void {
  rest.route("GET", `${TABLE}/data`, {
    method: "bigquery.tabledata.list",
    resource: tableResourceName,
    handle: ({ params, query, caller }) => {
      const source = readSource(warehouse, params, caller);
      const type = typeOf(source.state.definition);
      if (type !== "TABLE" && type !== "SNAPSHOT")
        throw bigQueryError("invalid", `Cannot list a table of type ${type}: ${tableName(params)}`);
      if (!seesAllRows(warehouse, source.policies, caller)) throw rowAccessDenied(source.ref);
      if (warehouse.settings.tablesWithFineGrainedDml.includes(tableResourceName({ params: source.ref })))
        throw bigQueryError("invalid", `Cannot list a table with fine-grained DML enabled: ${tableName(source.ref)}`);
      requireTrueValues({ warehouse, caller }, source);
      return { kind: "bigquery#tableDataList", ...pageOfRows(paging, source, query) };
    },
  });

  rest.route("POST", `${TABLE}/insertAll`, {
    method: "bigquery.tabledata.insertAll",
    resource: tableResourceName,
    handle: ({ params, body }) => {
      const request = validate(insertAllSchema, parseJson(new TextDecoder().decode(body)));
      if (request.templateSuffix) throw notImplemented("templateSuffix");
      const { ref, partition } = splitDestination(params);
      const { definition } = warehouse.tables.writable(ref);
      const results = request.rows.map(({ json }) => attempt(() => parseRow(fieldsOf(definition), json, request)));
      const rows = results.filter((row): row is Row => !(row instanceof ValueError));
      const stopped = rows.length < results.length && !request.skipInvalidRows;
      if (!stopped) warehouse.tables.stream(ref, partitionRows(definition, rows, warehouse.now(), partition));
      const insertErrors = results.flatMap((result, index) => {
        if (result instanceof ValueError) return [{ index, errors: [{ reason: "invalid", message: result.message }] }];
        return stopped ? [{ index, errors: [{ reason: "stopped", message: "" }] }] : [];
      });
      return { kind: "bigquery#tableDataInsertAllResponse", insertErrors: unlessEmpty(insertErrors) };
    },
  });
}

export function pageOfRows(paging: Host["paging"], source: Source, query: RestRequest["query"]): object {
  const options = validate(listSchema, query);
  const timestamps: TimestampFormat =
    options["formatOptions.timestampOutputFormat"] ??
    (query["formatOptions.useInt64Timestamp"] === "true" ? "INT64" : "FLOAT64");
  const fields = selectFields(fieldsOf(source.state.definition), query);
  const partitions = withBufferedRows(source);
  function* entries(from: string | undefined): Generator<[string, Row]> {
    let index = Number(from ?? options.startIndex);
    for (const row of iterateRows(partitions, index)) yield [String(index++), row];
  }
  const page = paging.page(
    { size: query.maxResults, token: query.pageToken, defaultSize: 10_000, maxSize: 100_000 },
    entries,
  );
  return {
    totalRows: String(totals(partitions).rows),
    pageToken: page.nextPageToken,
    rows: unlessEmpty(page.items.map((row) => rowResource(fields, row, timestamps))),
  };
}

/** Columns come in the table's order, whatever order was asked for. */
function selectFields(fields: Field[], { selectedFields }: RestRequest["query"]): Field[] {
  if (!selectedFields) return fields;
  if (selectedFields.includes(".")) throw notImplemented("nested selectedFields");
  const selected = selectedFields.split(",").map((name) => {
    const field = findField(fields, name.trim());
    if (!field) throw bigQueryError("invalid", `Field ${name} not found in the table's schema.`);
    return field;
  });
  return fields.filter((field) => selected.includes(field));
}
