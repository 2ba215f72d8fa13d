import { CloudError, formatName, Refusal, type RowPolicy, type TableRef } from "@bqbm/core";
import { policiesNotIn, type TableEdits } from "@bqbm/gcp";

/** The row access policy that lets whoever does the work read a guarded scratch table. */
export const WORKER_POLICY = "bqbm_temporary_access";
const ALIAS = "bqbm_as_";

/** The same guards under other names, since a copy fails on a policy name that its destination has. */
export const aliased = (policies: RowPolicy[]): RowPolicy[] =>
  policies.map((policy) => ({ ...policy, id: ALIAS + policy.id }));

/** A table's policies as its owner made them, whatever an interrupted write has left on it. */
export function ownPolicies(policies: RowPolicy[]): RowPolicy[] {
  const ids = new Set(policies.map(({ id }) => id));
  return policies.flatMap((policy) => {
    if (policy.id.startsWith(WORKER_POLICY)) return [];
    if (!policy.id.startsWith(ALIAS)) return [policy];
    const id = policy.id.slice(ALIAS.length);
    return ids.has(id) ? [] : [{ ...policy, id }];
  });
}

/** Sets row access policies. BigQuery refuses a whole policy for one grantee that no longer exists, so that one is left out. */
export class RowGuards {
  private readonly gone = new Set<string>();

  constructor(private readonly edits: TableEdits) {}

  /** For a table that has none yet. */
  add(table: TableRef, policies: RowPolicy[]): Promise<void> {
    return this.change(table, policies, []);
  }

  async set(table: TableRef, policies: RowPolicy[]): Promise<void> {
    await this.change(table, policies, await this.edits.tables.rowPolicies(table));
  }

  /** Does nothing for no policies. @throws Refusal unless the table ends up with exactly these. */
  async require(table: TableRef, policies: RowPolicy[]): Promise<void> {
    if (policies.length === 0) return;
    await this.set(table, policies);
    const [present, wanted] = [this.living(await this.edits.tables.rowPolicies(table)), this.living(policies)];
    const [wrong] = [...policiesNotIn(present, wanted), ...policiesNotIn(wanted, present)];
    if (wrong) {
      throw new Refusal(
        "rowAccessPolicy",
        `Row access policy ${wrong.id} of ${formatName(table)} is not as it should be.`,
      );
    }
  }

  notes(): string[] {
    return [...this.gone].map((grantee) => `${grantee} no longer exists, and is left out of the row access policies.`);
  }

  private async change(table: TableRef, policies: RowPolicy[], present: RowPolicy[]): Promise<void> {
    const wanted = this.living(policies);
    try {
      await this.edits.setRowPolicies(table, wanted, this.living(present));
    } catch (error) {
      const words =
        error instanceof CloudError && error.status === 400 ? error.message.split(/[\s"':,]+|\.(?=\s|$)/) : [];
      const named = wanted
        .flatMap(({ grantees }) => grantees)
        .filter((grantee) => words.includes(grantee.replace(/^\w+:/, "")));
      if (named.length === 0) throw error;
      for (const grantee of named) this.gone.add(grantee);
      await this.set(table, policies);
    }
  }

  private living(policies: RowPolicy[]): RowPolicy[] {
    for (const grantee of policies.flatMap(({ grantees }) => grantees)) {
      if (grantee.startsWith("deleted:")) this.gone.add(grantee);
    }
    return policies.map((policy) => ({ ...policy, grantees: policy.grantees.filter((each) => !this.gone.has(each)) }));
  }
}
