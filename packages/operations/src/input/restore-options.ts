import { decodeText, InputError, messageOf, parseInstant, parseProject, parseScope } from "@bqbm/core";
import { parseSelections, parseTarget, type RestoreRequest, type Selection } from "@bqbm/recovery";
import { readUpTo } from "./files.ts";

const MAX_LIST_BYTES = 32 * 1024 * 1024;

type Flags = Pick<
  RestoreRequest,
  | "from"
  | "lastDays"
  | "skipExisting"
  | "newest"
  | "createDataset"
  | "dropRowPolicies"
  | "includeDropped"
  | "withAccess"
  | "reason"
>;

/** As the user typed them. */
export interface RestoreOptions extends Flags {
  to?: string;
  asOf?: string;
  backup?: string;
  list?: string;
  partitions?: string;
  overwrite?: boolean;
  append?: boolean;
  jobProject?: string;
  location?: string;
}

/** For a restore of only some rows. */
export interface RowOptions {
  where?: string;
  key?: string[];
  maxGib?: number;
}

export function checkRowOptions({ where, key, maxGib }: RowOptions): void {
  if (where === undefined && (key ?? maxGib) !== undefined) {
    throw new InputError("--key and --max-gib go with --where. For every row, add --where TRUE.");
  }
}

export function requestOf(selections: Selection[], options: RestoreOptions, now: number): RestoreRequest {
  return {
    ...options,
    selections,
    jobProject: options.jobProject === undefined ? undefined : parseProject(options.jobProject),
    location: options.location === undefined ? undefined : parseLocation(options.location),
    asOf: options.asOf === undefined ? undefined : parseInstant(options.asOf, now),
    mode: options.overwrite ? "overwrite" : options.append ? "append" : "create",
    partitions: options.partitions?.split(",").flatMap((id) => id.trim() || []),
  };
}

function parseLocation(text: string): string {
  const location = text.trim();
  if (/^(us|eu)$/i.test(location)) return location.toUpperCase();
  if (/^[a-z]+(-[a-z]+)+-?\d+$/i.test(location)) return location.toLowerCase();
  throw new InputError(
    `--location "${location.slice(0, 100)}" is no location of BigQuery. Write one such as EU or us-east4.`,
  );
}

export async function selectionsOf(
  source: string | undefined,
  { list, backup, to: target }: RestoreOptions,
): Promise<Selection[]> {
  if ((source === undefined) === (list === undefined)) {
    throw new InputError("Name one table, dataset or project, or give --list. `bqbm backups` shows what there is.");
  }
  if (source?.startsWith("gs://")) {
    throw new InputError(
      `Adopt the backups there first: bqbm catalog import ${source}. \`bqbm backups\` then lists them.`,
    );
  }
  if (backup?.trim() === "") throw new InputError("--backup is empty. Give an id that `bqbm backups` lists.");
  const to = target === undefined ? undefined : parseTarget(target);
  if (source !== undefined) return [{ source: parseScope(source), backup: backup?.trim(), to }];
  try {
    const bytes = await readUpTo(list ?? "", MAX_LIST_BYTES);
    if (bytes.length > MAX_LIST_BYTES) throw new InputError("is larger than 32 MiB. Split it, or name datasets.");
    return parseSelections(decodeText(bytes)).map((selection) => ({ ...selection, to: selection.to ?? to }));
  } catch (error) {
    throw new InputError(`${list}: ${messageOf(error)}`, { cause: error });
  }
}
