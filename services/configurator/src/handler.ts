import { createConfigurator, serviceEngine } from "@bqbm/backup";
import { tableRequestSchema } from "@bqbm/core";
import { FolderCache, ResourceManager } from "@bqbm/gcp";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";

export const configurator: Service = { name: "configurator", component: "configurator", createHandler };

function createHandler(service: ServiceContext): Handler {
  const { cloud, config, onClose } = service;
  const resources = new ResourceManager(cloud.connection);
  const folderCache = new FolderCache(cloud.connection, config.firestoreDatabase);
  onClose(() => resources.close());
  onClose(() => folderCache.close());
  const decide = createConfigurator(serviceEngine(service), {
    resources,
    folderCache,
  });
  return async ({ data }, trace) => decide(parseMessage(tableRequestSchema, data), trace);
}
