import {
  formatName,
  InputError,
  isOneTable,
  type NameScope,
  parseInstant,
  parseProject,
  parseScope,
  type TableRef,
} from "@bqbm/core";
import type { DiffRequest, diffDatasets } from "@bqbm/recovery";

/** An id as `backups` lists it, a snapshot's name or an export's folder. Anything else is a time. */
const NAMES_A_BACKUP = /^([0-9a-f]{16}$|gs:\/\/|[a-z][\w:-]*\.\S*\.)/;

/** As the user typed them. */
export interface DiffOptions
  extends Pick<DiffRequest, "backup" | "from" | "key" | "where" | "samples" | "maxGib" | "jobProject"> {
  asOf?: string;
  against?: string;
}

/** @throws InputError for options that do not go with that scope. */
export function diffScopeOf(name: string, { backup, against, key, where }: DiffOptions): NameScope {
  const scope = parseScope(name);
  if (backup?.trim() === "") throw new InputError("--backup is empty. Give an id that `bqbm backups` lists.");
  if (!isOneTable(scope) && (backup ?? against ?? key ?? where) !== undefined) {
    throw new InputError(
      `--backup, --against, --key and --where are for one table, which ${formatName(scope)} is not. Use --as-of.`,
    );
  }
  return scope;
}

export function datasetsPointOf({ asOf, from }: DiffOptions, now: number): Parameters<typeof diffDatasets>[2] {
  if (from === "time-travel") throw new InputError("A dataset is compared with its backups. Drop --from.");
  return { asOf: asOf === undefined ? undefined : parseInstant(asOf, now), from };
}

export function diffRequestOf(table: TableRef, options: DiffOptions, now: number): DiffRequest {
  const pointOf = (text: string): DiffRequest["against"] =>
    NAMES_A_BACKUP.test(text) ? { backup: text } : { asOf: parseInstant(text, now) };
  return {
    ...options,
    table,
    backup: options.backup?.trim(),
    asOf: options.asOf === undefined ? undefined : parseInstant(options.asOf, now),
    against: options.against === undefined ? undefined : pointOf(options.against.trim()),
    jobProject: options.jobProject === undefined ? undefined : parseProject(options.jobProject),
  };
}
