// Large estates in which every table has been backed up, without the time that backing them up would take.
import {
  backupIdOf,
  captureSettingsDigest,
  type DatasetRef,
  datasetName,
  definitionsVersion,
  digest,
  formatName,
  type GcsPath,
  groupBy,
  isoTime,
  parseTable,
  placeName,
  runTimeOf,
  type Settings,
  type TableRef,
  viewCensus,
} from "@bqbm/core";
import type { Emulator, Message, Subscription } from "@bqbm/emulator";
import type { Cloud } from "@bqbm/gcp";
import { asMetadata, type Repository } from "@bqbm/repository";
import type { TriggerOptions } from "./deployment.ts";
import type { Fields } from "./estate.ts";

const DEFINITION = { schema: { fields: [{ name: "id", type: "INTEGER" }] } };

interface Pipeline {
  cloud: Cloud;
  emulator: Emulator;
  repository: Repository;
  run(options: TriggerOptions): Promise<unknown>;
}

/** Creates empty tables with one column, `id`, and their datasets. */
export function createTables({ bigquery }: Emulator, tables: TableRef[]): void {
  for (const [dataset, group] of groupBy(tables, datasetName)) {
    const ids = group.map(({ table }) => table);
    if (!bigquery.hasDataset(dataset)) bigquery.createDataset(dataset);
    bigquery.createTables(dataset, ids, DEFINITION);
  }
}

/** Backs up one table in a real run. `copyTo` gives others the snapshot, record, policy file and state that the run left for it. */
export async function backUpModel(
  pipeline: Pipeline,
  ownPolicy?: Fields,
): Promise<{ copyTo(tables: TableRef[]): void }> {
  const { policies, states, catalog } = pipeline.repository;
  const { storage, bigquery } = pipeline.emulator;
  const model = { project: "model-project", dataset: "modelset", table: ownPolicy ? "owned_model" : "plain_model" };
  createTables(pipeline.emulator, [model]);
  if (ownPolicy) storage.writeObject(policies.bucket, policies.location(model).path, JSON.stringify(ownPolicy));
  await pipeline.run({ scope: { tableIncludeList: [formatName(model)] } });
  const policy = storage.getObject(policies.bucket, policies.location(model).path);
  const state = storage.getObject(states.bucket, states.location(model).path);
  const [backup] = await catalog.backupsOf(model);
  if (!backup) throw new Error("The model was not backed up.");
  const record = storage.getObject(catalog.bucket, catalog.location(backup).path);

  const copy = (table: TableRef): void => {
    const { generation } = storage.writeObject(policies.bucket, policies.location(table).path, policy.data);
    const rename = (text: unknown): string =>
      String(text)
        .replaceAll(model.project, table.project)
        .replaceAll(model.dataset, table.dataset)
        .replaceAll(model.table, table.table);
    const place = rename(placeName(backup.place));
    const id = backupIdOf({ method: "snapshot", table: parseTable(place) });
    const adapt = (text: unknown): string =>
      rename(text).replaceAll(backup.id, id).replaceAll(`"${policy.generation}"`, `"${generation}"`);
    const write = ({ bucket, path }: GcsPath, { data, metadata = {} }: typeof state): unknown =>
      storage.writeObject(bucket, path, adapt(data), {
        metadata: Object.fromEntries(Object.entries(metadata).map(([key, text]) => [key, adapt(text)])),
      });
    write(states.location(table), state);
    write(catalog.location({ ...backup, id, source: table }), record);
    bigquery.createSnapshot(place, formatName(table), backup.instant);
  };
  const settings = await pipeline.cloud.loadConfig();
  const copyTo = (tables: TableRef[]): void => {
    tables.forEach(copy);
    for (const [dataset] of groupBy(tables, datasetName).values()) noteCaptured(pipeline, settings, dataset, backup);
  };
  return { copyTo };
}

/** Leaves what a run would that had captured a dataset's definitions, except that the version is empty. */
function noteCaptured(
  { emulator: { storage }, repository: { catalog } }: Pipeline,
  settings: Settings,
  { project, dataset }: DatasetRef,
  run: { runId: string; instant: string },
): void {
  const empty = { settings: {}, access: [], views: [], routines: [], grants: [], contents: [], unread: [] };
  const { definitions, ...version } = definitionsVersion({ project, dataset }, run, { location: "US", ...empty });
  const checkedAt = isoTime(runTimeOf(run.runId));
  const { cron } = settings.fallback.default;
  const state = { version, checkedAt, cron, settings: captureSettingsDigest(settings), census: viewCensus([]) };
  const write = (path: string, document: object, listed = document): unknown =>
    storage.writeObject(catalog.bucket, path, JSON.stringify(document), {
      metadata: asMetadata(JSON.stringify(listed)),
    });
  write(catalog.definitions.location(version).path, { ...version, definitions }, version);
  const losses = { formatVersion: 1, project, dataset, losses: [], definitions: state };
  write(`losses/project=${project}/dataset=${dataset}/losses.json`, losses);
}

/** Delivers the messages that a paused subscription holds, in another order. */
export function reorder(held: Subscription, arrange: (messages: Message[]) => Message[]): void {
  held.receive(arrange(held.take()));
  held.resume();
}

/** Random, but the same for any list of one length. */
export function shuffled<T>(items: T[]): T[] {
  const keyed = items.map((item, index) => ({ item, key: digest(index, 12) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}
