export * from "./table-work.ts";
export * from "./write-table.ts";
