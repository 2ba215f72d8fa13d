import { autoloadSettings, CloudError, faultKind, InputError, messageOf, Refusal } from "@bqbm/core";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";
import { loadFile, Mappings } from "@bqbm/transfer";
import { z } from "zod";

/** The attributes of a Cloud Storage notification. The object itself is read afresh. */
const eventSchema = z.object({
  eventType: z.string(),
  bucketId: z.string(),
  objectId: z.string().min(1),
  objectGeneration: z.string().regex(/^[1-9]\d{0,18}$/, "is not a generation"),
});

/** What one request can read of a file in its nine minutes, with room to spare. */
const MAX_READ_BYTES = 2 * 1024 ** 3;

/** Loads each file that is dropped into the configured bucket. */
export function autoloader(environment: Record<string, string | undefined>): Service {
  return {
    name: "autoloader",
    component: "autoloader",
    isAddOn: true,
    createHandler: (context) => createHandler(context, environment),
  };
}

function createHandler(
  { config, cloud, now, patienceMs, stopping }: ServiceContext,
  environment: Record<string, string | undefined>,
): Handler {
  if (!config.autoload) throw new InputError("No bucket is named. Set the variable autoload_bucket.");
  const { bucket } = config.autoload;
  const settings = autoloadSettings(config.project, config.autoload, environment);
  const mappings = new Mappings(cloud.storage, bucket);

  return async ({ attributes }, trace) => {
    const event = parseMessage(eventSchema, attributes, "The notification");
    const file = { bucket: event.bucketId, name: event.objectId, generation: event.objectGeneration };
    trace.identify({ runId: "" }, file);
    if (file.bucket !== bucket) throw new InputError(`gs://${file.bucket} is not the autoload_bucket, gs://${bucket}.`);
    if (event.eventType !== "OBJECT_FINALIZE") return { outcome: "ignored" };

    // Not AbortSignal.timeout: held only by `any`, it can be collected before it fires.
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), patienceMs);
    const signal = AbortSignal.any([stopping, patience.signal]);
    const context = { cloud, now, settings, signal, mappings: () => mappings.current(), maxReadBytes: MAX_READ_BYTES };
    const result = await loadFile(context, file)
      .finally(() => clearTimeout(timer))
      .catch((error: unknown) => {
        if (faultKind(error) === "unknown" && !signal.aborted) throw error;
        // No heartbeat comes back to a file, so even a missing permission or a spent quota is delivered again.
        const cause = signal.aborted ? "Its job has not ended yet." : messageOf(error);
        throw new CloudError(`${file.name} has to wait. ${cause}`, "transient", 0, "waiting", { cause: error });
      });
    if (result.outcome === "failed" || result.outcome === "gone") {
      const where = result.movedTo ? ` It is now ${result.movedTo}.` : "";
      throw new Refusal(result.outcome, `${result.file} was not loaded. ${result.reason}${where}`);
    }
    return result;
  };
}
