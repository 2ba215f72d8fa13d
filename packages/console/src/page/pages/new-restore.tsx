import type { ComponentChildren, VNode } from "preact";
import type { RestoreForm } from "../../api.ts";
import { useAction } from "../client.ts";
import { Failure, Heading } from "../parts/layout.tsx";
import { Plan } from "../parts/plan.tsx";
import type { Params } from "../route.ts";

const SWITCHES = [
  ["newest", "Each table's newest backup, even where that mixes runs", "--newest"],
  ["createDataset", "Create a lost dataset anew, which gives up undeleting it", "--create-dataset"],
  ["withAccess", "Give the source's access in another dataset or project too", "--with-access"],
  ["dropRowPolicies", "Bring rows back without their row access policies", "--drop-row-policies"],
] as const;

/** An empty field is an option that was not given. */
function formOf(element: HTMLFormElement): RestoreForm {
  const data = new FormData(element);
  const texts = [...data].filter(([, value]) => String(value).trim() !== "");
  const switches = SWITCHES.map(([name]) => [name, data.has(name)]);
  return { source: "", ...Object.fromEntries([...texts, ...switches]) };
}

export function NewRestore({ source, backup }: Params): VNode {
  const plan = useAction("plan");
  return (
    <>
      <Heading title="New restore" below="You see the plan before anything is changed" />
      <form
        class="card"
        // A plan must not stay beside options that it was not made from.
        onInput={() => plan.reset()}
        onSubmit={(event) => {
          event.preventDefault();
          plan.mutate(formOf(event.currentTarget));
        }}
      >
        <div class="body">
          <div class="form">
            <Field label="Table, dataset or project" name="source" hint="project.dataset.table" value={source} />
            <Field label="Restore to" flag="--to" name="to" hint="The original place" />
            {backup ? (
              <Field label="Backup" flag="--backup" name="backup" hint="The newest" value={backup} />
            ) : (
              <Field
                label="As of"
                flag="--as-of"
                name="asOf"
                hint="The newest, or 2024-05-01 14:30 (UTC), or 2 hours ago"
              />
            )}
            <Choice label="If the target exists" name="existing">
              <option value="">Refuse it</option>
              <option value="skipExisting">Skip it (--skip-existing)</option>
              <option value="overwrite">Overwrite it, after a safety snapshot (--overwrite)</option>
              <option value="append">Add the rows to it (--append)</option>
            </Choice>
          </div>
          <details>
            <summary>More options</summary>
            <div class="form">
              <Choice label="Restore from" flag="--from" name="from">
                <option value="">Whichever is closest</option>
                <option value="snapshot">A snapshot</option>
                <option value="export">An export</option>
                <option value="time-travel">Time travel</option>
              </Choice>
              <Field
                label="Only these partitions"
                flag="--partitions"
                name="partitions"
                hint="All, or ids such as 20240501,20240502"
              />
              <Field label="Run the jobs in" flag="--job-project" name="jobProject" hint="The target's project" />
              <div class="switches">
                {SWITCHES.map(([name, label, flag]) => (
                  <label key={name}>
                    <input type="checkbox" name={name} /> {label} <code class="muted">{flag}</code>
                  </label>
                ))}
              </div>
            </div>
          </details>
          <Failure error={plan.error} />
          <button type="submit" class={plan.data ? "" : "primary"} aria-disabled={plan.isPending}>
            {plan.isPending && <span class="spinner" />} Show the plan
          </button>
        </div>
      </form>
      {plan.data && <Plan key={plan.data.id} plan={plan.data} onClose={plan.reset} />}
    </>
  );
}

interface Named {
  label: string;
  /** Messages name the command line's options. */
  flag?: string;
  name: keyof RestoreForm;
}

const Caption = ({ label, flag }: Named): VNode => (
  <span>
    {label} <code class="muted">{flag}</code>
  </span>
);

function Field({ hint, value, ...named }: Named & { hint: string; value?: string }): VNode {
  const { name } = named;
  return (
    <label>
      <Caption {...named} />
      <input
        name={name}
        placeholder={hint}
        defaultValue={value}
        required={name === "source"}
        spellcheck={false}
        autocomplete="off"
      />
    </label>
  );
}

function Choice({ children, ...named }: Named & { children: ComponentChildren }): VNode {
  return (
    <label>
      <Caption {...named} />
      <select name={named.name}>{children}</select>
    </label>
  );
}
