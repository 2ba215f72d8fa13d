import { type Contents, tableDefinitionSchema, withoutNotes } from "@bqbm/core";
import type { TableResource } from "../bigquery/rest.ts";

export const DEFAULT_WINDOW_HOURS = 168;

export function contentsOf(table: TableResource, exact: boolean): Contents {
  return {
    rows: table.numRows,
    bytes: table.numBytes,
    exact,
    bufferedRows: table.streamingBuffer && (table.streamingBuffer.estimatedRows ?? "0"),
    definition: tableDefinitionSchema.parse(
      table.snapshotDefinition && table.description
        ? { ...table, description: withoutNotes(table.description) }
        : table,
    ),
  };
}
