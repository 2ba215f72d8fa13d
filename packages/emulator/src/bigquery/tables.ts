import { DAY_MS, MINUTE_MS } from "../host/clock.ts";
import type { Binding } from "../host/iam.ts";
import { type Dataset, type DatasetRef, type Datasets, datasetName } from "./datasets.ts";
import {
  type Definition,
  describePartitioning,
  fieldsOf,
  parseDefinition,
  type TableRef,
  typeOf,
} from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import {
  appendPartitions,
  filterPartitions,
  NO_PARTITIONS,
  type Partitions,
  requirePartitionId,
  withoutExpired,
} from "./partitions.ts";
import type { Quirks } from "./quirks.ts";
import type { RowAccessPolicy } from "./row-access.ts";
import { parseRow } from "./values/rows.ts";
import { wideningProblem } from "./values/schema.ts";

const MAX_DERIVED_TABLES = 1000;
const BUFFER_MS = 90 * MINUTE_MS;
const HISTORY_MS = 7 * DAY_MS;
const TABLE_ID = /^[\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]+$/u;

/** A table from the instant `at` until its next state. Never changed. */
export interface TableState {
  readonly at: number;
  readonly createdAt: number;
  readonly modifiedAt: number;
  readonly definition: Definition;
  readonly partitions: Partitions;
  /** Streamed rows that only tabledata.list sees. */
  readonly buffer?: { readonly since: number; readonly partitions: Partitions };
  /** Present, even if empty, once the table has ever had a policy. */
  readonly policies?: readonly RowAccessPolicy[];
  /** Its own IAM policy. */
  readonly bindings?: Binding[];
  readonly dropped?: boolean;
}

export interface Write {
  partitions: Partitions;
  /** What the new rows replace: nothing, the whole table, or one partition. */
  replace?: "table" | { partition: string };
}

export function tableName(ref: TableRef): string {
  return `${datasetName(ref)}.${ref.tableId}`;
}

/** Expiry and flushing take effect when a table is next looked at, so a million tables need no timers. */
export class Tables {
  /** By table id: writes that wait until a table of that id is next looked at. */
  readonly deferred = new Map<string, () => void>();
  /** The snapshots and clones of each base table, some of which may be gone. */
  private readonly derived = new Map<string, Map<string, TableRef>>();

  constructor(
    private readonly datasets: Datasets,
    private readonly now: () => number,
    private readonly changed: () => void,
    private readonly settings: { quirks: Quirks },
  ) {
    for (const { projectId, datasetId, tables } of datasets.save()) {
      for (const [tableId, history] of tables)
        this.derivedFrom(history.at(-1)?.definition)?.set(tableName({ projectId, datasetId, tableId }), {
          projectId,
          datasetId,
          tableId,
        });
    }
  }

  find(ref: TableRef): TableState | undefined {
    const state = this.history(ref).at(-1);
    return state?.dropped ? undefined : state;
  }

  get(ref: TableRef): TableState {
    this.datasets.get(ref);
    const state = this.find(ref);
    if (!state) throw bigQueryError("notFound", `Not found: Table ${tableName(ref)}`);
    return state;
  }

  /** All states, oldest first, brought up to the present. */
  history(ref: TableRef): readonly TableState[] {
    this.deferred.get(ref.tableId)?.();
    const history = this.datasets.find(ref)?.tables.get(ref.tableId) ?? [];
    for (let next = this.dueChange(history.at(-1)); next; next = this.dueChange(next)) history.push(next);
    return history;
  }

  /** Live tables in order of id, starting at `from`. */
  *list({ projectId, datasetId }: DatasetRef, from?: string): Generator<[string, TableState]> {
    for (const tableId of this.datasets.get({ projectId, datasetId }).tables.keys(from)) {
      const state = this.find({ projectId, datasetId, tableId });
      if (state) yield [tableId, state];
    }
  }

  /** Applies the dataset's default expiries and key. */
  create(ref: TableRef, given: Definition, content?: Partial<Pick<TableState, "partitions" | "policies">>): TableState {
    const dataset = this.datasets.get(ref);
    if (!TABLE_ID.test(ref.tableId) || Buffer.byteLength(ref.tableId) > 1024) {
      throw bigQueryError("invalid", `Invalid table ID "${ref.tableId}".`);
    }
    if (this.find(ref)) throw bigQueryError("duplicate", `Already Exists: Table ${tableName(ref)}`);
    this.admitDerived(ref, given);
    const now = this.now();
    const definition = withDefaultKey(dataset, withDefaultExpiry(dataset, given, now));
    const state: TableState = {
      at: now,
      createdAt: now,
      modifiedAt: now,
      definition,
      partitions: NO_PARTITIONS,
      ...content,
    };
    const history = dataset.tables.get(ref.tableId);
    if (history) history.push(state);
    else dataset.tables.set(ref.tableId, [state]);
    this.changed();
    return state;
  }

  /** Adds a state. It counts as a modification unless `changes` gives `modifiedAt`. */
  commit(ref: TableRef, changes: Partial<TableState>): TableState {
    const now = this.now();
    const state = { ...this.get(ref), at: now, modifiedAt: now, ...changes };
    const history = this.datasets.get(ref).tables.get(ref.tableId) ?? [];
    history.push(state);
    while ((history[1]?.at ?? now) < now - HISTORY_MS) history.shift();
    this.changed();
    return state;
  }

  /** Changes the metadata, as far as tables.patch may. */
  update(ref: TableRef, input: unknown): TableState {
    const state = this.get(ref);
    const before = state.definition;
    const { snapshotDefinition, cloneDefinition } = before;
    const definition = { ...parseDefinition(input), snapshotDefinition, cloneDefinition };
    if (typeOf(definition) !== typeOf(before)) throw bigQueryError("invalid", "Cannot change the type of a table.");
    if (describePartitioning(definition) !== describePartitioning(before)) {
      throw bigQueryError("invalid", "Cannot change the partitioning of a table.");
    }
    if (snapshotDefinition && JSON.stringify(definition.schema) !== JSON.stringify(before.schema)) {
      throw bigQueryError("invalid", `Cannot change the schema of the snapshot ${tableName(ref)}.`);
    }
    if (definition.materializedView?.query !== before.materializedView?.query) {
      throw bigQueryError("invalid", `Cannot change the query of the materialized view ${tableName(ref)}.`);
    }
    if (definition.view) this.datasets.revokeAuthorizations(ref);
    return this.commit(ref, widen(ref, state, definition));
  }

  setBindings(ref: TableRef, bindings: Binding[]): TableState {
    return this.commit(ref, { bindings, modifiedAt: this.get(ref).modifiedAt });
  }

  /** The table, if rows may be written to it. */
  writable(ref: TableRef): TableState {
    const state = this.get(ref);
    const type = typeOf(state.definition);
    if (type !== "TABLE") {
      throw bigQueryError(
        "invalid",
        `${tableName(ref)} is not allowed for this operation because it is currently a ${type}.`,
      );
    }
    return state;
  }

  /** One atomic write. `changes` are applied first. */
  write(ref: TableRef, { partitions, replace }: Write, changes?: Partial<TableState>): TableState {
    const state = { ...this.writable(ref), ...changes };
    const survivors = (all: Partitions): Partitions =>
      replace ? filterPartitions(all, (id) => replace !== "table" && id !== replace.partition) : all;
    const buffer = state.buffer && { ...state.buffer, partitions: survivors(state.buffer.partitions) };
    return this.commit(ref, {
      ...changes,
      partitions: appendPartitions(survivors(state.partitions), partitions, this.now()),
      buffer: buffer?.partitions.size ? buffer : undefined,
    });
  }

  stream(ref: TableRef, partitions: Partitions): void {
    const { buffer, modifiedAt } = this.writable(ref);
    if (partitions.size === 0) return;
    const since = buffer?.since ?? this.now();
    this.commit(ref, {
      modifiedAt,
      buffer: { since, partitions: appendPartitions(buffer?.partitions ?? NO_PARTITIONS, partitions) },
    });
  }

  flush(ref: TableRef): void {
    const state = this.get(ref);
    if (state.buffer) this.commit(ref, this.flushed(state, this.now()));
  }

  /** Drops the table, or one partition of it. */
  delete(ref: TableRef, partition?: string): void {
    if (partition) {
      requirePartitionId(this.get(ref).definition, partition);
      if (partition.startsWith("__")) throw bigQueryError("invalid", `The partition ${partition} cannot be deleted.`);
      this.write(ref, { partitions: NO_PARTITIONS, replace: { partition } });
    } else {
      const { view, materializedView } = this.commit(ref, { dropped: true }).definition;
      if (view ?? materializedView) this.datasets.revokeAuthorizations(ref);
    }
  }

  private derivedFrom(definition: Definition | undefined): Map<string, TableRef> | undefined {
    const base = baseOf(definition);
    if (base && !this.derived.has(base)) this.derived.set(base, new Map());
    return base ? this.derived.get(base) : undefined;
  }

  private admitDerived(ref: TableRef, definition: Definition): void {
    const siblings = this.derivedFrom(definition);
    if (!siblings) return;
    if (siblings.size >= MAX_DERIVED_TABLES) {
      for (const [name, sibling] of siblings)
        if (baseOf(this.find(sibling)?.definition) !== baseOf(definition)) siblings.delete(name);
    }
    if (siblings.size >= MAX_DERIVED_TABLES) {
      throw bigQueryError(
        "invalid",
        `Table ${baseOf(definition)} already has the maximum of ${MAX_DERIVED_TABLES} snapshots and clones.`,
      );
    }
    siblings.set(tableName(ref), ref);
  }

  private flushed(state: TableState, at: number): TableState {
    const modifiedAt = this.settings.quirks.flushMovesModifiedTime ? at : undefined;
    const partitions = appendPartitions(state.partitions, state.buffer?.partitions ?? [], modifiedAt);
    return { ...state, at, modifiedAt: modifiedAt ?? state.modifiedAt, partitions, buffer: undefined };
  }

  /** The next thing that time alone has done to the table. */
  private dueChange(state: TableState | undefined): TableState | undefined {
    if (!state || state.dropped) return undefined;
    const now = this.now();
    const expiresAt = Number(state.definition.expirationTime ?? Number.POSITIVE_INFINITY);
    const flushAt = (state.buffer?.since ?? Number.POSITIVE_INFINITY) + BUFFER_MS;
    if (flushAt <= Math.min(now, expiresAt)) return this.flushed(state, Math.max(flushAt, state.at));
    if (expiresAt <= now) return { ...state, at: Math.max(expiresAt, state.at), dropped: true };
    const partitions = withoutExpired(state.definition, state.partitions, now);
    return partitions === state.partitions ? undefined : { ...state, at: now, partitions };
  }
}

function baseOf(definition: Definition | undefined): string | undefined {
  const origin = definition?.snapshotDefinition ?? definition?.cloneDefinition;
  return origin && tableName(origin.baseTableReference);
}

export function requireFit(ref: TableRef, from: Definition, to: Definition): void {
  const problem = wideningProblem(fieldsOf(from), fieldsOf(to));
  if (problem) throw bigQueryError("invalid", `Provided Schema does not match Table ${tableName(ref)}. ${problem}`);
}

/** The table's rows under a definition whose schema may have more columns. */
export function widen(
  ref: TableRef,
  state: TableState,
  definition: Definition,
): Pick<TableState, "definition" | "partitions" | "buffer"> {
  if (typeOf(definition) === "TABLE") requireFit(ref, state.definition, definition);
  const fill = (partitions: Partitions): Partitions => refit(partitions, state.definition, definition);
  return {
    definition,
    partitions: fill(state.partitions),
    buffer: state.buffer && { ...state.buffer, partitions: fill(state.buffer.partitions) },
  };
}

/** Gives rows the columns of another schema. They stay shared if the schemas are the same. */
export function refit(partitions: Partitions, from: Definition, to: Definition): Partitions {
  const shape = (definition: Definition): string => JSON.stringify(fieldsOf(definition), ["name", "fields"]);
  if (shape(from) === shape(to)) return partitions;
  const options = { scalar: (_: unknown, value: unknown) => value as string };
  return new Map(
    [...partitions].map(([id, partition]) => [
      id,
      {
        ...partition,
        chunks: partition.chunks.map((chunk) => chunk.map((row) => parseRow(fieldsOf(to), row, options))),
      },
    ]),
  );
}

export function withDefaultKey({ properties }: Dataset, definition: Definition): Definition {
  const { defaultEncryptionConfiguration: encryptionConfiguration } = properties;
  return definition.encryptionConfiguration || !encryptionConfiguration
    ? definition
    : { ...definition, encryptionConfiguration };
}

/** A partitioned table that inherits a partition expiry does not also inherit a table expiry. */
function withDefaultExpiry({ properties }: Dataset, definition: Definition, now: number): Definition {
  const { defaultPartitionExpirationMs: expirationMs, defaultTableExpirationMs } = properties;
  if (definition.timePartitioning && expirationMs) {
    return { ...definition, timePartitioning: { expirationMs, ...definition.timePartitioning } };
  }
  if (definition.expirationTime || !defaultTableExpirationMs) return definition;
  return { ...definition, expirationTime: String(now + Number(defaultTableExpirationMs)) };
}
