export * from "./deployment.ts";
export * from "./estate.ts";
export * from "./one-process.ts";
export * from "./steady-state.ts";
