import { parseDataset, parseGcsUri, Refusal } from "@bqbm/core";
import { type Cloud, findCaller, TableEdits, unlessStatus } from "@bqbm/gcp";
import { storeVariables } from "../config/stored.ts";
import { isBasicRoleHolder } from "../doctor/openness.ts";
import { KEEPS_OLD_VERSIONS, MADE_BY_INIT } from "./defaults.ts";
import type { InitStep } from "./destinations.ts";
import type { InitPlan } from "./plan.ts";

/** The settings come last, so no run uses a destination before it is closed. After a kill, the next plan has the rest. */
export async function executeInit(
  cloud: Cloud,
  plan: InitPlan,
  onStep: (step: InitStep) => void = () => {},
): Promise<void> {
  for (const step of plan.steps) {
    onStep(step);
    if (step.holds === "snapshots") {
      await new TableEdits(cloud.bigquery).createDataset(parseDataset(step.name), step.location);
      continue;
    }
    if (step.action === "create") await createBucket(cloud, step);
    if (step.holds === "exports") await closeBucket(cloud, step, plan.hasStorageRole);
  }
  if (plan.changes.length > 0) await storeVariables(cloud, plan.variables, plan.stored, "bqbm init");
}

async function createBucket({ storage, connection }: Cloud, { name, location, holds }: InitStep): Promise<void> {
  const { bucket } = parseGcsUri(name);
  const settings = { labels: MADE_BY_INIT, ...(["catalog", "policies"].includes(holds) && KEEPS_OLD_VERSIONS) };
  const isCreated = await unlessStatus(
    409,
    storage.createBucket(bucket, location, settings).then(() => true),
  );
  // It may be ours all the same, from a call whose reply was lost.
  if (isCreated || (await storage.bucketNames(connection.project, bucket)).includes(bucket)) return;
  throw new Refusal("bucketTaken", `Someone else has just taken the name ${name}. Run bqbm init again.`);
}

/** A caller who could reach it only as one of the project's editors keeps access under their own name. */
async function closeBucket(cloud: Cloud, { name, location }: InitStep, hasStorageRole: boolean): Promise<void> {
  const callers = hasStorageRole
    ? []
    : [await findCaller(cloud.bigquery, { project: cloud.connection.project, location })];
  await cloud.storage.editBindings(parseGcsUri(name).bucket, (bindings) =>
    [...bindings, { role: "roles/storage.admin", members: callers }]
      .map((binding) => ({ ...binding, members: binding.members.filter((member) => !isBasicRoleHolder(member)) }))
      .filter(({ members }) => members.length > 0),
  );
}
