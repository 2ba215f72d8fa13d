import { InputError, parseTable } from "@bqbm/core";
import type { CloudSession } from "@bqbm/operations/session";
import { PROTECTION_STATUSES } from "@bqbm/recovery";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { Actions, Reads } from "../api.ts";
import type { Restores } from "./restores.ts";
import type { Runs } from "./runs.ts";
import type { StatusCache } from "./status-cache.ts";
import { backupsView, errorsView, policyView, verdictView } from "./table-views.ts";

interface Parts {
  session: CloudSession;
  status: StatusCache;
  runs: Runs;
  restores: Restores;
}

const text = z.string().max(4096);
const whole = z.coerce.number().int().min(1);
const nothing = z.strictObject({});
const ofTable = z.strictObject({ table: text });
const ofId = z.strictObject({ id: text });
const listQuery = z.strictObject({ search: text, status: z.enum(["", ...PROTECTION_STATUSES]), page: whole });
// Strict, because the command line has an option that reads a file.
const restoreForm = z.strictObject({
  source: text,
  to: text.optional(),
  asOf: text.optional(),
  from: z.enum(["snapshot", "export", "time-travel"]).optional(),
  backup: text.optional(),
  existing: z.enum(["skipExisting", "overwrite", "append"]).optional(),
  partitions: z.string().optional(),
  jobProject: text.optional(),
  newest: z.boolean().optional(),
  createDataset: z.boolean().optional(),
  withAccess: z.boolean().optional(),
  dropRowPolicies: z.boolean().optional(),
});

type Route<Table extends Record<keyof Table, [unknown, unknown]>> = <Name extends keyof Table & string>(
  name: Name,
  schema: z.ZodType<Table[Name][0]>,
  answer: (input: Table[Name][0]) => Table[Name][1] | Promise<Table[Name][1]>,
) => void;

export function addRoutes(app: FastifyInstance, { session, status, runs, restores }: Parts): void {
  const read: Route<Reads> = (name, schema, answer) =>
    app.get(`/api/${name}`, async ({ query }) => answer(checked(schema, query)));
  const act: Route<Actions> = (name, schema, answer) =>
    app.post(`/api/${name}`, async ({ body }) => (await answer(checked(schema, body))) ?? null);
  const { project } = session.cloud.connection;

  read("info", nothing, () => ({ project, now: session.now() }));
  read("overview", nothing, () => status.overview());
  read("tables", listQuery, (query) => status.tables(query));
  act("refresh", nothing, () => status.refresh());

  read("verdict", ofTable, ({ table }) => verdictView(session, parseTable(table)));
  read("policy", ofTable, ({ table }) => policyView(session, parseTable(table)));
  read("backups", ofTable.extend({ limit: whole }), ({ table, limit }) =>
    backupsView(session, parseTable(table), limit),
  );
  read("errors", ofTable, ({ table }) => errorsView(session, parseTable(table)));

  read("runs", nothing, () => runs.recent());
  read("run", ofId, ({ id }) => runs.view(id));
  act("back-up", ofTable, ({ table }) => runs.backUp(table));
  act("follow", ofId, ({ id }) => runs.followAgain(id));

  read("restores", nothing, () => restores.recent());
  read("restore", ofId, ({ id }) => restores.view(id));
  act("plan", restoreForm, (form) => restores.plan(form));
  act("plan-rest", ofId, ({ id }) => restores.planRest(id));
  act("confirm", z.strictObject({ plan: text }), ({ plan }) => restores.confirm(plan));
}

function checked<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (!result.success) throw new InputError(z.prettifyError(result.error));
  return result.data;
}
