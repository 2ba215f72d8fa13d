import { CloudError, type DatasetRef, datasetName, formatName, isoTime, messageOf, Refusal } from "@bqbm/core";
import { DefinitionEdits } from "@bqbm/gcp";
import pMap from "p-map";
import { bigQueryOf, LOOKUPS_AT_ONCE, type RestoreContext } from "../context.ts";
import type { DefinitionOutcome, Journal, Outcome } from "../journal.ts";
import { isWrite } from "../planned.ts";
import type { RestoreCounts } from "../status.ts";
import { applyDataset, applyObject } from "./apply.ts";
import { applyAccess } from "./apply-access.ts";
import { isAccess, keyOf, labelOf, type PlannedDefinition } from "./planned.ts";

interface RunOptions {
  /** The account that makes the changes. */
  by?: string;
  signal?: AbortSignal;
  onProgress?(counts: RestoreCounts): void;
}

/** Carries out the lines of a stored plan that are not tables. Each starts as soon as those that it needs have ended. */
export class DefinitionsRun {
  private readonly edits: DefinitionEdits;
  private readonly counts: RestoreCounts;
  private readonly ended = new Map<string, Promise<unknown>>();
  private readonly failed = new Set<string>();
  /** The datasets in which something has failed. */
  private readonly unfinished = new Set<string>();

  /** @param outcomes Those of earlier runs, by line. It gets this run's too. */
  constructor(
    private readonly context: RestoreContext,
    private readonly journal: Journal,
    private readonly lines: PlannedDefinition[],
    private readonly outcomes: Map<number, DefinitionOutcome>,
    private readonly options: RunOptions,
  ) {
    this.edits = new DefinitionEdits(bigQueryOf(context));
    const count = (wanted: string): number => [...outcomes.values()].filter(({ state }) => state === wanted).length;
    this.counts = { total: lines.length, restored: count("restored"), failed: count("refused") };
  }

  makes(dataset: DatasetRef): boolean {
    return this.lines.some(({ kind, target }) => kind === "dataset" && datasetName(target) === datasetName(dataset));
  }

  beforeTables(): Promise<void> {
    return this.runAll(({ kind, action }) => kind === "dataset" && action !== "drop");
  }

  /** Access follows the views, since changing one ends its authorizations. A dataset is dropped once it is empty. */
  async afterTables(tables: Iterable<Outcome>): Promise<void> {
    for (const { state, target } of tables) if (state === "failed") this.unfinished.add(datasetName(target));
    await this.runAll((line) => line.kind !== "dataset" && !isAccess(line));
    await this.runAll((line) => isAccess(line) && line.kind !== "access");
    await this.runAll(({ kind }) => kind === "access");
    await this.runAll(({ kind, action }) => kind === "dataset" && action === "drop");
  }

  private async runAll(isInTurn: (line: PlannedDefinition) => boolean): Promise<void> {
    const open = [...this.lines.entries()].filter(
      ([index, line]) => isInTurn(line) && (this.outcomes.get(index)?.state ?? "failed") === "failed",
    );
    const start = ([index, line]: [number, PlannedDefinition]): Promise<unknown> => {
      const needs = line.needs?.map((key) => this.ended.get(key)) ?? [];
      const ended = Promise.all(needs).then(() =>
        this.options.signal?.aborted ? undefined : this.attempt(index, line),
      );
      this.ended.set(keyOf(line), ended);
      return ended;
    };
    await pMap(open, start, { concurrency: LOOKUPS_AT_ONCE });
  }

  private async attempt(index: number, line: PlannedDefinition): Promise<void> {
    const { kind, source, target, action } = line;
    const failures = this.outcomes.get(index)?.failures ?? 0;
    const result = isWrite(line)
      ? await this.apply(line).then(
          (notes) => ({ state: "restored" as const, notes: notes.length > 0 ? notes : undefined }),
          (error: unknown) => failure(error, failures),
        )
      : { state: "refused" as const, reason: line.reason, message: line.why };
    const base = {
      index,
      kind,
      label: labelOf(line),
      action,
      source,
      target,
      at: isoTime(this.context.now()),
      failures,
      by: this.options.by,
    };
    const outcome: DefinitionOutcome = await this.journal
      .recordDefinition({ ...base, ...result })
      .catch((error: unknown) => ({
        ...base,
        ...failure(new Refusal("notRecorded", `Its outcome could not be noted. ${messageOf(error)}`), failures),
      }));
    this.outcomes.set(index, outcome);
    if (result.state === "failed") this.failed.add(keyOf(line));
    if (outcome.state === "failed") this.unfinished.add(datasetName(target));
    this.counts[outcome.state === "restored" ? "restored" : "failed"]++;
    this.options.onProgress?.({ ...this.counts });
  }

  private async apply(line: PlannedDefinition): Promise<string[]> {
    const { context, edits, failed } = this;
    const lacking = line.needs?.find((key) => failed.has(key));
    // What was replaced in vain may have been put back, and then needs its grants again.
    if (lacking && !line.kept?.length) throw new Refusal("dependencyFailed", `It needs ${lacking}, which failed.`);
    if (line.kind === "dataset") return applyDataset(context, edits, line);
    if (!isAccess(line)) return applyObject(edits, line);
    const isUnfinished = this.unfinished.has(formatName(line.target));
    return applyAccess(edits, line, { failed, isUnfinished });
  }
}

function failure(
  error: unknown,
  failures: number,
): Pick<DefinitionOutcome, "state" | "failures" | "reason" | "message"> {
  const reason = error instanceof Refusal || error instanceof CloudError ? error.reason : "unexpected";
  return { state: "failed", failures: failures + 1, reason, message: messageOf(error) };
}
