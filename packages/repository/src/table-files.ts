import type { KnownState, TableRef } from "@bqbm/core";
import type { ListedObject, StorageApi } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import { rememberedFile } from "./effective-policy.ts";
import { IN_ORDER_BYTES, Listing } from "./listing.ts";
import { folderOf } from "./paths.ts";
import { POLICY_ROOT, type PolicyFile } from "./policy-files.ts";
import type { Repository } from "./repository.ts";
import { noState, STATE_ROOT } from "./states.ts";
import { mayHaveNotes, type Notes, stateWithNotes } from "./unchanged-notes.ts";

export interface TableFiles {
  state: KnownState;
  file: PolicyFile | undefined;
}

export async function readTableFiles(repository: Repository, table: TableRef): Promise<TableFiles> {
  const [state, file] = await Promise.all([repository.states.read(table), repository.policies.read(table)]);
  return { state: await withNotes(state, table, () => repository.catalog.unchanged.read(table)), file };
}

async function withNotes(state: KnownState, table: TableRef, notes: () => Promise<Notes>): Promise<KnownState> {
  return mayHaveNotes(state.value) ? { ...state, value: stateWithNotes(state.value, table, await notes()) } : state;
}

export type TableFilesReader = (table: TableRef) => Promise<TableFiles>;

/** Reads many tables' state and policy files, at two calls for a thousand tables. */
export class ListedTableFiles {
  /** Files that a listing cannot answer for, such as the original tool's. A generation's content never changes. */
  private readonly readStates = new LRUCache<string, KnownState>({ max: 20_000 });
  private readonly readPolicies = new LRUCache<string, PolicyFile>({ max: 20_000 });

  constructor(
    private readonly storage: StorageApi,
    private readonly repository: Repository,
  ) {}

  /**
   * A reader whose answers are no older than this call.
   * @param maxBytes Of each listing that it keeps. By default, enough for tables that come in any order.
   */
  fromNow(maxBytes?: number): TableFilesReader {
    const states = new Listing(
      this.storage,
      { bucket: this.repository.states.bucket, path: `${STATE_ROOT}/` },
      maxBytes,
    );
    const policies = new Listing(
      this.storage,
      { bucket: this.repository.policies.bucket, path: `${POLICY_ROOT}/` },
      maxBytes,
    );
    const readNotes = this.repository.catalog.unchanged.fromNow();
    return async (table) => {
      const { state, file } = await this.read(table, states, policies);
      return { state: await withNotes(state, table, () => readNotes(table)), file };
    };
  }

  /** As `fromNow`, for the state files alone. */
  statesFromNow(): (table: TableRef) => Promise<KnownState> {
    const { states } = this.repository;
    const listing = new Listing(this.storage, { bucket: states.bucket, path: `${STATE_ROOT}/` }, IN_ORDER_BYTES);
    return async (table) => {
      const listed = await listing.find(
        states.location(table).path,
        folderOf(STATE_ROOT, { project: table.project, dataset: table.dataset }),
      );
      return listed === null ? noState() : this.stateOf(table, listed);
    };
  }

  private async read(table: TableRef, states: Listing, policies: Listing): Promise<TableFiles> {
    const dataset = { project: table.project, dataset: table.dataset };
    const [listedState, listedPolicy] = await Promise.all([
      states.find(this.repository.states.location(table).path, folderOf(STATE_ROOT, dataset)),
      policies.find(this.repository.policies.location(table).path, folderOf(POLICY_ROOT, dataset)),
    ]);
    const state = listedState === null ? noState() : await this.stateOf(table, listedState);
    if (listedPolicy === null) return { state, file: undefined };
    const remembered = listedPolicy && rememberedFile(state.value, listedPolicy.generation);
    return { state, file: remembered ?? (await this.policyOf(table, listedPolicy)) };
  }

  private async stateOf(table: TableRef, listed: ListedObject | undefined): Promise<KnownState> {
    const { states } = this.repository;
    const known = listed && states.fromListing(listed);
    return known ?? readOnce(this.readStates, listed, () => states.read(table));
  }

  private policyOf(table: TableRef, listed: ListedObject | undefined): Promise<PolicyFile | undefined> {
    return readOnce(this.readPolicies, listed, () => this.repository.policies.read(table));
  }
}

async function readOnce<T extends { generation?: string }, Read extends T | undefined>(
  cache: LRUCache<string, T>,
  listed: ListedObject | undefined,
  read: () => Promise<Read>,
): Promise<T | Read> {
  const cached = listed && cache.get(listed.name);
  if (cached && cached.generation === listed.generation) return cached;
  const fresh = await read();
  if (listed && fresh) cache.set(listed.name, fresh);
  return fresh;
}
