import type { VNode } from "preact";
import { BISECT_FIELDS, DIFF_FIELDS } from "../fields.ts";
import { PlanForm } from "../parts/form.tsx";
import { Heading } from "../parts/layout.tsx";
import type { Params } from "../route.ts";

export const Diff = (params: Params): VNode => (
  <>
    <Heading title="Compare with a backup" below="You see what it costs before any row is read" />
    <PlanForm action="plan-diff" fields={DIFF_FIELDS} params={params} />
  </>
);

export const Bisect = (params: Params): VNode => (
  <>
    <Heading title="Find when a table went bad" below="You see what it costs before any row is read" />
    <PlanForm action="plan-bisect" fields={BISECT_FIELDS} params={params} />
  </>
);
