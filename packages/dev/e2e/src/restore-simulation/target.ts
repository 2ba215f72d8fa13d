import { formatName, SCRATCH_PREFIX, type UndoPart } from "@bqbm/core";
import type { Emulator } from "@bqbm/emulator";
import { HOST } from "../estate.ts";
import type { Scenario } from "./scenario.ts";

export const DAYS = ["2020-01-01", "2020-01-02", "2020-01-03"];
/** Runs every restore and upload, under a new instance number after each kill. */
export const OPERATOR = "operator";
const TAGS = { names: ["taxonomies/1/policyTags/2"] };
const POLICIES = [
  {
    policyId: "all",
    filterPredicate: "TRUE",
    grantees: [`serviceAccount:${OPERATOR}@${HOST}.iam.gserviceaccount.com`],
  },
  { policyId: "europe", filterPredicate: "id < 5", grantees: ["group:eu@example.com"] },
];

export const definitionOf = (type: "DAY" | "MONTH", isTagged = false): object => ({
  schema: {
    fields: [
      { name: "id", type: "INTEGER" },
      { name: "note", type: "STRING", ...(isTagged && { policyTags: TAGS }) },
      { name: "day", type: "DATE" },
    ],
  },
  timePartitioning: { type, field: "day" },
});

/** The table that is written to, its other writers, and the checks. They read the emulator's own state. */
export class Target {
  readonly name: string;
  readonly violations = new Set<string>();
  /** The ids of the rows that writers have committed. Restored rows have negative ones. */
  private readonly committed: string[] = [];

  constructor(
    private readonly emulator: Emulator,
    private readonly dataset: string,
    private readonly scenario: Scenario,
  ) {
    const { bigquery, clock } = emulator;
    this.name = `${dataset}.orders`;
    bigquery.createDataset(dataset);
    bigquery.createTable(this.name, definitionOf(scenario.write === "swap" ? "MONTH" : "DAY", scenario.isGuarded));
    for (const policy of scenario.isGuarded ? POLICIES : []) bigquery.addRowAccessPolicy(this.name, policy);
    for (const day of DAYS.slice(1)) this.write(day);
    clock.advance(2);
    if (scenario.write === "dropped") bigquery.deleteTable(this.name);
  }

  /** Does nothing while there is no table. */
  write(day: string, isStreamed = false): void {
    const { bigquery, clock } = this.emulator;
    // Time travel tells milliseconds apart, and no less.
    clock.advance(10);
    if (!bigquery.findTable(this.name)) return;
    const id = String(this.committed.length + 1);
    bigquery[isStreamed ? "streamRows" : "appendRows"](this.name, [{ id, note: "mine", day }]);
    this.committed.push(id);
    clock.advance(1);
  }

  /** At every call: no table here shows a row or a column to more people than the target did. */
  checkGuards(): void {
    if (!this.scenario.isGuarded) return;
    const known = POLICIES.map(({ filterPredicate, grantees }) => `${filterPredicate} ${grantees}`);
    for (const [name, { rows, policies, schema }] of this.tables()) {
      if (rows === 0) continue;
      const isLooser = policies.some(
        ({ filterPredicate, grantees }) => !known.includes(`${filterPredicate} ${grantees}`),
      );
      if (policies.length === 0 || isLooser)
        this.violations.add(`guard: ${name} has rows without the target's policies`);
      if (!schema?.fields[1]?.policyTags?.names?.length) this.violations.add(`guard: ${name} has rows without the tag`);
    }
  }

  /**
   * @param restored The ids that the write should have put in the table, each once.
   * @param undo Where the command says that the replaced rows are. Undefined if it could not say: then any safety
   * snapshot counts.
   */
  checkEnd(restored: string[], undo: UndoPart[] | undefined): void {
    const { bigquery } = this.emulator;
    const table = bigquery.findTable(this.name);
    const present = this.ids();
    const places = undo
      ? undo.flatMap(
          ({ snapshot, partitions }) =>
            partitions?.map((id) => ({ name: formatName(snapshot), id })) ?? [{ name: formatName(snapshot), id: "" }],
        )
      : this.tables().flatMap(([name, { type }]) => (type === "SNAPSHOT" ? [{ name, id: "" }] : []));
    const saved = places.flatMap(({ name, id }) =>
      bigquery
        .readRows(name)
        .flatMap((row) => (String(row.day).replaceAll("-", "").startsWith(id) ? [String(row.id)] : [])),
    );
    const lost = this.committed.filter((id) => !present.includes(id) && !saved.includes(id));
    if (lost.length > 0) this.violations.add(`lost: rows ${lost} are in neither the table nor its undo`);
    const written = present.filter((id) => id.startsWith("-")).sort();
    if (String(written) !== String(restored.toSorted()))
      this.violations.add(`once: the table has [${written}], not [${restored}]`);
    const policies = table?.policies.map(({ policyId }) => policyId).sort();
    if (this.scenario.isGuarded && String(policies) !== "all,europe")
      this.violations.add(`guard: the policies are [${policies}]`);
    for (const [name, { expirationTime }] of this.tables()) {
      if (name.includes(SCRATCH_PREFIX) && !expirationTime) this.violations.add(`leftover: ${name} stays for good`);
    }
  }

  /** @param before The ids that the table had when the undo began. */
  checkUndone(before: string[]): void {
    const present = this.ids();
    const missing = this.committed.filter((id) => !before.includes(id) && !present.includes(id));
    if (missing.length > 0) this.violations.add(`lost: the undo did not bring back rows ${missing}`);
    if (present.some((id) => id.startsWith("-"))) this.violations.add("once: the undo left restored rows");
  }

  ids(): string[] {
    const { bigquery } = this.emulator;
    return bigquery.findTable(this.name) ? bigquery.readRows(this.name).map(({ id }) => String(id)) : [];
  }

  private tables(): [string, NonNullable<ReturnType<Emulator["bigquery"]["findTable"]>>][] {
    const { bigquery } = this.emulator;
    return bigquery.listTables(this.dataset).flatMap((id) => {
      const table = bigquery.findTable(`${this.dataset}.${id}`);
      return table ? [[`${this.dataset}.${id}`, table]] : [];
    });
  }
}
