import {
  type BackupRequest,
  type DecisionOutput,
  formatGcsUri,
  formatProblems,
  isDue,
  isPermanent,
  methodLabel,
  methodState,
  methodsOf,
  type Policy,
  Refusal,
  runTimeOf,
  ScheduledScope,
  type Settings,
  snapshoterOf,
  type TableRequest,
  type TableState,
  type Trace,
} from "@bqbm/core";
import {
  IN_ORDER_BYTES,
  ListedTableFiles,
  lookUpPolicy,
  readTableFiles,
  type TableFilesReader,
  type TablePolicy,
} from "@bqbm/repository";
import type { Engine, Step } from "../engine.ts";
import { perRun } from "../per-run.ts";
import { settingsReloader } from "../settings.ts";
import { SourceLookups } from "../take/source.ts";
import { type AncestrySources, ancestry } from "./ancestry.ts";

export interface ConfiguratorOptions extends AncestrySources {
  /** Set where tables come as they are listed, so that little of the listing of their state has to be kept. */
  isInOrder?: boolean;
}

/** Finds a table's policy, and asks for a backup by each method that is due. */
export function createConfigurator(engine: Engine, options: ConfiguratorOptions): Step<TableRequest> {
  const { cloud, repository, queue } = engine;
  const listedFiles = new ListedTableFiles(cloud.storage, repository);
  const foldersOf = ancestry(options, engine.now);
  const sources = new SourceLookups(engine);
  const runs = perRun<{ settings: Settings; scheduled: ScheduledScope; readListed: TableFilesReader }>();
  const currentSettings = settingsReloader(engine);

  return async ({ isListed, ...request }, trace): Promise<DecisionOutput> => {
    const { runId, table, isForceRun } = request;
    trace.identify(request, request);
    const {
      settings,
      scheduled: scheduledScope,
      readListed,
    } = await runs(runId, "", async () => {
      const settings = await currentSettings(trace);
      return {
        settings,
        scheduled: new ScheduledScope(settings.schedulers),
        readListed: listedFiles.fromNow(options.isInOrder ? IN_ORDER_BYTES : undefined),
      };
    });

    const files = await (isListed ? readListed(table) : readTableFiles(repository, table));
    const { state } = files;
    const keepLastSnapshot = async (): Promise<void> => {
      if (request.isDryRun || !state.value.snapshot?.uri) return;
      await queue.send("snapshoter_bq", [{ kind: "keep", table, state: state.value }]);
    };
    const folders = (): Promise<string[]> => foldersOf(runId, table.project, trace);
    const location = async (): Promise<string | undefined> => (await sources.findDataset(runId, table))?.location;
    const effective = await lookUpPolicy(settings, table, files, folders, location).catch(async (error: unknown) => {
      if (isPermanent(error)) await keepLastSnapshot();
      throw error;
    });
    const { policy, applied, replacesPolicyFile } = effective;
    const policyError = reportProblems(effective, () => formatGcsUri(repository.policies.location(table)), trace);

    const scheduled = methodsOf(policy).filter(
      (method) => isDue(policy.cron, methodState(state.value, method), runTimeOf(runId)).due,
    );
    const dueMethods = isForceRun ? methodsOf(policy) : scheduled;
    // In doubt it counts as scheduled, which can only make a loss of what is none.
    const isCovered =
      dueMethods.length === 0 ||
      (await scheduledScope.covers(table, () => foldersOf(runId, table.project, trace)).catch(() => true));
    await Promise.all(
      dueMethods.map((method) => {
        const message: BackupRequest = {
          kind: "backup",
          ...request,
          method,
          policy: applied,
          isUnscheduled: !isCovered || undefined,
          replacesPolicyFile,
          state,
        };
        return queue.send(snapshoterOf(method), [message]);
      }),
    );
    if (restsOnOldSnapshot(policy, state.value)) await keepLastSnapshot();
    return {
      isBackupTime: dueMethods.length > 0,
      isBackupCronTime: scheduled.length > 0,
      dueMethods,
      backupPolicy: { method: methodLabel(policy), cron: policy.cron, configSource: applied.source },
      policyOrigin: effective.origin === "fallback" ? effective.fallback.level : effective.origin,
      policyError,
    };
  };
}

/** True for a table that has moved from snapshots to exports, of which none has succeeded since. */
function restsOnOldSnapshot(policy: Policy, { snapshot, export: exported }: TableState): boolean {
  if (policy.snapshot || !snapshot?.uri || !exported?.failure) return false;
  return (exported.lastBackupAt ?? "") <= (snapshot.lastBackupAt ?? "");
}

function reportProblems(
  { problems, warnings, origin, isFileBroken }: TablePolicy,
  uri: () => string,
  trace: Trace,
): string | undefined {
  if (warnings.length > 0) trace.warn(`${uri()}:\n${formatProblems(warnings)}`);
  if (problems.length === 0) return undefined;
  const substitute = origin === "lastApplied" ? "its last good policy" : "the fallback policy";
  const summary = isFileBroken
    ? `${uri()} is broken, so the table stays under ${substitute}`
    : "An override does not fit what it inherits, so the table stays under the next broader policy";
  const error = new Refusal("brokenPolicy", `${summary}:\n${formatProblems(problems)}`);
  trace.exception(error);
  return error.message;
}
