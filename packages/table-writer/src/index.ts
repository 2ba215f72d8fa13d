export * from "./create-table.ts";
export * from "./drop-table.ts";
export * from "./history.ts";
export * from "./interrupted.ts";
export { ownPolicies } from "./row-guards.ts";
export { SafetySnapshots, saveLastMoment } from "./safety-snapshots.ts";
export * from "./table-work.ts";
export * from "./write.ts";
export * from "./write-table.ts";
