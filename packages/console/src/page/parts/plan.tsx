import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PlanView } from "../../api.ts";
import { readAgain, useAction } from "../client.ts";
import { go } from "../route.ts";
import { Card, Failure, Grid } from "./layout.tsx";
import { number } from "./status.tsx";

const AT_FIRST = 50;
const IN_A_STEP = 1000;

const toneOf = (text = ""): string =>
  /^refuse/.test(text) ? "bad" : /^(warning|overwrite|append)/.test(text) ? "warn" : "";

/** A plan and its question. As on the command line, the answer that is nearest to hand is no. */
export function Plan({ plan, onClose }: { plan: PlanView; onClose: () => void }): VNode {
  const { header, rows, notes, totals, question, changesExisting } = plan;
  const [shown, setShown] = useState(AT_FIRST);
  const start = useRef<HTMLDivElement>(null);
  useEffect(() => start.current?.focus(), []);
  const confirm = useAction("confirm", async ({ id }) => {
    await readAgain();
    onClose();
    go("restore", { id });
  });
  const hidden = Math.max(rows.length - shown, 0) + Math.max(notes.length - shown, 0);
  return (
    <div tabIndex={-1} ref={start}>
      <Card title="Plan" aside={<span class="muted">Nothing has been changed yet</span>}>
        {rows.length > 0 && (
          <Grid header={header}>
            {rows.slice(0, shown).map(([action, ...cells], row) => (
              <tr key={row}>
                <td>
                  <span class={`badge ${toneOf(action) || "good"}`}>{action}</span>
                </td>
                {cells.map((cell, column) => (
                  <td key={column} class={column < 2 ? "name" : "whole"}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </Grid>
        )}
        <div class="body">
          {notes.slice(0, shown).map((note, index) => (
            <p key={index} class={toneOf(note) ? `notice ${toneOf(note)}` : "text"}>
              {note}
            </p>
          ))}
          {hidden > 0 && (
            <button type="button" onClick={() => setShown(shown + IN_A_STEP)}>
              Show more ({number(hidden)} lines left)
            </button>
          )}
          <Failure error={confirm.error} />
        </div>
        <footer>
          <p>
            {totals} <b>{question}</b>
          </p>
          <div class="actions">
            <button type="button" disabled={confirm.isPending} onClick={onClose}>
              {question ? "No, change nothing" : "Close"}
            </button>
            {question && (
              <button
                type="button"
                class={changesExisting ? "danger" : "primary"}
                aria-disabled={confirm.isPending}
                onClick={() => confirm.mutate({ plan: plan.id })}
              >
                {confirm.isPending && <span class="spinner" />} Yes, restore
              </button>
            )}
          </div>
        </footer>
      </Card>
    </div>
  );
}
