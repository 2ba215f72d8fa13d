import { isDeepStrictEqual } from "node:util";
import { CloudError, Refusal } from "@bqbm/core";
import { BigQueryRest } from "@bqbm/gcp";
import { planLines, statusLines } from "@bqbm/operations/reports/restore";
import { followRun } from "@bqbm/operations/runs/follow-run";
import { startRun } from "@bqbm/operations/runs/start-run";
import { planRestore, runRestore, storeRestore } from "@bqbm/recovery";
import { ANALYTICS_DATASETS, createAnalytics, pictureOf } from "./analytics.ts";
import { type Demo, type DemoStep, SILENCE_MS } from "./step.ts";

const [PROJECT, STANDBY] = ["acme-analytics", "acme-standby"];

export async function loseAndRebuild({ emulator, session }: Demo): ReturnType<DemoStep["run"]> {
  const rest = new BigQueryRest(session.cloud.connection);
  emulator.resourceManager.placeProject(PROJECT, "folders/110");
  createAnalytics(emulator, PROJECT);
  const before = await pictureOf(rest, PROJECT).catch((error: unknown) => {
    if (error instanceof CloudError && error.status === 501) return error;
    throw error;
  });
  await followRun(session, await startRun(session, {}), { silenceMs: SILENCE_MS });
  if (before instanceof Error)
    return { lines: ["This step is left out, since views need SQL.", before.message], result: null };
  for (const dataset of ANALYTICS_DATASETS) emulator.bigquery.deleteDataset(`${PROJECT}.${dataset}`);

  const lines = [`${PROJECT} is backed up. Then its datasets ${ANALYTICS_DATASETS.join(", ")} are deleted.`];
  const result = [];
  for (const project of [STANDBY, PROJECT]) {
    const withAccess = project === STANDBY;
    const selections = [{ source: { project: PROJECT }, to: { project } }];
    const plan = await planRestore(session, { selections, withAccess });
    const status = await runRestore(session, await storeRestore(session, plan));
    lines.push("", `$ bqbm restore ${PROJECT}${withAccess ? ` --to ${STANDBY} --with-access` : ""}`);
    lines.push(
      ...(withAccess ? planLines(plan, true) : []),
      ...statusLines(status, false).filter((line) => line.startsWith(withAccess ? "Restore " : "restored")),
    );
    if (status.state !== "succeeded" || !isDeepStrictEqual(await pictureOf(rest, project), before)) {
      throw new Refusal("demoFailed", ["The project did not come back.", ...statusLines(status, true)].join("\n"));
    }
    lines.push(
      `In ${project}, every definition and access list equals the original, and each view gives the same rows.`,
    );
    result.push(status);
  }
  return { lines, result };
}
