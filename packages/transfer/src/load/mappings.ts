import { CloudError, decodeText, InputError } from "@bqbm/core";
import { eachItem, type ListedObject, type StorageApi } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { FOLDERS } from "./places.ts";
import type { Template } from "./template.ts";

const MAX_MAPPINGS = 500;
const MAX_MAPPING_BYTES = 256 * 1024;

export interface Mapping {
  name: string;
  template: Template;
}

/** A bucket's templates. Each generation is read and compiled once. */
export class Mappings {
  private readonly compiled = new LRUCache<string, Mapping>({ max: MAX_MAPPINGS });

  constructor(
    private readonly storage: StorageApi,
    private readonly bucket: string,
  ) {}

  /** As they are now, in the order of their names. @throws InputError when one is broken. */
  async current(): Promise<Mapping[]> {
    const prefix = { bucket: this.bucket, path: FOLDERS.mappings };
    const objects: ListedObject[] = [];
    for await (const object of eachItem((pageToken) => this.storage.list(prefix, { pageToken }))) {
      if (/\.hbs$/i.test(object.name) && objects.push(object) > MAX_MAPPINGS) {
        throw new InputError(`${FOLDERS.mappings} holds more than ${MAX_MAPPINGS} templates. Merge or remove some.`);
      }
    }
    return pMap(objects, (object) => this.compile(object), { concurrency: 16 });
  }

  private async compile({ name, generation, size }: ListedObject): Promise<Mapping> {
    const known = this.compiled.get(`${generation}/${name}`);
    if (known) return known;
    if (Number(size) > MAX_MAPPING_BYTES) {
      throw new InputError(`${name} is larger than the limit of ${MAX_MAPPING_BYTES} bytes. Split it.`);
    }
    const stored = await this.storage.read({ bucket: this.bucket, path: name }, MAX_MAPPING_BYTES);
    if (!stored) throw new CloudError(`${name} was removed while it was being read. Try again.`, "transient");
    const { compileTemplate } = await import("./template.ts");
    const mapping = { name, template: compileTemplate(name, decodeText(stored.bytes)) };
    this.compiled.set(`${stored.generation}/${name}`, mapping);
    return mapping;
  }
}
