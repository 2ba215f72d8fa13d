// What BigQuery checks before it stores a view or a routine.
import { type Definition, fieldsOf } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import type { JobContext } from "../jobs/kind.ts";
import type { RoutineDefinition } from "../routines.ts";
import { findField } from "../values/schema.ts";
import { Binder } from "./binder.ts";
import { trialCall } from "./functions.ts";
import { Syntax } from "./syntax.ts";

const MAX_VIEW_CHARACTERS = 256 * 1024;

/** @returns The definition, with the schema that its query gives. Columns keep the descriptions that they were given. */
export async function checkView(context: JobContext, definition: Definition): Promise<Definition> {
  const { view, materializedView } = definition;
  const query = (view ?? materializedView)?.query;
  if (!view && !materializedView) return definition;
  if (typeof query !== "string" || query.length > MAX_VIEW_CHARACTERS) {
    throw bigQueryError("invalid", `A view needs a query of at most ${MAX_VIEW_CHARACTERS} characters.`);
  }
  if (view && view.useLegacySql !== false) {
    if (query.includes("`")) throw bigQueryError("invalid", "Invalid legacy SQL: a name is quoted with backticks.");
    return definition;
  }
  const session = await context.sql.session();
  const binder = new Binder(context, session, [], "definition");
  const sql = await binder.bind(await Syntax.parse(session, query), { projectId: context.projectId });
  const fields = (await binder.evaluation.analyze(sql)).map((field) => {
    const description = findField(fieldsOf(definition), field.name)?.description;
    return description ? { ...field, description } : field;
  });
  return { ...definition, schema: { fields } };
}

/** The engine reads no scripts, so a procedure's body is taken as it is. */
export async function checkRoutine(context: JobContext, routine: RoutineDefinition): Promise<void> {
  const isFunction = ["SCALAR_FUNCTION", "TABLE_VALUED_FUNCTION"].includes(routine.routineType);
  if (!isFunction || routine.language !== "SQL") return;
  const session = await context.sql.session();
  const binder = new Binder(context, session, [], "definition");
  const body = await binder.bindRoutine(routine, { projectId: context.projectId }, 0);
  // A function that takes ANY TYPE is checked only when it is called.
  if (routine.arguments?.some(({ dataType }) => !dataType)) return;
  await binder.evaluation.analyze(trialCall(routine, body));
}
