import {
  coversDataset,
  type DatasetRef,
  type DefinitionsState,
  datasetName,
  formatName,
  isViewType,
  type LossReport,
  messageOf,
  type NameScope,
  reportDefinitionLosses,
  SCRATCH_PREFIX,
} from "@bqbm/core";
import type { PolicyLookup, RepositoryContext } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import type { DatasetWork } from "../status/datasets.ts";
import type { Inventory } from "../status/inventory.ts";
import type { DefinitionsReport, TableReport, Unlisted } from "../status/report.ts";
import { type Heartbeat, judgeErasure, judgeSchedule } from "../status/verdict.ts";
import { type PresentDefinitions, presentDefinitions } from "./losses.ts";

type Verdict = Pick<DefinitionsReport, "status" | "reason" | "recoveryPoint">;

/** Collects the verdicts on the definitions of one dataset after another. */
export class DefinitionsCheck {
  readonly datasets: DefinitionsReport[] = [];
  readonly losses: LossReport[] = [];
  readonly unlisted: Unlisted[] = [];
  private readonly visited = new Set<string>();

  constructor(
    private readonly context: RepositoryContext,
    private readonly policies: PolicyLookup,
    private readonly schedulers: Heartbeat[],
    private readonly named?: NameScope,
    private readonly isApart?: boolean,
  ) {}

  /** @returns The verdict on each view that is in the inventory, and on each missing name that was a view or routine. */
  async visit(work: DatasetWork, state: DefinitionsState, inventory: Inventory): Promise<Map<string, TableReport>> {
    const { dataset } = work;
    const views = inventory.tables.flatMap(({ ref, type }) => (isViewType(type) ? ref.table : []));
    const isWhole = work.scopes.size > 0 && this.named?.table === undefined;
    const reports = new Map<string, TableReport>();
    this.visited.add(datasetName(dataset));
    const mayBeDropped = this.named?.table !== undefined && (work.scopes.size > 0 || inventory.missing.length > 0);
    if (dataset.dataset.startsWith(SCRATCH_PREFIX) || !(isWhole || mayBeDropped || views.length > 0)) return reports;

    const found = await this.examine(dataset, state, inventory.listed);
    const verdict = await this.judge(dataset, state, found);
    const add = (table: string, kind: TableReport["kind"], of: Verdict): unknown =>
      reports.set(table, { ...of, table: formatName({ ...dataset, table }), kind, methods: [], notes: [] });
    const held = found.last && new Set(found.last.definitions.views.map(({ name }) => name));
    const unheld = (await this.judgeErased(dataset, state)) ?? NEVER;
    for (const name of views) add(name, "view", held?.has(name) === false ? unheld : verdict);
    const routines = new Set(found.last?.definitions.routines.map(({ name }) => name));
    for (const name of inventory.missing) {
      const loss = found.losses.find((each) => each.name === name);
      if (loss)
        add(name, loss.on === "routine" ? "routine" : "view", {
          status: "sourceDeleted",
          reason: "It is gone, and can be restored.",
          recoveryPoint: loss.goodAt,
        });
      else if (routines.has(name) && !found.isGone) add(name, "routine", verdict);
    }

    if (isWhole && !found.isGone) {
      const { problems = [], version, grants } = state;
      this.datasets.push({
        ...verdict,
        ...(problems.length > 0 && { status: "failing", reason: problems.join("\n") }),
        dataset: datasetName(dataset),
        counts: version?.counts,
        notes: grants?.isFirst ? ["Not all grants on its tables have been read yet. That takes up to a week."] : [],
      });
    }
    return reports;
  }

  /** Finds the losses of the datasets that no listing has shown: they have been dropped, or have left the scope. */
  async examineOthers(): Promise<void> {
    const examine = async ([dataset, state]: [DatasetRef, DefinitionsState]): Promise<void> => {
      const { views = 0, routines = 0 } = state.version?.counts ?? {};
      const mayHaveLosses = state.losses !== undefined || (views + routines > 0 && !state.goneAt);
      if (this.visited.has(datasetName(dataset)) || !mayHaveLosses) return;
      await this.examine(dataset, state).catch(async (error: unknown) => {
        // Access to a dataset often goes when it leaves the scope.
        if ((await this.heartbeatsOf(dataset).catch(() => [])).length > 0)
          this.unlisted.push({ scope: datasetName(dataset), reason: messageOf(error) });
      });
    };
    const all = this.context.repository.catalog.losses.withDefinitions(this.named);
    await pMap(all, examine, { concurrency: CALLS_AT_ONCE }).catch((error: unknown) =>
      this.unlisted.push({ scope: "dropped views and routines", reason: messageOf(error) }),
    );
  }

  private async examine(
    dataset: DatasetRef,
    state: DefinitionsState,
    listed?: Inventory["listed"],
  ): Promise<PresentDefinitions> {
    const found = await presentDefinitions(this.context, dataset, state, this.named, listed);
    const isApart = this.isApart || this.named?.table !== undefined;
    this.losses.push(...reportDefinitionLosses(dataset, found.losses, found.isGone, isApart));
    return found;
  }

  private async judge(dataset: DatasetRef, state: DefinitionsState, { last }: PresentDefinitions): Promise<Verdict> {
    const { checkedAt, cron } = state;
    if (!state.version || !checkedAt || !cron) return (await this.judgeErased(dataset, state)) ?? NEVER;
    if (last === null) return { status: "overdue", reason: "The last version of the definitions is gone or damaged." };
    const heartbeats = await this.heartbeatsOf(dataset);
    const [status, reason] = judgeSchedule({ cron, heartbeats, now: this.context.now() }, checkedAt);
    return { status, reason: `definitions: ${reason}`, recoveryPoint: checkedAt };
  }

  /** Undefined unless an erasure has come after the last capture. */
  private async judgeErased(
    dataset: DatasetRef,
    { erasedAt, checkedAt = "" }: DefinitionsState,
  ): Promise<Verdict | undefined> {
    if (!erasedAt || erasedAt < checkedAt) return undefined;
    const heartbeats = await this.heartbeatsOf(dataset);
    const [status, reason] = judgeErasure({ heartbeats, now: this.context.now() }, erasedAt);
    return { status, reason: `definitions: ${reason}` };
  }

  private async heartbeatsOf(dataset: DatasetRef): Promise<string[]> {
    const crons: string[] = [];
    for (const { cron, scope } of this.schedulers) {
      if (await coversDataset(scope, dataset, () => this.policies.foldersOf(dataset.project))) crons.push(cron);
    }
    return crons;
  }
}

const NEVER: Verdict = {
  status: "neverBackedUp",
  reason: "No backup of the definition has been recorded. A run that takes in the whole dataset makes one.",
};
