import {
  CloudError,
  type CompiledScope,
  compileScope,
  type DatasetRef,
  formatName,
  keepsTable,
  type Scheduler,
  type TableRef,
} from "@bqbm/core";
import { type DatasetResource, ResourceManager } from "@bqbm/gcp";
import { CALLS_AT_ONCE, type DatasetWork, findDatasets } from "@bqbm/recovery";
import pMap from "p-map";
import type { CloudSession } from "../session.ts";

/** A dataset in scope. */
export interface SourceDataset {
  dataset: DatasetRef;
  location: string;
  /** The schedulers that take it in whole. */
  schedulers: string[];
  /** Those that are named, and those on the first page of its listing. */
  someTables: TableRef[];
  /** Why BigQuery can back none of it up. */
  unfitBecause?: string;
}

export interface Sources {
  sources: SourceDataset[];
  /** The folders, projects and datasets that could not be looked into. */
  unseen: { name: string; why: string; status?: number }[];
}

function unfitBecause({ location = "", type = "DEFAULT", linkedDatasetSource }: DatasetResource): string | undefined {
  if (linkedDatasetSource || type === "LINKED") return "it is a linked dataset, whose tables belong to its publisher";
  if (!["DEFAULT", "PUBLIC"].includes(type)) return "it is an external dataset, whose data is not in BigQuery";
  return /^(aws|azure)-/i.test(location) ? `it is in ${location}, outside Google Cloud` : undefined;
}

/** Finds the datasets in scope, with two calls for each. */
export async function findSources({ cloud, onClose }: CloudSession, schedulers: Scheduler[]): Promise<Sources> {
  const resources = new ResourceManager(cloud.connection);
  onClose(() => resources.close());
  const names = new Map<CompiledScope, string>(
    schedulers.map(({ name, trigger }) => [compileScope(trigger.scope), name]),
  );
  const noCatalog = { namesUnder: async (): Promise<string[]> => [] };
  const statuses = new Map<string, number>();
  const found = await findDatasets({ resources, tables: cloud.tables }, noCatalog, [...names.keys()], (name, error) => {
    if (error instanceof CloudError) statuses.set(name, error.status);
  });
  const unseen: Sources["unseen"] = found.unlisted.map(({ scope, reason }) => ({
    name: scope,
    why: reason,
    status: statuses.get(scope),
  }));

  async function describe({ dataset, scopes, named }: DatasetWork): Promise<SourceDataset[]> {
    const resource = await cloud.tables.findDataset(dataset);
    if (!resource) {
      const name = formatName(dataset);
      unseen.push({ name, why: `Dataset ${name} does not exist.`, status: 404 });
      return [];
    }
    const unfit = unfitBecause(resource);
    const listed = unfit || scopes.size === 0 ? [] : (await cloud.tables.listTables(dataset)).items;
    const kept = listed.filter(
      ({ ref, type }) => type === "TABLE" && [...scopes].some((scope) => keepsTable(scope, ref)),
    );
    const someTables = [...[...named].map((table) => ({ ...dataset, table })), ...kept.map(({ ref }) => ref)];
    const reaching = [...scopes].flatMap((scope) => names.get(scope) ?? []);
    return [{ dataset, location: resource.location ?? "", schedulers: reaching, someTables, unfitBecause: unfit }];
  }

  const sources = await pMap(
    found.datasets,
    (work) =>
      describe(work).catch((error: unknown) => {
        if (!(error instanceof CloudError)) throw error;
        unseen.push({ name: formatName(work.dataset), why: error.message, status: error.status });
        return [];
      }),
    { concurrency: CALLS_AT_ONCE },
  );
  return { sources: sources.flat(), unseen };
}
