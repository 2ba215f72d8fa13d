import { autoloader } from "@bqbm/autoloader";
import { enforceGrants, grantAsDeployed } from "@bqbm/cli/local/grants";
import { AUTOLOADER, autoloadSettings } from "@bqbm/core";
import { Cloud } from "@bqbm/gcp";
import { startService } from "@bqbm/runtime";
import { findFiles, loadFiles, Memory, previewFiles } from "@bqbm/transfer";
import { onTestFinished } from "vitest";
import { prepareEmulator } from "../../src/deployment.ts";
import { HOST } from "../../src/estate.ts";

export const BUCKET = "drop";

/** An emulator with a bucket to drop files into. `watch` starts the autoloader on it. */
export async function dropBucket(variables = {}) {
  const { emulator, config } = await prepareEmulator({
    variables: { autoload_bucket: BUCKET, autoload_datasets: ["Test"], ...variables },
    emulator: { pageSize: 1000 },
  });
  const { storage, bigquery, pubsub } = emulator;
  for (const dataset of ["Staging", "Test", "secret"]) bigquery.createDataset(`${HOST}.${dataset}`);
  enforceGrants(emulator, config);
  grantAsDeployed(emulator, config);
  const subscription = pubsub.subscription(AUTOLOADER.subscription);
  const entries: Record<string, string>[] = [];
  const services: { close(): Promise<void> }[] = [];
  onTestFinished(async () => {
    subscription.pause();
    await Promise.all(services.map((service) => service.close()));
    await emulator.close();
  });
  const names = (prefix = "") => storage.listObjects(BUCKET, prefix).map(({ name }) => name.replace(/\.\d{10,}/, ""));
  const announce = ({ name, generation }, bucketId = BUCKET) => {
    const attributes = { eventType: "OBJECT_FINALIZE", bucketId, objectId: name, objectGeneration: String(generation) };
    pubsub.publish(AUTOLOADER.topic, "", attributes);
  };
  return {
    emulator,
    subscription,
    entries,
    names,
    announce,
    drop: (name, content, metadata = {}) => storage.writeObject(BUCKET, name, content, { metadata }),
    rows: (table) => bigquery.readRows(`${HOST}.${table}`),
    createTable: (table, columns, rows = []) => {
      const fields = Object.entries(columns).map(([name, type]) => ({ name, type }));
      bigquery.createTable(`${HOST}.${table}`, { schema: { fields } } as never, rows);
    },
    reasons: () =>
      storage
        .listObjects(BUCKET, "failed/")
        .filter(({ name }) => name.endsWith(".reason.json"))
        .map(({ data }) => JSON.parse(data.toString()).reason),
    fields: (table) => bigquery.findTable(`${HOST}.${table}`)?.schema?.fields,
    /** As `bqbm load gs://drop/PATH --yes`, in this process. */
    async load(path = "", environment = {}, limits = {}) {
      const cloud = new Cloud({ project: HOST, caller: "test", emulator: emulator.address, timing: { pauseMs: 1 } });
      const settings = autoloadSettings(HOST, {}, environment);
      const context = {
        cloud,
        now: () => emulator.clock.now(),
        settings,
        mappings: async () => [],
        memory: new Memory(),
        ...limits,
      };
      const files = await findFiles(cloud, { bucket: BUCKET, path });
      return loadFiles(context, await previewFiles(context, files, () => {}), () => {});
    },
    settle: () => pubsub.drain(3_600_000),
    async watch(environment = {}, patienceMs = 10_000) {
      const logStream = { write: (line) => void entries.push(JSON.parse(line)) };
      const options = {
        project: HOST,
        port: 0,
        emulator: emulator.address,
        timing: { pauseMs: 1 },
        logStream,
        patienceMs,
      };
      const service = await startService(autoloader(environment), options);
      services.push(service);
      subscription.setEndpoints([service.url]);
    },
  };
}

export async function watchedBucket(environment = {}) {
  const bucket = await dropBucket();
  await bucket.watch(environment);
  return bucket;
}
