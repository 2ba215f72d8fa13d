import { isoTime, type MethodState, MINUTE_MS, methodStateSchema, type TableRef, type TableState } from "@bqbm/core";
import { z } from "zod";
import { type DocumentText, type DocumentType, formatDocument, parseDocument } from "./documents.ts";
import { backupKeys } from "./stored-keys.ts";

const CLOCK_TOLERANCE_MS = 10 * MINUTE_MS;

const storedMethodSchema = methodStateSchema.omit({ uri: true }).optional();

/** The first three keys are the original tool's, and all that its state has. */
const storedStateSchema = z.object({
  last_backup_at: z.iso.datetime({ offset: true }).nullable(),
  last_bq_snapshot_storage_uri: z.string().nullish(),
  last_gcs_snapshot_storage_uri: z.string().nullish(),
  // These four are for other readers, such as the monitoring views.
  format_version: z.unknown().optional(),
  project: z.unknown().optional(),
  dataset: z.unknown().optional(),
  table: z.unknown().optional(),
  methods: z.object({ snapshot: storedMethodSchema, export: storedMethodSchema }).optional(),
  applied_policy: z
    .object({ config_source: z.enum(["MANUAL", "SYSTEM"]) })
    .catchall(z.string())
    .optional(),
  policy_generation: z.string().optional(),
});
type StoredState = z.infer<typeof storedStateSchema>;

const STATE: DocumentType<StoredState> = {
  name: "table state",
  version: 1,
  schema: storedStateSchema,
  keys: backupKeys,
};

/** @param replaces The stored text that it is to replace, whose unknown keys it then keeps. */
export function formatState(table: TableRef, state: TableState, replaces?: DocumentText): string {
  const times = [state.snapshot?.lastBackupAt, state.export?.lastBackupAt].filter((time) => time !== undefined);
  // The schema puts the keys in one order, so that equal states have equal checksums.
  const withoutUri = (method?: MethodState): MethodState | undefined => storedMethodSchema.parse(method);
  const stored: StoredState = {
    last_backup_at: times.sort().at(-1)?.replace("Z", "000000Z") ?? null,
    last_bq_snapshot_storage_uri: state.snapshot?.uri ?? null,
    last_gcs_snapshot_storage_uri: state.export?.uri ?? null,
    format_version: STATE.version,
    project: table.project,
    dataset: table.dataset,
    table: table.table,
    methods: { snapshot: withoutUri(state.snapshot), export: withoutUri(state.export) },
    applied_policy: state.policy && { config_source: state.policy.source, ...state.policy.fields },
    policy_generation: state.policy?.generation,
  };
  return formatDocument(STATE, stored, replaces);
}

/** @returns undefined for state that is damaged, or dated in the future, where it would put off every backup. */
export function parseState(text: string | Buffer, name: string, now: number): TableState | undefined {
  const stored = parseDocument(STATE, text, name);
  if (!stored) return undefined;
  const lastTime = stored.last_backup_at ? Date.parse(stored.last_backup_at) : undefined;
  if (lastTime !== undefined && lastTime > now + CLOCK_TOLERANCE_MS) return undefined;
  const methods = stored.methods ?? originalMethods(lastTime);
  const complete = (method: MethodState | undefined, uri: string | null | undefined): MethodState | undefined =>
    method && Object.assign(noLaterThan(method, lastTime), { uri: uri ?? undefined });
  return {
    snapshot: complete(methods.snapshot, stored.last_bq_snapshot_storage_uri),
    export: complete(methods.export, stored.last_gcs_snapshot_storage_uri),
    policy: appliedPolicy(stored),
  };
}

/** The original keeps one clock, and erases one method's address with the other's, so its time counts for both. */
function originalMethods(lastTime: number | undefined): Pick<TableState, "snapshot" | "export"> {
  if (lastTime === undefined) return {};
  const method = { lastBackupAt: isoTime(lastTime), head: `original-${lastTime}`, attempt: 0 };
  return { snapshot: method, export: { ...method } };
}

/** An operator who sets `last_backup_at` back means it for every method, and wants a backup even of an unchanged table. */
function noLaterThan(method: MethodState, limit: number | undefined): MethodState {
  const { lastBackupAt, backup } = method;
  if (lastBackupAt === undefined || Date.parse(lastBackupAt) <= (limit ?? -1)) return method;
  return {
    ...method,
    lastBackupAt: limit === undefined ? undefined : isoTime(limit),
    backup: backup && { ...backup, fingerprint: undefined },
  };
}

function appliedPolicy({ applied_policy, policy_generation }: StoredState): TableState["policy"] {
  if (!applied_policy) return undefined;
  const { config_source: source, ...fields } = applied_policy;
  return { source, fields, generation: policy_generation };
}
