import { type DatasetRef, datasetName, formatGcsUri, messageOf, type NameScope, timeText } from "@bqbm/core";
import { unlessStatus } from "@bqbm/gcp";
import { DefinitionVersions, type ListedDefinitions } from "@bqbm/repository";
import pMap from "p-map";
import { type AuditContext, CALLS_AT_ONCE } from "../audit-context.ts";

export interface DefinitionsVerification {
  datasets: number;
  /** Versions that were read, and match their checksums. */
  whole: number;
  /** A sentence each. */
  problems: string[];
  /** Of copies that are gone, which needs nobody: a lifecycle rule may do that, and runs put them back. */
  notes: string[];
}

export interface DefinitionsChoice {
  scope?: NameScope;
  newest?: boolean;
  /** Of the datasets whose versions runs still read, those that are read here too. By default, all. */
  rereads?(dataset: DatasetRef): boolean;
}

const CURE = "`bqbm catalog import` puts back one that has a copy.";

/**
 * Reads each version against its checksum, and looks for the copy of each dataset's newest. Older copies may have been
 * deleted by the bucket's lifecycle rule. A scope that names tables has none.
 */
export async function verifyDefinitions(
  { cloud, catalog }: AuditContext,
  { scope, newest, rereads = () => true }: DefinitionsChoice,
): Promise<DefinitionsVerification> {
  const result: DefinitionsVerification = { datasets: 0, whole: 0, problems: [], notes: [] };
  if (scope?.table !== undefined) return result;
  const { problems } = result;
  // Read first, so that each version that a state names is in the listing unless it is lost.
  const expected = new Map<string, string>();
  for await (const [dataset, { version, goneAt }] of catalog.losses.withDefinitions(scope)) {
    if (version && !goneAt) expected.set(datasetName(dataset), version.instant);
  }

  const check = async (version: ListedDefinitions, isNewest: boolean): Promise<void> => {
    const named = `The definitions of ${datasetName(version.source)} as of ${timeText(version.instant)}`;
    try {
      if (await catalog.definitions.read(version)) result.whole++;
      else problems.push(`${named} are damaged: ${formatGcsUri(catalog.definitions.location(version))}. ${CURE}`);
      const copies = isNewest && version.copy && DefinitionVersions.around(cloud, version.copy);
      if (copies && !(await unlessStatus(404, copies.has(version, catalog.definitions.location(version)))))
        result.notes.push(`${named} lack their copy ${version.copy}. The dataset's next backup writes it again.`);
    } catch (error) {
      problems.push(`${named} could not be checked. ${messageOf(error)}`);
    }
  };
  const checkDataset = async (versions: [ListedDefinitions, ...ListedDefinitions[]]): Promise<void> => {
    const { source, instant } = versions[0];
    const isReadByRuns = expected.get(datasetName(source)) === instant;
    if (instant >= (expected.get(datasetName(source)) ?? "")) expected.delete(datasetName(source));
    result.datasets++;
    if (isReadByRuns && !rereads(source)) return;
    for (const [index, version] of versions.slice(0, newest ? 1 : undefined).entries())
      await check(version, index === 0);
  };
  const listed = catalog.definitions.byDataset(scope, {
    onNewer: (message) => problems.push(message),
    onDamaged: (uri) => problems.push(`${uri} is damaged. ${CURE}`),
  });
  await pMap(listed, checkDataset, { concurrency: CALLS_AT_ONCE });
  for (const [dataset, instant] of expected)
    problems.push(`The definitions of ${dataset} as of ${timeText(instant)} are gone. ${CURE}`);
  problems.sort();
  return result;
}
