export * from "./deployment.ts";
export * from "./estate.ts";
export * from "./steady-state.ts";
