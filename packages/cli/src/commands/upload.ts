import { catalogBucketOf, formatName, parseTable, SAFETY_SNAPSHOT_DAYS, timeText } from "@bqbm/core";
import { type Cloud, type SnapshotRecord, unlessStatus } from "@bqbm/gcp";
import { counted } from "@bqbm/operations/reports/wording";
import { withCloud } from "@bqbm/operations/session";
import { Catalog } from "@bqbm/repository";
import { upload as carryOut, planUpload, type UploadPlan } from "@bqbm/transfer/offcloud";
import { orMisspelt } from "../input/misspelt.ts";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";
import { watch } from "../terminal/watch.ts";

interface UploadOptions extends AskOptions, Omit<UploadPlan["request"], "table" | "file" | "mode"> {
  overwrite?: boolean;
  append?: boolean;
}

const PATHS = {
  insert: "one INSERT",
  writeApi: "the Storage Write API",
  loadJob: "a load job",
  staged: "the Storage Write API and a staging table",
};

export function upload(file: string, name: string, options: UploadOptions): Promise<ExitCode> {
  const mode = options.overwrite ? "overwrite" : options.append ? "append" : "create";
  const request = { ...options, file, table: parseTable(name), mode } as const;
  const table = formatName(request.table);
  return withCloud(options, async (session) => {
    const plan = await withProgress("Checking the file", () => planUpload(session, request)).catch(
      orMisspelt(session.cloud, request.table),
    );
    const { rows, sha256, header } = plan.copy;
    const action = plan.existing ? mode : "create";
    const source = formatName(header.source);
    const facts = { file, table, action, source, instant: header.instant, rows, sha256, notes: plan.notes };
    const before = counted(Number(plan.existing?.rows ?? 0), "row");
    const effect = {
      create: `Create ${table}.`,
      append: `Add them to the ${before} of ${table}. A safety snapshot keeps those for ${SAFETY_SNAPSHOT_DAYS} days.`,
      overwrite: `Replace the ${before} of ${table}. A safety snapshot keeps them for ${SAFETY_SNAPSHOT_DAYS} days.`,
    }[action];
    const lines = [`${file} is whole: ${counted(rows, "row")} of ${source} as of ${timeText(header.instant)}.`, effect];
    const answer = await approve([...lines, ...plan.notes], `Upload ${counted(rows, "row")}?`, options);
    if (answer !== "approved") {
      if (options.json) printJson({ plan: facts });
      return answer === "dryRun" ? EXIT.ok : EXIT.failed;
    }
    const onSaved = (safety: SnapshotRecord): Promise<void> => addToCatalog(session.cloud, safety);
    const done = await watch("Uploading", rows, (watcher) => carryOut(session, plan, { ...watcher, onSaved }));
    if (options.json) printJson({ ...facts, ...done });
    else {
      print(`Wrote ${counted(rows, "row")} to ${table}${rows > 0 && done.path ? ` through ${PATHS[done.path]}` : ""}.`);
      print(...done.warnings.map((warning) => `warning: ${warning}`));
      if (done.undo) print(`To undo: ${done.undo}`);
    }
    return EXIT.ok;
  });
}

/** An upload needs no deployment. Without a record, a restore still finds the snapshot by its name. */
async function addToCatalog(cloud: Cloud, safety: SnapshotRecord): Promise<void> {
  const catalog = new Catalog(cloud, catalogBucketOf(cloud.connection.project), "safety");
  await unlessStatus(403, unlessStatus(404, catalog.add(safety)));
}
