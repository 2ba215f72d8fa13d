import { createTagger, serviceEngine } from "@bqbm/backup";
import { taggerMessageSchema } from "@bqbm/core";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";
import { isSinkEvent, sinkEventSchema } from "./sink-event.ts";

export const tagger: Service = { name: "tagger", component: "tagger", createHandler };

function createHandler(service: ServiceContext): Handler {
  const record = createTagger(serviceEngine(service));
  return async ({ data }, trace) =>
    isSinkEvent(data)
      ? record({ kind: "jobEnded", jobId: parseMessage(sinkEventSchema, data, "The log sink's event") }, trace)
      : record(parseMessage(taggerMessageSchema, data), trace);
}
