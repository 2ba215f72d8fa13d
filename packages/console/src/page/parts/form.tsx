import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Actions } from "../../api.ts";
import type { Field } from "../fields.ts";
import { useKept } from "../kept.ts";
import type { Params } from "../route.ts";
import { Failure } from "./layout.tsx";
import { Plan, type PlanAction, usePlan } from "./plan.tsx";

interface PlanFormProps {
  action: PlanAction;
  fields: Field[];
  /** From the address. With `plan`, the plan is made unasked. */
  params: Params;
}

/** A command's options, all in sight, and the plan that they give. */
export function PlanForm({ action, fields, params }: PlanFormProps): VNode {
  const [values, setValues] = useKept("form", params);
  const plan = usePlan(action);
  const submit = (): void => {
    // An empty field is an option that was not given.
    const given = fields.flatMap(({ name, isSwitch }) =>
      values[name]?.trim() ? [[name, isSwitch || values[name]]] : [],
    );
    plan.make(Object.fromEntries(given) as Actions[PlanAction][0]);
  };
  useEffect(() => {
    // Planning with a condition reads rows, which is billed.
    if (values.plan && !values.where && !plan.id) submit();
  }, []);
  const control = (field: Field): VNode => (
    <Control
      key={field.name}
      field={field}
      value={values[field.name] ?? ""}
      onChange={(value) => {
        setValues({ ...values, plan: undefined, [field.name]: value });
        // A plan must not stay beside options that it was not made from.
        plan.drop();
      }}
    />
  );
  return (
    <>
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <div class="body">
          <div class="form">{fields.filter(({ isSwitch }) => !isSwitch).map(control)}</div>
          <div class="switches">{fields.filter(({ isSwitch }) => isSwitch).map(control)}</div>
          <Failure error={plan.error} />
          <button type="submit" class={plan.id ? "" : "primary"} aria-disabled={plan.isPending}>
            {plan.isPending && <span class="spinner" />} Show the plan
          </button>
        </div>
      </form>
      {plan.id && <Plan key={plan.id} id={plan.id} onClose={plan.drop} />}
    </>
  );
}

interface ControlProps {
  field: Field;
  value: string;
  onChange(value: string): void;
}

function Control({ field, value, onChange }: ControlProps): VNode {
  const { name, label, flag, hint, choices, isSwitch, isRequired } = field;
  const caption = (
    <span>
      {label} <code class="muted">{flag}</code>
    </span>
  );
  if (isSwitch) {
    return (
      <label>
        <input type="checkbox" checked={value !== ""} onChange={() => onChange(value ? "" : "on")} /> {caption}
      </label>
    );
  }
  if (choices) {
    return (
      <label>
        {caption}
        <select name={name} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
          {choices.map(([choice, text]) => (
            <option key={choice} value={choice}>
              {text}
            </option>
          ))}
        </select>
      </label>
    );
  }
  return (
    <label>
      {caption}
      <input
        name={name}
        placeholder={hint}
        value={value}
        required={isRequired}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </label>
  );
}
