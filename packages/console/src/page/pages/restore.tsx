import type { VNode } from "preact";
import type { RestoreView } from "../../api.ts";
import { useRead } from "../client.ts";
import { Card, Heading, Loaded, Notice } from "../parts/layout.tsx";
import { PlanLines } from "../parts/plan.tsx";
import { Badge, Bar, Findings, number } from "../parts/status.tsx";
import { Time } from "../parts/time.tsx";
import { href, type Params } from "../route.ts";

// Each reading lists the restore's outcomes, so a large one is read more rarely.
const again = ({ isRunning, isUnfinished, total }: RestoreView): number | false =>
  isRunning ? 500 + total : isUnfinished && 5000 + total;

export function Restore({ id = "" }: Params): VNode {
  const restore = useRead("restore", { id }, { again });
  const below = restore.data && (
    <>
      Started <Time at={restore.data.createdAt} />. {restore.data.origin}
    </>
  );
  return (
    <>
      <Heading title={`Restore ${id}`} below={below}>
        {restore.data?.canUndo && (
          <a class="button" href={href("review", { action: "undo", id })}>
            Undo…
          </a>
        )}
      </Heading>
      <Loaded query={restore}>{(view) => <Report {...view} />}</Loaded>
    </>
  );
}

function Report(view: RestoreView): VNode {
  const { id, state, text, counts, total, isRunning, isUnfinished, canResume, undoneBy, error, outcomes } = view;
  const plan = useRead("restore-plan", { id });
  return (
    <>
      <Card title="Progress" aside={<Badge {...state} />}>
        <div class="body">
          <p role="status">{text}</p>
          <Bar counts={counts} total={total} />
          {isRunning && <p class="muted">You can close this page. The restore goes on while the console runs.</p>}
          {error && <Notice tone="bad">{error}</Notice>}
          {undoneBy && (
            <p>
              Its undo is <a href={href("restore", { id: undoneBy })}>restore {undoneBy}</a>.
            </p>
          )}
          {canResume && (
            <Notice tone="warn">
              <span>
                {isUnfinished
                  ? "It was interrupted, or runs somewhere else. Resuming is safe either way."
                  : "What failed can be tried again."}
              </span>
              <a class="button" href={href("review", { action: "resume", id })}>
                Resume…
              </a>
            </Notice>
          )}
        </div>
      </Card>
      {outcomes.total > 0 && (
        <Card title="Outcome">
          <Findings some={outcomes} more={<code>bqbm restore status {id}</code>} />
        </Card>
      )}
      <Card title="The plan that was confirmed">
        <Loaded query={plan}>
          {(confirmed) => (
            <>
              <PlanLines {...confirmed} />
              <footer>
                {confirmed.totals}
                {confirmed.lines > confirmed.rows.length && ` The first ${number(confirmed.rows.length)} are listed.`}
              </footer>
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
