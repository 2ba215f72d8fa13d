import {
  datasetName,
  digest,
  type ExistingTable,
  formatName,
  partitionExpiryNote,
  policiesToKeep,
  Refusal,
  type RowPolicy,
  type TableRef,
  type WriteMode,
  writeNotes,
  writeRefusal,
} from "@bqbm/core";
import { TableEdits } from "@bqbm/gcp";
import { type InterruptedWrite, interruptedWrites, listScratchTables, ownPolicies } from "@bqbm/table-writer";
import type { CopyFile } from "../files/copy.ts";
import { openCopy } from "../files/disk.ts";
import type { TransferContext } from "../watcher.ts";

export interface UploadRequest {
  file: string;
  table: TableRef;
  /** What happens if the table exists. */
  mode: WriteMode;
  /** Fewer rows than this go in one INSERT. */
  activationRows: number;
  /** The most rows in one append. */
  chunkRows: number;
  dropRowPolicies?: boolean;
}

export interface UploadPlan {
  request: UploadRequest;
  copy: CopyFile;
  existing?: ExistingTable;
  rowPolicies: RowPolicy[];
  /** The same upload, killed after it began to change the table. It is finished rather than repeated. */
  interrupted?: InterruptedWrite;
  location: string;
  datasetExpiresPartitions: boolean;
  notes: string[];
}

/** Is the same for each run of one command on one file. */
export const workIdPrefix = ({ mode, dropRowPolicies = false }: UploadRequest, { sha256 }: CopyFile): string =>
  `upload_${digest([sha256, mode, dropRowPolicies], 12)}_`;

/** Checks the whole file, then the target. Changes nothing. @throws Refusal */
export async function planUpload(
  { cloud, now }: TransferContext,
  request: UploadRequest,
  signal?: AbortSignal,
): Promise<UploadPlan> {
  const { table: target, mode } = request;
  const copy = await openCopy(request.file, signal);
  const { definition } = copy.header;
  const [dataset, found] = await Promise.all([
    cloud.tables.findDataset(target),
    new TableEdits(cloud.bigquery).inspect(target),
  ]);
  if (!dataset) {
    const name = datasetName(target);
    throw new Refusal("datasetNotFound", `The dataset ${name} does not exist. Check the name, or create it first.`);
  }
  const existing = found && { ...found, rowPolicies: ownPolicies(found.rowPolicies) };
  const killed = interruptedWrites(await listScratchTables(cloud.tables, target), target).at(-1);
  const interrupted = killed?.id.startsWith(workIdPrefix(request, copy)) ? killed : undefined;
  // A write that was killed between dropping the table and making it anew has left its policies on its scratch table.
  const orphaned =
    killed && !existing?.rowPolicies.length ? ownPolicies(await cloud.tables.rowPolicies(killed.scratch)) : [];
  const had = orphaned.length > 0 ? orphaned : copy.header.rowPolicies;
  const drops = request.dropRowPolicies && orphaned.length === 0;
  const rowPolicies = policiesToKeep(drops ? [] : (had ?? []), existing);
  const write = { target, mode, definition, rowPolicies };
  const refusal = existing && !interrupted && writeRefusal(write, existing);
  if (refusal) throw refusal;
  if (!had && !request.dropRowPolicies && !existing?.rowPolicies.length) {
    throw new Refusal(
      "rowAccessPolicy",
      `${request.file} does not tell whether ${formatName(copy.header.source)} had row access policies: whoever ` +
        `downloaded it could not read them. Add --drop-row-policies if every reader of ${formatName(target)} may see ` +
        "all rows, or upload to a table that has its policies already.",
    );
  }

  const { expirationMs } = definition.timePartitioning ?? {};
  const policyIds = had?.map(({ id }) => id).join(", ");
  const notes = [
    interrupted && "An earlier run of this upload was interrupted. This one finishes it, and adds no row twice.",
    ...(existing ? writeNotes(write, existing, now()) : []),
    !existing && expirationMs && partitionExpiryNote(target, expirationMs),
    policyIds &&
      !existing?.rowPolicies.length &&
      `The table ${drops ? "lacks" : "gets"} the row access policies that the rows had: ${policyIds}.`,
  ].flatMap((note) => note || []);
  const datasetExpiresPartitions = Number(dataset.defaultPartitionExpirationMs) > 0;
  return {
    request,
    copy,
    existing,
    rowPolicies,
    interrupted,
    location: dataset.location ?? "",
    datasetExpiresPartitions,
    notes,
  };
}
