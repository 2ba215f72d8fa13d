import { AUTOLOADER, type Config, configLocation, STAGES, type Stage } from "@bqbm/core";
import type { Emulator } from "@bqbm/emulator";
import { exportSinkName } from "@bqbm/operations/doctor/access";
import { provisionMonitoring } from "./monitoring.ts";

export const DEAD_LETTER_TOPIC = "dead_letter_topic";
export const DEAD_LETTER_SUBSCRIPTION = "dead_letter_sub";

/** A stage's folder under services/, which is also its bundle's name and its name in the user agent. */
export const serviceOf = (stage: Stage): string => stage.replace("_", "-");

/**
 * Creates in the emulator what `terraform apply` creates in Google Cloud, apart from the services themselves.
 * @param variables Terraform's variables as JSON, from which `config` was read.
 * @param monitoring The folder with the log table and views. Without it they are left out.
 */
export function provision(emulator: Emulator, config: Config, variables: unknown, monitoring?: string): void {
  const { storage, pubsub } = emulator;
  for (const bucket of Object.values(config.buckets).concat(config.autoload?.bucket ?? [])) {
    if (!storage.findBucket(bucket)) storage.createBucket(bucket, { location: config.dataRegion });
  }
  storeConfig(emulator, variables);
  emulator.firestore.createDatabase(config.firestoreDatabase);

  pubsub.createTopic(DEAD_LETTER_TOPIC);
  pubsub.createSubscription(DEAD_LETTER_SUBSCRIPTION, { topic: DEAD_LETTER_TOPIC });
  const addOns = config.autoload ? [{ ...AUTOLOADER, ackDeadlineSeconds: 600 }] : [];
  for (const { topic, subscription, ackDeadlineSeconds } of [
    ...STAGES.map((stage) => config.stages[stage]),
    ...addOns,
  ]) {
    pubsub.createTopic(topic);
    pubsub.createSubscription(subscription, {
      topic,
      ackDeadlineSeconds,
      retryPolicy: { minimumBackoffSeconds: 10, maximumBackoffSeconds: 600 },
      deadLetterPolicy: { topic: DEAD_LETTER_TOPIC, maxDeliveryAttempts: 50 },
    });
  }
  if (config.autoload) storage.addNotification(config.autoload.bucket, AUTOLOADER.topic);
  for (const project of config.operationProjects) createExportSink(emulator, config, project);
  if (monitoring) provisionMonitoring(emulator, config, monitoring);
}

export function storeConfig(emulator: Emulator, variables: unknown): void {
  const { bucket, path } = configLocation(emulator.hostProject);
  emulator.storage.writeObject(bucket, path, JSON.stringify(variables), { contentType: "application/json" });
}

/** Tells the tagger of each export job that ends in a project. */
export function createExportSink(emulator: Emulator, config: Config, project: string): void {
  const filter = [
    'resource.type="bigquery_project"',
    'protoPayload.metadata.jobChange.after="DONE"',
    'protoPayload.metadata.jobChange.job.jobConfig.type="EXPORT"',
    `protoPayload.metadata.jobChange.job.jobConfig.labels.app="${config.applicationName}"`,
  ].join("\n");
  emulator.logging.createSink({
    project,
    name: exportSinkName(config),
    filter,
    destination: config.stages.tagger.topic,
  });
}
