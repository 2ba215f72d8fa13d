import { CloudError, Refusal } from "@bqbm/core";
import type { ListedObject, Timing } from "@bqbm/gcp";
import pRetry from "p-retry";
import type { z } from "zod";
import type { KeyCodec } from "./stored-keys.ts";
import { withUnknownKeys } from "./unknown-keys.ts";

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

/** One kind of stored JSON document. */
export interface DocumentType<T> {
  /** As in "is a catalog record of format 2". */
  name: string;
  /** The newest that this release reads. It goes up only when an older release would misread a document. */
  version: number;
  /** Reads every version up to that one. */
  schema: z.ZodType<T>;
  keys?: KeyCodec;
}

export type DocumentText = string | Buffer;

const isNewerFormat = (error: unknown): error is Refusal => error instanceof Refusal && error.reason === "newerFormat";

export type OnNewer = (message: string) => void;

/** Lets a listing go on past a document that a later release wrote, if there is someone to tell. */
export async function unlessNewer<T>(read: () => T | Promise<T>, onNewer?: OnNewer): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!onNewer || !isNewerFormat(error)) throw error;
    onNewer(error.message);
    return undefined;
  }
}

/** @returns undefined for what is not JSON. */
export function jsonOf(text: DocumentText): unknown {
  try {
    return JSON.parse(typeof text === "string" ? text : new TextDecoder().decode(text));
  } catch {
    return undefined;
  }
}

const knownPartOf = <T>({ schema, keys }: DocumentType<T>, json: unknown): T | undefined =>
  schema.safeParse(keys ? keys.fromStored(json) : json).data;

/**
 * @returns undefined for a damaged document.
 * @throws Refusal for one that a later release wrote, which must not be taken for damage and overwritten.
 */
export function parseDocument<T>(type: DocumentType<T>, text: DocumentText, uri: string): T | undefined {
  const json = jsonOf(text) as { formatVersion?: unknown; format_version?: unknown } | null | undefined;
  const version = Number(json?.formatVersion ?? json?.format_version);
  if (version > type.version) {
    throw new Refusal("newerFormat", `${uri} is a ${type.name} of format ${version}. Upgrade bqbm to read it.`);
  }
  return knownPartOf(type, json);
}

/**
 * @param value A document, or a part of one.
 * @param replaces The stored text that it is to replace, whose unknown keys it then keeps.
 */
export function formatDocument<T>(type: DocumentType<T>, value: Partial<T>, replaces?: DocumentText): string {
  const toStored = (each: unknown): unknown => (type.keys ? type.keys.toStored(each) : each);
  if (replaces === undefined) return JSON.stringify(toStored(value));
  const stored = jsonOf(replaces);
  return JSON.stringify(withUnknownKeys(stored, toStored(knownPartOf(type, stored)), toStored(value)));
}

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
