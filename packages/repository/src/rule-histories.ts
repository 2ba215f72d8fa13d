import {
  type DatasetRef,
  digest,
  formatGcsUri,
  type GcsPath,
  type RuleHistory,
  ruleHistorySchema,
  type TableRef,
} from "@bqbm/core";
import { ABSENT, type Cloud } from "@bqbm/gcp";
import { z } from "zod";
import { asMetadata, metadataOf, parseDocument, untilUncontested, type Versioned } from "./documents.ts";
import { Listing } from "./listing.ts";
import { folderOf } from "./paths.ts";

const ROOT = "retention";

/** Tables that share a history are listed together, each by a digest of its name. */
const documentSchema = z.object({
  formatVersion: z.literal(1),
  groups: z.array(z.object({ history: ruleHistorySchema, tables: z.array(z.string()) })),
});
type Histories = Map<string, RuleHistory>;

export type RuleHistoryReader = (table: TableRef) => Promise<RuleHistory | undefined>;

const keyOf = (table: string): string => digest(table, 16);

/** A damaged document counts as none, after which every rule waits anew. */
function parse(text: string | Buffer, location: GcsPath): Histories {
  const groups = parseDocument(documentSchema, text, formatGcsUri(location))?.groups ?? [];
  return new Map(groups.flatMap(({ history, tables }) => tables.map((table) => [table, history] as const)));
}

function format(histories: Histories): string {
  const groups = new Map<string, { history: RuleHistory; tables: string[] }>();
  for (const [table, history] of histories) {
    const json = JSON.stringify(history);
    const group = groups.get(json) ?? { history, tables: [] };
    group.tables.push(table);
    groups.set(json, group);
  }
  return JSON.stringify({ formatVersion: 1, groups: [...groups.values()] });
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
      return text === undefined ? (await this.read(location)).value : parse(text, location);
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
      const { value, generation } = await this.read(location);
      for (const [table, history] of changes) {
        if (history) value.set(keyOf(table), history);
        else value.delete(keyOf(table));
      }
      const json = format(value);
      return this.cloud.storage.writeJson(location, json, generation, asMetadata(json));
    });
  }

  private async read(location: GcsPath): Promise<Versioned<Histories>> {
    const stored = await this.cloud.storage.read(location);
    return { value: parse(stored?.bytes ?? "", location), generation: stored?.generation ?? ABSENT };
  }

  private location({ project, dataset }: DatasetRef): GcsPath {
    return { bucket: this.bucket, path: `${folderOf(ROOT, { project, dataset })}rules.json` };
  }
}
