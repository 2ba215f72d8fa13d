import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Failure, Heading, Loading } from "../parts/layout.tsx";
import { Plan, type PlanAction, usePlan } from "../parts/plan.tsx";
import { href, type Params } from "../route.ts";

const ACTIONS = new Map<string | undefined, [PlanAction, string]>([
  ["accept", ["plan-accept", "Accept the losses in"]],
  ["hold", ["plan-hold", "Hold a backup of"]],
  ["release", ["plan-release", "Release a backup of"]],
  ["undo", ["plan-undo", "Undo restore"]],
  ["resume", ["plan-rest", "Resume restore"]],
  ["sync", ["plan-sync", "Sync the vault"]],
]);

/** An action that has no options to choose: its plan, and its question. */
export function Review({ action, ...subject }: Params): VNode {
  const [name, title] = ACTIONS.get(action) ?? [];
  return name && title ? <Action name={name} title={title} subject={subject} /> : <Heading title="No such page" />;
}

function Action({ name, title, subject }: { name: PlanAction; title: string; subject: Params }): VNode {
  const { id, table, scope } = subject;
  const plan = usePlan(name);
  const make = (): void => plan.make(subject as { id: string });
  useEffect(() => void (plan.id || make()), []);
  const back = id ? href("restore", { id }) : table ? href("table", { table }) : href("");
  return (
    <>
      <Heading title={`${title} ${id ?? table ?? scope ?? ""}`.trim()}>
        <a class="button" href={back}>
          To the {id ? "restore" : table ? "table" : "overview"}
        </a>
        <button type="button" aria-disabled={plan.isPending} onClick={make}>
          Make the plan again
        </button>
      </Heading>
      <Failure error={plan.error} />
      {plan.isPending && <Loading>Planning</Loading>}
      {plan.id && <Plan key={plan.id} id={plan.id} onClose={() => location.assign(back)} />}
    </>
  );
}
