import {
  type DatasetRef,
  type DefinitionsState,
  datasetName,
  definitionsStateSchema,
  groupBy,
  isDatasetId,
  isInScope,
  isoTimeSchema,
  type Loss,
  lossSchema,
  type NameScope,
  type TableRef,
} from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { z } from "zod";
import { DatasetDocuments } from "../dataset-documents.ts";
import { type DocumentText, type DocumentType, formatDocument, parseDocument } from "../documents.ts";

const documentSchema = z.object({
  formatVersion: z.literal(1),
  project: z.string().optional(),
  dataset: z.string().optional(),
  /** When a run last went through all the dataset's records. */
  examinedAt: isoTimeSchema.optional(),
  /** Digests of the table names and of the schedulers' scopes that a run last saw. While both stay, no table has gone. */
  census: z.string().optional(),
  scopes: z.string().optional(),
  /** The dataset itself has been dropped. */
  isGone: z.boolean().optional(),
  /** Open and closed, and routine events. Those of a table that is gone stay for good, to say what became of it. */
  losses: z.array(lossSchema),
  /** It is here because every heartbeat lists these documents anyway. */
  definitions: definitionsStateSchema.optional(),
});
export type DatasetLosses = z.infer<typeof documentSchema>;

const LOSSES: DocumentType<DatasetLosses> = { name: "list of losses", version: 1, schema: documentSchema };

/** Without a damaged document the next run finds its losses again, and tells of them again. */
const parse = (text: DocumentText, uri: string): DatasetLosses =>
  parseDocument(LOSSES, text, uri) ?? { formatVersion: 1, losses: [] };

const byTable = (losses: Loss[]): Map<string, Loss[]> => groupBy(losses, ({ table }) => table);

/** What runs have noticed of each dataset's tables. `read` gives it as stored; `examineDataset` brings it up to date. */
export class LossDocuments extends DatasetDocuments<DatasetLosses> {
  /** By dataset, the examinations that are yet to be stored. */
  private readonly unstored = new Map<string, { dataset: DatasetRef; examinedAt: string }>();

  constructor(cloud: Cloud, bucket: string) {
    super(cloud, bucket, { root: "losses", file: "losses.json", parse, isRemembered: true });
  }

  /** A reader for many tables, whose answers are no older than this call. */
  ofTablesFromNow(): (table: TableRef) => Promise<Loss[]> {
    const read = this.fromNow();
    const grouped = new WeakMap<DatasetLosses, Map<string, Loss[]>>();
    return async (table) => {
      const document = await read(table);
      const tables = grouped.get(document) ?? byTable(document.losses);
      grouped.set(document, tables);
      return tables.get(table.table) ?? [];
    };
  }

  /** Stores what an examination found. A table whose losses someone else has changed meanwhile keeps theirs. */
  record(dataset: DatasetRef, before: Loss[], after: Loss[], head: Partial<DatasetLosses> = {}): Promise<void> {
    const [seen, found] = [byTable(before), byTable(after)];
    return this.update(dataset, (stored) => {
      const present = byTable(stored.losses);
      const isAsSeen = (table: string): boolean =>
        JSON.stringify(present.get(table)) === JSON.stringify(seen.get(table));
      const tables = [...new Set([...present.keys(), ...found.keys()])].sort();
      return {
        ...stored,
        ...head,
        losses: tables.flatMap((table) => (isAsSeen(table) ? found : present).get(table) ?? []),
      };
    });
  }

  /** An examination that found nothing new is stored with the document's next change. If it is lost, it is repeated. */
  noteExamined(dataset: DatasetRef, examinedAt: string): void {
    this.unstored.set(datasetName(dataset), { dataset, examinedAt });
  }

  /** The datasets whose examinations no change has stored yet. */
  awaitingUpdate(): DatasetRef[] {
    return [...this.unstored.values()].map(({ dataset }) => dataset);
  }

  /** The datasets that a scope reaches into, and whose definitions a run has seen to. */
  async *withDefinitions(scope?: NameScope): AsyncGenerator<[DatasetRef, DefinitionsState]> {
    const { project = "", dataset = "" } = scope ?? {};
    const isWanted = (ref: DatasetRef): boolean => isInScope(scope && { ...scope, table: undefined }, ref);
    const documents = isDatasetId(dataset)
      ? [await this.read({ project, dataset })]
      : this.all((ref) => !isWanted(ref));
    for await (const { project, dataset, definitions } of documents)
      if (project && dataset && definitions) yield [{ project, dataset }, definitions];
  }

  /** @param change May run more than once. */
  updateDefinitions(dataset: DatasetRef, change: (stored: DefinitionsState) => DefinitionsState): Promise<void> {
    return this.update(dataset, (stored) => ({ ...stored, definitions: change(stored.definitions ?? {}) }));
  }

  /** @param change May run more than once. */
  update({ project, dataset }: DatasetRef, change: (stored: DatasetLosses) => DatasetLosses): Promise<void> {
    const name = datasetName({ project, dataset });
    const { examinedAt } = this.unstored.get(name) ?? {};
    this.unstored.delete(name);
    return this.rewrite({ project, dataset }, (text, uri) => {
      const changed = change({ ...parse(text, uri), ...(examinedAt && { examinedAt }) });
      return formatDocument(LOSSES, documentSchema.parse({ ...changed, project, dataset }), text);
    });
  }
}
