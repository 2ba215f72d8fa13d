/** What the services' log entries say of one run. */
export class Tally {
  entries = 0;
  bytes = 0;
  /** Each delivery ends in one unified entry. */
  deliveries = 0;
  readonly dispatched = new Set<string>();
  readonly notDue = new Set<string>();
  readonly due = new Set<string>();
  readonly recorded = new Set<string>();
  readonly errors: string[] = [];
  /** Until the last table was logged as dispatched. */
  dispatchSeconds = 0;
  private readonly startedAt = performance.now();

  add(line: string): void {
    // Node itself writes plain text, to stderr.
    if (!line.startsWith("{")) return void console.error(line);
    this.entries++;
    this.bytes += Buffer.byteLength(line);
    const entry = JSON.parse(line);
    if (entry.severity === "ERROR") this.errors.push(entry.message);
    if (entry.dispatched_tablespec) {
      this.dispatched.add(entry.dispatched_tablespec);
      this.dispatchSeconds = (performance.now() - this.startedAt) / 1000;
    }
    if (entry.global_app_log !== "UNIFIED_LOG") return;
    this.deliveries++;
    const { isBackupTime, outcome } = JSON.parse(entry.unified_output_json ?? "{}");
    if (isBackupTime !== undefined) (isBackupTime ? this.due : this.notDue).add(entry.unified_target_table);
    if (outcome === "recorded") this.recorded.add(entry.unified_target_table);
  }
}
