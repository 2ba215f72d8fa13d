import { type Method, methodsOf, parsePolicyFields } from "@bqbm/core";
import { Deployment } from "../deployment.ts";
import { BOTH_POLICY, EXPORT_POLICY, type Fields, SNAPSHOT_POLICY, VAULT } from "../estate.ts";

/** Every schedule that a simulation uses. The second fires only when the first does. */
export const CRONS = ["0 0 */3 * * *", "0 0 */6 * * *"] as const;
export const OPERATION_PROJECTS = [VAULT, "workers"];
const FORBIDDEN_BUCKET = "owners-own";
export const SCOPE = { folderIncludeList: [1] };

const FIELDS = [
  { name: "id", type: "INTEGER" },
  { name: "day", type: "DATE" },
];
const PLAIN = { schema: { fields: FIELDS } };
const BY_DAY = { ...PLAIN, timePartitioning: { type: "DAY", field: "day" } };
const COMMON = { backup_cron: CRONS[0], gcs_snapshot_format: "JSON", retention_keep_last: "1" };

/** A table with no policy here is under the fallback, which is `Both`. */
const TABLES: Record<string, Fields | undefined> = {
  "shop.sales.orders": undefined,
  "shop.sales.lines": undefined,
  "shop.sales.prices": { ...BOTH_POLICY, ...COMMON, backup_only_if_changed: "true" },
  "shop.web.events": { ...EXPORT_POLICY, ...COMMON, gcs_incremental: "true" },
  "depot.stock.items": { ...SNAPSHOT_POLICY, ...COMMON, retention_keep_last: undefined },
};

export const OWNER_POLICIES: Fields[] = [
  { ...SNAPSHOT_POLICY, ...COMMON },
  { ...EXPORT_POLICY, ...COMMON, backup_operation_project: "workers" },
  { ...BOTH_POLICY, ...COMMON, backup_cron: CRONS[1] },
];
export const BROKEN_POLICIES = [
  "{ 'backup_cron': ",
  JSON.stringify({ ...EXPORT_POLICY, ...COMMON, gcs_snapshot_storage_location: `gs://${FORBIDDEN_BUCKET}/` }),
  JSON.stringify({ ...SNAPSHOT_POLICY, ...COMMON, backup_operation_project: "owners-own" }),
];

function variablesWith(fallback: Fields): object {
  return {
    fallback_policy: { default_policy: fallback, folder_overrides: { 1: fallback } },
    additional_backup_operation_projects: OPERATION_PROJECTS,
    retention_grace_days: 0.1,
  };
}

/** A small company, and what its people do to it. It remembers what the checks need to know of that. */
export class World {
  readonly tables = Object.keys(TABLES);
  /** Each owner's file, as last uploaded. */
  readonly ownerFiles = new Map<string, string>();
  readonly everDropped = new Set<string>();
  private lastId = 0;

  private constructor(readonly deployment: Deployment) {}

  static async create(variables?: object): Promise<World> {
    const deployment = await Deployment.start({
      variables: { ...variablesWith({ ...BOTH_POLICY, ...COMMON }), ...variables },
      emulator: { throttleObjectWrites: true },
      timing: { deadlineMs: 1500, retries: 1 },
      patienceMs: 1500,
    });
    const { bigquery, resourceManager, storage } = deployment.emulator;
    resourceManager.createFolder({ id: 1 });
    for (const project of ["shop", "depot"]) resourceManager.placeProject(project, "folders/1");
    for (const dataset of ["shop.web", "depot.stock"]) bigquery.createDataset(dataset);
    storage.createBucket(FORBIDDEN_BUCKET);
    const world = new World(deployment);
    for (const [table, policy] of Object.entries(TABLES)) {
      world.rebuild(table);
      if (policy) world.upload(table, JSON.stringify(policy));
    }
    return world;
  }

  exists(table: string): boolean {
    return this.deployment.emulator.bigquery.findTable(table) !== undefined;
  }

  write(table: string): void {
    if (this.exists(table)) this.deployment.emulator.bigquery.appendRows(table, [this.newRow()]);
  }

  drop(table: string): void {
    if (!this.exists(table)) return;
    this.everDropped.add(table);
    this.deployment.emulator.bigquery.deleteTable(table);
  }

  rebuild(table: string): void {
    const { bigquery } = this.deployment.emulator;
    if (this.exists(table)) bigquery.deleteTable(table);
    bigquery.createTable(table, table.endsWith("events") ? BY_DAY : PLAIN, [this.newRow(), this.newRow()]);
  }

  upload(table: string, content: string): void {
    this.unthrottled(() => this.deployment.uploadPolicy(table, content));
    this.ownerFiles.set(table, content);
  }

  setFallback(changes: Fields): void {
    const fallback = { ...BOTH_POLICY, ...COMMON, ...changes };
    this.unthrottled(() => this.deployment.reconfigure(fallback, variablesWith(fallback)));
  }

  /** People retry until their upload goes through. */
  unthrottled(write: () => void): void {
    const { storage } = this.deployment.emulator;
    storage.throttleObjectWrites = false;
    write();
    storage.throttleObjectWrites = true;
  }

  /** Puts right every owner's file that is broken. */
  mendPolicies(): void {
    for (const [table, content] of this.ownerFiles) {
      if (BROKEN_POLICIES.includes(content)) this.upload(table, JSON.stringify(OWNER_POLICIES[0]));
    }
  }

  /** The methods that protect a table whose file is not broken. */
  methodsOf(table: string): Method[] {
    const parsed = parsePolicyFields(JSON.parse(this.ownerFiles.get(table) ?? JSON.stringify(BOTH_POLICY)));
    return parsed.ok ? methodsOf(parsed.policy) : [];
  }

  private newRow(): Record<string, string> {
    const id = ++this.lastId;
    return { id: String(id), day: `2024-05-0${1 + (id % 3)}` };
  }
}
