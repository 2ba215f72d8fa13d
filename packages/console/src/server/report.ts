import { messageOf, parseInstant } from "@bqbm/core";
import { costNotes, costTables, headlines } from "@bqbm/operations/reports/evidence";
import { evidencePage } from "@bqbm/operations/reports/evidence-page";
import { type CloudSession, openSession } from "@bqbm/operations/session";
import { type Evidence, gatherEvidence, parsePrices } from "@bqbm/recovery";
import type { Actions, Reads, ReportView } from "../api.ts";
import { firstOf } from "./lists.ts";

const SHOWN_ROWS = 20;

/** A report reads the whole catalog. So it is made when asked for, one at a time, and pages show the last one. */
export class LastReport {
  private state: Reads["report"][1] = { isWorking: false };
  private readonly stop = new AbortController();

  constructor(private readonly session: CloudSession) {}

  view(): Reads["report"][1] {
    return this.state;
  }

  /** As `bqbm report`. */
  make({ since, prices = [] }: Actions["make-report"][0]): void {
    const options = {
      since: parseInstant(since, this.session.now()),
      prices: parsePrices(prices),
      signal: this.stop.signal,
    };
    if (this.state.isWorking) return;
    this.state = { isWorking: true };
    void openSession(this.session)
      .then(async (session) => ({ report: reportView(await gatherEvidence(session, options)) }))
      .catch((error: unknown) => ({ error: messageOf(error) }))
      .then((outcome) => {
        this.state = { isWorking: false, ...outcome };
      });
  }

  close(): void {
    this.stop.abort();
  }
}

const reportView = (evidence: Evidence): ReportView => ({
  since: evidence.since,
  at: evidence.at,
  headlines: headlines(evidence),
  gaps: evidence.gaps,
  costNotes: costNotes(evidence.cost),
  costs: costTables(evidence.cost).map(({ rows, ...table }) => ({ ...table, rows: firstOf(rows, SHOWN_ROWS) })),
  page: evidencePage(evidence),
});
