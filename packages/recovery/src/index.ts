export { type AuditContext, CALLS_AT_ONCE } from "./audit-context.ts";
export * from "./definitions/list.ts";
export type { PrunedDefinitions } from "./definitions/prune.ts";
export * from "./erase/execute.ts";
export type { Lingering } from "./erase/lingering.ts";
export { checkEraseReason, type ErasePlan, planErase } from "./erase/plan.ts";
export * from "./import/import.ts";
export * from "./known-names.ts";
export * from "./losses/accept.ts";
export { withFates } from "./losses/fates.ts";
export { historyOf, lossesOfTable } from "./losses/finder.ts";
export * from "./prune/execute.ts";
export * from "./prune/hold.ts";
export * from "./prune/plan.ts";
export type { CostRow, Range } from "./report/cost.ts";
export * from "./report/evidence.ts";
export type { DailyCoverage } from "./report/history.ts";
export { parsePrices } from "./report/prices.ts";
export { type ListedBackup, listBackups } from "./restore/backups.ts";
export { catalogOf, damagedRecordNote, type RestoreContext } from "./restore/context.ts";
export { describeEntry } from "./restore/definitions/entries.ts";
export { isAccess, labelOf, type PlannedDefinition } from "./restore/definitions/planned.ts";
export { bodyOf, comparable, withBody } from "./restore/definitions/resources.ts";
export * from "./restore/execute.ts";
export * from "./restore/history.ts";
export type { DefinitionOutcome, Outcome } from "./restore/journal.ts";
export { isWrite, linesOf, type PlannedTable, type RestorePlan, type RowCounts } from "./restore/planned.ts";
export { type PlanProgress, planRestore } from "./restore/prepare.ts";
export { parseSelections, parseTarget, type RestoreRequest, type Selection } from "./restore/request.ts";
export { describePoint, placeOf, type SourceKind } from "./restore/restore-point.ts";
export { restoreAs } from "./restore/restore-table.ts";
export {
  doneWord,
  listRestores,
  outcomeWord,
  type RestoreCounts,
  type RestoreStatus,
  restoreStatus,
} from "./restore/status.ts";
export { planUndo } from "./restore/undo.ts";
export * from "./rows/bisect.ts";
export type { ColumnChange } from "./rows/columns.ts";
export * from "./rows/diff.ts";
export * from "./rows/diff-datasets.ts";
export { planRowRestore } from "./rows/plan-restore.ts";
export type { SampleRow } from "./rows/sql/diff.ts";
export { type DatasetWork, findDatasets } from "./status/datasets.ts";
export { PROTECTION_STATUSES, type StatusReport, type TableStatus } from "./status/report.ts";
export * from "./status/status.ts";
export { type LastUpkeep, lastUpkeep } from "./upkeep/marker.ts";
export * from "./upkeep/upkeep.ts";
export * from "./vault/restoring.ts";
export { type SyncReport, syncVault } from "./vault/sync.ts";
export * from "./verify/drill.ts";
export { DrillSample } from "./verify/sample.ts";
export * from "./verify/verify.ts";
