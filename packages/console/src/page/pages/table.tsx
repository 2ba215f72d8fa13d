import { Fragment, type VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { PolicyView } from "../../api.ts";
import { readAgain, useAction, useRead } from "../client.ts";
import { Advice } from "../parts/advice.tsx";
import { Backups } from "../parts/backups.tsx";
import { Card, Empty, Failure, Heading, Loaded, Notice } from "../parts/layout.tsx";
import { Badge } from "../parts/status.tsx";
import { Ago, Time } from "../parts/time.tsx";
import { go, href, type Params } from "../route.ts";

export function Table({ table = "" }: Params): VNode {
  const verdict = useRead("verdict", { table });
  const policy = useRead("policy", { table });
  const backUp = useAction("back-up", ({ id }) => go("run", { id }));
  return (
    <>
      <Heading title={table}>
        <a class="button" href={href("bisect", { source: table })}>
          Find when it went bad…
        </a>
        <a class="button" href={href("new-restore", { source: table })}>
          Restore…
        </a>
        {policy.data?.canBackUp !== false && (
          <button type="button" class="primary" disabled={backUp.isPending} onClick={() => backUp.mutate({ table })}>
            Back up now
          </button>
        )}
      </Heading>
      <Failure error={backUp.error} />
      <RunsUnderWay table={table} />
      <Loaded query={verdict}>
        {({ label, text, losses }) => (
          <section class="card verdict" aria-label="Status">
            <Badge {...label} />
            <p class="text">
              <Advice text={[text, ...losses].join("\n\n")} />
            </p>
          </section>
        )}
      </Loaded>
      <div class="columns">
        <div class="stack">
          <Backups table={table} />
          <Errors table={table} />
        </div>
        <div class="stack">
          <Card title="Schedule">
            <Loaded query={policy}>{(view) => <Schedule {...view} />}</Loaded>
          </Card>
          {policy.data && <Policy {...policy.data} />}
        </div>
      </div>
    </>
  );
}

/** When such a run ends, the page is read again. */
function RunsUnderWay({ table }: { table: string }): VNode {
  const runs = useRead("runs", {}, { again: (all) => (all.some(({ isFollowed }) => isFollowed) ? 1000 : 15_000) });
  const underWay = (runs.data ?? []).filter((run) =>
    run.table
      ? run.table === table && run.isFollowed
      : run.isFollowed && run.counts.some(({ key }) => key === "unfinished"),
  );
  const before = useRef(0);
  useEffect(() => {
    if (underWay.length < before.current) void readAgain();
    before.current = underWay.length;
  }, [underWay.length]);
  return (
    <>
      {underWay.map((run) => (
        <Notice key={run.id} tone="busy">
          <span>
            {run.table ? "A backup of this table is under way." : "A run is under way, which may back this table up."}
          </span>
          <a href={href("run", { id: run.id })}>Follow it</a>
        </Notice>
      ))}
    </>
  );
}

function Errors({ table }: { table: string }): VNode {
  const errors = useRead("errors", { table });
  return (
    <Card title="Errors">
      <Loaded query={errors}>
        {({ items, hasOlder }) =>
          items.length === 0 ? (
            <Empty>No error in the last 30 days.</Empty>
          ) : (
            <ul class="rows">
              {items.map(({ time, runId, text }, index) => (
                <li key={index}>
                  <div class="line">
                    <b>
                      <Time at={time} />
                    </b>
                    {runId && <a href={href("run", { id: runId })}>Run {runId}</a>}
                  </div>
                  <p class="muted text">
                    <Advice text={text} />
                  </p>
                </li>
              ))}
              {hasOlder && (
                <li class="muted">
                  <code>bqbm logs --errors --table</code> shows older ones.
                </li>
              )}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

function Schedule({ methods, schedulers, unscheduled }: PolicyView): VNode {
  return (
    <div class="body">
      {unscheduled && <Notice tone="warn">{unscheduled}</Notice>}
      {methods.map(({ title, lastLabel, lastAt, nextDueAt, nextDue, failedIn }) => (
        <div key={title}>
          <h3>{title}</h3>
          <dl>
            <dt>{lastLabel}</dt>
            <dd>{lastAt ? <Time at={lastAt} /> : "never"}</dd>
            <dt>Next due</dt>
            <dd>
              {nextDueAt ? (
                <>
                  <Time at={nextDueAt} />, <Ago at={nextDueAt} />
                </>
              ) : (
                nextDue
              )}
            </dd>
            {failedIn && <dt>Last failure</dt>}
            {failedIn && (
              <dd>
                <a href={href("run", { id: failedIn })}>Run {failedIn}</a>
              </dd>
            )}
          </dl>
        </div>
      ))}
      <div>
        <h3>schedulers</h3>
        <dl>
          {schedulers.map(([name, cron, coverage]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>
                <code>{cron}</code> {coverage}
              </dd>
            </Fragment>
          ))}
        </dl>
      </div>
    </div>
  );
}

function Policy({ origin, problems, fields, file, hasOwnFile }: PolicyView): VNode {
  return (
    <Card title="Policy">
      <div class="body">
        <p>{origin}</p>
        {problems.map(({ text, tone }) => (
          <Notice key={text} tone={tone}>
            {text}
          </Notice>
        ))}
        <dl class="fields">
          {fields.map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
        </dl>
        <p class="muted">
          {hasOwnFile ? "Its policy file is" : "To give it its own policy, upload"} <code>{file}</code>
        </p>
      </div>
    </Card>
  );
}
