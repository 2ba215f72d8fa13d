import {
  type DatasetRef,
  digest,
  formatGcsUri,
  type GcsPath,
  groupBy,
  type RuleHistory,
  ruleHistorySchema,
  type TableRef,
} from "@bqbm/core";
import { ABSENT, type Cloud } from "@bqbm/gcp";
import { z } from "zod";
import {
  asMetadata,
  type DocumentText,
  type DocumentType,
  jsonOf,
  metadataOf,
  parseDocument,
  untilUncontested,
} from "./documents.ts";
import { Listing } from "./listing.ts";
import { folderOf } from "./paths.ts";
import { withUnknownKeys } from "./unknown-keys.ts";

const ROOT = "retention";

/** Tables that share a history are listed together, each by a digest of its name. */
const documentSchema = z.object({
  formatVersion: z.literal(1),
  groups: z.array(z.object({ history: ruleHistorySchema, tables: z.array(z.string()) })),
});
type RulesDocument = z.infer<typeof documentSchema>;
const RULES: DocumentType<RulesDocument> = { name: "rule history", version: 1, schema: documentSchema };
type Histories = Map<string, RuleHistory>;

export type RuleHistoryReader = (table: TableRef) => Promise<RuleHistory | undefined>;

const keyOf = (table: string): string => digest(table, 16);

/** A damaged document counts as none, after which every rule waits anew. */
function parse(text: string | Buffer, location: GcsPath): Histories {
  const groups = parseDocument(RULES, text, formatGcsUri(location))?.groups ?? [];
  return new Map(groups.flatMap(({ history, tables }) => tables.map((table) => [table, history] as const)));
}

/** Changes the stored JSON table by table, so that unknown keys stay with their tables when those are grouped anew. */
function withChanges(text: DocumentText, location: GcsPath, changes: Map<string, RuleHistory | undefined>): string {
  const known = parseDocument(RULES, text, formatGcsUri(location));
  const stored = known ? (jsonOf(text) as RulesDocument) : { formatVersion: RULES.version, groups: [] };
  const entries = new Map<string, { stored: unknown; known?: unknown }>();
  for (const [index, { tables, ...entry }] of stored.groups.entries()) {
    for (const table of tables)
      entries.set(table, { stored: entry, known: { history: known?.groups[index]?.history } });
  }
  for (const [table, history] of changes) {
    const before = entries.get(keyOf(table));
    if (history) entries.set(keyOf(table), { stored: withUnknownKeys(before?.stored, before?.known, { history }) });
    else entries.delete(keyOf(table));
  }
  const groups = [...groupBy(entries, ([, entry]) => JSON.stringify(entry.stored))].map(([json, group]) => ({
    ...JSON.parse(json),
    tables: group.map(([table]) => table),
  }));
  return JSON.stringify({ ...stored, groups });
}

/** The retention rules that pruning has seen: one document per dataset, where policy writers cannot reach it. */
export class RuleHistories {
  constructor(
    private readonly cloud: Cloud,
    private readonly bucket: string,
  ) {}

  /** A reader for many tables, whose answers are no older than this call. */
  fromNow(): RuleHistoryReader {
    const listing = new Listing(this.cloud.storage, { bucket: this.bucket, path: `${ROOT}/` });
    const datasets = new Map<string, Promise<Histories>>();
    const load = async (location: GcsPath): Promise<Histories> => {
      const listed = await listing.find(location.path, `${ROOT}/`);
      const text = listed === null ? "" : listed && metadataOf(listed);
      return parse(text ?? (await this.cloud.storage.read(location))?.bytes ?? "", location);
    };
    return async (table) => {
      const location = this.location(table);
      const histories = datasets.get(location.path) ?? load(location);
      datasets.set(location.path, histories);
      return (await histories).get(keyOf(table.table));
    };
  }

  /** Sets, or with undefined removes, the histories of some of a dataset's tables. */
  async update(dataset: DatasetRef, changes: Map<string, RuleHistory | undefined>): Promise<void> {
    const location = this.location(dataset);
    await untilUncontested(formatGcsUri(location), this.cloud.connection.timing, async () => {
      const stored = await this.cloud.storage.read(location);
      const json = withChanges(stored?.bytes ?? "", location, changes);
      return this.cloud.storage.writeJson(location, json, stored?.generation ?? ABSENT, asMetadata(json));
    });
  }

  private location({ project, dataset }: DatasetRef): GcsPath {
    return { bucket: this.bucket, path: `${folderOf(ROOT, { project, dataset })}rules.json` };
  }
}
