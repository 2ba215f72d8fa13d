import { useMutation } from "@tanstack/preact-query";
import type { VNode } from "preact";
import type { RestoreView } from "../../api.ts";
import { useAction, useRead } from "../client.ts";
import { Card, Failure, Heading, Loaded, Notice } from "../parts/layout.tsx";
import { Plan } from "../parts/plan.tsx";
import { Badge, Bar, Findings } from "../parts/status.tsx";
import { Time } from "../parts/time.tsx";
import type { Params } from "../route.ts";

// Each reading lists the restore's outcomes, so a large one is read more rarely.
const again = ({ isRunning, isUnfinished, total }: RestoreView): number | false =>
  isRunning ? 500 + total : isUnfinished && 5000 + total;

export function Restore({ id = "" }: Params): VNode {
  const restore = useRead("restore", { id }, { again });
  const below = restore.data && (
    <>
      Started <Time at={restore.data.createdAt} />
    </>
  );
  return (
    <>
      <Heading title={`Restore ${id}`} below={below} />
      <Loaded query={restore}>{(view) => <Report {...view} />}</Loaded>
    </>
  );
}

function Report(view: RestoreView): VNode {
  const { id, state, text, counts, total, isRunning, isUnfinished, canResume, error, outcomes } = view;
  const rest = useAction("plan-rest");
  return (
    <>
      <Card title="Progress" aside={<Badge {...state} />}>
        <div class="body">
          <p role="status">{text}</p>
          <Bar counts={counts} total={total} />
          {isRunning && <p class="muted">You can close this page. The restore goes on while the console runs.</p>}
          {error && <Notice tone="bad">{error}</Notice>}
          {canResume && !rest.data && (
            <Notice tone="warn">
              <span>
                {isUnfinished
                  ? "It was interrupted, or runs somewhere else. Resuming is safe either way."
                  : "The failed tables can be tried again."}
              </span>
              <button type="button" disabled={rest.isPending} onClick={() => rest.mutate({ id })}>
                Resume…
              </button>
            </Notice>
          )}
          <Failure error={rest.error} />
        </div>
      </Card>
      {rest.data && <Plan plan={rest.data} onClose={rest.reset} />}
      {outcomes.total > 0 && (
        <Card title="Tables">
          <Findings
            some={outcomes}
            more={<code>bqbm restore status {id}</code>}
            extra={({ undo }) => undo && <Undo command={undo} />}
          />
        </Card>
      )}
    </>
  );
}

function Undo({ command }: { command: string }): VNode {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(command) });
  return (
    <div class="command">
      <span>
        To undo: <code>{command}</code>
      </span>
      <button type="button" onClick={() => copy.mutate()}>
        {copy.isSuccess ? "Copied" : copy.isError ? "Not allowed to copy" : "Copy"}
      </button>
    </div>
  );
}
