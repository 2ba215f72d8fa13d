import type { VNode } from "preact";
import type { Protection, RunSummary } from "../../api.ts";
import { useRead } from "../client.ts";
import { useKept } from "../kept.ts";
import { Card, Empty, Heading, Loaded } from "../parts/layout.tsx";
import { Badge, Bar, Findings, Legend, number, Refresh, StatusNews, whileTaken } from "../parts/status.tsx";
import { Ago } from "../parts/time.tsx";
import { href } from "../route.ts";

const LOSSES_AT_FIRST = 5;

export function Overview(): VNode {
  const overview = useRead("overview", {}, { again: whileTaken });
  const runs = useRead("runs", {}, { again: (all) => (all.some(({ isFollowed }) => isFollowed) ? 500 : 5000) });
  const attention = overview.data?.protection?.attention;
  return (
    <>
      <Heading title="Overview">{overview.data && <Refresh {...overview.data} />}</Heading>
      <Loaded query={overview}>
        {({ protection, ...freshness }) => (
          <>
            <StatusNews {...freshness} />
            {protection && protection.losses.total > 0 && <Losses {...protection.losses} />}
            {protection && <Share {...protection} />}
            {protection?.vault && <Vault {...protection.vault} />}
          </>
        )}
      </Loaded>
      <div class="columns">
        {attention && (
          <Card title="Needs attention" aside={attention.total > 0 && <span class="muted">Worst first</span>}>
            {attention.total === 0 && (
              <Empty>Nothing {overview.data?.protection?.ok ? "" : "else "}needs attention.</Empty>
            )}
            <Findings some={attention} more={<a href={href("tables")}>See all tables</a>} />
          </Card>
        )}
        <Card title="Recent runs" aside={<a href={href("new-run", { plan: "now" })}>Run now…</a>}>
          <Loaded query={runs}>
            {(all) =>
              all.length === 0 ? (
                <Empty>No run in the last 30 days.</Empty>
              ) : (
                <ul class="rows">
                  {all.map((run) => (
                    <RunRow key={run.id} {...run} />
                  ))}
                </ul>
              )
            }
          </Loaded>
        </Card>
      </div>
    </>
  );
}

function Losses({ items, total }: Protection["losses"]): VNode {
  const [isWhole, setWhole] = useKept("losses", false);
  const toggle = items.length > LOSSES_AT_FIRST && (
    <button type="button" onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show fewer" : `Show ${number(items.length - LOSSES_AT_FIRST)} more`}
    </button>
  );
  return (
    <div class="losses">
      <Card title="Open losses" aside={toggle || <span class="muted">Oldest first</span>}>
        <Findings
          some={{ items: isWhole ? items : items.slice(0, LOSSES_AT_FIRST), total }}
          more={isWhole && <code>bqbm status --all</code>}
        />
      </Card>
    </div>
  );
}

function Share({
  ok,
  protected: safe,
  total,
  views,
  unlisted,
  counts,
  findings,
  uncounted,
  oldest,
}: Protection): VNode {
  // Rounded down: 100% must mean every table.
  const percent = Math.floor((safe * 1000) / total) / 10;
  return (
    <section class="card share" aria-label="Protection">
      <div>
        <p class="figure">{total > 0 ? `${percent}%` : "–"}</p>
        <p class="muted">
          {number(safe)} of {number(total)} {unlisted > 0 && "listed "}
          {views > 0 ? "tables and views" : total === 1 ? "table" : "tables"} protected
        </p>
      </div>
      <div class="body">
        <div class="line">
          <b class={ok ? "" : "worry"}>{findings.join(" ")}</b>
          {oldest && (
            <span class="muted">
              Oldest recovery point:{" "}
              <a href={href("table", { table: oldest.table })}>
                <Ago at={oldest.instant} />
              </a>
            </span>
          )}
        </div>
        <Bar counts={counts.filter(({ tone }) => tone !== "quiet")} />
        <Legend counts={counts} linkOf={(status) => href("tables", { status })} />
        {uncounted && <p class="muted text">{uncounted}</p>}
      </div>
    </section>
  );
}

const Vault = ({ label, text }: NonNullable<Protection["vault"]>): VNode => (
  <section class="card verdict" aria-label="Vault">
    <Badge {...label} />
    <p class="text">{text}</p>
    <a class="button" href={href("review", { action: "sync" })}>
      Sync now…
    </a>
  </section>
);

function RunRow({ id, kind, startedAt, state, counts, text, isFollowed, table }: RunSummary): VNode {
  return (
    <li>
      <div class="line">
        <span>
          <a href={href("run", { id })}>{kind}</a>{" "}
          <span class="muted">
            <Ago at={startedAt} />
          </span>
        </span>
        <Badge {...state} />
      </div>
      {isFollowed && <Bar counts={counts} />}
      <p class="muted text">
        {table ?? text}
        {counts.length > 0 && `: ${counts.map((each) => `${number(each.count)} ${each.text}`).join(", ")}`}
      </p>
    </li>
  );
}
