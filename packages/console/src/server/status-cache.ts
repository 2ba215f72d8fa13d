import { messageOf } from "@bqbm/core";
import { statusFindings } from "@bqbm/operations/reports/status";
import { type CloudSession, openSession } from "@bqbm/operations/session";
import { protectionStatus, type StatusReport, type TableStatus } from "@bqbm/recovery";
import type { Freshness, Protection, Reads, TablePage } from "../api.ts";
import { statusCounts, tableFinding, unlistedFinding } from "./findings.ts";

const PAGE_SIZE = 50;
const ATTENTION_SIZE = 6;

interface Taken {
  report: StatusReport;
  /** Each table's name as it is searched. */
  keys: string[];
  protection: Protection;
}

/** A name may be pasted from SQL or from bq. */
const searchKey = (text: string): string => text.toLowerCase().replaceAll("`", "").replaceAll(":", ".");

/** The status of the whole estate takes many listings, so pages are answered from the last one. */
export class StatusCache {
  private taken: Taken | undefined;
  private error: string | undefined;
  private lookedAt: number | undefined;
  private isOutdated = true;
  private taking: Promise<void> | undefined;
  private readonly stop = new AbortController();

  constructor(private readonly session: CloudSession) {}

  overview(): Reads["overview"][1] {
    return { ...this.freshness(), protection: this.taken?.protection };
  }

  tables(query: Reads["tables"][0]): Reads["tables"][1] {
    return { ...this.freshness(), list: this.taken && pageOf(this.taken, query) };
  }

  /** The next page that asks takes a new one. */
  outdate(): void {
    this.isOutdated = true;
  }

  refresh(): void {
    if (this.lookedAt !== undefined) return;
    this.isOutdated = false;
    this.error = undefined;
    this.lookedAt = 0;
    this.taking = this.take();
  }

  async close(): Promise<void> {
    this.stop.abort();
    await this.taking;
  }

  private freshness(): Freshness {
    if (this.isOutdated) this.refresh();
    return { at: this.taken?.report.at, lookedAt: this.lookedAt, error: this.error };
  }

  private async take(): Promise<void> {
    try {
      const report = await protectionStatus(await openSession(this.session), {
        signal: this.stop.signal,
        onProgress: (tables) => {
          this.lookedAt = tables;
        },
      });
      const keys = report.tables.map(({ table }) => searchKey(table));
      this.taken = { report, keys, protection: protectionOf(report) };
    } catch (error) {
      this.error = messageOf(error);
    } finally {
      this.lookedAt = undefined;
    }
  }
}

function protectionOf(report: StatusReport): Protection {
  const { tables, unlisted, unprotected, counts } = report;
  // The tables come worst first.
  const worrying = tables.filter(({ notes }, index) => index < unprotected || notes.length > 0);
  const first = [
    ...unlisted.slice(0, ATTENTION_SIZE).map(({ scope, reason }) => unlistedFinding(scope, reason)),
    ...worrying.slice(0, ATTENTION_SIZE).map(tableFinding),
  ];
  return {
    protected: counts.protected,
    unprotected,
    unlisted: unlisted.length,
    counts: statusCounts(counts),
    findings: statusFindings(report),
    oldest: report.oldestRecoveryPoint,
    attention: { items: first.slice(0, ATTENTION_SIZE), total: unlisted.length + worrying.length },
  };
}

function pageOf({ report, keys }: Taken, { search, status, page: asked }: Reads["tables"][0]): TablePage {
  const words = [...new Set(searchKey(search).split(/\s+/))];
  const found = report.tables.filter((_, index) => words.every((word) => keys[index]?.includes(word)));
  const counts: Partial<Record<TableStatus, number>> = {};
  for (const table of found) counts[table.status] = (counts[table.status] ?? 0) + 1;
  const kept = status ? found.filter((table) => table.status === status) : found;
  const pages = Math.max(Math.ceil(kept.length / PAGE_SIZE), 1);
  const page = Math.min(asked, pages);
  return {
    items: kept.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(tableFinding),
    total: kept.length,
    page,
    pages,
    counts: statusCounts(counts),
    unlisted: report.unlisted.length,
  };
}
