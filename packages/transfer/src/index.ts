export * from "./load/batch.ts";
export { Memory } from "./load/contents.ts";
export { type LoadResult, loadFile } from "./load/loader.ts";
export { Mappings } from "./load/mappings.ts";
export { JobOptions } from "./load/options.ts";
export { uriOf } from "./load/places.ts";
