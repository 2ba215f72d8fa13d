import {
  type BackupRecord,
  type DefinitionsSummary,
  definitionsSummarySchema,
  formatName,
  InputError,
  messageOf,
  parseGcsUri,
  parseProject,
  placeName,
  type ResourceRef,
  type StagedRequest,
} from "@bqbm/core";
import { eachItem, unlessStatus } from "@bqbm/gcp";
import { DefinitionVersions, STATE_ROOT, Staging } from "@bqbm/repository";
import pMap from "p-map";
import { type AuditContext, CALLS_AT_ONCE } from "../audit-context.ts";
import { readErasures } from "../erase/erasures.ts";
import { configuredPlaces, type DiscoveredBackup, discoverIn, isKnown, nameOf, parsePlaces } from "./discover.ts";
import { NotABackup, recordFor } from "./records.ts";
import { Witnesses } from "./witnesses.ts";

export interface ImportOptions {
  /** `gs://bucket/folder/`, `project.dataset` or `project`. By default, every destination in the configuration. */
  places?: string[];
  /** Further projects whose job history may show the original's exports. */
  jobProjects?: string[];
  onProgress?(backups: number): void;
}

export interface Omission {
  place: string;
  reason: string;
}

export interface FoundVersion {
  place: string;
  version: DefinitionsSummary;
  /** Its dataset's. */
  location: string;
}

export interface ImportPlan {
  places: string[];
  /** Set when the catalog's bucket is gone, and has to be made. */
  newBucket?: { name: string; location: string };
  records: BackupRecord[];
  alreadyCatalogued: number;
  /** Copies of the versions of definitions that the catalog lacks. */
  definitions: FoundVersion[];
  definitionsCatalogued: number;
  /** Named like a backup, but partial, damaged or still under way. */
  leftOut: Omission[];
  /** Places and backups that could not be looked at. */
  failures: Omission[];
  warnings: string[];
}

/** Finds the backups in storage that the catalog lacks, and works out their records. It changes nothing. */
export async function planImport(context: AuditContext, options: ImportOptions = {}): Promise<ImportPlan> {
  const { cloud, catalog, settings } = context;
  const places = options.places?.length ? parsePlaces(options.places) : settings && configuredPlaces(settings);
  if (!places) {
    throw new InputError(
      `${cloud.connection.project} has no stored configuration that says where the backups are. ` +
        "Name the places: bqbm catalog import gs://BUCKET/FOLDER/ PROJECT.DATASET",
    );
  }
  const jobProjects = [...(options.jobProjects ?? []).map(parseProject), ...(settings?.operationProjects ?? [])];
  const plan: ImportPlan = {
    places,
    records: [],
    alreadyCatalogued: 0,
    definitions: [],
    definitionsCatalogued: 0,
    leftOut: [],
    failures: [],
    warnings: [],
  };
  const hasBucket = settings !== undefined || (await cloud.storage.findBucket(catalog.bucket)) !== undefined;
  if (!hasBucket) await refuseBeforeTakeover(context);
  const ids = new Set<string>();
  if (hasBucket) for await (const { id } of catalog.list()) ids.add(id);

  const unknown: DiscoveredBackup[] = [];
  const copies: string[] = [];
  const onOther = (uri: string): unknown => DefinitionVersions.around(cloud, uri) && copies.push(uri);
  const search = async (place: string): Promise<void> => {
    try {
      for await (const found of discoverIn(context, place, { onOther })) {
        if (isKnown(found, ids)) plan.alreadyCatalogued++;
        else unknown.push(found);
      }
    } catch (error) {
      plan.failures.push({ place, reason: messageOf(error) });
    }
  };
  await pMap(places, search, { concurrency: CALLS_AT_ONCE });

  // Read after the search: a backup that was found and is no longer staged has its record, which importing keeps.
  const underWay = unknown.length > 0 ? await stagedPlaces(context) : new Set<string>();
  const witnesses = new Witnesses(
    context,
    jobProjects,
    unknown.filter((found) => found.method === "export"),
  );
  const erasures = await readErasures(cloud, catalog.bucket);
  const mayBeImported = (place: string, { source, instant }: { source: ResourceRef; instant: string }): boolean => {
    const erasure = erasures.of(source, instant);
    // What an unreadable record bars may be a good backup, so the import is not complete without it.
    if (erasure?.isUnreadable) plan.failures.push({ place, reason: `${erasure.text}.` });
    else if (erasure) plan.leftOut.push({ place, reason: `It is to be gone: ${erasure.text}.` });
    return !erasure;
  };
  const adopt = async (found: DiscoveredBackup, index: number): Promise<BackupRecord[]> => {
    options.onProgress?.(index + 1);
    try {
      if (underWay.has(nameOf(found))) throw new NotABackup("It is under way, and the services will record it.");
      const record = await recordFor(context, witnesses, found);
      return mayBeImported(nameOf(found), record) ? [record] : [];
    } catch (error) {
      (error instanceof NotABackup ? plan.leftOut : plan.failures).push({
        place: nameOf(found),
        reason: messageOf(error),
      });
      return [];
    }
  };
  const records = withSiblingOptions((await pMap(unknown, adopt, { concurrency: CALLS_AT_ONCE })).flat());
  const definitions = (await planVersions(context, copies, hasBucket, plan)).filter(({ place, version }) =>
    mayBeImported(place, version),
  );
  const first = records[0] ?? definitions[0];
  const newBucket = !hasBucket && first ? { name: catalog.bucket, location: first.location } : undefined;
  return { ...plan, newBucket, records, definitions, warnings: [...witnesses.warnings] };
}

async function planVersions(
  { catalog }: AuditContext,
  copies: string[],
  hasBucket: boolean,
  plan: ImportPlan,
): Promise<FoundVersion[]> {
  const known = new Set<string>();
  if (hasBucket && copies.length > 0) {
    for await (const versions of catalog.definitions.byDataset()) for (const { id } of versions) known.add(id);
  }
  const look = async (place: string): Promise<FoundVersion[]> => {
    try {
      if (known.has(/(\w+)\.json$/.exec(place)?.[1] ?? "")) {
        plan.definitionsCatalogued++;
        return [];
      }
      const version = await catalog.definitions.readAt(parseGcsUri(place));
      if (version)
        return [{ place, version: definitionsSummarySchema.parse(version), location: version.definitions.location }];
      plan.leftOut.push({ place, reason: "It is damaged." });
    } catch (error) {
      plan.failures.push({ place, reason: messageOf(error) });
    }
    return [];
  };
  return (await pMap(copies, look, { concurrency: CALLS_AT_ONCE })).flat();
}

/** Writes a plan's records. One that exists by now is kept, so this can be repeated. @returns What was not written. */
export async function applyImport(
  { cloud, catalog }: AuditContext,
  { newBucket, records, definitions }: ImportPlan,
  onProgress?: (written: number) => void,
): Promise<Omission[]> {
  if (newBucket) await cloud.storage.createBucket(newBucket.name, newBucket.location);
  const failures: Omission[] = [];
  const write = async (record: BackupRecord, index: number): Promise<void> => {
    await catalog
      .adopt(record)
      .catch((error) => failures.push({ place: placeName(record.place), reason: messageOf(error) }));
    onProgress?.(index + 1);
  };
  await pMap(records, write, { concurrency: CALLS_AT_ONCE });
  const adopt = ({ version, place }: FoundVersion): Promise<unknown> =>
    catalog.definitions
      .adopt(version, parseGcsUri(place))
      .catch((error) => failures.push({ place, reason: messageOf(error) }));
  await pMap(definitions, adopt, { concurrency: CALLS_AT_ONCE });
  return failures;
}

async function stagedPlaces({ cloud, settings }: AuditContext): Promise<Set<string>> {
  if (!settings) return new Set();
  const staging = new Staging(cloud, settings.buckets.flags);
  const keys = eachItem((pageToken) => staging.listKeys(Number.POSITIVE_INFINITY, pageToken));
  const read = async (key: string): Promise<StagedRequest | undefined> => (await staging.read(key))?.value;
  const staged = await unlessStatus(404, pMap(keys, read, { concurrency: CALLS_AT_ONCE }));
  return new Set(staged?.flatMap((request) => (request ? placeName(request.plan.place) : [])));
}

/** An export's manifest knows the options that the snapshot of the same run may have dropped. */
function withSiblingOptions(records: BackupRecord[]): BackupRecord[] {
  const keyOf = ({ source, runId }: BackupRecord): string => `${formatName(source)} ${runId}`;
  const lacksOptions = (record: BackupRecord): boolean => record.imported?.unknown.includes("options") === true;
  const described = new Map(records.filter((record) => !lacksOptions(record)).map((record) => [keyOf(record), record]));
  return records.map((record) => {
    const sibling = record.place.method === "snapshot" && lacksOptions(record) && described.get(keyOf(record));
    if (!sibling || !record.imported) return record;
    const definition = { ...sibling.definition, schema: record.definition.schema };
    return { ...record, definition, imported: { ...record.imported, unknown: [] } };
  });
}

/** Terraform knows a deployment of the original by its having no catalog, so one must not be made before it has run. */
async function refuseBeforeTakeover({ cloud, catalog }: AuditContext): Promise<void> {
  const bucket = catalog.bucket.replace(/catalog$/, "policies");
  const states = await unlessStatus(404, cloud.storage.list({ bucket, path: `${STATE_ROOT}/` }));
  if (states?.items.length && !states.items.some(({ metadata }) => metadata)) {
    throw new InputError(
      `${cloud.connection.project} still has the original tool's deployment. Run terraform apply first, which makes ` +
        "the catalog. To restore before then, name another project with --project.",
    );
  }
}
