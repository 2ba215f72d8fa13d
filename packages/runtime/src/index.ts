export { parseMessage } from "./delivery.ts";
export * from "./main.ts";
export * from "./server.ts";
export type * from "./service.ts";
