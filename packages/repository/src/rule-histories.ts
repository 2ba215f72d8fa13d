import { type DatasetRef, digest, groupBy, type RuleHistory, ruleHistorySchema, type TableRef } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { z } from "zod";
import { DatasetDocuments } from "./dataset-documents.ts";
import { type DocumentText, type DocumentType, jsonOf, parseDocument } from "./documents.ts";
import { withUnknownKeys } from "./unknown-keys.ts";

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
function parse(text: string | Buffer, uri: string): Histories {
  const groups = parseDocument(RULES, text, uri)?.groups ?? [];
  return new Map(groups.flatMap(({ history, tables }) => tables.map((table) => [table, history] as const)));
}

/** A group without its tables: as it is stored, and what the schema leaves of that. */
interface Entry {
  stored: unknown;
  known: unknown;
  json: string;
}

const entryOf = (stored: unknown, known?: unknown): Entry => ({ stored, known, json: JSON.stringify(stored) });

/** Changes the stored JSON table by table, so that unknown keys stay with their tables when those are grouped anew. */
function withChanges(text: DocumentText, uri: string, changes: Map<string, RuleHistory | undefined>): string {
  const known = parseDocument(RULES, text, uri);
  const stored = known ? (jsonOf(text) as RulesDocument) : { formatVersion: RULES.version, groups: [] };
  const entries = new Map<string, Entry>();
  for (const [index, { tables, ...rest }] of stored.groups.entries()) {
    const entry = entryOf(rest, { history: known?.groups[index]?.history });
    for (const table of tables) entries.set(table, entry);
  }
  // Most of a dataset's tables go from one history to the same other.
  const changed = new Map<string, Entry>();
  for (const [table, history] of changes) {
    const key = keyOf(table);
    if (!history) {
      entries.delete(key);
      continue;
    }
    const before = entries.get(key);
    const change = `${before?.json} ${JSON.stringify(history)}`;
    const entry = changed.get(change) ?? entryOf(withUnknownKeys(before?.stored, before?.known, { history }));
    changed.set(change, entry);
    entries.set(key, entry);
  }
  const groups = [...groupBy(entries, ([, { json }]) => json)].map(([json, group]) => ({
    ...JSON.parse(json),
    tables: group.map(([table]) => table),
  }));
  return JSON.stringify({ ...stored, groups });
}

/** The retention rules that pruning has seen: one document per dataset, where policy writers cannot reach it. */
export class RuleHistories extends DatasetDocuments<Histories> {
  constructor(cloud: Cloud, bucket: string) {
    super(cloud, bucket, { root: "retention", file: "rules.json", parse });
  }

  /** A reader for many tables, whose answers are no older than this call. */
  ofTablesFromNow(): RuleHistoryReader {
    const read = this.fromNow();
    return async (table) => (await read(table)).get(keyOf(table.table));
  }

  /** Sets, or with undefined removes, the histories of some of a dataset's tables. */
  update(dataset: DatasetRef, changes: Map<string, RuleHistory | undefined>): Promise<void> {
    return this.rewrite(dataset, (text, uri) => withChanges(text, uri, changes));
  }
}
