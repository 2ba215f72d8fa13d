import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { RunView } from "../../api.ts";
import { readAgain, useAction, useRead } from "../client.ts";
import { Advice, Printed } from "../parts/advice.tsx";
import { Card, Failure, Heading, Loaded, Notice } from "../parts/layout.tsx";
import { Badge, Bar, Findings, Legend } from "../parts/status.tsx";
import { Time } from "../parts/time.tsx";
import { href, type Params } from "../route.ts";

const SMALL_RUN = 20;

export function Run({ id = "" }: Params): VNode {
  const run = useRead("run", { id }, { again: ({ isFollowed }) => isFollowed && 400 });
  const named = run.data?.isNamed ? run.data.id : undefined;
  // The run's own id outlives this console, so a bookmark should hold that.
  useEffect(() => {
    if (named) history.replaceState(history.state, "", href("run", { id: named }));
  }, [named]);
  const below = run.data && (
    <>
      {run.data.kind}, started <Time at={run.data.startedAt} />
    </>
  );
  return (
    <>
      <Heading title={named ? `Run ${named}` : "Run"} below={below} />
      <Loaded query={run}>{(view) => <Report {...view} />}</Loaded>
    </>
  );
}

function Report(view: RunView): VNode {
  const { id, isNamed, isCutShort, state, text, counts, findings, warnings, upkeep, table, tables } = view;
  const follow = useAction("follow", readAgain);
  return (
    <>
      <Card title="Progress" aside={<Badge {...state} />}>
        <div class="body">
          <p class="text" role="status">
            {text}
          </p>
          {table ? (
            <Tables names={[table]} />
          ) : (
            isNamed && tables > 0 && tables <= SMALL_RUN && <LoggedTables key={state.text} id={id} />
          )}
          <Bar counts={counts} />
          <Legend counts={counts} />
          {isCutShort && isNamed && (
            <Notice tone="warn">
              <span>This run is no longer followed. It may have gone on since.</span>
              <button type="button" onClick={() => follow.mutate({ id })}>
                Follow again
              </button>
            </Notice>
          )}
          <Failure error={follow.error} />
          {warnings.map((warning) => (
            <Notice key={warning} tone="warn">
              <span>
                <Advice text={warning} />
              </span>
            </Notice>
          ))}
        </div>
      </Card>
      {findings.total > 0 && (
        <Card title="Needs attention">
          <Findings some={findings} more={<code>bqbm run --follow {id}</code>} />
        </Card>
      )}
      {upkeep.length > 0 && (
        <Card title="Upkeep">
          <div class="body">
            <Printed lines={upkeep} />
          </div>
        </Card>
      )}
    </>
  );
}

function LoggedTables({ id }: { id: string }): VNode {
  return <Tables names={useRead("run-tables", { id }).data ?? []} />;
}

const Tables = ({ names }: { names: string[] }): VNode => (
  <ul aria-label="Tables">
    {names.map((table) => (
      <li key={table}>
        <a href={href("table", { table })}>{table}</a>
      </li>
    ))}
  </ul>
);
