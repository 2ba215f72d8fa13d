// Finds when a table went bad: among its backups first, and then to the minute in time travel.
import {
  type BackupSummary,
  decorated,
  formatName,
  groupBy,
  HOUR_MS,
  hasExpired,
  InputError,
  isoTime,
  isPermanent,
  MINUTE_MS,
  mayBePartial,
  type TableRef,
  timeText,
} from "@bqbm/core";
import { DEFAULT_WINDOW_HOURS } from "@bqbm/gcp";
import type { TableWork } from "@bqbm/table-writer";
import { type ListedBackup, listedBackup } from "../restore/backups.ts";
import { catalogOf, type RestoreContext } from "../restore/context.ts";
import { storedPoint } from "../restore/probe.ts";
import { describePoint, timeOf } from "../restore/restore-point.ts";
import { Warehouse } from "../restore/warehouse.ts";
import { contentWarnings } from "../restore/warnings.ts";
import { columnChanges, primaryKeyOf } from "./columns.ts";
import { halve, type PointVerdict, stepsFor } from "./halve.ts";
import { billedFor, explained, isInvalidQuery, Meter, MIN_BILLED_BYTES, maxBytesOf } from "./meter.ts";
import { oneExpression, readsTable } from "./sql/expression.ts";
import { fromVersion, type Version } from "./sql/version.ts";
import {
  type ComparedTable,
  findSubject,
  needsPartitionTimes,
  openPoint,
  requireWhole,
  withScratch,
} from "./versions.ts";

/** Leaves the search time before its oldest minute drops out of the window. */
const WINDOW_MARGIN_MS = 10 * MINUTE_MS;

export interface BisectRequest {
  table: TableRef;
  /** An aggregate expression that is true of a good table. */
  good: string;
  /** Confines it to some rows. */
  where?: string;
  maxGib?: number;
  jobProject?: string;
}

export interface BisectPlan {
  request: BisectRequest;
  subject: ComparedTable;
  /** Oldest first. Of each instant, the snapshot comes before the export, since it needs no loading. */
  backups: BackupSummary[];
  /** The oldest instant of time travel, while the table exists. */
  windowStart?: number;
  /** The most queries that it takes, and about what they are billed for. */
  queries: number;
  bytes: number;
}

export interface Bisection {
  table: string;
  verdict: "found" | "allGood" | "noneGood";
  /** Absent when the table is gone. */
  isGoodNow?: boolean;
  lastGood: ListedBackup | null;
  firstBad: ListedBackup | null;
  /** The closest times known, by any kind of point. */
  goodAt: string | null;
  badAt: string | null;
  /** True when only time travel has the table as it was at `goodAt`. */
  isGoodInTimeTravel: boolean;
  primaryKey?: string[];
  queries: number;
  billedBytes: number;
  warnings: string[];
}

/** COUNT(*) makes BigQuery refuse an expression that is no aggregate. */
function checkQuery({ good, where }: BisectRequest, version: Version): string {
  const condition = where === undefined ? undefined : oneExpression(where, "--where");
  return `SELECT ${oneExpression(good, "--good")} AS good, COUNT(*) AS counted ${fromVersion(version, condition)}`;
}

const optionsOf = ({ where }: BisectRequest): string => (where === undefined ? "--good" : "--good or --where");

const notTrueOrFalse = (): InputError =>
  new InputError('--good must be true or false of a whole table, as in "COUNTIF(total = 0) = 0".');

/** Lists the points and checks the expression, from metadata and dry runs. */
export async function planBisect(context: RestoreContext, request: BisectRequest): Promise<BisectPlan> {
  const { table } = request;
  oneExpression(request.good, "--good");
  if (request.where !== undefined) oneExpression(request.where, "--where");
  if (readsTable(request.good, table)) {
    throw new InputError(
      `--good reads ${formatName(table)} as it is now, so every point would look alike. ` +
        'Leave out SELECT and FROM, as in "COUNTIF(total = 0) = 0".',
    );
  }
  const subject = await findSubject(context, table, request.jobProject);
  const { live } = subject;
  const backups = (await catalogOf(context, "backups").backupsOf(table))
    .filter((backup) => !backup.lost && !hasExpired(backup, context.now()) && !mayBePartial(backup))
    .sort((a, b) => a.instant.localeCompare(b.instant) || b.place.method.localeCompare(a.place.method));
  if (!live && backups.length === 0) throw new InputError(`${formatName(table)} is gone, and has no backup to search.`);
  const hours = Number((await new Warehouse(context).dataset(table))?.maxTimeTravelHours ?? DEFAULT_WINDOW_HOURS);
  const windowStart = live && context.now() - hours * HOUR_MS + WINDOW_MARGIN_MS;

  return withScratch(context, subject, undefined, async (work) => {
    const meter = new Meter(work, maxBytesOf(request.maxGib));
    const estimate =
      live && (await explained(meter.estimate(checkQuery(request, live), live), optionsOf(request), live));
    if (estimate && estimate.columns[0]?.type !== "BOOLEAN") throw notTrueOrFalse();
    // A backup is taken to give the query the same share of its bytes as the table does.
    const share = estimate && live.bytes > MIN_BILLED_BYTES ? Math.min(estimate.bytes / live.bytes, 1) : 1;
    const largest = backups.reduce((most, { bytes }) => Math.max(most, Number(bytes ?? 0)), live?.bytes ?? 0);
    const minutes = windowStart === undefined ? 0 : longestGap(backups, windowStart, context.now()) / MINUTE_MS;
    const queries = 1 + stepsFor(byInstant(backups).length) + Math.max(stepsFor(Math.ceil(minutes) + 1), 1);
    const bytes = queries * billedFor(Math.ceil(largest * share));
    meter.require(bytes);
    return { request, subject, backups, windowStart, queries, bytes };
  });
}

const byInstant = (backups: BackupSummary[]): BackupSummary[][] => [
  ...groupBy(backups, ({ instant }) => instant).values(),
];

function longestGap(backups: BackupSummary[], from: number, to: number): number {
  const times = [from, ...backups.map(({ instant }) => Date.parse(instant)).filter((time) => time > from), to];
  return times.reduce((longest, time, index) => Math.max(longest, time - (times[index - 1] ?? time)), 0);
}

export interface BisectOptions {
  signal?: AbortSignal;
  /** Is told of each point that has been tried. */
  onChecked?(point: string, finding: PointVerdict): void;
}

export function runBisect(context: RestoreContext, plan: BisectPlan, options: BisectOptions = {}): Promise<Bisection> {
  return withScratch(context, plan.subject, options.signal, (work) => new Bisector(context, plan, work, options).run());
}

class Bisector {
  private readonly meter: Meter;
  private readonly warehouse: Warehouse;
  private readonly warnings = new Set<string>();
  private readonly passedOver = new Set<BackupSummary>();
  private queries = 0;

  constructor(
    private readonly context: RestoreContext,
    private readonly plan: BisectPlan,
    work: TableWork,
    private readonly options: BisectOptions,
  ) {
    this.meter = new Meter(work, maxBytesOf(plan.request.maxGib));
    this.warehouse = new Warehouse(context);
  }

  async run(): Promise<Bisection> {
    const { request, subject, backups } = this.plan;
    const { live } = subject;
    const now = Math.floor(this.context.now());
    const present = live && this.told("now", await explained(this.check(live), optionsOf(request), live));
    // A table that is good, or gone, may have been bad at its last backup.
    const ends = await halve(byInstant(backups), (group) => this.checkInstant(group), present !== "bad");
    const [lastGood, firstBad] = [ends.lastGood, ends.firstBad].map((group) =>
      group?.find((backup) => !this.passedOver.has(backup)),
    );
    const badAt = firstBad ? Date.parse(firstBad.instant) : present === "bad" ? now : undefined;
    const backedUpAt = lastGood && timeOf(lastGood);
    const minute = live && badAt !== undefined ? await this.searchHistory(live, backedUpAt, badAt) : {};
    const goodAt = minute.lastGood ?? (badAt === undefined && present === "good" ? now : backedUpAt);
    if (goodAt === undefined && badAt === undefined) {
      throw new InputError(["No point could be checked.", ...this.warnings].join(" "));
    }
    const listed = (backup?: BackupSummary): ListedBackup | null => (backup ? listedBackup(backup, false, now) : null);
    return {
      table: formatName(request.table),
      verdict: badAt === undefined ? "allGood" : goodAt === undefined ? "noneGood" : "found",
      isGoodNow: present && present === "good",
      lastGood: listed(lastGood),
      firstBad: listed(firstBad),
      goodAt: goodAt === undefined ? null : isoTime(goodAt),
      badAt: badAt === undefined ? null : isoTime(minute.firstBad ?? badAt),
      isGoodInTimeTravel: minute.lastGood !== undefined,
      primaryKey: live && primaryKeyOf(live.definition),
      queries: this.queries,
      billedBytes: this.meter.billedBytes,
      warnings: [...this.warnings],
    };
  }

  /** NULL, as a sum of no rows gives, is not true, and so not good. */
  private async check(version: Version): Promise<PointVerdict> {
    this.queries++;
    const [[answer] = []] = await this.meter.rows(checkQuery(this.plan.request, version));
    if (answer && answer !== "true" && answer !== "false") throw notTrueOrFalse();
    return answer === "true" ? "good" : "bad";
  }

  private told(point: string, finding: PointVerdict): PointVerdict {
    this.options.onChecked?.(point, finding);
    return finding;
  }

  /** The first of an instant's backups that can be read stands for it. */
  private async checkInstant(backups: BackupSummary[]): Promise<PointVerdict> {
    for (const backup of backups) {
      const finding = await this.checkBackup(backup);
      if (finding !== "unusable") return finding;
    }
    return "unusable";
  }

  private passOver(backup: BackupSummary, why: string): PointVerdict {
    this.passedOver.add(backup);
    this.warnings.add(`The ${describePoint(backup)} was passed over: ${why}.`);
    return this.told(describePoint(backup), "unusable");
  }

  private async checkBackup(backup: BackupSummary): Promise<PointVerdict> {
    const { context, warehouse, plan } = this;
    const { request, subject } = plan;
    const name = describePoint(backup);
    const record = (await catalogOf(context, "backups").read(backup))?.value;
    const point = record ? await storedPoint(context, warehouse.tables, record) : "its record is gone or damaged";
    if (typeof point === "string") return this.passOver(backup, point);
    if (needsPartitionTimes(point, `${request.good} ${request.where}`))
      return this.passOver(backup, "it has no _PARTITIONTIME");
    if (point.place.method === "snapshot") await requireWhole(warehouse, point.place.table);
    for (const warning of contentWarnings(point)) this.warnings.add(`Of some backups: ${warning}`);
    return withScratch(context, subject, this.options.signal, async (work) => {
      const version = await openPoint(context, work, point, subject.live?.existing);
      const columns = version.definition.schema.fields;
      const hasOtherColumns = columnChanges(columns, subject.live?.definition.schema.fields ?? columns).length > 0;
      const checked = this.check(version).catch((error: unknown): PointVerdict => {
        if (!isInvalidQuery(error) || !hasOtherColumns) throw error;
        this.warnings.add("The expression does not fit the columns of the oldest backups, so those were left out.");
        return "tooOld";
      });
      return this.told(
        name,
        await explained(checked, `${optionsOf(request)} on the ${name}`, { ...version, table: request.table }),
      );
    });
  }

  private async searchHistory(
    live: Version,
    goodAt: number | undefined,
    badAt: number,
  ): Promise<{ lastGood?: number; firstBad?: number }> {
    const from = Math.max(goodAt ?? 0, this.plan.windowStart ?? Infinity);
    const minutes: number[] = [];
    for (let time = (Math.floor(from / MINUTE_MS) + 1) * MINUTE_MS; time < badAt; time += MINUTE_MS) minutes.push(time);
    if (minutes.length === 0) return {};
    const denied = readsTable(this.plan.request.where ?? "", live.table)
      ? "--where reads the table as it is now, and no query may read a table at two times"
      : await this.warehouse.whyUnreadable(decorated(live.table, `@${minutes.at(-1)}`));
    if (denied) {
      this.warnings.add(`Time travel was not searched: ${denied}.`);
      return {};
    }
    let unchecked: string | undefined;
    const found = await halve(minutes, async (instant) => {
      const finding = await this.check({ ...live, instant }).catch((error: unknown): PointVerdict => {
        // The table, or a column of the expression, was not there yet.
        if (!isPermanent(error) || !["invalid", "invalidQuery", "notFound"].includes(error.reason)) throw error;
        unchecked = `Time travel up to ${timeText(instant)} was left out, since the query failed there: ${error.message}`;
        return "tooOld";
      });
      return this.told(`time travel to ${timeText(instant)}`, finding);
    });
    // A later good minute makes those that failed of no account.
    if (unchecked && found.lastGood === undefined) this.warnings.add(unchecked);
    return found;
  }
}
