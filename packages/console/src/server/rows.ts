// The plans of `bqbm diff` and `bqbm bisect`, which change nothing but are billed.
import { formatName, isOneTable, parseProject, parseTable } from "@bqbm/core";
import { datasetsPointOf, diffRequestOf, diffScopeOf } from "@bqbm/operations/input/diff-options";
import { bisectLines, bisectPlanLines } from "@bqbm/operations/reports/bisect";
import { DIFF_QUESTION, datasetsDiffLines, diffLines, diffPlanLines } from "@bqbm/operations/reports/diff";
import { diffDatasets, planBisect, planDiff, type RestoreContext, runBisect, runDiff } from "@bqbm/recovery";
import type { Actions } from "../api.ts";
import type { Offer } from "./plans.ts";

export async function offerDiff(
  context: RestoreContext,
  { source, ...options }: Actions["plan-diff"][0],
): Promise<Offer> {
  const scope = diffScopeOf(source, options);
  const asking = { verb: "compare", question: DIFF_QUESTION };
  if (!isOneTable(scope)) {
    const point = datasetsPointOf(options, context.now());
    return {
      ...asking,
      notes: [`Compare what is in ${formatName(scope)} with its backups. No rows are read.`],
      carryOut: async () => ({ lines: datasetsDiffLines(await diffDatasets(context, scope, point)) }),
    };
  }
  const plan = await planDiff(context, diffRequestOf(scope, options, context.now()));
  return {
    ...asking,
    notes: diffPlanLines(plan),
    carryOut: async (_, signal) => ({ lines: diffLines(await runDiff(context, plan, signal)) }),
  };
}

export async function offerBisect(
  context: RestoreContext,
  { source, ...options }: Actions["plan-bisect"][0],
): Promise<Offer> {
  const jobProject = options.jobProject === undefined ? undefined : parseProject(options.jobProject);
  const request = { ...options, table: parseTable(source), jobProject };
  const plan = await planBisect(context, request);
  const host = context.cloud.connection.project;
  return {
    verb: "search",
    question: "Search?",
    notes: bisectPlanLines(plan),
    carryOut: async (_, signal) => ({ lines: bisectLines(await runBisect(context, plan, { signal }), host, request) }),
  };
}
