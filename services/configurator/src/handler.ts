import {
  type BackupRequest,
  type Config,
  formatGcsUri,
  formatProblems,
  isDue,
  type KeepRequest,
  methodLabel,
  methodState,
  methodsOf,
  type Policy,
  Refusal,
  resolveFallback,
  runTimeOf,
  snapshoterOf,
  type TableState,
  tableRequestSchema,
} from "@bqbm/core";
import { isLasting } from "@bqbm/gcp";
import {
  type EffectivePolicy,
  effectivePolicy,
  ListedTableFiles,
  readTableFiles,
  Store,
  type TableFilesReader,
} from "@bqbm/repository";
import { type Handler, parseMessage, perRun, type Service, type ServiceContext, type Trace } from "@bqbm/runtime";
import { ancestry } from "./ancestry.ts";

export const configurator: Service = { name: "configurator", component: "2", createHandler };

function createHandler(context: ServiceContext): Handler {
  const { cloud, now } = context;
  const store = new Store(cloud, context.config, now);
  const listedFiles = new ListedTableFiles(cloud.storage, store);
  const foldersOf = ancestry(context);
  const runs = perRun<{ config: Config; readListed: TableFilesReader }>();

  return async ({ data }, trace) => {
    const { isListed, ...request } = parseMessage(tableRequestSchema, data);
    const { runId, table, isForceRun } = request;
    trace.identify(request, request);
    const { config, readListed } = await runs(runId, "", async () => ({
      config: await currentConfig(context, trace),
      readListed: listedFiles.fromNow(),
    }));

    const { state, file } = await (isListed ? readListed(table) : readTableFiles(store, table));
    const keepLastSnapshot = async (): Promise<void> => {
      if (request.isDryRun || !state.value.snapshot?.uri) return;
      const message: KeepRequest = { kind: "keep", table, state: state.value };
      await cloud.publisher.publish(config.stages.snapshoter_bq.topic, message);
    };
    const fallback = await resolveFallback(config.fallback, table, () => foldersOf(runId, table.project, trace)).catch(
      async (error: unknown) => {
        if (isLasting(error)) await keepLastSnapshot();
        throw error;
      },
    );
    const effective = effectivePolicy({ config, table, file, state: state.value, fallback: fallback.policy });
    const { policy, applied, replacesPolicyFile } = effective;
    const policyError = reportProblems(effective, () => formatGcsUri(store.policies.location(table)), trace);

    const scheduled = methodsOf(policy).filter(
      (method) => isDue(policy.cron, methodState(state.value, method), runTimeOf(runId)).due,
    );
    const dueMethods = isForceRun ? methodsOf(policy) : scheduled;
    await Promise.all(
      dueMethods.map((method) => {
        const message: BackupRequest = {
          kind: "backup",
          ...request,
          method,
          policy: applied,
          replacesPolicyFile,
          state,
        };
        return cloud.publisher.publish(config.stages[snapshoterOf(method)].topic, message);
      }),
    );
    if (restsOnOldSnapshot(policy, state.value)) await keepLastSnapshot();
    return {
      isBackupTime: dueMethods.length > 0,
      isBackupCronTime: scheduled.length > 0,
      dueMethods,
      backupPolicy: { method: methodLabel(policy), cron: policy.cron, configSource: applied.source },
      policyOrigin: effective.origin === "fallback" ? fallback.level : effective.origin,
      policyError,
    };
  };
}

/** True for a table that has moved from snapshots to exports, of which none has succeeded since. */
function restsOnOldSnapshot(policy: Policy, { snapshot, export: exported }: TableState): boolean {
  if (policy.snapshot || !snapshot?.uri || !exported?.failure) return false;
  return (exported.lastBackupAt ?? "") <= (snapshot.lastBackupAt ?? "");
}

/** A changed fallback or allow-list counts from the next run. A broken one must not stop backups. */
async function currentConfig(context: ServiceContext, trace: Trace): Promise<Config> {
  try {
    context.config = await context.cloud.loadConfig();
  } catch (error) {
    if (!isLasting(error)) throw error;
    trace.exception(error);
  }
  return context.config;
}

function reportProblems(
  { problems, warnings, origin }: EffectivePolicy,
  uri: () => string,
  trace: Trace,
): string | undefined {
  if (warnings.length > 0) trace.warn(`${uri()}:\n${formatProblems(warnings)}`);
  if (problems.length === 0) return undefined;
  const substitute = origin === "lastApplied" ? "its last good policy" : "the fallback policy";
  const error = new Refusal(
    "brokenPolicy",
    `${uri()} is broken, so the table stays under ${substitute}:\n${formatProblems(problems)}`,
  );
  trace.exception(error);
  return error.message;
}
