import type { VNode } from "preact";
import { RESTORE_FIELDS } from "../fields.ts";
import { PlanForm } from "../parts/form.tsx";
import { Heading } from "../parts/layout.tsx";
import type { Params } from "../route.ts";

export const NewRestore = (params: Params): VNode => (
  <>
    <Heading title="New restore" below="You see the plan before anything is changed" />
    <PlanForm action="plan" fields={RESTORE_FIELDS} params={params} />
  </>
);
