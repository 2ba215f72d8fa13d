// Where a restore puts things, and SQL that follows them there. Pure.
import { type DatasetRef, datasetName, formatName, quoteIdentifier, type TableRef } from "@bqbm/core";
import { findNames, type Reference } from "./sql-references.ts";
import { tokenize } from "./sql-tokens.ts";

export type Namespace = Reference["to"];

export interface Move {
  to: Namespace;
  source: TableRef;
  target: TableRef;
}

export interface DatasetMove {
  source: DatasetRef;
  target: DatasetRef;
  isCaseInsensitive?: boolean;
}

/** The target of each table, view and routine that is part of a restore, and of each dataset that is as a whole. */
export class Moves {
  private readonly targets = new Map<string, TableRef>();
  private readonly datasets: Map<string, DatasetMove>;
  /** The ids of the datasets that something leaves. */
  readonly left: Set<string>;
  /** What leaves them, as `dataset.name`. */
  readonly leaving: Set<string>;

  constructor(
    private readonly objects: Move[],
    wholeDatasets: DatasetMove[],
  ) {
    this.datasets = new Map(
      wholeDatasets.flatMap((move): [string, DatasetMove][] => [
        [datasetName(move.source), move],
        [datasetName(move.source).toLowerCase(), move],
      ]),
    );
    for (const { to, source, target } of objects) this.targets.set(this.keyOf(to, source), target);
    const moving = objects.filter(({ source, target }) => formatName(source) !== formatName(target));
    this.left = new Set(moving.map(({ source }) => source.dataset));
    this.leaving = new Set(moving.map(({ source }) => `${source.dataset}.${source.table}`));
  }

  dataset(source: DatasetRef): DatasetRef | undefined {
    const move = this.datasets.get(datasetName(source)) ?? this.datasets.get(datasetName(source).toLowerCase());
    return move?.isCaseInsensitive || move?.source.dataset === source.dataset ? move.target : undefined;
  }

  /** A wildcard follows the tables that it matches, and a system view its dataset. */
  object(to: Namespace, source: TableRef): TableRef | undefined {
    const isWildcard = source.table.endsWith("*");
    if (!isWildcard && !source.table.includes(".") && !source.table.startsWith("__TABLES")) {
      return this.targets.get(this.keyOf(to, source));
    }
    const matches = (move: Move): boolean =>
      formatName(move.source).startsWith(formatName(source).slice(0, -1)) && move.source.table === move.target.table;
    const dataset = isWildcard ? this.objects.find(matches)?.target : this.dataset(source);
    return dataset && { project: dataset.project, dataset: dataset.dataset, table: source.table };
  }

  private keyOf(to: Namespace, ref: TableRef): string {
    const ignoresCase = this.datasets.get(datasetName(ref).toLowerCase())?.isCaseInsensitive;
    return `${to} ${ignoresCase ? formatName(ref).toLowerCase() : formatName(ref)}`;
  }
}

/** A name with no project is of the project that the view or routine is in. */
export const resolved = ({ project, dataset, name }: Reference, home: string): TableRef => ({
  project: project ?? home,
  dataset,
  table: name,
});

export interface Rewritten {
  sql: string;
  /** What may still lead to the old place. */
  warnings: string[];
}

/** Points references to what is restored at its target, and keeps all others pointing where they did. */
export function rewriteSql(sql: string, projects: { from: string; to: string }, moves: Moves): Rewritten {
  const warnings = new Set(textWarnings(sql, moves));
  const { references, others } = findNames(sql);
  for (const name of others.map(({ dataset, name }) => `${dataset}.${name}`))
    if (moves.leaving.has(name)) warnings.add(`It names ${name} in a statement that is not rewritten.`);
  let [text, position] = ["", 0];
  for (const reference of references) {
    const source = resolved(reference, projects.from);
    const moved = moves.object(reference.to, source);
    if (!moved && reference.mayBeBuiltIn) continue;
    const whole = moves.dataset(source);
    if (!moved && whole && datasetName(whole) !== datasetName(source)) {
      warnings.add(`It still uses ${formatName(source)}, which is not part of this restore.`);
    }
    const target = formatName(moved ?? source);
    if (target === formatName(resolved(reference, projects.to))) continue;
    text += sql.slice(position, reference.start) + spelled(moved ?? source, sql.slice(reference.start, reference.end));
    position = reference.end;
  }
  return { sql: text + sql.slice(position), warnings: [...warnings] };
}

/** Keeps the last part outside the backticks if it was, since it may then be the table's alias. */
function spelled(target: TableRef, original: string): string {
  const last = /\.\s*(\w+|`[^.`]+`)$/.exec(original)?.[1];
  if (last?.replaceAll("`", "") !== target.table) return quoteIdentifier(formatName(target));
  return `${quoteIdentifier(target.project)}.${quoteIdentifier(target.dataset)}.${last}`;
}

/** A string may become SQL, as in EXECUTE IMMEDIATE, or be data. Only its author knows. */
function textWarnings(sql: string, moves: Moves): string[] {
  const strings = tokenize(sql).filter(({ kind }) => kind === "string");
  return datasetsNamedIn(strings.map(({ text }) => text).join("\n"), moves).map(
    (dataset) => `A string in it names the dataset ${dataset}, and is not rewritten.`,
  );
}

/** Of the datasets that something leaves. */
export function datasetsNamedIn(text: string, { left }: Moves): string[] {
  return [...new Set(Array.from(text.matchAll(/\b(\w+)`?\./g), ([, word = ""]) => word))].filter((word) =>
    left.has(word),
  );
}
