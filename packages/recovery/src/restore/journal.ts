// What the catalog bucket holds of each restore. Every object is written once, so writers never contend.
import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import {
  type DatasetRef,
  datasetRefSchema,
  formatGcsUri,
  type GcsPath,
  InputError,
  isoTime,
  isoTimeSchema,
  Refusal,
  tableRefSchema,
  undoPartSchema,
} from "@bqbm/core";
import { ABSENT, allItems, eachItem } from "@bqbm/gcp";
import {
  asMetadata,
  backupKeys,
  type DocumentType,
  metadataOf,
  type OnNewer,
  parseDocument,
  unlessNewer,
} from "@bqbm/repository";
import pMap from "p-map";
import { z } from "zod";
import { catalogBucket, LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import { type PlannedDefinition, plannedDefinitionSchema } from "./definitions/planned.ts";
import { type PlannedTable, planHeadSchema, plannedTableSchema, type RestorePlan, rowCountsSchema } from "./planned.ts";

const RESTORE_ID = /^\d{8}-\d{6}-[0-9a-f]{6}$/;
const LINES_PER_PART = 100;
const MAX_PART_BYTES = 256 * 1024 * 1024;

const headSchema = planHeadSchema.extend({
  formatVersion: z.literal(1),
  id: z.string(),
  createdAt: isoTimeSchema,
  /** The tables to restore or refused. */
  total: z.number().int(),
  /** How many more were skipped. Those are stored apart. */
  skipped: z.number().int().default(0),
  /** The lines for datasets, views, routines and access, but for the skipped ones. */
  definitionCount: z.number().int().default(0),
  /** The machine that it was started on. */
  startedOn: z.string().optional(),
});
export type RestoreHead = z.infer<typeof headSchema>;

const outcomeSchema = z.object({
  /** The table's place in the plan. */
  index: z.number().int(),
  source: tableRefSchema,
  target: tableRefSchema,
  /** A refused table needs a new plan; a failed one is tried again by resuming. */
  state: z.enum(["restored", "failed", "refused"]),
  at: isoTimeSchema,
  /** When the table last changed as the restore left it. It is by BigQuery's clock, and `at` by this machine's. */
  modifiedAt: isoTimeSchema.optional(),
  /** How often it has failed. */
  failures: z.number().int(),
  /** Part of its job ids. It goes up only once no job of the last round can still take effect. */
  round: z.number().int(),
  rows: z.string().optional(),
  rowCounts: rowCountsSchema.optional(),
  /** Of the rows that a row restore added, those that someone else added too. */
  doubledRows: z.number().int().optional(),
  /** The account that its jobs ran as. */
  by: z.string().optional(),
  /** Where the rows that it replaced are, and the command that puts them back. */
  saved: z.array(undoPartSchema).optional(),
  undo: z.string().optional(),
  /** Set when an undo has dropped the table. */
  isDropped: z.boolean().optional(),
  notes: z.array(z.string()).optional(),
  reason: z.string().optional(),
  message: z.string().optional(),
});
export type Outcome = z.infer<typeof outcomeSchema>;

const definitionOutcomeSchema = z.object({
  ...plannedDefinitionSchema.pick({ kind: true, action: true, source: true, target: true }).shape,
  ...outcomeSchema.pick({
    index: true,
    state: true,
    by: true,
    at: true,
    failures: true,
    notes: true,
    reason: true,
    message: true,
  }).shape,
  /** Such as "materialized view". */
  label: z.string(),
});
export type DefinitionOutcome = z.infer<typeof definitionOutcomeSchema>;

/** A table has no `kind`. */
const skippedSchema = definitionOutcomeSchema
  .pick({ kind: true, source: true, target: true, reason: true, message: true })
  .partial({ kind: true });
export type Skipped = z.infer<typeof skippedSchema>;

const undeletesSchema = z.object({ at: isoTimeSchema, datasets: z.array(datasetRefSchema) });
type UndeletesNote = z.infer<typeof undeletesSchema>;

const HEAD: DocumentType<RestoreHead> = { name: "restore journal", version: 1, schema: headSchema, keys: backupKeys };
// The head's version stands for these too.
const PART: DocumentType<PlannedTable[]> = { ...HEAD, schema: z.array(plannedTableSchema) };
const SKIPPED: DocumentType<Skipped[]> = { ...HEAD, schema: z.array(skippedSchema) };
const DEFINITIONS: DocumentType<PlannedDefinition[]> = { ...HEAD, schema: z.array(plannedDefinitionSchema) };
const DEFINITION_OUTCOME: DocumentType<DefinitionOutcome> = { ...HEAD, schema: definitionOutcomeSchema };
const UNDELETES: DocumentType<UndeletesNote> = { ...HEAD, schema: undeletesSchema };
const OUTCOME: DocumentType<Outcome> = { ...HEAD, schema: outcomeSchema };

/** Heads lie apart from the rest, so that listing the restores does not list their tables. */
const HEADS = "restores/heads/";

export class Journal {
  constructor(
    private readonly context: RestoreContext,
    readonly id: string,
  ) {
    if (!RESTORE_ID.test(id)) {
      throw new InputError(`"${id.slice(0, 100)}" is not a restore id. \`bqbm restore status\` lists them.`);
    }
  }

  /** Under a new id. Nothing is stored yet. */
  static begin(context: RestoreContext): Journal {
    return new Journal(context, `${idTime(context.now())}-${randomBytes(3).toString("hex")}`);
  }

  /** The head goes last, so a restore that can be found is whole. */
  async storePlan({ tables: planned, definitions: lines, request: _, ...plan }: RestorePlan): Promise<void> {
    const { id } = this;
    const createdAt = isoTime(this.context.now());
    const tables = planned.filter(({ action }) => action !== "skip");
    const definitions = lines.filter(({ action }) => action !== "skip");
    await this.writeParts("plan", tables);
    await this.writeParts("plan-definitions", definitions);
    const skipped = [...planned, ...lines].flatMap(({ action, source, target, reason, why, ...line }): Skipped[] =>
      action === "skip" ? [{ ...("kind" in line && { kind: line.kind }), source, target, reason, message: why }] : [],
    );
    if (skipped.length > 0) await this.write(`restores/${id}/skipped.json`, skipped);
    const counts = { total: tables.length, skipped: skipped.length, definitionCount: definitions.length };
    const head: RestoreHead = { ...plan, formatVersion: 1, id, createdAt, startedOn: hostname(), ...counts };
    await this.write(`${HEADS}${id}.json`, head, true);
  }

  /** Before they are undeleted, since the plan can only be stored afterwards. */
  async noteUndeletes(datasets: DatasetRef[]): Promise<void> {
    await this.write(`restores/${this.id}/undeletes.json`, { at: isoTime(this.context.now()), datasets });
  }

  /** The notes of the restores since then that have no head. */
  static async unplannedUndeletes(context: RestoreContext, since: number): Promise<UndeletesNote[]> {
    const folders = await allItems((token) => context.cloud.storage.listFolders(at(context, "restores/"), token));
    const ids = folders
      .map((folder) => folder.split("/")[1] ?? "")
      .filter((id) => RESTORE_ID.test(id) && id >= idTime(since));
    const read = async (id: string): Promise<UndeletesNote[]> => {
      const note = await readDocument(context, `restores/${id}/undeletes.json`, UNDELETES);
      return note && !(await readDocument(context, `${HEADS}${id}.json`, HEAD)) ? [note] : [];
    };
    return (await pMap(ids, read, { concurrency: LOOKUPS_AT_ONCE })).flat();
  }

  /** Oldest first. */
  static heads(context: RestoreContext, onNewer?: OnNewer): Promise<RestoreHead[]> {
    return listDocuments(context, HEADS, HEAD, onNewer);
  }

  /** @throws Refusal when there is no such restore. */
  async head(): Promise<RestoreHead> {
    const head = await readDocument(this.context, `${HEADS}${this.id}.json`, HEAD);
    if (!head)
      throw new Refusal("noSuchRestore", `There is no restore ${this.id}. \`bqbm restore status\` lists them.`);
    return head;
  }

  tables({ total }: RestoreHead): Promise<PlannedTable[]> {
    return this.readParts("plan", total, PART);
  }

  definitions({ definitionCount }: RestoreHead): Promise<PlannedDefinition[]> {
    return this.readParts("plan-definitions", definitionCount, DEFINITIONS);
  }

  private async writeParts(folder: string, lines: unknown[]): Promise<void> {
    const write = (part: number): Promise<boolean> =>
      this.write(
        `restores/${this.id}/${folder}/${part}.json`,
        lines.slice(part * LINES_PER_PART, (part + 1) * LINES_PER_PART),
      );
    await pMap(partsOf(lines.length), write, { concurrency: LOOKUPS_AT_ONCE });
  }

  private async readParts<T>(folder: string, total: number, type: DocumentType<T[]>): Promise<T[]> {
    const read = async (part: number): Promise<T[]> => {
      const lines = await readDocument(this.context, `restores/${this.id}/${folder}/${part}.json`, type);
      if (!lines)
        throw new Refusal(
          "damagedPlan",
          `The plan of restore ${this.id} is damaged. Start a new one with --skip-existing.`,
        );
      return lines;
    };
    return (await pMap(partsOf(total), read, { concurrency: LOOKUPS_AT_ONCE })).flat();
  }

  async skipped({ skipped }: RestoreHead): Promise<Skipped[]> {
    return (skipped > 0 && (await readDocument(this.context, `restores/${this.id}/skipped.json`, SKIPPED))) || [];
  }

  /** @returns False when it has been started before. */
  markStarted(): Promise<boolean> {
    return this.write(`restores/${this.id}/started.json`, { at: isoTime(this.context.now()) });
  }

  async record(outcome: Outcome): Promise<void> {
    const { index, state, failures } = outcome;
    await this.write(`restores/${this.id}/tables/${index}_${state}_${failures}.json`, outcome, true);
  }

  async recordDefinition(outcome: DefinitionOutcome): Promise<DefinitionOutcome> {
    const { index, state, failures } = outcome;
    await this.write(`restores/${this.id}/definitions/${index}_${state}_${failures}.json`, outcome, true);
    return outcome;
  }

  outcomes(): Promise<Map<number, Outcome>> {
    return this.lastWords("tables", OUTCOME);
  }

  async definitionOutcomes({ definitionCount }: RestoreHead): Promise<Map<number, DefinitionOutcome>> {
    return definitionCount > 0 ? this.lastWords("definitions", DEFINITION_OUTCOME) : new Map();
  }

  /** Of each line. Nothing comes after "restored". */
  private async lastWords<T extends Outcome | DefinitionOutcome>(
    folder: string,
    type: DocumentType<T>,
  ): Promise<Map<number, T>> {
    const weight = ({ state, failures }: T): number => (state === "restored" ? Number.MAX_SAFE_INTEGER : failures);
    const all = await listDocuments(this.context, `restores/${this.id}/${folder}/`, type);
    return new Map(
      all.sort((a, b) => a.index - b.index || weight(a) - weight(b)).map((outcome) => [outcome.index, outcome]),
    );
  }

  private async write(path: string, value: unknown, isListed = false): Promise<boolean> {
    const json = JSON.stringify(backupKeys.toStored(value));
    const metadata = isListed ? asMetadata(json) : undefined;
    return (await this.context.cloud.storage.writeJson(at(this.context, path), json, ABSENT, metadata)) !== undefined;
  }
}

const idTime = (time: number): string => isoTime(time).slice(0, 19).replace(/[-:]/g, "").replace("T", "-");

const at = (context: RestoreContext, path: string): GcsPath => ({ bucket: catalogBucket(context), path });

const partsOf = (total: number): number[] =>
  Array.from({ length: Math.ceil(total / LINES_PER_PART) }, (_, part) => part);

async function readDocument<T>(context: RestoreContext, path: string, type: DocumentType<T>): Promise<T | undefined> {
  const stored = await context.cloud.storage.read(at(context, path), MAX_PART_BYTES);
  return stored && parseDocument(type, stored.bytes, formatGcsUri(at(context, path)));
}

async function listDocuments<T>(
  context: RestoreContext,
  prefix: string,
  type: DocumentType<T>,
  onNewer?: OnNewer,
): Promise<T[]> {
  const documents: T[] = [];
  for await (const object of eachItem((pageToken) => context.cloud.storage.list(at(context, prefix), { pageToken }))) {
    const uri = formatGcsUri(at(context, object.name));
    const read = async (): Promise<T | undefined> =>
      parseDocument(type, metadataOf(object) ?? "", uri) ?? readDocument(context, object.name, type);
    const document = await unlessNewer(read, onNewer);
    if (document) documents.push(document);
  }
  return documents;
}
