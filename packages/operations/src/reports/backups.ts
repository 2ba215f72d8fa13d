import { timeText } from "@bqbm/core";
import type { ListedBackup } from "@bqbm/recovery";
import prettyBytes from "pretty-bytes";
import { countText } from "./wording.ts";

export function backupTexts(backup: ListedBackup): Record<"method" | "rows" | "size" | "note", string> {
  const { method, format, rows, bytes, exact, state } = backup;
  const about = exact ? "" : "~";
  const notes = [
    { available: "", safety: "saved for the undo of a write", expired: "expired", lost: `lost: ${backup.lostBecause}` }[
      state
    ],
    backup.unchangedUntil && `unchanged until ${timeText(backup.unchangedUntil)}`,
    backup.hold && (backup.hold.reason ? `on hold: ${backup.hold.reason}` : "on hold"),
    backup.bufferedRows && "lacks buffered rows",
  ];
  return {
    method: format ? `${method} (${format})` : method,
    rows: rows === undefined ? "?" : about + countText(rows),
    size: bytes === undefined ? "?" : about + prettyBytes(Number(bytes), { binary: true }),
    note: notes.filter(Boolean).join("; "),
  };
}
