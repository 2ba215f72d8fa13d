// Who changed what, when and why. Every object is written once, and Cloud Storage dates it.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import {
  formatGcsUri,
  type GcsPath,
  InputError,
  isForeseen,
  isoTime,
  isoTimeSchema,
  isPermanent,
  parseScope,
  Refusal,
} from "@bqbm/core";
import { ABSENT, type Cloud, eachItem, findCaller, type ListedObject } from "@bqbm/gcp";
import { z } from "zod";
import { asMetadata, type DocumentType, metadataOf, parseDocument } from "./documents.ts";
import { folderOf } from "./paths.ts";

const ROOT = "audit/";
/** A reason is also part of a backup record's summary, which has to fit in object metadata. */
const MAX_REASON_LENGTH = 200;
const LISTED_ITEMS = 10;
const MAX_ENTRY_BYTES = 256 * 1024 * 1024;

const entrySchema = z.object({
  id: z.string(),
  action: z.enum(["restore", "prune", "hold", "release", "accept", "erase", "settings"]),
  /** Stored only where that is before the record was written. */
  at: isoTimeSchema.optional(),
  by: z.string(),
  what: z.string(),
  reason: z.string().optional(),
  /** Each backup, loss or setting that it is about. A listing gives the first few of `itemCount`. */
  items: z.array(z.string()),
  itemCount: z.number().int(),
  /** Of an erasure: whose backups, and of the moments before which time. */
  erased: z.object({ scope: z.string(), before: isoTimeSchema }).optional(),
  /** Absent while the work is under way, and if it was cut off. */
  outcome: z.string().optional(),
});
type StoredEntry = z.infer<typeof entrySchema>;
const ENTRY: DocumentType<StoredEntry> = { name: "audit record", version: 1, schema: entrySchema };

export type AuditEntry = StoredEntry & { at: string; uri: string };
export type AuditDraft = Omit<StoredEntry, "id" | "itemCount">;

export function checkReason(reason: string | undefined): void {
  if (reason !== undefined && reason.length > MAX_REASON_LENGTH) {
    throw new InputError(`The reason is longer than ${MAX_REASON_LENGTH} characters. Shorten it.`);
  }
}

/** Where this process runs, for work that no person has asked for. */
export const thisMachine = (): string =>
  process.env.CLOUD_RUN_JOB ? `Cloud Run job ${process.env.CLOUD_RUN_JOB}` : hostname();

/** The caller's account. One that may run no query in the host project cannot be named, and its machine is. */
export async function whoActs({ bigquery, connection }: Cloud): Promise<string> {
  if (process.env.CLOUD_RUN_JOB) return thisMachine();
  return findCaller(bigquery, { project: connection.project, location: "US" }).catch((error: unknown) => {
    if (!isForeseen(error)) throw error;
    return `an account on ${thisMachine()}`;
  });
}

export class AuditLog {
  constructor(
    private readonly cloud: Cloud,
    private readonly bucket: string,
  ) {}

  /** @param id Of two records with one id and action, the first stays. @returns Its address. */
  async add(draft: AuditDraft, id: string = randomUUID()): Promise<string> {
    const location = this.location(draft, id);
    await this.write(location, draft, id);
    return formatGcsUri(location);
  }

  /**
   * Records some work before it starts, so that no kill can hide it, and its outcome in a second object.
   * @param work Gets the record's address.
   */
  async around<T>(draft: AuditDraft, work: (uri: string) => Promise<T>, outcomeOf: (result: T) => string): Promise<T> {
    const id = randomUUID();
    const result = await work(await this.add(draft, id));
    await this.write(this.location(draft, `${id}.outcome`), { ...draft, items: [], outcome: outcomeOf(result) }, id);
    return result;
  }

  /** Oldest first. @param onUnreadable Is told of each record that is damaged, denied, or from a later release. */
  async list(
    action?: AuditEntry["action"],
    onUnreadable?: (message: string, uri: string, at: string) => void,
  ): Promise<AuditEntry[]> {
    const { storage } = this.cloud;
    const prefix = { bucket: this.bucket, path: action ? `${ROOT}${action}/` : ROOT };
    const entries = new Map<string, AuditEntry>();
    for await (const object of eachItem((pageToken) => storage.list(prefix, { pageToken }))) {
      // The Cloud Console makes such an object for a folder.
      if (object.name.endsWith("/")) continue;
      const uri = formatGcsUri({ bucket: this.bucket, path: object.name });
      const entry = await this.read(object, uri).catch((error: unknown) => {
        if (!isPermanent(error)) throw error;
        onUnreadable?.(error.message, uri, isoTime(Date.parse(object.timeCreated)));
      });
      if (!entry) continue;
      const at = isoTime(Math.min(Date.parse(entry.at ?? object.timeCreated), Date.parse(object.timeCreated)));
      const begun = entries.get(entry.id) ?? { ...entry, items: entry.items.slice(0, LISTED_ITEMS), at, uri };
      entries.set(entry.id, { ...begun, outcome: entry.outcome });
    }
    return [...entries.values()].sort((a, b) => a.at.localeCompare(b.at));
  }

  private async read(object: ListedObject, uri: string): Promise<StoredEntry> {
    const location = { bucket: this.bucket, path: object.name };
    const entry =
      parseDocument(ENTRY, metadataOf(object) ?? "", uri) ??
      parseDocument(ENTRY, (await this.cloud.storage.read(location, MAX_ENTRY_BYTES))?.bytes ?? "", uri);
    if (!entry) throw new Refusal("damagedRecord", `The audit record ${uri} is damaged.`);
    return entry;
  }

  /** An erasure's scope is in its name too, which no damage to the record can change. */
  private location({ action, erased }: AuditDraft, name: string): GcsPath {
    const folder = erased ? folderOf(`${ROOT}${action}`, parseScope(erased.scope)) : `${ROOT}${action}/`;
    return { bucket: this.bucket, path: `${folder}${name}.json` };
  }

  private async write(location: GcsPath, draft: AuditDraft, id: string): Promise<void> {
    const entry = { formatVersion: ENTRY.version, ...draft, id, itemCount: draft.items.length };
    const summary = asMetadata(JSON.stringify({ ...entry, items: draft.items.slice(0, LISTED_ITEMS) }));
    const { storage } = this.cloud;
    await storage.writeJson(location, JSON.stringify(entry), ABSENT, summary).catch(async (error: unknown) => {
      // An account that may only add is refused a name that is taken, as by its own write whose reply was lost.
      if (!isPermanent(error) || (await storage.list(location)).items.length === 0) throw error;
    });
  }
}
