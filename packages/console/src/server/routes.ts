import { InputError, parseTable } from "@bqbm/core";
import type { CloudSession } from "@bqbm/operations/session";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import type { Actions, PlanView, Reads } from "../api.ts";
import { bisectForm, diffForm, eraseForm, reportForm, restoreForm, text } from "./forms.ts";
import { offerAccept, offerErase, offerHoldChange, offerSync } from "./keeping.ts";
import type { Offer, Plans } from "./plans.ts";
import { LastReport } from "./report.ts";
import { RestoreViews } from "./restore-views.ts";
import type { Restores } from "./restores.ts";
import { offerBisect, offerDiff } from "./rows.ts";
import type { Runs } from "./runs.ts";
import type { StatusCache } from "./status-cache.ts";
import { backupsView, errorsView, lossMarks, policyView, verdictView } from "./table-views.ts";

interface Parts {
  session: CloudSession;
  status: StatusCache;
  runs: Runs;
  restores: Restores;
  plans: Plans;
}

const whole = z.coerce.number().int().min(1);
const nothing = z.strictObject({});
const ofTable = z.strictObject({ table: text });
const ofId = z.strictObject({ id: text });
const ofBackup = ofTable.extend({ backup: text });
// A page number comes from the address, where people edit it.
const listQuery = z.strictObject({ search: text, page: whole.catch(1) });

type Route<Table extends Record<keyof Table, [unknown, unknown]>> = <Name extends keyof Table & string>(
  name: Name,
  schema: z.ZodType<Table[Name][0]>,
  answer: (input: Table[Name][0]) => Table[Name][1] | Promise<Table[Name][1]>,
) => void;

export function addRoutes(app: FastifyInstance, { session, status, runs, restores, plans }: Parts): void {
  const read: Route<Reads> = (name, schema, answer) =>
    app.get(`/api/${name}`, async ({ query }) => answer(checked(schema, query)));
  const act: Route<Actions> = (name, schema, answer) =>
    app.post(`/api/${name}`, async ({ body }) => (await answer(checked(schema, body))) ?? null);
  const show = async (offer: Promise<Offer>): Promise<PlanView> => plans.show(await offer);
  const changingStatus = async (offered: Promise<Offer>): Promise<Offer> => {
    const offer = await offered;
    return { ...offer, carryOut: (...answer) => offer.carryOut(...answer).finally(() => status.outdate()) };
  };
  const journals = new RestoreViews(session, (id) => restores.stateOf(id));
  const report = new LastReport(session);
  app.addHook("onClose", async () => report.close());
  const { project } = session.cloud.connection;

  read("info", nothing, () => ({ project, now: session.now() }));
  read("overview", nothing, () => status.overview());
  read("tables", listQuery.extend({ status: text }), (query) => status.tables(query));
  act("refresh", nothing, () => status.refresh());

  read("verdict", ofTable, ({ table }) => verdictView(session, parseTable(table)));
  read("losses", ofTable, ({ table }) => lossMarks(session, parseTable(table)));
  read("policy", ofTable, ({ table }) => policyView(session, parseTable(table)));
  read("backups", ofTable.extend({ limit: whole }), ({ table, limit }) =>
    backupsView(session, parseTable(table), limit),
  );
  read("errors", ofTable, ({ table }) => errorsView(session, parseTable(table)));

  read("runs", nothing, () => runs.recent());
  read("run", ofId, ({ id }) => runs.view(id));
  read("run-tables", ofId, ({ id }) => runs.tablesOf(id));
  act("back-up", ofTable, ({ table }) => runs.backUp(table));
  act("follow", ofId, ({ id }) => runs.followAgain(id));

  read("restores", listQuery, (query) => journals.list(query));
  read("restore", ofId, ({ id }) => journals.view(id));
  read("restore-plan", ofId, ({ id }) => journals.plan(id));

  read("report", nothing, () => report.view());
  act("make-report", reportForm, (form) => report.make(form));

  act("plan", restoreForm, (form) => show(restores.plan(form)));
  act("plan-run", z.strictObject({ scheduler: text.optional() }), (request) => show(runs.plan(request)));
  act("plan-rest", ofId, ({ id }) => show(restores.planRest(id)));
  act("plan-undo", ofId, ({ id }) => show(restores.planUndo(id)));
  act("plan-accept", z.strictObject({ scope: text }), ({ scope }) => show(changingStatus(offerAccept(session, scope))));
  act("plan-erase", eraseForm, (form) => show(changingStatus(offerErase(session, form))));
  act("plan-sync", nothing, () => show(changingStatus(offerSync(session))));
  act("plan-hold", ofBackup, (backup) => show(offerHoldChange(session, "hold", backup)));
  act("plan-release", ofBackup, (backup) => show(offerHoldChange(session, "release", backup)));
  act("plan-diff", diffForm, (form) => show(offerDiff(session, form)));
  act("plan-bisect", bisectForm, (form) => show(offerBisect(session, form)));
  read("plan", ofId, ({ id }) => plans.view(id));
  act("confirm", z.strictObject({ plan: text, reason: text.optional() }), ({ plan, reason }) =>
    plans.confirm(plan, reason),
  );
}

function checked<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (!result.success)
    throw new InputError(result.error.issues.map(({ path, message }) => [...path, message].join(": ")).join("\n"));
  return result.data;
}
