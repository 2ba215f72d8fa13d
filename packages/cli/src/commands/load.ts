import {
  type AutoloadSettings,
  autoloadSettings,
  formatGcsUri,
  InputError,
  parseDataset,
  parseGcsUri,
} from "@bqbm/core";
import { type Cloud, unlessStatus } from "@bqbm/gcp";
import { tableLines } from "@bqbm/operations/reports/table";
import { counted } from "@bqbm/operations/reports/wording";
import { withCloud } from "@bqbm/operations/session";
import {
  type BatchResult,
  DAILY_LOADS_PER_TABLE,
  findFiles,
  GONE,
  JobOptions,
  loadFiles,
  Mappings,
  Memory,
  type Preview,
  previewFiles,
  uriOf,
} from "@bqbm/transfer";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

/** With more files than this, a plan leaves out their jobs. */
const JOBS_SHOWN = 10;

interface LoadOptions extends AskOptions {
  dataset?: string;
  allowDataset?: string[];
  set?: string[];
}

export async function load(uri: string, options: LoadOptions): Promise<ExitCode> {
  const address = parseGcsUri(uri.trim());
  const overrides = readOverrides(options.set ?? []);
  return withCloud({ ...options, project: options.project ?? hostFallback() }, async ({ cloud, now }) => {
    const [settings, mappings, files] = await Promise.all([
      readSettings(cloud, address.bucket, options),
      new Mappings(cloud.storage, address.bucket).current(),
      findFiles(cloud, address),
    ]);
    if (files.length === 0) {
      const advice = address.path.includes("*")
        ? "A * is not a wildcard here. Name one file, or give a prefix to load every file that begins with it."
        : "Loaded files move to archive/.";
      throw new InputError(`There is no file to load at ${formatGcsUri(address)}. ${advice}`);
    }
    const context = { cloud, now, settings, overrides, mappings: async () => mappings, memory: new Memory() };
    const previews = await counting("Planning", files.length, (onEach) => previewFiles(context, files, onEach));
    if (previews.every(({ lacksDataset }) => lacksDataset)) {
      throw new InputError(`${previews[0]?.problem} No file was loaded or moved.`);
    }
    const dryRun = options.dryRun || settings.environment.DRY_RUN === "True";
    const plan = planLines(previews, dryRun && files.length <= JOBS_SHOWN);
    const answer = await approve(plan, `Load ${counted(files.length, "file")}?`, { ...options, dryRun });
    if (answer !== "approved") {
      const jobs = previews.map(({ file, plan, problem }) => ({ file: uriOf(file), ...plan, problem }));
      if (options.json) printJson({ status: answer, files: jobs });
      return answer === "dryRun" && previews.every(({ plan }) => plan) ? EXIT.ok : EXIT.failed;
    }
    const results = await withInterrupt((signal) =>
      counting("Loading", files.length, (onEach) => loadFiles({ ...context, signal }, previews, onEach)),
    );
    const isOk = results.every(({ outcome }) => !["failed", "superseded", "gone", "waiting"].includes(outcome));
    if (options.json) printJson({ status: isOk ? "done" : "failed", files: results });
    else report(results, previews);
    return isOk ? EXIT.ok : EXIT.failed;
  });
}

/** Loading needs no deployment, so the project of the tables will do. */
const hostFallback = (): string | undefined => (process.env.BQBM_EMULATOR ? undefined : process.env.PROJECT_ID);

function readOverrides(pairs: string[]): Record<string, string> {
  const entries = pairs.map((pair) => {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) throw new InputError(`--set ${pair} has no value. Write it as skipLeadingRows=1.`);
    return [key.startsWith("configuration.") ? key : `configuration.load.${key}`, value];
  });
  const overrides = Object.fromEntries(entries);
  new JobOptions().apply("--set", overrides);
  return overrides;
}

/** The bucket that the autoloader watches is loaded as it would. */
async function readSettings(cloud: Cloud, bucket: string, options: LoadOptions): Promise<AutoloadSettings> {
  const deployed = (await unlessStatus(403, cloud.findConfig()))?.autoload;
  const { environment, datasets = [] } = deployed?.bucket === bucket ? deployed : {};
  const config = { environment, datasets: [...datasets, ...(options.allowDataset ?? [])] };
  return autoloadSettings(cloud.connection.project, config, { ...process.env, ...datasetVariables(options.dataset) });
}

function datasetVariables(name: string | undefined): Record<string, string | undefined> {
  if (!name || !/[.:]/.test(name)) return { DATASET_ID: name };
  const { project, dataset } = parseDataset(name);
  return { PROJECT_ID: project, DATASET_ID: dataset };
}

function counting<T>(verb: string, total: number, work: (onEach: () => void) => Promise<T>): Promise<T> {
  let done = 0;
  const text = (): string => `${verb}: ${done} of ${counted(total, "file")}`;
  return withProgress(text(), (update) =>
    work(() => {
      done++;
      update(text());
    }),
  );
}

function planLines(previews: Preview[], showsJobs: boolean): string[] {
  const loads = new Map<string, number>();
  const shown = new Set<Preview["plan"]>();
  const lines = previews.flatMap(({ file, plan, problem }) => {
    const uri = uriOf(file);
    if (problem === GONE) return [`${uri}: is no longer there. What its load left in _loading/ is cleared.`];
    if (!plan) return [`${uri}: cannot be loaded, and goes to failed/. ${problem}`];
    const { destination, isNewTable, replacesRows, configuration, notes, options } = plan;
    if (shown.has(plan)) return [`${uri}: in the same job, as one set, into ${destination}`];
    shown.add(plan);
    const isFirst = !loads.has(destination);
    loads.set(destination, (loads.get(destination) ?? 0) + 1);
    const action = isNewTable && isFirst ? "create" : replacesRows ? "REPLACE the rows of" : "append to";
    const job = showsJobs
      ? tableLines(options.map(({ key, value, layer }) => [key, layer, JSON.stringify(value)]))
      : [];
    const head = `${uri}: ${action} ${destination}${configuration.dryRun ? " (not done: the job says dryRun)" : ""}`;
    return [head, ...[...notes, ...job].map((line) => `  ${line}`)];
  });
  const overQuota = [...loads].filter(([, count]) => count > DAILY_LOADS_PER_TABLE);
  return [
    ...lines,
    ...overQuota.map(
      ([table, count]) =>
        `${table} gets ${count} files, but BigQuery allows a table ${DAILY_LOADS_PER_TABLE} loads a day. ` +
        "The rest will wait. Join files to load them sooner.",
    ),
    "Loaded files move to archive/, and failed ones to failed/.",
  ];
}

function report(results: BatchResult[], previews: Preview[]): void {
  const waiting = new Map<string, number>();
  for (const [index, { file, outcome, table = "", rows, movedTo, reason = "", notes = [] }] of results.entries()) {
    const { plan } = previews[index] ?? {};
    if (outcome === "waiting") waiting.set(reason, (waiting.get(reason) ?? 0) + 1);
    else if (outcome === "loaded") {
      const news = notes.filter((note) => !plan?.notes.includes(note));
      const inSet = Number(plan?.configuration.load?.sourceUris?.length) > 1 ? " in its set" : "";
      const count = rows === undefined ? ", with its set" : `: ${counted(Number(rows), "row")}${inSet}`;
      print([`Loaded ${file} into ${table}${count}.`, ...news].join(" "));
    } else if (outcome === "alreadyLoaded") print(`${file} had been loaded already.`);
    else printNotice(`${file} was not loaded. ${reason}${movedTo ? ` It is now ${movedTo}.` : ""}`);
  }
  for (const [reason, count] of waiting) {
    printNotice(`${counted(count, "file")} left in place. ${reason} Run the same command again to go on.`);
  }
  for (const undo of new Set(results.flatMap((result) => result.undo ?? []))) {
    print(`To get the replaced rows back: ${undo}`);
  }
}
