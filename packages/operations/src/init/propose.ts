import {
  datasetName,
  groupBy,
  isTableRef,
  type Policy,
  parseGcsUri,
  parseScope,
  placeIn,
  resolveFallback,
  type Scheduler,
  type Settings,
  type TableRef,
} from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { withPolicies } from "@bqbm/repository";
import { settingsOf, type Variables, variablesIn } from "../config/stored.ts";
import { defaultVariables } from "./defaults.ts";
import type { Placed } from "./destinations.ts";
import { withoutUnfit, withSchedulers, withSnapshotsOnly } from "./edits.ts";
import { chooseSuffix, type Host } from "./host.ts";
import type { NamedScope } from "./scopes.ts";
import type { SourceDataset } from "./sources.ts";
import { findUnexportable, type Unexportable } from "./unexportable.ts";

interface Wanted {
  host: Host;
  /** The catalog's location. */
  home: string;
  /** The schedulers as they are stored, and with the named scopes. */
  before: Scheduler[];
  schedulers: Scheduler[];
  named: NamedScope[];
}

export interface Proposal {
  variables: Variables;
  settings: Settings;
  uses: Placed[];
  unexportable: Unexportable[];
}

/** The stored settings, or else the defaults, with the wanted scope and without what would fail in every run. */
export async function proposeSettings(cloud: Cloud, wanted: Wanted, found: SourceDataset[]): Promise<Proposal> {
  const { host, home, before, schedulers, named } = wanted;
  const sources = found.filter(({ unfitBecause }) => !unfitBecause);
  const withScopes = (start: Variables): Variables => withSchedulers(start, before, withoutUnfit(schedulers, found));
  const defaults = (suffix: string): Variables => withScopes(defaultVariables(cloud.connection.project, home, suffix));
  const scoped = host.stored
    ? withScopes(variablesIn(host.stored))
    : defaults(await chooseSuffix(cloud, host, (suffix) => bucketsOf(settingsOf(defaults(suffix)), sources)));

  const settings = settingsOf(scoped);
  return withPolicies({ cloud, settings }, async (lookup) => {
    const policyOf = async (table: TableRef): Promise<Policy> =>
      (await resolveFallback(settings.fallback, table, () => lookup.foldersOf(table.project))).policy;
    const namedTables = named.filter((scope): scope is TableRef => !("folder" in scope) && isTableRef(scope));
    const tables = [...namedTables, ...sources.flatMap(({ someTables }) => someTables)];
    const unexportable = await findUnexportable(cloud, tables, policyOf);
    const variables = withSnapshotsOnly(
      scoped,
      unexportable.map(({ table }) => table),
    );
    return {
      variables,
      settings: settingsOf(variables),
      uses: await usesOf(settings, sources, policyOf),
      unexportable,
    };
  });
}

/** The buckets that the first settings name, apart from the catalog. */
function bucketsOf({ buckets, fallback }: Settings, sources: SourceDataset[]): string[] {
  const folders = new Set(sources.map(({ location }) => placeIn(fallback.default.export?.location ?? "", location)));
  return [buckets.policies, buckets.flags, ...[...folders].map((folder) => parseGcsUri(folder).bucket)];
}

/** Each fallback policy that applies to something, once for each location. */
async function usesOf(
  { fallback }: Settings,
  sources: SourceDataset[],
  policyOf: (table: TableRef) => Promise<Policy>,
): Promise<Placed[]> {
  const overridden = groupBy(
    [...fallback.overrides.table.keys()].map((key) => parseScope(`\`${key}\``)).filter(isTableRef),
    datasetName,
  );
  const uses: Placed[] = [];
  for (const [location, here] of groupBy(sources, (source) => source.location)) {
    const policies = new Set<Policy>();
    for (const { dataset } of here) {
      for (const table of [{ ...dataset, table: "" }, ...(overridden.get(datasetName(dataset)) ?? [])])
        policies.add(await policyOf(table));
    }
    uses.push(...[...policies].map((policy) => ({ policy, location })));
  }
  return uses;
}
