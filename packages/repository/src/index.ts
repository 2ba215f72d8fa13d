export * from "./audit-log.ts";
export * from "./catalog.ts";
export type { DatasetReader } from "./dataset-documents.ts";
export * from "./definitions/versions.ts";
export {
  asMetadata,
  type DocumentType,
  formatDocument,
  metadataOf,
  type OnNewer,
  parseDocument,
  unlessNewer,
} from "./documents.ts";
export type { EffectivePolicy } from "./effective-policy.ts";
export { IN_ORDER_BYTES } from "./listing.ts";
export { type DatasetLosses, LossDocuments } from "./losses/documents.ts";
export * from "./losses/examine.ts";
export * from "./losses/original.ts";
export * from "./losses/reported.ts";
export * from "./notes.ts";
export { folderOf, scopeInPath } from "./paths.ts";
export * from "./policy-files.ts";
export * from "./policy-lookup.ts";
export * from "./repository.ts";
export type { RuleHistoryReader } from "./rule-histories.ts";
export type { RunLogPart } from "./run-logs.ts";
export * from "./settings.ts";
export * from "./staging.ts";
export * from "./states.ts";
export * from "./stored-backups.ts";
export { backupKeys } from "./stored-keys.ts";
export * from "./table-files.ts";
export type { UnchangedNote } from "./unchanged-notes.ts";
export * from "./vault/catalog.ts";
export * from "./vault/layout.ts";
export * from "./vault/state.ts";
export * from "./vault/vault.ts";
