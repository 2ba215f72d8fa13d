// Runs `terraform test` once, and holds what it planned against the code that will read it.
import { join } from "node:path";
import { provision } from "@bqbm/cli/local/provision";
import { AUTOLOADER, configLocation, parseConfig, parseConfigFile, parseTrigger, STAGES } from "@bqbm/core";
import { startEmulator } from "@bqbm/emulator";
import { readEnvironment } from "@bqbm/runtime";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { example, root } from "../test/files.ts";
import { terraform } from "./cli.ts";

const { status, stdout, stderr } = terraform(join(root, "terraform"), "test", "-json", "-verbose");
const events = stdout
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line));
const eventsOf = (type, run) => events.filter((event) => event.type === type && event["@testrun"] === run);
const changesOf = (run) => eventsOf("test_plan", run)[0].test_plan.resource_changes;
const planned = (run, address) => changesOf(run).find((each) => each.address === address).change.after;
const serviceOf = (stage) => planned("example", `module.service["${stage}"].google_cloud_run_v2_service.this`);

function storedConfig(run) {
  const result = parseConfigFile(Buffer.from(planned(run, "google_storage_bucket_object.configuration").content));
  expect(result).toMatchObject({ ok: true, warnings: [] });
  return result.config;
}

test("terraform test passes", () => {
  const report = events
    .filter(({ type }) => type === "diagnostic" || type === "test_summary")
    .map((event) => `${event["@testrun"] ?? ""} ${event["@message"]} ${event.diagnostic?.detail ?? ""}`);
  expect(status, [...report, stderr].join("\n")).toBe(0);
  expect(eventsOf("test_summary")[0].test_summary.passed).toBeGreaterThan(0);
});

test("the stored configuration means what the variables did, and is where the services look", () => {
  const { bucket, name } = planned("example", "google_storage_bucket_object.configuration");
  expect({ bucket, path: name }).toEqual(configLocation(example.project));
  expect(storedConfig("example")).toEqual(parseConfig(example).config);
});

test.each(["example", "takeover"])("%s: the configuration names the resources that are planned", (run) => {
  const config = storedConfig(run);
  const nameOf = (address) => planned(run, address).name;
  for (const [key, name] of Object.entries(config.buckets)) expect(nameOf(`google_storage_bucket.${key}`)).toBe(name);
  expect(nameOf("google_firestore_database.cache")).toBe(config.firestoreDatabase);
  for (const stage of STAGES) {
    const account = planned(run, `google_service_account.service["${stage}"]`).account_id;
    expect(config.stages[stage]).toMatchObject({
      serviceName: nameOf(`module.service["${stage}"].google_cloud_run_v2_service.this`),
      topic: nameOf(`google_pubsub_topic.stage["${stage}"]`),
      subscription: nameOf(`google_pubsub_subscription.push["${stage}"]`),
      accountEmail: `${account}@${config.project}.iam.gserviceaccount.com`,
    });
  }
  const sinks = changesOf(run).filter(({ address }) => address.startsWith("google_logging_project_sink.exports"));
  expect(sinks.map(({ change }) => change.after.project)).toEqual(config.operationProjects.toSorted());
});

test.each(["example", "takeover"])("%s: the dispatcher reads each scheduler's message as its payload", (run) => {
  for (const { name, cron, trigger } of storedConfig(run).schedulers) {
    const { schedule, pubsub_target } = planned(run, `google_cloud_scheduler_job.heartbeat["${name}"]`);
    expect(schedule).toBe(cron);
    expect(parseTrigger(JSON.parse(Buffer.from(pubsub_target[0].data, "base64").toString()))).toEqual(trigger);
  }
});

test.each(STAGES)("%s is private, starts with its environment, and answers before Pub/Sub gives up", (stage) => {
  const { ingress, template } = serviceOf(stage);
  const [{ containers, vpc_access, timeout }] = template;
  const environment = Object.fromEntries(containers[0].env.map(({ name, value }) => [name, value]));
  expect(readEnvironment(environment)).toEqual({ project: example.project, port: 8080 });
  expect(containers[0].image).toBe(example[`${stage}_service_image`]);
  expect([ingress, vpc_access[0].egress]).toEqual(["INGRESS_TRAFFIC_INTERNAL_ONLY", "ALL_TRAFFIC"]);
  const subscription = planned("example", `google_pubsub_subscription.push["${stage}"]`);
  expect(Number.parseInt(timeout, 10)).toBeLessThan(subscription.ack_deadline_seconds);
});

test("the autoloader finds its settings, and has the names that the local cloud gives it", () => {
  const nameOf = (address) => planned("autoload_on", address).name;
  expect(storedConfig("autoload_on").autoload).toEqual({
    bucket: nameOf('google_storage_bucket.autoload["autoloader"]'),
    datasets: ["Sales", "example-shop.raw"],
    environment: { WRITE_DISPOSITION: "WRITE_TRUNCATE" },
  });
  expect(AUTOLOADER).toEqual({
    serviceName: nameOf('module.service["autoloader"].google_cloud_run_v2_service.this'),
    topic: nameOf('google_pubsub_topic.stage["autoloader"]'),
    subscription: nameOf('google_pubsub_subscription.push["autoloader"]'),
  });
});

test("no more snapshots run at once than BigQuery allows", () => {
  const [{ scaling, max_instance_request_concurrency }] = serviceOf("snapshoter_bq").template;
  expect(scaling[0].max_instance_count * max_instance_request_concurrency).toBeLessThanOrEqual(100);
});

test("the local cloud retries and reports exports as the real one is told to", async () => {
  const emulator = await startEmulator({ hostProject: example.project });
  onTestFinished(() => emulator.close());
  const subscriptions = vi.spyOn(emulator.pubsub, "createSubscription");
  const sinks = vi.spyOn(emulator.logging, "createSink");
  provision(emulator, storedConfig("example"), example);

  const tagger = planned("example", 'google_pubsub_subscription.push["tagger"]');
  expect(Object.fromEntries(subscriptions.mock.calls)[tagger.name]).toMatchObject({
    retryPolicy: {
      minimumBackoffSeconds: Number.parseInt(tagger.retry_policy[0].minimum_backoff, 10),
      maximumBackoffSeconds: Number.parseInt(tagger.retry_policy[0].maximum_backoff, 10),
    },
    deadLetterPolicy: {
      topic: planned("example", "google_pubsub_topic.dead_letters").name,
      maxDeliveryAttempts: tagger.dead_letter_policy[0].max_delivery_attempts,
    },
  });
  const { project, name, filter } = planned("example", 'google_logging_project_sink.exports["example-shop"]');
  expect(sinks).toHaveBeenCalledWith(expect.objectContaining({ project, name, filter: filter.trim() }));
});

describe("taking over the Java tool's state", () => {
  const doing = (action) => changesOf("takeover").filter(({ change }) => change.actions.includes(action));

  test("destroys only its connector, subnet, export sinks and broad grants", () => {
    expect(new Set(doing("delete").map(({ address }) => address))).toEqual(
      new Set([
        "module.async-gcs-snapshoter[0].google_logging_project_sink.backup_project_pubsub_sink",
        "module.gcs.google_storage_bucket_iam_binding.gcs_backup_policies_iam_bindings",
        "module.iam.google_project_iam_member.sa_tagger_datastore_user",
        "module.subnet.google_compute_subnetwork.subnetwork",
        "module.vpc_connector.google_vpc_access_connector.connector",
      ]),
    );
  });

  test("creates nothing under a name that is taken", () => {
    const isNamed = ({ type }) => !/_iam_|_project_service/.test(type);
    const identity = (type, { name, account_id, table_id, dataset_id }) =>
      `${type.replace("_v2", "")} ${account_id ?? table_id ?? dataset_id ?? name}`;
    const existing = changesOf("takeover").filter(
      (each) => isNamed(each) && each.change.before && !each.change.importing,
    );
    // The real provider replaces a table whose id changes, which frees its name. The mock plans an update.
    const replaced = existing.filter(({ change }) => change.after && change.after.table_id !== change.before.table_id);
    expect(replaced.map(({ change }) => change.before.table_id).sort()).toEqual([
      "ext_backup_policies",
      "ext_backup_states",
    ]);
    const taken = existing
      .filter((each) => !replaced.includes(each))
      .map(({ type, change }) => identity(type, change.before));
    const created = doing("create").map(({ type, change }) => identity(type, change.after));
    expect(taken).toContain("google_cloud_run_service s4-tagger");
    expect(created.filter((each) => taken.includes(each))).toEqual([]);
  });

  test("is not attempted by a new deployment", () => {
    expect(changesOf("example").filter(({ change }) => change.importing)).toEqual([]);
  });
});

test("after bqbm init, its three buckets are imported and nothing else is", () => {
  const imported = changesOf("after_init").filter(({ change }) => change.importing);
  expect(imported.map(({ address }) => address).sort()).toEqual(
    ["catalog", "flags", "policies"].map((name) => `google_storage_bucket.${name}`),
  );
  expect(changesOf("after_init").filter(({ change }) => change.actions.includes("delete"))).toEqual([]);
});
