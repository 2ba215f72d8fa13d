import { createDispatcher, remainderSchema, serviceEngine } from "@bqbm/backup";
import { parseTrigger, runIdFor } from "@bqbm/core";
import { ResourceManager } from "@bqbm/gcp";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";

export const dispatcher: Service = { name: "dispatcher", component: "dispatcher", createHandler };

function createHandler(service: ServiceContext): Handler {
  const resources = new ResourceManager(service.cloud.connection);
  service.onClose(() => resources.close());
  const { timeoutSeconds, ackDeadlineSeconds } = service.config.stages.dispatcher;
  // Half, because the listings in flight, with their retries, still have to end.
  const listingMs = (Math.min(timeoutSeconds, ackDeadlineSeconds) * 1000) / 2;
  const dispatch = createDispatcher({ ...serviceEngine(service), resources }, listingMs);

  return async ({ data, messageId, publishTime }, trace) => {
    if ((data as { kind?: unknown } | null)?.kind === "remainder")
      return dispatch(parseMessage(remainderSchema, data), trace);
    const trigger = parseTrigger(data);
    return dispatch({ kind: "start", runId: runIdFor(publishTime, trigger), triggers: [trigger], messageId }, trace);
  };
}
