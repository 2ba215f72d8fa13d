import { randomUUID } from "node:crypto";
import { notImplemented } from "../../host/errors.ts";
import type { Field } from "./schema.ts";

/** A column's default, as text that parseRow takes. Plain literals, the clock and GENERATE_UUID are known. */
export function defaultOf({ defaultValueExpression = "NULL" }: Field, now: number): string | null {
  const expression = defaultValueExpression.trim();
  const time = new Date(now).toISOString();
  const functions: Record<string, string | null> = {
    NULL: null,
    CURRENT_TIMESTAMP: time,
    CURRENT_DATETIME: time.slice(0, -1),
    CURRENT_DATE: time.slice(0, 10),
    CURRENT_TIME: time.slice(11, -1),
    GENERATE_UUID: randomUUID(),
  };
  const literal =
    /^(?:\w+ *)?(["'])([^"'\\]*)\1$/.exec(expression)?.[2] ?? /^(-?[\d.]+|true|false)$/i.exec(expression)?.[0];
  const value = literal ?? functions[expression.toUpperCase().replace(/\(\)$/, "")];
  if (value === undefined) throw notImplemented(`the default value ${expression}`);
  return value;
}
