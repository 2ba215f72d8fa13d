// The engine has no user-defined functions, so a call is written out as the function's body.
import { notImplemented } from "../../host/errors.ts";
import type { DataType, RoutineDefinition } from "../routines.ts";

const BUILT_IN = /^(AEAD|AI|HLL_COUNT|KEYS|KLL_QUANTILES|ML|NET|OBJ|SAFE)\.\w+$/i;

/** The name of the user's routine that a call names, if it names one. */
export function calledRoutine(names: string[]): string | undefined {
  const name = names.join(".").replace(/^SAFE\.(?=.*\.)/i, "");
  return name.includes(".") && !BUILT_IN.test(name) ? name : undefined;
}

function typeText({ typeKind, arrayElementType, structType }: DataType): string {
  if (arrayElementType) return `ARRAY<${typeText(arrayElementType)}>`;
  if (!structType) return typeKind;
  return `STRUCT<${structType.fields.map(({ name, type }) => `${name ? `\`${name}\` ` : ""}${typeText(type)}`)}>`;
}

/** What goes before and after a call's own "(arguments)", which become one struct so that no name is captured. */
export function aroundArguments(routine: RoutineDefinition, body: string): [before: string, after: string] {
  const fields = (routine.arguments ?? []).map(({ name, dataType }) => {
    if (!dataType) throw notImplemented("calls to a function that takes ANY TYPE");
    return { name, type: dataType };
  });
  const struct = typeText({ typeKind: "STRUCT", structType: { fields } });
  if (routine.routineType === "TABLE_VALUED_FUNCTION") {
    return [`(SELECT _row.* FROM UNNEST([${struct}`, `]), UNNEST(ARRAY(SELECT AS STRUCT * FROM (${body}))) AS _row)`];
  }
  const variables = fields.map(({ name }) => `\`${name}\` AS _arguments.\`${name}\`, `).join("");
  const result = routine.returnType ? `CAST(${body} AS ${typeText(routine.returnType)})` : body;
  return [`WITH(_arguments AS ${struct}`, `, ${variables}${result})`];
}

/** A query that calls the function with NULLs. */
export function trialCall(routine: RoutineDefinition, body: string): string {
  const [before, after] = aroundArguments(routine, body);
  const call = `${before}(${(routine.arguments ?? []).map(() => "NULL")})${after}`;
  return routine.routineType === "TABLE_VALUED_FUNCTION" ? `SELECT * FROM ${call}` : `SELECT ${call}`;
}
