import type { Scheduler } from "../config/schedulers.ts";
import { digest } from "../ids.ts";
import type { DatasetRef, TableRef } from "../names.ts";
import { type CompiledScope, compileScope } from "./compile.ts";
import { coverageOf, coversDataset } from "./coverage.ts";
import type { Scope } from "./trigger.ts";

/** All that the schedulers back up. One that makes dry runs only backs nothing up. */
export class ScheduledScope {
  /** Changes when any scope does. */
  readonly digest: string;
  private readonly scopes: Map<string, CompiledScope>;

  constructor(schedulers: Scheduler[]) {
    const real = schedulers.filter(({ trigger }) => !trigger.isDryRun);
    this.scopes = new Map(real.map(({ trigger: { scope } }) => [digest(scope, 16), compileScope(scope)]));
    this.digest = digest([...this.scopes.keys()].sort(), 16);
  }

  has(scope: Scope): boolean {
    return this.scopes.has(digest(scope, 16));
  }

  /** The scopes that take in a dataset as a whole, less their exclusions. */
  async scopesOver(dataset: DatasetRef, folders: () => Promise<string[]>): Promise<CompiledScope[]> {
    const over: CompiledScope[] = [];
    for (const scope of this.scopes.values()) if (await coversDataset(scope, dataset, folders)) over.push(scope);
    return over;
  }

  /** @param folders Those of the table's project. Called only if the answer needs them. */
  async covers(table: TableRef, folders: () => Promise<string[]>): Promise<boolean> {
    const byNameFirst = [...this.scopes.values()].sort((a, b) => a.roots.folders.length - b.roots.folders.length);
    for (const scope of byNameFirst) if ((await coverageOf(scope, table, folders)) === "covered") return true;
    return false;
  }
}
