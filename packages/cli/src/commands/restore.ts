import { catalogBucketOf } from "@bqbm/core";
import {
  checkRowOptions,
  type RestoreOptions,
  type RowOptions,
  requestOf,
  selectionsOf,
} from "@bqbm/operations/input/restore-options";
import { planJson, planLines, planQuestion, statusLines } from "@bqbm/operations/reports/restore";
import { billedText, counted } from "@bqbm/operations/reports/wording";
import { withCatalog, withCloud } from "@bqbm/operations/session";
import {
  doneWord,
  isWrite,
  journalPlace,
  linesOf,
  makeJournalPlace,
  planRestore,
  planRowRestore,
  planUndo,
  type RestoreContext,
  type RestoreCounts,
  type RestorePlan,
  type RestoreStatus,
  remainingPlan,
  runRestore,
  storeRestore,
  withFates,
  withTrueFiles,
} from "@bqbm/recovery";
import type { VaultCatalog } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

const BAR_WIDTH = 24;

interface RunOptions extends AskOptions {
  concurrency?: number;
}

export async function restore(
  source: string | undefined,
  options: RestoreOptions & RowOptions & RunOptions,
): Promise<ExitCode> {
  const { where, key, maxGib } = options;
  checkRowOptions(options);
  const selections = await selectionsOf(source, options);
  return withCatalog(options, async (session) => {
    const request = requestOf(selections, options, session.now());
    const plan =
      where !== undefined
        ? await planRows(session, { ...request, where, key, maxGib })
        : await withProgress("Planning", (update) =>
            planRestore(session, request, ({ checked, total }) =>
              update(`Planning: ${checked} of ${counted(total, "table")}`),
            ).then((planned) => withFates(session, planned)),
          );
    if (session.vault) return fromVault(session, session.vault, plan, options);
    return (await unlessApproved(plan, options)) ?? run(session, await storeRestore(session, plan), plan, options);
  });
}

/** The project that keeps the journal is the host project from there on. */
async function fromVault(
  context: RestoreContext,
  vault: VaultCatalog,
  planned: RestorePlan,
  options: RunOptions,
): Promise<ExitCode> {
  const place = await journalPlace(context, planned);
  const note = `It creates gs://${catalogBucketOf(place.project)} for its journal.`;
  const shown = place.newBucketIn ? { ...planned, warnings: [...planned.warnings, note] } : planned;
  const ended = await unlessApproved(shown, options);
  if (ended !== undefined) return ended;
  await makeJournalPlace(context, place);
  const plan = await withProgress("Checking the files", () => withTrueFiles(context, vault, planned));
  return withCloud({ ...options, project: place.project }, async (host) =>
    run(host, await storeRestore(host, plan), planned, options),
  );
}

function planRows(context: RestoreContext, request: Parameters<typeof planRowRestore>[1]): Promise<RestorePlan> {
  const onRead = (purpose: string, bytes: number): void =>
    printNotice(`${purpose}, billed for at most ${billedText(bytes)}.`);
  return withInterrupt((signal) => planRowRestore(context, request, { signal, onRead }));
}

export function resume(given: string, options: RunOptions): Promise<ExitCode> {
  const id = given.trim();
  return withCatalog(options, async (session) => {
    const plan = await remainingPlan(session, id);
    // With nothing left to restore, it still clears what a killed run has left.
    if (linesOf(plan).length === 0) return report(await runRestore(session, id), plan, options);
    return (
      (linesOf(plan).some(isWrite) ? await unlessApproved(plan, options) : undefined) ?? run(session, id, plan, options)
    );
  });
}

export function undo(id: string, options: RunOptions & { reason?: string }): Promise<ExitCode> {
  return withCatalog(options, async (session) => {
    const plan = await withProgress("Planning", () => planUndo(session, id.trim(), options.reason));
    return (await unlessApproved(plan, options)) ?? run(session, await storeRestore(session, plan), plan, options);
  });
}

/** Shows the plan. @returns The exit code if the command ends there. */
async function unlessApproved(plan: RestorePlan, options: RunOptions): Promise<ExitCode | undefined> {
  const { length } = linesOf(plan).filter(isWrite);
  const lines = planLines(plan, options.dryRun === true);
  const answer = await approve(lines, planQuestion(plan), { ...options, yes: options.yes || length === 0 });
  if (answer === "approved" && length > 0) return undefined;
  if (answer === "approved") printNotice("Nothing was changed.");
  if (options.json) printJson({ plan: planJson(plan) });
  const refused = linesOf(plan).filter(({ action }) => action === "refuse");
  if (length === 0 && refused.length > 0 && refused.every(({ reason }) => reason === "needsChoice"))
    return EXIT.badInput;
  const isEmpty =
    length === 0 &&
    !plan.undoes &&
    !linesOf(plan).some(({ reason }) => reason === "targetExists" || reason === "unchanged");
  return refused.length > 0 || isEmpty || answer === "declined" ? EXIT.failed : EXIT.ok;
}

async function run(context: RestoreContext, id: string, plan: RestorePlan, options: RunOptions): Promise<ExitCode> {
  const { project } = context.cloud.connection;
  printNotice(`Restore ${id} has started. From another terminal: bqbm restore status ${id} --project ${project}`);
  const status = await withInterrupt((signal) =>
    withProgress("Restoring", (update) =>
      runRestore(context, id, {
        concurrency: options.concurrency,
        signal,
        onProgress: (counts) => update(bar(counts, "table", plan)),
        onDefinitionsProgress: (counts) => update(bar(counts, "definition", plan)),
      }),
    ),
  );
  return report(status, plan, options);
}

function bar({ total, restored, failed }: RestoreCounts, noun: string, plan: RestorePlan): string {
  const filled = "█".repeat(Math.floor(((restored + failed) / total) * BAR_WIDTH));
  return `${filled.padEnd(BAR_WIDTH, "░")} ${restored} of ${counted(total, noun)} ${doneWord(plan)}, ${failed} failed`;
}

function report(status: RestoreStatus, plan: RestorePlan, { json }: RunOptions): ExitCode {
  if (json) printJson({ ...status, plan: planJson(plan) });
  else print(...statusLines(status, false));
  return status.state === "succeeded" ? EXIT.ok : EXIT.failed;
}
