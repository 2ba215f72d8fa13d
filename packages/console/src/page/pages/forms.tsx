// The pages that are a command's options, and the plan that they give.
import type { FunctionComponent } from "preact";
import { BISECT_FIELDS, DIFF_FIELDS, ERASE_FIELDS, type Field, RESTORE_FIELDS, RUN_FIELDS } from "../fields.ts";
import { PlanForm } from "../parts/form.tsx";
import { Heading } from "../parts/layout.tsx";
import type { PlanAction } from "../parts/plan.tsx";
import type { Params } from "../route.ts";

const PLAN_FIRST = "You see the plan before anything is changed";
const COST_FIRST = "You see what it costs before any row is read";

const formPage =
  (title: string, below: string, action: PlanAction, fields: Field[]): FunctionComponent<Params> =>
  (params) => (
    <>
      <Heading title={title} below={below} />
      <PlanForm action={action} fields={fields} params={params} />
    </>
  );

export const NewRestore = formPage("New restore", PLAN_FIRST, "plan", RESTORE_FIELDS);
export const NewRun = formPage("New run", PLAN_FIRST, "plan-run", RUN_FIELDS);
export const Diff = formPage("Compare with a backup", COST_FIRST, "plan-diff", DIFF_FIELDS);
export const Bisect = formPage("Find when a table went bad", COST_FIRST, "plan-bisect", BISECT_FIELDS);
export const Erase = formPage("Erase backups", PLAN_FIRST, "plan-erase", ERASE_FIELDS);
