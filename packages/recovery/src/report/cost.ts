import {
  type BackupSummary,
  countedFiles,
  datasetName,
  type FileSet,
  fileSetsOf,
  formatName,
  hasExpired,
  isForeseen,
  type TableRef,
} from "@bqbm/core";
import { listExportFiles } from "@bqbm/gcp";
import { byTable, type Catalog, type RepositoryContext } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { catalogOf } from "../restore/context.ts";
import { GIB, type Prices, usdOfFiles } from "./prices.ts";
import { readSnapshotUsage, type SnapshotUsage, snapshotFamilyOf } from "./snapshot-usage.ts";

const DEAREST = 10;
/** The files of so many backups are listed together, and then let go. */
const BACKUPS_PER_BATCH = 4000;

/** Equal where it is known exactly. */
export interface Range {
  low: number;
  high: number;
}

export interface CostRow {
  name: string;
  exports: number;
  exportBytes: number;
  snapshots: number;
  snapshotBytes: Range;
  usdPerMonth: Range;
}

export interface StorageCost {
  prices: Prices;
  total: CostRow;
  /** Dearest first, by the top of the range. */
  projects: CostRow[];
  datasets: CostRow[];
  dearestTables: CostRow[];
  /** Why snapshots are a range. */
  notes: string[];
}

const emptyRow = (name: string): CostRow => ({
  name,
  exports: 0,
  exportBytes: 0,
  snapshots: 0,
  snapshotBytes: { low: 0, high: 0 },
  usdPerMonth: { low: 0, high: 0 },
});

function widen(range: Range, { low, high }: Range): void {
  range.low += low;
  range.high += high;
}

function addTo(rows: Map<string, CostRow>, name: string, more: CostRow): void {
  const row = rows.get(name) ?? emptyRow(name);
  rows.set(name, row);
  for (const key of ["exports", "exportBytes", "snapshots"] as const) row[key] += more[key];
  for (const key of ["snapshotBytes", "usdPerMonth"] as const) widen(row[key], more[key]);
}

const dearestFirst = (rows: Iterable<CostRow>): CostRow[] =>
  [...rows].sort((a, b) => b.usdPerMonth.high - a.usdPerMonth.high);

/** What the catalogued backups and safety snapshots take up now, by the table that they are of. */
export async function storageCost(
  context: RepositoryContext,
  prices: Prices,
  onGap: (message: string) => void,
  signal?: AbortSignal,
): Promise<StorageCost> {
  const meter = new Meter(context, prices, onGap);
  const [all, projects, datasets] = [
    new Map<string, CostRow>(),
    new Map<string, CostRow>(),
    new Map<string, CostRow>(),
  ];
  const add = (source: TableRef, row: CostRow): void => {
    addTo(all, "total", row);
    addTo(projects, source.project, row);
    addTo(datasets, datasetName(source), row);
  };
  // Few tables have safety snapshots. Their rows wait here for those of their backups.
  const waiting = new Map<string, CostRow>();
  for await (const [source, row] of meter.rowsOf(catalogOf(context, "safety"))) {
    add(source, row);
    addTo(waiting, row.name, row);
  }
  let dearest: CostRow[] = [];
  for await (const [source, row] of meter.rowsOf(context.repository.catalog)) {
    signal?.throwIfAborted();
    add(source, row);
    if (waiting.has(row.name)) addTo(waiting, row.name, row);
    else if (dearest.push(row) > 100 * DEAREST) dearest = dearestFirst(dearest).slice(0, DEAREST);
  }
  return {
    prices,
    total: all.get("total") ?? emptyRow("total"),
    projects: dearestFirst(projects.values()),
    datasets: dearestFirst(datasets.values()),
    dearestTables: dearestFirst([...dearest, ...waiting.values()]).slice(0, DEAREST),
    notes: meter.notes,
  };
}

class Meter {
  readonly notes: string[] = [];
  private readonly usages = new Map<string, SnapshotUsage | undefined>();

  constructor(
    private readonly context: RepositoryContext,
    private readonly prices: Prices,
    private readonly onGap: (message: string) => void,
  ) {}

  async *rowsOf(catalog: Catalog): AsyncGenerator<[TableRef, CostRow]> {
    let [batch, size]: [BackupSummary[][], number] = [[], 0];
    for await (const backups of byTable(catalog.list(undefined, ({ message }) => this.onGap(message)))) {
      batch.push(backups);
      size += backups.length;
      if (size < BACKUPS_PER_BATCH) continue;
      yield* await this.measure(catalog, batch);
      [batch, size] = [[], 0];
    }
    yield* await this.measure(catalog, batch);
  }

  private async measure(catalog: Catalog, tables: BackupSummary[][]): Promise<[TableRef, CostRow][]> {
    const sets = await pMap(tables, (backups) => fileSetsIn(catalog, backups), { concurrency: CALLS_AT_ONCE });
    const files = await listExportFiles(this.context.cloud.storage, sets.flat()).catch((error: unknown) => {
      if (!isForeseen(error)) throw error;
      return void this.onGap(`The cost lacks some exports. ${error.message}`);
    });
    const rows: [TableRef, CostRow][] = [];
    for (const [index, backups] of tables.entries()) {
      const { source } = backups[0] as BackupSummary;
      const row = emptyRow(formatName(source));
      row.exports = backups.filter(({ place, lost }) => place.method === "export" && !lost).length;
      for (const uri of sets[index]?.flatMap(countedFiles) ?? []) {
        const { size = 0, storageClass } = files?.get(uri) ?? {};
        const usd = usdOfFiles(this.prices, Number(size), storageClass);
        row.exportBytes += Number(size);
        widen(row.usdPerMonth, { low: usd, high: usd });
      }
      await this.addSnapshots(row, backups);
      rows.push([source, row]);
    }
    return rows;
  }

  /** One that the usage view does not cover costs between nothing and a whole copy of its table. */
  private async addSnapshots(row: CostRow, backups: BackupSummary[]): Promise<void> {
    const add = (price: keyof Prices, { low, high }: Range): void => {
      widen(row.snapshotBytes, { low, high });
      widen(row.usdPerMonth, { low: (low / GIB) * this.prices[price], high: (high / GIB) * this.prices[price] });
    };
    const billed = new Set<string>();
    for (const backup of backups) {
      const { place, location, lost, bytes = 0, instant } = backup;
      if (place.method !== "snapshot" || lost || hasExpired(backup, this.context.now())) continue;
      row.snapshots++;
      const usage = await this.usageIn(place.table.project, location);
      if (!usage || Date.parse(instant) >= usage.until) {
        add("logical", { low: 0, high: Number(bytes) });
        continue;
      }
      const family = snapshotFamilyOf(place.table);
      if (billed.has(`${place.table.project}.${family}`)) continue;
      billed.add(`${place.table.project}.${family}`);
      for (const [price, known] of usage.families.get(family) ?? []) add(price, { low: known, high: known });
    }
  }

  private async usageIn(project: string, location: string): Promise<SnapshotUsage | undefined> {
    const key = `${project} in ${location.toUpperCase()}`;
    if (this.usages.has(key)) return this.usages.get(key);
    const found = await readSnapshotUsage(this.context.cloud, project, location);
    if (typeof found === "string") this.notes.push(`BigQuery's usage view was of no use for ${key}. ${found}`);
    this.usages.set(key, typeof found === "string" ? undefined : found);
    return this.usages.get(key);
  }
}

/** Partitions that several exports share come once. */
async function fileSetsIn(catalog: Catalog, backups: BackupSummary[]): Promise<FileSet[]> {
  const sets = new Map<string, FileSet>();
  for (const backup of backups) {
    const isIncremental = backup.place.method === "export" && backup.place.partitionCount !== undefined;
    const record = isIncremental ? (await catalog.read(backup))?.value : backup;
    for (const set of record ? fileSetsOf(record) : []) sets.set(set.folder, set);
  }
  return [...sets.values()];
}
