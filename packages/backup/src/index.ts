export { createConfigurator } from "./decide/configurator.ts";
export { createExporter } from "./export/exporter.ts";
export * from "./one-process/run.ts";
export * from "./pubsub.ts";
export { createTagger } from "./record/tagger.ts";
export { createDispatcher } from "./scope/dispatcher.ts";
export { remainderSchema } from "./scope/tasks.ts";
export { createSnapshoter } from "./snapshot/snapshoter.ts";
export { backupContext } from "./take/context.ts";
