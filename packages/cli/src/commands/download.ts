import { formatName, parseTable, timeText } from "@bqbm/core";
import { counted } from "@bqbm/operations/reports/wording";
import { type CloudSession, withCatalog, withCloud } from "@bqbm/operations/session";
import { download as carryOut, type DownloadRequest, planDownload } from "@bqbm/transfer/offcloud";
import prettyBytes from "pretty-bytes";
import { orMisspelt } from "../input/misspelt.ts";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";
import { watch } from "../terminal/watch.ts";

interface DownloadOptions extends AskOptions, Omit<DownloadRequest, "table" | "file" | "snapshot"> {
  backup?: string;
  asOf?: string;
}

const PATHS = { readApi: "the Storage Read API", rest: "REST pages" };

export async function download(name: string, file: string, options: DownloadOptions): Promise<ExitCode> {
  const request = { ...options, table: parseTable(name), file };
  if ((options.backup ?? options.asOf) === undefined) return withCloud(options, (session) => run(session, request));
  const { findSnapshot } = await import("../input/find-snapshot.ts");
  return withCatalog(options, async (session) =>
    run(session, { ...request, snapshot: await findSnapshot(session, request.table, options) }),
  );
}

async function run(session: CloudSession, request: DownloadRequest & AskOptions): Promise<ExitCode> {
  const { file, snapshot } = request;
  const table = formatName(request.table);
  const plan = await planDownload(session.cloud, request).catch(orMisspelt(session.cloud, request.table));
  const { path, estimatedRows, replacesFile, warnings } = plan;
  const what = snapshot ? `the snapshot of ${table} at ${timeText(snapshot.instant)}` : table;
  const lines = [
    `Download ${what}, about ${counted(estimatedRows, "row")}, through ${PATHS[path]}.`,
    ...(replacesFile ? [`${file} is replaced once the new file is whole.`] : []),
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
  const answer = await approve(lines, `Replace ${file}?`, { ...request, yes: request.yes || !replacesFile });
  const named = { table, backup: snapshot?.id, file, warnings };
  if (answer !== "approved") {
    if (request.json) printJson({ plan: { ...named, path, estimatedRows, replacesFile } });
    return answer === "dryRun" ? EXIT.ok : EXIT.failed;
  }
  const done = await watch("Downloading", estimatedRows, (watcher) => carryOut(session, plan, watcher));
  if (request.json) printJson({ ...named, ...done });
  else
    print(
      `Wrote ${counted(done.rows, "row")} as of ${timeText(done.instant)} to ${file} (${prettyBytes(done.bytes)}).`,
    );
  return EXIT.ok;
}
