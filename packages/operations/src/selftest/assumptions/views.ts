import { DAY_MS } from "@bqbm/core";
import { DefinitionEdits, digestViews } from "@bqbm/gcp";
import type { Assumption } from "../assumption.ts";
import { type Lab, Undecided } from "../lab.ts";

const view = (id: number, more?: object): object => ({ query: `SELECT ${id} AS id`, useLegacySql: false, ...more });

const changesOf = (now: number): Record<string, unknown>[] => [
  { view: view(2) },
  { description: "changed" },
  { friendlyName: "changed" },
  { labels: { changed: "yes" } },
  { expirationTime: String(now + DAY_MS / 2) },
  { schema: { fields: [{ name: "id", type: "INTEGER", description: "changed" }] } },
  { view: view(2, { privacyPolicy: { aggregationThresholdPolicy: { threshold: "2", privacyUnitColumns: ["id"] } } }) },
];

async function showsEachChange(lab: Lab): Promise<boolean> {
  const ref = await lab.table({ view: view(1) }, []);
  const digest = async (): Promise<string> => {
    const asked = { project: ref.project, datasets: [ref.dataset] };
    const found = (await digestViews(lab.cloud.bigquery, asked, lab.where, { signal: lab.context.signal })).get(
      ref.dataset,
    );
    if (found?.count !== 1) throw new Undecided("INFORMATION_SCHEMA did not list exactly the one view.");
    return found.digest;
  };
  const seen = new Set([await digest()]);
  if (!seen.has(await digest())) throw new Undecided("INFORMATION_SCHEMA changed while the view did not.");
  for (const change of changesOf(lab.context.now())) {
    await new DefinitionEdits(lab.cloud.bigquery).patch({ ...ref, on: "table" }, change);
    const after = await digest();
    if (seen.has(after)) return false;
    seen.add(after);
  }
  return true;
}

export const VIEW_CHANGES: Assumption = {
  id: "viewChangesShow",
  question: "Does a region's `INFORMATION_SCHEMA` show each change to a view at once?",
  assumed:
    "Yes. Google lists each option and column there but the privacy policy, and says that `ddl` recreates the view",
  otherwise:
    "Such a change reaches a backup up to a week late. Without `bigquery.jobs.create` on the host project, runs read each view",
  probe: showsEachChange,
};
