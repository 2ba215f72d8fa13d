import {
  type DatasetRef,
  fateOf,
  groupBy,
  isAbsence,
  isDatasetId,
  isInScope,
  isOneTable,
  isOpenLoss,
  isPermanent,
  type Loss,
  type LossReport,
  type NameScope,
  placeExpiry,
  reportLosses,
  ScheduledScope,
  type TableRef,
} from "@bqbm/core";
import {
  backedUpDatasets,
  type DatasetFindings,
  type DatasetLosses,
  type Examination,
  examineDataset,
  listLiving,
  type PolicyLookup,
  type RepositoryContext,
  StoredBackups,
  withPolicies,
} from "@bqbm/repository";

export interface FoundLosses extends DatasetFindings {
  dataset: DatasetRef;
  /** As they were stored, of the whole dataset. */
  known: Loss[];
  isGone: boolean;
}

/** Finds losses as a run does, and stores nothing. */
export class LossFinder {
  readonly stored: StoredBackups;
  /** Why some backups could not be looked for. */
  unchecked: string | undefined;
  private readonly scheduled: ScheduledScope;

  /** @param scope Only the losses of its tables are brought up to date. */
  constructor(
    private readonly context: RepositoryContext,
    private readonly policies: PolicyLookup,
    private readonly scope?: NameScope,
  ) {
    this.stored = new StoredBackups(context.cloud, context.repository.catalog);
    this.scheduled = new ScheduledScope(context.settings.schedulers);
  }

  readonly onUnchecked = (error: Error): void => {
    this.unchecked ??= error.message;
  };

  /** Without `living`, it finds out for itself what is there. */
  async examine(
    dataset: DatasetRef,
    document: DatasetLosses,
    given: Pick<Examination, "living" | "suspects" | "catalogued"> = {},
  ): Promise<FoundLosses> {
    const { context, scope, stored, onUnchecked } = this;
    const isWanted = ({ table }: { table: string }): boolean => isInScope(scope, { ...dataset, table });
    const isCovered = (table: TableRef): Promise<boolean> =>
      this.scheduled.covers(table, () => this.policies.foldersOf(table.project));
    const part =
      scope && isOneTable(scope)
        ? await this.oneTable(scope)
        : { ...given, living: given.living ?? (await this.living(dataset, isCovered)) };
    const known = document.losses;
    const found = await examineDataset(context, {
      ...part,
      dataset,
      known: known.filter(isWanted),
      stored,
      isCovered,
      onUnchecked,
    });
    const expiries = found.expiries.filter(({ backup }) => isWanted(backup.source));
    return {
      ...found,
      expiries,
      losses: found.losses.filter(isWanted),
      dataset,
      known,
      isGone: part.living === "gone",
    };
  }

  private async oneTable(ref: TableRef): Promise<Pick<Examination, "living" | "suspects" | "catalogued" | "isLive">> {
    const table = await this.context.cloud.tables.findTable(ref);
    const living = new Map(table?.type === "TABLE" ? [[ref.table, Number(table.creationTime)]] : []);
    return { living, suspects: [ref.table], catalogued: [], isLive: true };
  }

  /** Access to a dataset often goes when it leaves the scope. */
  private living(dataset: DatasetRef, isCovered: Examination["isCovered"]): Promise<Examination["living"]> {
    return listLiving(this.context, dataset).catch(async (error: unknown) => {
      if (!isPermanent(error) || (await isCovered({ ...dataset, table: "" }))) throw error;
      return { unreachable: error.message };
    });
  }
}

/** The datasets with backups, or with losses on record, in a scope. */
export async function datasetsToExamine(context: RepositoryContext, scope?: NameScope): Promise<DatasetRef[]> {
  if (scope?.dataset !== undefined && isDatasetId(scope.dataset))
    return [{ project: scope.project, dataset: scope.dataset }];
  const datasets = await backedUpDatasets(context, (project) => scope === undefined || project === scope.project);
  return datasets.filter((dataset) => isInScope(scope, dataset));
}

/** The open ones, as people are told of them. */
export function openLossReports(
  { dataset, losses, expiries, isGone }: Pick<FoundLosses, "dataset" | "losses" | "expiries" | "isGone">,
  now: number,
  isApart?: boolean,
): LossReport[] {
  const unkept = groupBy(
    expiries.filter(({ from }) => from === undefined),
    ({ backup }) => backup.source.table,
  );
  return reportLosses(
    dataset,
    losses.filter((loss) => isOpenLoss(loss, now)),
    isGone,
    isApart,
  ).map((report) => {
    const expiries = report.tables
      .flatMap((table) => unkept.get(table) ?? [])
      .map(({ backup }) => placeExpiry(backup.place));
    return { ...report, expiresSooner: expiries.sort()[0] };
  });
}

/** All that is known of a table's losses, open or not, oldest first. */
export function lossesOfTable(context: RepositoryContext, table: TableRef): Promise<Loss[]> {
  const { project, dataset } = table;
  return withPolicies(context, async (policies) => {
    const document = await context.repository.catalog.losses.read(table);
    return (await new LossFinder(context, policies, table).examine({ project, dataset }, document)).losses;
  });
}

/** A table's open losses, or else what became of it if it is gone, a sentence each. */
export async function historyOf(context: RepositoryContext, table: TableRef): Promise<string[]> {
  const losses = await lossesOfTable(context, table);
  const open = losses.filter((loss) => isOpenLoss(loss, context.now()));
  const last = losses.slice(-1).filter((loss) => isAbsence(loss) && loss.status !== "recovered");
  return (open.length > 0 ? open : last).map(fateOf);
}
