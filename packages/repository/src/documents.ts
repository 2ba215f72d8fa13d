import { CloudError, Refusal } from "@bqbm/core";
import type { ListedObject, Timing } from "@bqbm/gcp";
import pRetry from "p-retry";
import type { z } from "zod";
import { fromStoredKeys, toStoredKeys } from "./stored-keys.ts";

const METADATA_KEY = "bqbm";
/** Half of what Cloud Storage allows, since metadata also travels in response headers. */
const MAX_METADATA_BYTES = 4096;

/** A stored value with the generation to name when changing it. */
export interface Versioned<T> {
  value: T;
  generation: string;
}

/** Puts a small document into object metadata, so that a listing gives a thousand of them in one call. */
export function asMetadata(json: string): Record<string, string> | undefined {
  const ascii = json.replace(/[\u007f-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return ascii.length <= MAX_METADATA_BYTES ? { [METADATA_KEY]: ascii } : undefined;
}

export const metadataOf = (object: ListedObject): string | undefined => object.metadata?.[METADATA_KEY];

/**
 * @returns undefined for a damaged document.
 * @throws Refusal for one that a later release wrote, which must not be taken for damage and overwritten.
 */
export function parseDocument<T>(schema: z.ZodType<T>, text: string | Buffer, name: string): T | undefined {
  let json: { formatVersion?: unknown; format_version?: unknown } | null;
  try {
    json = JSON.parse(typeof text === "string" ? text : new TextDecoder().decode(text));
  } catch {
    return undefined;
  }
  const version = Number(json?.formatVersion ?? json?.format_version);
  if (version > 1) throw new Refusal("newerFormat", `${name} has format ${version}. Upgrade bqbm to read it.`);
  return schema.safeParse(fromStoredKeys(json)).data;
}

export const formatDocument = (value: unknown): string => JSON.stringify(toStoredKeys(value));

class Conflict extends CloudError {}

/** Repeats a read-and-write until no other writer comes between. `attempt` resolves to undefined on a conflict. */
export function untilUncontested<T>(
  name: string,
  { pauseMs }: Timing,
  attempt: (isFirst: boolean) => Promise<T | undefined>,
): Promise<T> {
  return pRetry(
    async (count) => {
      const result = await attempt(count === 1);
      if (result === undefined)
        throw new Conflict(`Others keep changing ${name}.`, "transient", 412, "conditionNotMet");
      return result;
    },
    { retries: 5, minTimeout: pauseMs / 8, randomize: true, shouldRetry: ({ error }) => error instanceof Conflict },
  );
}
