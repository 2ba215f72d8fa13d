import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Actions, Done, PlanText, PlanView } from "../../api.ts";
import { readAgain, useAction, useRead } from "../client.ts";
import { useKept } from "../kept.ts";
import { firstNotes, toneOf } from "../notes.ts";
import { go, href } from "../route.ts";
import { Advice, Printed } from "./advice.tsx";
import { Card, Failure, Grid, Loaded } from "./layout.tsx";
import { Badge, number } from "./status.tsx";

const AT_FIRST = 50;
const IN_A_STEP = 1000;

export type PlanAction = keyof Actions & `plan${string}`;

interface Planning {
  /** Empty while there is no plan. */
  id: string;
  isPending: boolean;
  error: Error | null;
  make(options: Actions[PlanAction][0]): void;
  drop(): void;
}

/** The plan of this page. A reload or Back finds the same one, and so also what has become of it. */
export function usePlan(action: PlanAction): Planning {
  const [id, setId] = useKept("plan", "");
  const { mutate, reset, isPending, error } = useAction(action);
  return {
    id,
    isPending,
    error,
    make(options): void {
      if (isPending) return;
      setId("");
      mutate(options, { onSuccess: (plan) => setId(plan.id) });
    },
    drop(): void {
      reset();
      setId("");
    },
  };
}

/** An indented line belongs to a listing, such as how a view's query changes. */
const Note = ({ text }: { text: string }): VNode =>
  text.startsWith("  ") ? (
    <pre class={`listed ${{ "+": "good", "-": "bad" }[text.charAt(2)] ?? ""}`}>{text.slice(2)}</pre>
  ) : (
    <p class={toneOf(text) ? `notice ${toneOf(text)}` : "text"}>
      <span>
        <Advice text={text} />
      </span>
    </p>
  );

export function PlanLines({ header, rows, notes }: PlanText): VNode {
  const [shown, setShown] = useState(AT_FIRST);
  const told = firstNotes(notes, shown);
  const hidden = Math.max(rows.length - shown, 0) + notes.length - told.length;
  const cellsOf = ([action, ...cells]: string[]): (VNode | string)[] => [
    <span key="action" class={`badge ${toneOf(action) ?? "good"}`}>
      {action}
    </span>,
    ...cells,
  ];
  return (
    <div class="plan">
      {rows.length > 0 && <Grid header={header} rows={rows.slice(0, shown).map(cellsOf)} />}
      <div class="body">
        {told.map((note, index) => (
          <Note key={index} text={note} />
        ))}
        {(hidden > 0 || shown > AT_FIRST) && (
          <button type="button" aria-disabled={hidden === 0} onClick={() => setShown(shown + IN_A_STEP)}>
            {hidden > 0 ? `Show more (${number(hidden)} lines left)` : "All lines are shown"}
          </button>
        )}
      </div>
    </div>
  );
}

/** A plan and its question, and then what came of it. As on the command line, the answer nearest to hand is no. */
export function Plan({ id, onClose }: { id: string; onClose: () => void }): VNode {
  const plan = useRead("plan", { id }, { again: ({ isWorking }) => isWorking && 500 });
  const [answer, setAnswer] = useKept<{ reason?: string } | false>(`answer ${id}`, false);
  const confirm = useAction("confirm");
  const send = (given: { reason?: string }): void => {
    setAnswer(given);
    confirm.mutate({ plan: id, ...given }, { onSettled: () => readAgain().then(() => setAnswer(false)) });
  };
  // A reload just after Yes says it again. The server carries a plan out only once.
  useEffect(() => void (answer && send(answer)), []);
  const done = plan.data?.done ?? confirm.data;
  const isWorking = !done && (plan.data?.isWorking === true || answer !== false);
  const error = confirm.error ?? (plan.data?.error ? new Error(plan.data.error) : null);
  // Whoever has waited for it is taken to what it started. Whoever comes Back is not.
  const hasWaited = useRef(false);
  hasWaited.current ||= isWorking;
  useEffect(() => {
    if (!done || !hasWaited.current) return;
    setAnswer(false);
    if (done.restore) go("restore", { id: done.restore });
    if (done.run) go("run", { id: done.run });
  }, [done === undefined]);
  const start = useRef<HTMLDivElement>(null);
  useEffect(() => start.current?.focus(), [plan.isPending, done === undefined]);
  const news = done ? "Confirmed" : isWorking ? "Under way" : error ? "Failed" : "Nothing has been changed yet";
  return (
    <div tabIndex={-1} ref={start} class="stack">
      {done && <Result {...done} />}
      <Loaded query={plan}>
        {(view) => (
          <Card title="Plan" aside={<span class="muted">{news}</span>}>
            <PlanLines {...view} />
            {!done && !isWorking && <Failure error={error} />}
            {!done && <Question view={view} isWorking={isWorking} onYes={send} onNo={onClose} />}
          </Card>
        )}
      </Loaded>
    </div>
  );
}

interface QuestionProps {
  view: PlanView;
  isWorking: boolean;
  onYes(answer: { reason?: string }): void;
  onNo(): void;
}

function Question({ view, isWorking, onYes, onNo }: QuestionProps): VNode {
  const { totals, question, verb, changesExisting, takesReason } = view;
  const [reason, setReason] = useKept("reason", "");
  return (
    <footer>
      <p>
        {totals} <b>{question}</b>
      </p>
      <form
        class="actions"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isWorking) onYes({ reason });
        }}
      >
        {question && takesReason && (
          <input
            aria-label="Reason"
            placeholder="Reason, for the record"
            value={reason}
            onInput={({ currentTarget }) => setReason(currentTarget.value)}
          />
        )}
        <button type="button" disabled={isWorking} onClick={onNo}>
          {question ? "No, change nothing" : "Close"}
        </button>
        {question && (
          <button type="submit" class={changesExisting ? "danger" : "primary"} aria-disabled={isWorking}>
            {isWorking && <span class="spinner" />} Yes, {verb}
          </button>
        )}
      </form>
    </footer>
  );
}

const Result = ({ restore, run, lines = [], hasFailures }: Done): VNode => (
  <Card title="Result" aside={hasFailures && <Badge text="had failures" tone="bad" />}>
    <div class="body" role="status">
      {restore ? (
        <p>
          This plan was started as <a href={href("restore", { id: restore })}>restore {restore}</a>.
        </p>
      ) : run ? (
        <p>
          This plan was started as <a href={href("run", { id: run })}>a run</a>.
        </p>
      ) : (
        <Printed lines={lines} />
      )}
    </div>
  </Card>
);
