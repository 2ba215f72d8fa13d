import { startEmulator } from "@bqbm/emulator";
import { Cloud } from "@bqbm/gcp";
import { planScratch } from "@bqbm/operations/selftest/scratch";
import { runSelftest, type SelftestOptions } from "@bqbm/operations/selftest/selftest";
import { onTestFinished } from "vitest";
import { HOST } from "../../src/index.ts";

/** A bare cloud that lets the two probes which depend on timing come to an answer. */
export async function bareCloud(quirks: string[] = []) {
  const emulator = await startEmulator({ hostProject: HOST });
  onTestFinished(() => emulator.close());
  const { bigquery, storage } = emulator;
  bigquery.settings.quirks = Object.fromEntries(quirks.map((quirk) => [quirk, true]));
  bigquery.jobRules.add(({ configuration }) =>
    JSON.stringify(configuration.extract ?? "").includes("exportCutShort") ? { durationMs: 60_000 } : undefined,
  );
  const cloud = new Cloud({ project: HOST, caller: "cli", emulator: emulator.address, timing: { pauseMs: 4 } });
  const plan = planScratch(HOST, "US");
  const pause = async () => {
    bigquery.flush(`${HOST}.${plan.datasets.main.dataset}.bqbm_scratch_flushMovesTime_0`);
    return true;
  };
  const selftest = (options: Partial<SelftestOptions> = {}) =>
    runSelftest({ cloud, now: () => emulator.clock.now() }, plan, {
      ...{ signal: new AbortController().signal, waitMs: 0, pause },
      ...options,
    });
  /** The datasets and buckets that there are. BigQuery's own, for query results, do not count. */
  const resources = async () => [
    ...(await cloud.tables.listDatasets(HOST)).items
      .map(({ ref }) => ref.dataset)
      .filter((name) => !/^_results/.test(name)),
    ...storage.listBuckets(HOST).map(({ name }) => name),
  ];
  return { emulator, plan, selftest, resources };
}
