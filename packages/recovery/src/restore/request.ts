import {
  formatName,
  InputError,
  isOneTable,
  messageOf,
  type NameScope,
  parseResource,
  parseScope,
  type ResourceRef,
  type TableRef,
  type WriteMode,
} from "@bqbm/core";
import type { SourceKind } from "./restore-point.ts";
import { isShortName } from "./target-name.ts";

const MAX_PARTITIONS = 10_000;

export interface Selection {
  /** A table, a dataset, a project or a pattern, by the name it was backed up under. */
  source: NameScope;
  /** One of a table's backups: its id, or its snapshot's name or export's folder. */
  backup?: string;
  /** The parts that it leaves out stay those of the source. Text is a short name, which the plan makes sense of. */
  to?: ResourceRef | string;
}

/** A selection whose target has been made sense of. */
export type PlacedSelection = Omit<Selection, "to"> & { to?: ResourceRef };

export interface RestoreRequest {
  selections: Selection[];
  asOf?: number;
  from?: SourceKind;
  /** What happens to a target that exists. With `create`, the default, it is refused. */
  mode?: WriteMode;
  skipExisting?: boolean;
  partitions?: string[];
  /** Of time-partitioned tables, only the partitions of this many days up to `asOf` or today. */
  lastDays?: number;
  /** Each table's newest backup, even where that mixes runs. */
  newest?: boolean;
  /** Create a lost dataset anew, although that gives up undeleting it. */
  createDataset?: boolean;
  dropRowPolicies?: boolean;
  /** Also the tables that had been dropped by the time restored to. */
  includeDropped?: boolean;
  /** Also gives access in another dataset or project. In its own place it always comes back. */
  withAccess?: boolean;
  /** Where missing datasets are created. Only exports are used, and the source's region is asked nothing. */
  location?: string;
  /** The `gs://` address of the vault that is restored from. */
  vault?: string;
  jobProject?: string;
  reason?: string;
}

/** The source's region may be down, or the source in a thief's hands. So it is asked nothing, and only exports are used. */
export const avoidsSource = ({ location, vault }: RestoreRequest): boolean => Boolean(location || vault);

export const parseTarget = (text: string): Selection["to"] => (isShortName(text) ? text.trim() : parseResource(text));

export const targetOf = (table: TableRef, to: ResourceRef | undefined): TableRef => ({
  project: to?.project ?? table.project,
  dataset: to?.dataset ?? table.dataset,
  table: to?.table ?? table.table,
});

/** @throws InputError for a request that contradicts itself. */
export function checkRequest({
  selections,
  asOf,
  from,
  mode,
  skipExisting,
  partitions,
  lastDays,
  location,
  vault,
}: RestoreRequest): void {
  const refuseIf = (isWrong: unknown, message: string): void => {
    if (isWrong) throw new InputError(message);
  };
  refuseIf(selections.length === 0, "Name a table, a dataset or a project to restore.");
  refuseIf(vault && from && from !== "export", "A vault holds only exports. Drop --from.");
  refuseIf(location && from && from !== "export", "Only an export can go to another location. Drop --from.");
  refuseIf(partitions && lastDays, "Give --partitions or --last-days, not both.");
  refuseIf(partitions?.length === 0, "--partitions is empty. Write ids such as 20240501,20240502.");
  refuseIf(Number(partitions?.length) > MAX_PARTITIONS, "A table has at most 10,000 partitions. Name fewer.");
  refuseIf(skipExisting && mode && mode !== "create", "--skip-existing cannot go with --overwrite or --append.");
  for (const { source, backup, to } of selections) {
    const name = formatName(source);
    refuseIf(
      typeof to === "object" && to.table && !isOneTable(source),
      `${name} is not one table. Restore it to a dataset or a project.`,
    );
    refuseIf(backup && !isOneTable(source), `A backup is of one table, but ${name} is not a table. Use --as-of.`);
    refuseIf(
      backup && !vault && (asOf ?? from) !== undefined,
      "A named backup has its own time and method. Drop --as-of and --from.",
    );
  }
}

/** Reads lines of `SOURCE[@BACKUP] [-> TARGET]`. Blank lines and `#` comments are left out. */
export function parseSelections(text: string): Selection[] {
  return text.split(/\r\n|\r|\n/).flatMap((whole, index) => {
    const line = whole.replace(/#.*/, "").trim();
    if (!line) return [];
    try {
      const [, source = "", backup, to] = /^([^@>]*?)(?:@([^>]+?))?(?:->(.*))?$/.exec(line.slice(0, 4096)) ?? [];
      if (!source) throw new InputError("Write SOURCE, SOURCE@BACKUP or SOURCE -> TARGET.");
      return [
        {
          source: parseScope(source.trimEnd()),
          backup: backup?.trim(),
          to: to === undefined ? undefined : parseTarget(to),
        },
      ];
    } catch (error) {
      throw new InputError(`line ${index + 1}: ${messageOf(error)}`, { cause: error });
    }
  });
}
