// The log of each run that worked in one process, and so wrote nothing to Cloud Logging.
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import {
  datasetName,
  digest,
  formatGcsUri,
  type RunCounts,
  type RunEvent,
  type RunReport,
  runIdSchema,
  type TableRef,
} from "@bqbm/core";
import { ABSENT, allItems, type Cloud, type ListedObject } from "@bqbm/gcp";
import pMap from "p-map";
import { z } from "zod";
import { type DocumentType, type OnNewer, parseDocument, unlessNewer } from "./documents.ts";

const ROOT = "runs/";
const MAX_PART_BYTES = 256 * 1024 * 1024;
/** So many digests fit in an object's metadata. */
const MAX_NAMED_DATASETS = 300;

/** A run adds a part every few seconds. None is ever changed. */
export interface RunLogPart {
  at: number;
  events: { time: number; event: RunEvent }[];
  isListed: boolean;
  counts: RunCounts;
  /** In the last part. */
  report?: RunReport;
}

const PART: DocumentType<unknown> = {
  name: "run log",
  version: 1,
  schema: z.looseObject({ formatVersion: z.literal(1), events: z.array(z.unknown()) }),
};

export interface PartFilter {
  runId?: string;
  table?: TableRef;
  errorsOnly?: boolean;
}

const datasetKey = (table: TableRef): string => digest(datasetName(table), 8);

export class RunLogs {
  constructor(
    private readonly cloud: Cloud,
    private readonly bucket: string,
  ) {}

  /** @param writer Tells apart two processes that started in the same millisecond. */
  async add(runId: string, index: number, writer: string, part: RunLogPart): Promise<void> {
    const path = `${ROOT}${runId}/${String(index).padStart(6, "0")}_${writer}.json.gz`;
    const events = part.events.map(({ event }) => event);
    const datasets = new Set(events.flatMap(({ subject: { table } }) => (table ? datasetKey(table) : [])));
    const isAboutAny = datasets.size > MAX_NAMED_DATASETS || events.some(({ kind }) => kind === "notListed");
    const metadata = {
      hasErrors: String(events.some((event) => "fault" in event)),
      ...(!isAboutAny && { datasets: `[${[...datasets]}]` }),
    };
    const bytes = await promisify(gzip)(JSON.stringify({ formatVersion: PART.version, ...part }));
    await this.cloud.storage.write({ bucket: this.bucket, path }, bytes, ABSENT, {
      contentType: "application/gzip",
      metadata,
    });
  }

  /** Newest first. */
  async runIds(): Promise<string[]> {
    const folders = await allItems((pageToken) =>
      this.cloud.storage.listFolders({ bucket: this.bucket, path: ROOT }, pageToken),
    );
    const ids = folders.map((folder) => folder.slice(ROOT.length, -1));
    return ids.filter((id) => runIdSchema.safeParse(id).success).reverse();
  }

  /** The parts that may hold a matching event, newest first. A damaged one is left out. */
  async *parts({ runId, table, errorsOnly }: PartFilter, onNewer?: OnNewer): AsyncGenerator<RunLogPart> {
    const mayMatch = ({ metadata = {} }: ListedObject): boolean =>
      !(errorsOnly && metadata.hasErrors === "false") &&
      !(table && metadata.datasets?.includes(datasetKey(table)) === false);
    for (const { name } of (await this.list(runId ? `${ROOT}${runId}/` : ROOT)).filter(mayMatch).reverse()) {
      const location = { bucket: this.bucket, path: name };
      const stored = await this.cloud.storage.read(location);
      const json =
        stored && (await promisify(gunzip)(stored.bytes, { maxOutputLength: MAX_PART_BYTES }).catch(() => ""));
      const part = json && (await unlessNewer(() => parseDocument(PART, json, formatGcsUri(location)), onNewer));
      if (part) yield part as RunLogPart;
    }
  }

  async removeBefore(time: number): Promise<void> {
    const old = await this.list(ROOT, ROOT + String(time).padStart(13, "0"));
    const remove = ({ name, generation }: ListedObject): Promise<boolean> =>
      this.cloud.storage.remove({ bucket: this.bucket, path: name }, generation);
    await pMap(old, remove, { concurrency: 16 });
  }

  private list(path: string, endOffset?: string): Promise<ListedObject[]> {
    return allItems((pageToken) => this.cloud.storage.list({ bucket: this.bucket, path }, { pageToken, endOffset }));
  }
}
