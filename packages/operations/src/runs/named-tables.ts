import {
  formatListEntry,
  formatName,
  InputError,
  isInScope,
  isTableRef,
  parseScope,
  patternOf,
  SCRATCH_PREFIX,
  type TableRef,
  withoutPadding,
} from "@bqbm/core";
import { type Cloud, eachItem } from "@bqbm/gcp";
import { requireKnownName } from "@bqbm/recovery";

/**
 * The tables that `run --table` means: each pattern is replaced by those that match it now.
 * @throws InputError for a misspelt name. In a list it fails in the run instead, so that the others are backed up.
 */
export async function namedTables(cloud: Cloud, texts: string[]): Promise<string[]> {
  const scopes = texts.map((text) => {
    const scope = parseScope(text);
    if (isTableRef(scope)) return scope;
    throw new InputError(`"${text}" is not a table. Write project.dataset.table, or project.dataset.* for all.`);
  });
  const found = await Promise.all(
    scopes.map(async (scope) => (patternOf(scope) ? matching(cloud, scope) : [await meantTable(cloud, scope)])),
  );
  const [only] = scopes.length === 1 && found[0]?.length === 1 ? found[0] : [];
  if (only) await requireKnownName(cloud, only, "table");
  return [...new Set(found.flat().map(formatListEntry))];
}

/** The table as typed, unless its name ends in spaces and there is no such table. */
export async function meantTable({ tables }: Cloud, typed: TableRef): Promise<TableRef> {
  const unpadded = withoutPadding(typed);
  return unpadded && !(await tables.findTable(typed)) ? unpadded : typed;
}

async function matching(cloud: Cloud, pattern: TableRef): Promise<TableRef[]> {
  const { tables } = cloud;
  const dataset = { project: pattern.project, dataset: pattern.dataset };
  const found: TableRef[] = [];
  if (await tables.findDataset(dataset)) {
    for await (const { ref, type } of eachItem((pageToken) => tables.listTables(dataset, pageToken))) {
      if (type === "TABLE" && isInScope(pattern, ref) && !ref.table.startsWith(SCRATCH_PREFIX)) found.push(ref);
    }
  }
  if (found.length > 0) return found;
  await requireKnownName(cloud, pattern);
  throw new InputError(`No table matches ${formatName(pattern)}. Check its spelling and letter case.`);
}
