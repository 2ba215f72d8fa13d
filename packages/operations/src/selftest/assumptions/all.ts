import type { Assumption } from "../assumption.ts";
import { CHANGES } from "./changes.ts";
import { MONITORING, PERMISSIONS } from "./deployment.ts";
import { EXPORTS, FORMATS } from "./exports.ts";
import { RESTORING, ROW_POLICIES } from "./restoring.ts";
import { SNAPSHOTS, TIME_TRAVEL } from "./snapshots.ts";
import { TRANSFER } from "./transfer.ts";
import { VAULT } from "./vault.ts";
import { VIEW_CHANGES } from "./views.ts";

/** By the headings of docs/reference/assumptions.md. */
export const TOPICS: Record<string, Assumption[]> = {
  "Finding what changed": [...CHANGES, VIEW_CHANGES],
  Snapshots: SNAPSHOTS,
  "Time travel": TIME_TRAVEL,
  Exports: EXPORTS,
  Formats: FORMATS,
  Restoring: RESTORING,
  "Row access policies": ROW_POLICIES,
  "Reading and loading rows": TRANSFER,
  "The vault": VAULT,
  Monitoring: MONITORING,
  Permissions: PERMISSIONS,
};

export const ASSUMPTIONS: Assumption[] = Object.values(TOPICS).flat();
