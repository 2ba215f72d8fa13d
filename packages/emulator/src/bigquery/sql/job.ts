import { hash, randomUUID } from "node:crypto";
import { z } from "zod";
import { DAY_MS } from "../../host/clock.ts";
import { notImplemented } from "../../host/errors.ts";
import { validate } from "../../host/validate.ts";
import { layoutShape, parseDefinition, type TableRef } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { type JobContext, type JobKind, tableRefSchema, type Work } from "../jobs/kind.ts";
import { writeRows, writeShape } from "../jobs/load.ts";
import { authorizeWrite } from "../jobs/permissions.ts";
import { requireUsableKey } from "../keys.ts";
import { partitionRows } from "../partitions.ts";
import { callerEmail } from "../row-access.ts";
import { splitDestination } from "../sources.ts";
import type { Row } from "../values/rows.ts";
import type { Field } from "../values/schema.ts";
import { Binder, type Defaults, resolveName } from "./binder.ts";
import { type Statement, startDml, startDrop } from "./changes.ts";
import type { Session } from "./engine.ts";
import { engineParameters, parametersSchema } from "./parameters.ts";
import { Syntax } from "./syntax.ts";

const RESULT_LIFE_MS = DAY_MS;
const UNSUPPORTED = ["connectionProperties", "createSession", "userDefinedFunctionResources"];

const configurationSchema = z.looseObject({
  ...layoutShape,
  query: z
    .string()
    .min(1)
    .max(1024 * 1024),
  useLegacySql: z.boolean().default(true),
  defaultDataset: z.object({ projectId: z.string().optional(), datasetId: z.string() }).optional(),
  maximumBytesBilled: z.coerce.number().optional(),
  queryParameters: parametersSchema,
  tableDefinitions: z.record(z.string(), z.unknown()).default({}),
  destinationTable: tableRefSchema.optional(),
  ...writeShape,
  writeDisposition: writeShape.writeDisposition.unwrap().default("WRITE_EMPTY"),
});

type Query = z.output<typeof configurationSchema>;

type Start = (statement: Statement, query: Query) => Work | Promise<Work>;

/** By the engine's name for the statement's class. */
const STATEMENTS: Record<string, Start> = {
  astQueryStatementNode: startSelect,
  astInsertStatementNode: (statement) => startDml(statement, "INSERT"),
  astUpdateStatementNode: (statement) => startDml(statement, "UPDATE"),
  astDeleteStatementNode: (statement) => startDml(statement, "DELETE"),
  astMergeStatementNode: (statement) => startDml(statement, "MERGE"),
  astDropStatementNode: startDrop,
  astDropSnapshotTableStatementNode: startDrop,
};

export const queryJob: JobKind = (input) => {
  const query = validate(configurationSchema, input);
  if (query.useLegacySql && !/^\s*#standardSQL/i.test(query.query)) {
    throw notImplemented(`legacy SQL, which is the API's default. Send "useLegacySql": false`);
  }
  const unsupported = UNSUPPORTED.find((key) => query[key]);
  if (unsupported) throw notImplemented(`${unsupported} in a query`);
  const parameters = engineParameters(query.queryParameters);
  const temporary = new Map(Object.entries(query.tableDefinitions));
  const defaultsIn = (projectId: string): Defaults => ({
    projectId: query.defaultDataset?.projectId ?? projectId,
    datasetId: query.defaultDataset?.datasetId,
    temporary,
  });
  const parse = async ({
    sql,
  }: Pick<JobContext, "sql">): Promise<{ session: Session; syntax: Syntax; start: Start }> => {
    const session = await sql.session();
    const syntax = await Syntax.parse(session, query.query);
    const start = STATEMENTS[syntax.kind];
    if (!start) throw notImplemented(`${syntax.kind.replace(/^ast|StatementNode$/g, "")} statements`);
    if (query.destinationTable && start !== startSelect) {
      throw bigQueryError("invalid", "Cannot set destination table in jobs with DML or DDL statements.");
    }
    return { session, syntax, start };
  };
  return {
    findAnchor: async (context) => {
      // A region's INFORMATION_SCHEMA is in no dataset, nor is a temporary table.
      const name = (await parse(context)).syntax.tableNames.find(
        (each) => !temporary.has(each) && !/(^|\.)region-[\w-]+\.INFORMATION_SCHEMA\./.test(each),
      );
      return query.destinationTable ?? (name ? resolveName(name, defaultsIn(context.projectId)) : undefined);
    },
    start: async (context) => {
      const { session, syntax, start } = await parse(context);
      const binder = new Binder(context, session, parameters);
      const work = await start({ context, session, syntax, binder, defaults: defaultsIn(context.projectId) }, query);
      return metered(work, binder, query);
    },
  };
};

function metered(work: Work, { evaluation }: Binder, { maximumBytesBilled }: Query): Work {
  const cost = evaluation.cost();
  const finish = (): object => {
    if (!maximumBytesBilled || Number(cost.totalBytesBilled) <= maximumBytesBilled)
      return { ...work.finish(), ...cost };
    throw bigQueryError(
      "bytesBilledLimitExceeded",
      `Query exceeded limit for bytes billed: ${maximumBytesBilled}. ${cost.totalBytesBilled} or higher required.`,
    );
  };
  return { ...work, estimate: { ...work.estimate, ...cost, totalBytesBilled: "0" }, finish };
}

async function startSelect({ context, syntax, binder, defaults }: Statement, query: Query): Promise<Work> {
  if (query.destinationTable) {
    authorizeWrite(context, query.destinationTable);
    requireUsableKey(context, query.destinationTable.projectId, query.destinationEncryptionConfiguration);
  }
  const sql = await binder.bind(syntax, defaults);
  const { fields, rows } = context.isDryRun
    ? { fields: await binder.evaluation.analyze(sql), rows: [] }
    : await binder.evaluation.select(sql);
  if (new Set(fields.map(({ name }) => name.toLowerCase())).size < fields.length) {
    throw bigQueryError("invalidQuery", "Duplicate column names in the result are not supported.");
  }
  const statistics = { statementType: "SELECT", referencedTables: [...binder.referencedTables.values()] };
  return {
    estimate: { ...statistics, schema: { fields } },
    finish: () => {
      if (query.destinationTable) {
        const options = { ...query, ignoreUnknownValues: false };
        writeRows(context.warehouse, options, splitDestination(query.destinationTable), { fields, rows });
      } else {
        context.amend({ destinationTable: keepResult(context, fields, rows) });
      }
      return statistics;
    },
  };
}

/** As in BigQuery, a result without a destination is a table for a day, in a hidden dataset of the caller's own. */
function keepResult({ warehouse, projectId, location, caller }: JobContext, fields: Field[], rows: Row[]): TableRef {
  const { datasets, tables, now } = warehouse;
  const userByEmail = callerEmail(warehouse, caller);
  const datasetId = `_${hash("sha1", `${userByEmail} ${location}`)}`;
  const ref = { projectId, datasetId, tableId: `anon${randomUUID().replaceAll("-", "_")}` };
  if (!datasets.find(ref)) datasets.create(ref, { location, access: [{ role: "OWNER", userByEmail }] });
  const definition = parseDefinition({ schema: { fields }, expirationTime: now() + RESULT_LIFE_MS });
  tables.create(ref, definition, { partitions: partitionRows(definition, rows, now()) });
  return ref;
}
