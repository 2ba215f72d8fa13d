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

/** A command's options, and the plan that they give. */
export function PlanForm({ action, fields, params }: PlanFormProps): VNode {
  const plan = usePlan(action);
  return (
    <>
      <Form
        fields={fields}
        params={params}
        // Planning with a condition reads rows, which is billed.
        submitsUnasked={(values) => Boolean(values.plan && !values.where && !plan.id)}
        button="Show the plan"
        isDone={plan.id !== ""}
        isPending={plan.isPending}
        error={plan.error}
        onSubmit={(given) => plan.make(given as Actions[PlanAction][0])}
        // A plan must not stay beside options that it was not made from.
        onChange={plan.drop}
      />
      {plan.id && <Plan key={plan.id} id={plan.id} onClose={plan.drop} />}
    </>
  );
}

interface FormProps {
  fields: Field[];
  params: Params;
  button: string;
  isDone: boolean;
  isPending: boolean;
  error: Error | null;
  /** Asked when the page opens. */
  submitsUnasked?(values: Params): boolean;
  /** An empty field is an option that was not given. */
  onSubmit(given: object): void;
  onChange?(): void;
}

/** Has every option in sight, and keeps what is typed through a reload and Back. */
export function Form({ fields, params, button, isDone, isPending, error, ...events }: FormProps): VNode {
  const [values, setValues] = useKept("form", params);
  const submit = (): void => {
    const given = fields.flatMap(({ name, isSwitch }) =>
      values[name]?.trim() ? [[name, isSwitch || values[name]]] : [],
    );
    events.onSubmit(Object.fromEntries(given));
  };
  useEffect(() => void (events.submitsUnasked?.(values) && submit()), []);
  const control = (field: Field): VNode => (
    <Control
      key={field.name}
      field={field}
      value={values[field.name] ?? ""}
      onChange={(value) => {
        setValues({ ...values, plan: undefined, [field.name]: value });
        events.onChange?.();
      }}
    />
  );
  return (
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
        <Failure error={error} />
        <button type="submit" class={isDone ? "" : "primary"} aria-disabled={isPending}>
          {isPending && <span class="spinner" />} {button}
        </button>
      </div>
    </form>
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
