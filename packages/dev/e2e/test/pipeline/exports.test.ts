import { gunzipSync } from "node:zlib";
import { DAY_MS, EXPORT_FORMATS, exportFormatParts, HOUR_MS, parseGcsUri, runTimeOf } from "@bqbm/core";
import { isJobDone, jobFailure } from "@bqbm/gcp";
import { describe, expect, it, vi } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET, EXPORT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS, stagedNames, storedJson } from "../deploy.ts";

const filesOf = (deployment, { place }) =>
  deployment.emulator.storage.listObjects(EXPORT_BUCKET, parseGcsUri(place.folder).path);
const exportJobs = (deployment) => deployment.emulator.bigquery.listJobs().filter(({ kind }) => kind === "extract");

async function loadBack(deployment, backup, tableId) {
  const job = { project: "shop", location: "US", id: `load_${tableId}` };
  const { format } = backup.place.options;
  const load = {
    sourceUris: [`${backup.place.folder}*`],
    sourceFormat: exportFormatParts(format).destinationFormat,
    destinationTable: { projectId: "shop", datasetId: "sales", tableId },
    ...(format.startsWith("CSV") && { fieldDelimiter: ";", skipLeadingRows: 1 }),
    ...(/^(CSV|JSON)/.test(format) && PLAIN),
  };
  await deployment.cloud.jobs.start(job, { load });
  await vi.waitUntil(async () => isJobDone(await deployment.cloud.jobs.find(job)), { interval: 5, timeout: 5000 });
  expect(jobFailure(await deployment.cloud.jobs.find(job))).toBeUndefined();
  return deployment.emulator.bigquery.readRows(`shop.sales.${tableId}`);
}

describe("an export", () => {
  it("holds the table's rows in each of the ten formats", async () => {
    const deployment = await deploy();
    const { bigquery } = deployment.emulator;
    bigquery.settings.rowsPerFile = 1;
    for (const format of EXPORT_FORMATS) {
      bigquery.createTable(`shop.sales.${format}`, PLAIN, ROWS);
      const csv = { gcs_csv_delimiter: ";", gcs_csv_export_header: "true" };
      deployment.uploadPolicy(`shop.sales.${format}`, { ...EXPORT_POLICY, ...csv, gcs_snapshot_format: format });
    }
    const runId = await deployment.run();
    expect(deployment.errors()).toEqual([]);

    const starts = { CSV: "id;note\n", JSON: '{"id":"', AVRO: "Obj\x01", PARQUET: "PAR1" };
    for (const format of EXPORT_FORMATS) {
      const [backup] = await deployment.backups(`shop.sales.${format}`);
      const folder = `gs://${EXPORT_BUCKET}/bq/shop/sales/${format}/${runId}_[0-9a-f-]{36}/${runTimeOf(runId)}/${format}/`;
      expect(backup).toMatchObject({
        rows: "2",
        exact: true,
        place: { folder: expect.stringMatching(folder), files: { count: 2 } },
      });
      const [{ data }] = filesOf(deployment, backup);
      const content = (/^(CSV|JSON)_GZIP/.test(format) ? gunzipSync(data) : data).toString("latin1");
      expect(content.startsWith(starts[format.split("_")[0]])).toBe(true);
      if (format.startsWith("AVRO_")) expect(content).toContain(format.slice(5).toLowerCase());
      expect(await loadBack(deployment, backup, `back_${format}`)).toEqual(bigquery.readRows(`shop.sales.${format}`));
    }
  });

  it("has its record beside its files, outside their wildcard", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    await deployment.run();
    const [backup] = await deployment.backups(ORDERS);
    const manifest = deployment.emulator.storage
      .listObjects(EXPORT_BUCKET)
      .find(({ name }) => name.endsWith("/manifest.json"));
    expect(JSON.parse(manifest.data.toString())).toMatchObject({ id: backup.id, definition: PLAIN });
    expect(filesOf(deployment, backup)).not.toContain(manifest);
    expect(storedJson(deployment, "state").last_gcs_snapshot_storage_uri).toBe(`${backup.place.folder}*`);
  });

  it("records the columns of its instant, not of its run", async () => {
    const deployment = await deployWithOrders({ policy: { ...EXPORT_POLICY, backup_time_travel_offset_days: "1" } });
    deployment.emulator.clock.advance(2 * DAY_MS);
    const fields = [
      { ...PLAIN.schema.fields[0], description: "The key" },
      PLAIN.schema.fields[1],
      { name: "added", type: "BOOL" },
    ];
    deployment.emulator.bigquery.patchTable(ORDERS, { schema: { fields } });
    await deployment.run();
    const { value } = await deployment.repository.catalog.read((await deployment.backups(ORDERS))[0]);
    expect(value.exact).toBe(false);
    expect(value.definition.schema.fields).toMatchObject(fields.slice(0, 2));
  });

  it("counts no row into its instant that was written after its table was looked at", async () => {
    const deployment = await deployWithOrders({ policy: { ...EXPORT_POLICY, gcs_snapshot_format: "JSON" } });
    const { bigquery, faults, clock } = deployment.emulator;
    const rebuild = () => [clock.advance(5), bigquery.deleteTable(ORDERS), bigquery.createTable(ORDERS, PLAIN, ROWS)];
    const append = () => [clock.advance(5), bigquery.appendRows(ORDERS, ROWS), clock.advance(5)];
    faults.add(({ method }) => (method === "bigquery.tables.get" ? { before: rebuild, after: append } : undefined));
    await deployment.run();
    const [backup] = await deployment.backups(ORDERS);
    expect(filesOf(deployment, backup)[0].data.toString().trim().split("\n")).toHaveLength(Number(backup.rows));
  });

  it("is recorded from an event in the legacy audit format too", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    const { logging } = deployment.emulator;
    const [sink] = logging.listSinks("vault");
    logging.deleteSink("vault", sink.name);
    logging.createSink({
      ...sink,
      filter: 'protoPayload.serviceData.jobCompletedEvent.eventName="extract_job_completed"',
    });
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
  });

  it("is not started again while it runs, however many heartbeats pass", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    deployment.emulator.bigquery.jobRules.add(() => ({ durationMs: 3.5 * HOUR_MS }));
    const first = await deployment.run();
    for (let hour = 0; hour < 3; hour++) {
      deployment.emulator.clock.advance(HOUR_MS);
      await deployment.run();
      expect(await deployment.backups(ORDERS)).toEqual([]);
    }
    deployment.emulator.clock.advance(HOUR_MS);
    await deployment.run();
    expect(exportJobs(deployment)).toHaveLength(1);
    expect(await deployment.backups(ORDERS)).toMatchObject([{ runId: first }]);
  });

  it("is recorded by the next heartbeat when its event is lost, even if its table is gone by then", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    deployment.emulator.logging.sinkFaults.add(() => ({ drop: true }));
    const first = await deployment.run();
    expect(await deployment.backups(ORDERS)).toEqual([]);
    deployment.emulator.bigquery.deleteTable(ORDERS);
    await deployment.run();
    expect(exportJobs(deployment)).toHaveLength(1);
    expect(await deployment.backups(ORDERS)).toMatchObject([{ runId: first }]);
    expect(stagedNames(deployment)).toEqual([]);
  });

  it("tells its own run how it ended, also when another run's delivery finds out", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    const { logging, bigquery, pubsub } = deployment.emulator;
    logging.sinkFaults.add(() => ({ drop: true }));
    pubsub.deliveryFaults.add(({ message }) => ({ drop: message.data.includes('"resume"') }));
    bigquery.jobRules.add(() => ({ fail: { reason: "invalid" } }));
    const first = await deployment.run();
    await deployment.run();
    expect(deployment.errors(first)).toEqual([expect.stringContaining("invalid")]);
  });

  it("misses no due time when there is no sink at all", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    deployment.emulator.logging.sinkFaults.add(() => ({ drop: true }));
    const runs = [await deployment.run(), await deployment.nextDay(), await deployment.nextDay()];
    await deployment.run();
    expect((await deployment.backups(ORDERS)).map(({ runId }) => runId)).toEqual(runs);
  });

  it("is tried again in a folder of its own after a transient failure", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    const remove = deployment.emulator.bigquery.jobRules.add(() => {
      remove();
      return { fail: { reason: "backendError" } };
    });
    await deployment.run();
    const folders = exportJobs(deployment).map(({ configuration }) => configuration.extract.destinationUris[0]);
    expect(new Set(folders).size).toBe(2);
    expect(await deployment.backups(ORDERS)).toMatchObject([{ place: { folder: folders[1].slice(0, -1) } }]);
  });
});

describe("the method Both", () => {
  it("keeps a clock and an address for each method, so that a good snapshot hides no failed export", async () => {
    const deployment = await deployWithOrders({ policy: BOTH_POLICY });
    await deployment.run();
    const exported = storedJson(deployment, "state").last_gcs_snapshot_storage_uri;
    expect(exported).toMatch(/^gs:/);

    const mend = deployment.emulator.bigquery.jobRules.add(({ kind }) =>
      kind === "extract" ? { fail: { reason: "quotaExceeded" } } : undefined,
    );
    const failing = await deployment.nextDay();
    expect(deployment.errors(failing)).toEqual([
      expect.stringMatching(/export of shop.sales.orders.*backup_operation_project/),
    ]);
    expect(storedJson(deployment, "state").last_gcs_snapshot_storage_uri).toBe(exported);

    mend();
    const mended = await deployment.run();
    const later = (await deployment.backups(ORDERS)).slice(2).map(({ runId, place }) => [runId, place.method]);
    expect(later).toEqual([
      [failing, "snapshot"],
      [mended, "export"],
    ]);
    expect((await deployment.state(ORDERS)).export.failure).toBeUndefined();
  });
});
