// The engine takes 4 MB at once. A query that looks at each row alone can be given a larger table a piece at a time.
import type { Row } from "../values/rows.ts";
import { findAll, type Node, unwrap } from "./syntax.ts";

/** Of JSON, which leaves room for characters of three bytes and for the engine's own encoding. */
const PIECE_CHARACTERS = 1_000_000;

export interface Piece {
  rows: Row[];
  /** The position of its first row in the table. */
  start: number;
}

/** For a query that only filters and projects one table, how many rows it asks for. For any other, undefined. */
export function rowWiseLimit(statement: Node): number | undefined {
  if (findAll(statement, "resolvedTableScanNode").length !== 1) return undefined;
  let [kind, scan] = unwrap(statement.query);
  let limit = Infinity;
  if (kind === "resolvedLimitOffsetScanNode" && !scan.offset) {
    const [limitKind, literal] = unwrap(scan.limit);
    if (limitKind !== "resolvedLiteralNode") return undefined;
    limit = Number(findAll(literal, "int64Value")[0]);
    [kind, scan] = unwrap(scan.inputScan);
  }
  while (kind === "resolvedProjectScanNode" || kind === "resolvedFilterScanNode") [kind, scan] = unwrap(scan.inputScan);
  return kind === "resolvedTableScanNode" ? limit : undefined;
}

/** An empty table is one empty piece. */
export function* inPieces(rows: Row[]): Generator<Piece> {
  let [start, size] = [0, 0];
  for (const [index, row] of rows.entries()) {
    const { length } = JSON.stringify(row);
    if (size > 0 && size + length > PIECE_CHARACTERS) {
      yield { rows: rows.slice(start, index), start };
      [start, size] = [index, 0];
    }
    size += length;
  }
  yield { rows: rows.slice(start), start };
}
