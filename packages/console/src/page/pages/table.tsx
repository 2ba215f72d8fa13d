import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import type { BackupView, PolicyView } from "../../api.ts";
import { useAction, useRead } from "../client.ts";
import { Card, Empty, Failure, Heading, Loaded, Notice } from "../parts/layout.tsx";
import { Badge, number } from "../parts/status.tsx";
import { Ago, Time } from "../parts/time.tsx";
import { go, href, type Params } from "../route.ts";

const BACKUPS_AT_FIRST = 8;

export function Table({ table = "" }: Params): VNode {
  const verdict = useRead("verdict", { table });
  const policy = useRead("policy", { table });
  const backUp = useAction("back-up", ({ id }) => go("run", { id }));
  return (
    <>
      <Heading title={table}>
        <a class="button" href={href("new-restore", { source: table })}>
          Restore…
        </a>
        <button
          type="button"
          class="primary"
          disabled={backUp.isPending || policy.data?.canBackUp === false}
          onClick={() => backUp.mutate({ table })}
        >
          Back up now
        </button>
      </Heading>
      <Failure error={backUp.error} />
      <Loaded query={verdict}>
        {({ label, text }) => (
          <section class="card verdict" aria-label="Status">
            <Badge {...label} />
            <p class="text">{text}</p>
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

function Backups({ table }: { table: string }): VNode {
  const [limit, setLimit] = useState(BACKUPS_AT_FIRST);
  const backups = useRead("backups", { table, limit }, { keepsLast: true });
  return (
    <Card title="Backups" aside={<span class="muted">Newest first</span>}>
      <Loaded query={backups}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty>The catalog has no backup of this table.</Empty>
          ) : (
            <div class="body">
              <ol class="timeline">
                {items.map((backup) => (
                  <Backup key={backup.place + backup.id} table={table} backup={backup} />
                ))}
              </ol>
              {total > items.length && (
                <button type="button" onClick={() => setLimit(limit * 4)}>
                  Show older ({number(total - items.length)} more)
                </button>
              )}
            </div>
          )
        }
      </Loaded>
    </Card>
  );
}

function Backup({ table, backup }: { table: string; backup: BackupView }): VNode {
  const { id, instant, method, rows, size, expiresAt, place, note, isUsable } = backup;
  return (
    <li class={isUsable ? "good" : "quiet"}>
      <div class="line">
        <span>
          <b>
            <Time at={instant} />
          </b>{" "}
          <span class="muted">
            <Ago at={instant} />
          </span>
        </span>
        {isUsable && (
          <a class="aside" href={href("new-restore", { source: table, backup: id })}>
            Restore this
          </a>
        )}
      </div>
      <p>
        {method} · {rows} rows · {size}
        {isUsable && expiresAt && (
          <>
            {" · "}expires <Ago at={expiresAt} />
          </>
        )}
        {note && <b> · {note}</b>}
      </p>
      <code class="muted">{place}</code>
    </li>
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
                  <p class="muted text">{text}</p>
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
      {methods.map(({ title, lastLabel, lastAt, nextDueAt, failedIn }) => (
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
                "now"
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
