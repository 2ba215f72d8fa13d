import { MINUTE_MS, messageOf } from "@bqbm/core";
import { statusFindings, uncountedText } from "@bqbm/operations/reports/status";
import { type CloudSession, openSession } from "@bqbm/operations/session";
import { PROTECTION_STATUSES, protectionStatus, type StatusReport } from "@bqbm/recovery";
import type { Freshness, Protection, Reads, TablePage } from "../api.ts";
import {
  definitionsFinding,
  lossFinding,
  statusCounts,
  type TableRow,
  tableFinding,
  unlistedFinding,
  vaultView,
} from "./findings.ts";
import { firstOf, matcherOf, pageOf, searchKey } from "./lists.ts";

const PAGE_SIZE = 50;
const ATTENTION_SIZE = 6;
const SHOWN_LOSSES = 500;
/** A page that asks for an older status gets a new one. */
const STATUS_LIFE_MS = 30 * MINUTE_MS;

interface Taken {
  at: string;
  /** Worst first. `key` is the name as it is searched. */
  rows: (TableRow & { key: string })[];
  protection: Protection;
}

/** The status of the whole estate takes many listings, so pages are answered from the last one. */
export class StatusCache {
  private taken: Taken | undefined;
  private error: string | undefined;
  private lookedAt: number | undefined;
  private datasets: Freshness["datasets"];
  private triedAt = 0;
  private isOutdated = true;
  private taking: Promise<void> | undefined;
  private readonly stop = new AbortController();

  constructor(private readonly session: CloudSession) {}

  overview(): Reads["overview"][1] {
    return { ...this.freshness(), protection: this.taken?.protection };
  }

  tables(query: Reads["tables"][0]): Reads["tables"][1] {
    return { ...this.freshness(), list: this.taken && tablePage(this.taken, query) };
  }

  /** The next page that asks takes a new one. */
  outdate(): void {
    this.isOutdated = true;
  }

  refresh(): void {
    if (this.lookedAt !== undefined) return;
    this.isOutdated = false;
    this.triedAt = this.session.now();
    this.error = undefined;
    this.lookedAt = 0;
    this.taking = this.take();
  }

  async close(): Promise<void> {
    this.stop.abort();
    await this.taking;
  }

  private freshness(): Freshness {
    if (this.isOutdated || this.session.now() - this.triedAt > STATUS_LIFE_MS) this.refresh();
    return { at: this.taken?.at, lookedAt: this.lookedAt, datasets: this.datasets, error: this.error };
  }

  private async take(): Promise<void> {
    try {
      const report = await protectionStatus(await openSession(this.session), {
        signal: this.stop.signal,
        onProgress: (tables, datasets) => {
          this.lookedAt = tables;
          this.datasets = datasets;
        },
      });
      const rows = rowsOf(report);
      this.taken = {
        at: report.at,
        rows,
        protection: protectionOf(report, rows, this.session.cloud.connection.project),
      };
    } catch (error) {
      this.error = messageOf(error);
    } finally {
      this.lookedAt = undefined;
      this.datasets = undefined;
    }
  }
}

/** The console lists views among the tables, so its totals are of both. */
function withViews({ counts, unprotected, views }: StatusReport): StatusReport["views"] {
  const both = { ...counts };
  for (const status of PROTECTION_STATUSES) both[status] += views.counts[status];
  return { counts: both, unprotected: unprotected + views.unprotected };
}

/** Keeps little of each table. Broken policies, then notes, follow the unprotected tables. */
function rowsOf(report: StatusReport): Taken["rows"] {
  const { tables } = report;
  const { unprotected } = withViews(report);
  const rows = tables.map(({ table, status, reason, notes, recoveryPoint, isPolicyBroken }) => {
    const key = searchKey(table);
    return { table, status, reason, notes, recoveryPoint, isPolicyBroken, key };
  });
  const urgency = ({ isPolicyBroken, notes }: TableRow): number => (isPolicyBroken ? 2 : Math.min(notes.length, 1));
  return rows.slice(0, unprotected).concat(rows.slice(unprotected).sort((a, b) => urgency(b) - urgency(a)));
}

/** What has an open loss is told of under its loss. */
const isNoLoss = ({ status }: Pick<TableRow, "status">): boolean => status !== "openLoss";

function protectionOf(report: StatusReport, rows: TableRow[], project: string): Protection {
  const { ok, unlisted, losses, definitions, views } = report;
  const { counts, unprotected } = withViews(report);
  const exposed = rows.slice(0, unprotected).filter(isNoLoss);
  const noted = rows.slice(unprotected).filter(({ notes }) => notes.length > 0);
  const datasets = definitions.datasets
    .filter(({ notes }, index) => index < definitions.unprotected || notes.length > 0)
    .filter(isNoLoss);
  const first = [
    ...unlisted.slice(0, ATTENTION_SIZE).map(({ scope, reason }) => unlistedFinding(scope, reason)),
    ...exposed.slice(0, ATTENTION_SIZE).map(tableFinding),
    ...datasets.slice(0, ATTENTION_SIZE).map(definitionsFinding),
    ...noted.slice(0, ATTENTION_SIZE).map(tableFinding),
  ];
  const total = unlisted.length + exposed.length + datasets.length + noted.length;
  const vault = report.vault && vaultView(report.vault);
  const shown = firstOf(losses, SHOWN_LOSSES);
  return {
    ok,
    protected: counts.protected,
    total: counts.protected + counts.erased + unprotected,
    views: views.counts.protected + views.counts.erased + views.unprotected,
    unlisted: unlisted.length,
    counts: statusCounts(counts),
    findings: statusFindings(report).filter((finding) => finding !== vault?.text),
    uncounted: report.rowsCountedAt && uncountedText(report.rowsCountedAt, "or now on the table's page"),
    vault,
    oldest: report.oldestRecoveryPoint,
    losses: { ...shown, items: shown.items.map((loss) => lossFinding(loss, project)) },
    attention: { items: first.slice(0, ATTENTION_SIZE), total },
  };
}

function tablePage({ rows, protection }: Taken, { search, status, page }: Reads["tables"][0]): TablePage {
  const matches = matcherOf(search);
  const found = rows.filter(({ key }) => matches(key));
  const counts: Partial<Record<string, number>> = { brokenPolicy: found.filter((row) => row.isPolicyBroken).length };
  for (const row of found) counts[row.status] = (counts[row.status] ?? 0) + 1;
  const isKept = (row: TableRow): unknown => (status === "brokenPolicy" ? row.isPolicyBroken : row.status === status);
  const paged = pageOf(status ? found.filter(isKept) : found, page, PAGE_SIZE);
  return {
    ...paged,
    items: paged.items.map(tableFinding),
    matches: found.length,
    counts: statusCounts(counts, status),
    unlisted: protection.unlisted,
  };
}
