import {
  type Coverage,
  compileScope,
  coverageOf,
  type Failure,
  formatGcsUri,
  formatName,
  isDue,
  type Layer,
  layerOfEachField,
  type Method,
  type MethodState,
  methodState,
  methodsOf,
  type Policy,
  type PolicyFields,
  type Problem,
  type TableRef,
} from "@bqbm/core";
import { fromTableReference, unlessStatus } from "@bqbm/gcp";
import { historyOf, listDefinitions } from "@bqbm/recovery";
import {
  type EffectivePolicy,
  readTableFiles,
  type TableFiles,
  type TablePolicy,
  withPolicies,
} from "@bqbm/repository";
import { meantTable } from "./runs/named-tables.ts";
import type { Session } from "./session.ts";

export interface MethodExplanation {
  method: Method;
  lastBackupAt: string | null;
  /** The run of that time found the table unchanged, so an older backup stands for it. */
  isUnchanged: boolean;
  lastBackupUri: string | null;
  /** The newest since the last backup. */
  failure: Failure | null;
  isDue: boolean;
  /** Null while it is due. */
  nextDueAt: string | null;
}

export type PolicySource = Pick<Layer, "level" | "key">;

export interface Explanation {
  table: string;
  /** BigQuery's type, such as TABLE or VIEW. Null if there is no such table. */
  type: string | null;
  /** Its open losses, or else what became of it if it is gone, a sentence each. */
  history: string[];
  /** Set if nothing is there, but the dataset's definitions hold a view, external table or routine of that name. */
  isDefinition?: true;
  policy: PolicyFields;
  origin: EffectivePolicy["origin"];
  /** The fallback that applies, or that would without the owner's file. */
  fallback: PolicySource;
  /** Where each field comes from. Null unless the policy inherits. */
  fieldSources: Record<string, PolicySource | { level: "owner" }> | null;
  isFileBroken: boolean;
  policyFile: string;
  problems: Problem[];
  warnings: Problem[];
  methods: MethodExplanation[];
  schedulers: { name: string; cron: string; coverage: Coverage; isDryRun: boolean; isForceRun: boolean }[];
  /** It is a table, and a scheduler that does more than dry runs covers it. */
  isScheduled: boolean;
}

/** What the configurator would decide about a table now, and why. */
export async function explainTable(session: Session, typed: TableRef): Promise<Explanation> {
  const { cloud, settings, repository, now } = session;
  const named = await meantTable(cloud, typed);
  const found = await cloud.tables.findTable(named);
  // Its own spelling, in a dataset that ignores letter case.
  const table = found ? fromTableReference(found.tableReference) : named;
  const files = await readTableFiles(repository, table);
  const { state } = files;
  const [effective, schedulers] = await withPolicies(session, (policies) =>
    Promise.all([
      policies.of(table, files),
      Promise.all(
        settings.schedulers.map(async ({ name, cron, trigger: { scope, isDryRun, isForceRun } }) => {
          const coverage = await coverageOf(compileScope(scope), table, () => policies.foldersOf(table.project));
          return { name, cron, coverage, isDryRun, isForceRun };
        }),
      ),
    ]),
  );
  const { level, key } = effective.fallback;
  const { policy, applied, origin, problems, warnings } = effective;
  const history = (await unlessStatus(403, historyOf(session, table))) ?? [];
  const versions = found || history.length > 0 ? [] : await unlessStatus(403, listDefinitions(repository, table));
  return {
    table: formatName(table),
    type: found?.type ?? null,
    history,
    ...(versions?.length ? { isDefinition: true } : {}),
    policy: applied.fields,
    origin,
    fallback: { level, key },
    fieldSources: fieldSources(effective, files),
    isFileBroken: effective.isFileBroken,
    policyFile: formatGcsUri(repository.policies.location(table)),
    problems,
    warnings,
    methods: methodsOf(policy).map((method) => explainMethod(policy, method, methodState(state.value, method), now())),
    schedulers,
    isScheduled: found?.type === "TABLE" && schedulers.some((each) => each.coverage === "covered" && !each.isDryRun),
  };
}

function fieldSources({ origin, policy, fallback }: TablePolicy, { file }: TableFiles): Explanation["fieldSources"] {
  const own = file?.result.ok && !file.result.policy && origin === "owner" ? file.result.given : undefined;
  if (!own && (origin !== "fallback" || fallback.layers.length === 1)) return null;
  const layers = [...(own ? [{ level: "owner", key: undefined, given: own } as const] : []), ...fallback.layers];
  return Object.fromEntries(
    [...layerOfEachField(policy, layers)].map(([name, { level, key }]) => [name, { level, key }]),
  );
}

function explainMethod({ cron }: Policy, method: Method, state: MethodState, now: number): MethodExplanation {
  const verdict = isDue(cron, state, now);
  return {
    method,
    lastBackupAt: state.lastBackupAt ?? null,
    isUnchanged: state.isUnchanged === true,
    lastBackupUri: state.uri ?? null,
    failure: state.failure ?? null,
    isDue: verdict.due,
    nextDueAt: verdict.due ? null : verdict.next.toISOString(),
  };
}
