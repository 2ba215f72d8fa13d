// Which policy applies where, worked out from listings of datasets and of policy files.

import {
  compileScope,
  type DatasetRef,
  datasetName,
  formatGcsUri,
  formatName,
  formatProblems,
  isOneTable,
  keepsTable,
  type Policy,
  parseScope,
  patternOf,
  policyIn,
  type TableRef,
} from "@bqbm/core";
import { eachItem, ResourceManager } from "@bqbm/gcp";
import { CALLS_AT_ONCE, type DatasetWork, findDatasets } from "@bqbm/recovery";
import { lookUpPolicy, noState, POLICY_ROOT, type PolicyFile, type TablePolicy } from "@bqbm/repository";
import pMap from "p-map";
import { type Checkup, idOf, isFolder } from "./context.ts";
import { APPLY, command, EDIT_SETTINGS } from "./report.ts";

/** A policy, and the dataset, pattern or single table that it applies to. */
export interface Use {
  policy: Policy;
  source: DatasetRef & { table?: string };
  location: string;
  /** The owner's file that it comes from. */
  file?: string;
}

export interface Estate {
  uses: Use[];
  datasets: number;
  policyFiles: number;
  /** Whether any table is backed up under this use. It may list a dataset, so ask only about a use that is at fault. */
  hasTables(use: Use): Promise<boolean>;
}

type Located = DatasetWork & { location: string };

const takesIn = ({ scopes, named }: DatasetWork, table: TableRef): boolean =>
  named.has(table.table) || [...scopes].some((scope) => keepsTable(scope, table));
export async function findEstate(checkup: Checkup): Promise<Estate> {
  const { settings, cloud, report } = checkup;
  const datasets = await locateDatasets(checkup);
  const unfit = new Set<string>();
  const policyOf = async (table: TableRef, file?: PolicyFile): Promise<TablePolicy | undefined> => {
    let isKnown = true;
    const found = await lookUpPolicy(
      settings,
      table,
      { state: noState(), file },
      async () => {
        const ancestors = await checkup.ancestorsOf(`projects/${table.project}`);
        isKnown = ancestors !== undefined;
        return (ancestors ?? []).filter(isFolder).map(idOf);
      },
      async () => datasets.get(datasetName(table))?.location,
    );
    for (const problem of isKnown ? found.fallback.problems : []) {
      if (unfit.has(problem.path)) continue;
      unfit.add(problem.path);
      const message = `With what it inherits in project ${table.project}, this ${problem.message}`;
      report.add({
        severity: "fault",
        reason: "brokenPolicy",
        subject: problem.path,
        message,
        fix: settings.keptBy === "terraform" ? APPLY : EDIT_SETTINGS,
      });
    }
    return isKnown ? found : undefined;
  };

  // Tables first: the later entry wins, so an owner's policy replaces the operator's override.
  const own = new Map<string, Use>();
  const locationOf = (table: TableRef): string | undefined => {
    const work = datasets.get(datasetName(table));
    return work && takesIn(work, table) ? work.location : undefined;
  };
  for (const name of settings.fallback.overrides.table.keys()) {
    const source = parseScope(`\`${name}\``) as TableRef;
    const location = patternOf(source) ? datasets.get(datasetName(source))?.location : locationOf(source);
    const found = location && (await policyOf(source));
    if (found) own.set(name, { policy: found.policy, source, location });
  }
  const files = await report.attempt("the owners' policy files", () => ownersFiles(checkup, locationOf));
  for (const { table, file, uri, location } of files?.owned ?? []) {
    const found = await policyOf(table, file);
    if (!found) continue;
    const { policy, warnings } = found;
    const problems = found.problems.filter((problem) => !found.fallback.problems.includes(problem));
    if (problems.length === 0) own.set(formatName(table), { policy, source: table, location, file: uri });
    if (problems.length + warnings.length === 0) continue;
    const copy = "backup_policy.json";
    report.add({
      severity: problems.length > 0 ? "fault" : "warning",
      reason: problems.length > 0 ? "brokenPolicy" : "doubtfulPolicy",
      subject: uri,
      message: formatProblems([...problems, ...warnings], "the file").replaceAll("\n", " "),
      fix: [
        command("gcloud", "storage", "cp", uri, copy),
        `\${EDITOR:-vi} ${copy}`,
        `${checkup.config ? "npm run -s bqbm --" : "bqbm"} check ${copy}`,
        command("gcloud", "storage", "cp", copy, uri),
      ].join(" && "),
    });
  }

  const whole = await pMap(
    datasets.values(),
    async ({ dataset, location }): Promise<Use[]> => {
      const found = await policyOf({ ...dataset, table: "" });
      // An override for dataset.* leaves no table under the dataset's policy.
      return found && found.fallback.level !== "table" ? [{ policy: found.policy, source: dataset, location }] : [];
    },
    { concurrency: CALLS_AT_ONCE },
  );

  async function hasTables({ source }: Use): Promise<boolean> {
    const work = datasets.get(datasetName(source));
    if (isOneTable(source) || !work) return true;
    const pattern = source.table === undefined ? undefined : formatName(source);
    for await (const { ref, type } of eachItem((token) => cloud.tables.listTables(source, token))) {
      if (type !== "TABLE" || !takesIn(work, ref) || own.has(formatName(ref))) continue;
      const fallback = (await policyOf(ref))?.fallback;
      if (pattern === (fallback?.level === "table" ? fallback.key : undefined)) return true;
    }
    return false;
  }
  return {
    uses: [...whole.flat(), ...own.values()].map((use) => ({ ...use, policy: policyIn(use.policy, use.location) })),
    datasets: datasets.size,
    policyFiles: files?.count ?? 0,
    hasTables,
  };
}

async function locateDatasets({
  settings,
  cloud,
  repository,
  report,
  onClose,
}: Checkup): Promise<Map<string, Located>> {
  const resources = new ResourceManager(cloud.connection);
  onClose(() => resources.close());
  const scopes = settings.schedulers.map(({ trigger }) => compileScope(trigger.scope));
  const { datasets, unlisted } = await findDatasets({ resources, tables: cloud.tables }, repository.catalog, scopes);
  for (const { scope, reason } of unlisted) report.skip(`the datasets of ${scope}`, reason);
  report.isScopeListed = unlisted.length === 0;
  const named = new Set(scopes.flatMap(({ roots }) => [...roots.datasets, ...roots.tables].map(datasetName)));

  const locate = async (work: DatasetWork): Promise<[string, Located][]> => {
    const name = formatName(work.dataset);
    const lookUp = async (): Promise<string | undefined> => {
      const found = await cloud.tables.findDataset(work.dataset);
      if (!found && named.has(name)) {
        const message = "A scheduler names this dataset, which does not exist. Correct its include list.";
        report.add({
          severity: "fault",
          reason: "sourceMissing",
          subject: name,
          message,
          fix: settings.keptBy === "terraform" ? APPLY : EDIT_SETTINGS,
        });
      }
      return found?.location;
    };
    const location = work.location ?? (await report.attempt(`dataset ${name}`, lookUp));
    return location ? [[name, { ...work, location }]] : [];
  };
  return new Map((await pMap(datasets, locate, { concurrency: CALLS_AT_ONCE })).flat());
}

interface OwnersFile {
  table: TableRef;
  location: string;
  uri: string;
  file: PolicyFile;
}

/** Nearly all files are copies of a few fallback policies, so each distinct content is read once. */
async function ownersFiles(
  { cloud, repository, report }: Checkup,
  locationOf: (table: TableRef) => string | undefined,
): Promise<{ owned: OwnersFile[]; count: number }> {
  const { bucket } = repository.policies;
  const contents = new Map<string, Promise<PolicyFile | undefined>>();
  const owned: OwnersFile[] = [];
  let count = 0;
  const listing = eachItem((pageToken) => cloud.storage.list({ bucket, path: `${POLICY_ROOT}/` }, { pageToken }));
  await pMap(
    listing,
    async ({ name, size, crc32c }) => {
      const uri = formatGcsUri({ bucket, path: name });
      const [, project = "", dataset = "", id = ""] =
        /project=([^/]+)\/+dataset=([^/]+)\/+table=([^/]+)\/./.exec(name) ?? [];
      const table = { project, dataset, table: id };
      const location = locationOf(table);
      if (!location) return;
      const proper = formatGcsUri(repository.policies.location(table));
      if (uri !== proper) {
        const message = "No run reads a file of this name. If it is meant as the table's policy, move it.";
        const fix = command("gcloud", "storage", "mv", uri, proper);
        return report.add({ severity: "warning", reason: "misplacedPolicy", subject: uri, message, fix });
      }
      count++;
      const content = `${size} ${crc32c}`;
      if (!contents.has(content)) contents.set(content, repository.policies.read(table));
      const file = await contents.get(content);
      if (file && !(file.result.ok && file.result.source === "SYSTEM")) owned.push({ table, location, uri, file });
    },
    { concurrency: CALLS_AT_ONCE },
  );
  return { owned, count };
}
