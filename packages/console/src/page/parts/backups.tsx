import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { BackupView, ChartPoint, Some } from "../../api.ts";
import { useRead } from "../client.ts";
import { useKept } from "../kept.ts";
import { href } from "../route.ts";
import { Chart } from "./chart.tsx";
import { Card, Empty, Failure, Loaded } from "./layout.tsx";
import { number } from "./status.tsx";
import { Ago, Time } from "./time.tsx";

const BACKUPS_AT_FIRST = 8;

/** A table's backups, as a chart and as a list. */
export function Backups({ table }: { table: string }): VNode {
  const [limit, setLimit] = useKept("backups", BACKUPS_AT_FIRST);
  const backups = useRead("backups", { table, limit }, { keepsLast: true });
  const list = useRef<HTMLOListElement>(null);
  const firstNew = useRef<number | undefined>(undefined);
  // The button may go with the click, so the focus moves on to the first of the older ones.
  useEffect(() => {
    if (firstNew.current !== undefined) (list.current?.children[firstNew.current] as HTMLElement | undefined)?.focus();
    firstNew.current = undefined;
  }, [backups.data?.items.length]);
  const showOlder = (): void => {
    firstNew.current = backups.data?.items.length;
    setLimit(limit * 4);
  };
  return (
    <>
      {backups.data && backups.data.chart.length > 0 && <History table={table} points={backups.data.chart} />}
      <Card
        title="Backups"
        aside={Boolean(backups.data?.total) && <a href={href("erase", { source: table })}>Erase…</a>}
      >
        <Loaded query={backups}>
          {({ items, total, definitions }) =>
            definitions.total > 0 ? (
              <Definitions table={table} {...definitions} />
            ) : total === 0 ? (
              <Empty>The catalog has no backup of this table.</Empty>
            ) : (
              <div class="body">
                <ol class="timeline" ref={list}>
                  {items.map((backup) => (
                    <li key={backup.place + backup.id} tabIndex={-1} class={backup.isUsable ? "good" : "quiet"}>
                      <Backup table={table} backup={backup} />
                    </li>
                  ))}
                </ol>
                {total > items.length && (
                  <button type="button" onClick={showOlder}>
                    Show older ({number(total - items.length)} more)
                  </button>
                )}
              </div>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

/** A view or routine is backed up with its dataset's definitions, which are stored when they change. */
const Definitions = ({ table, items, total }: Some<string> & { table: string }): VNode => (
  <ul class="rows">
    {items.map((instant) => (
      <li key={instant}>
        <div class="line">
          <span>
            In its dataset's definitions of{" "}
            <b>
              <Time at={instant} />
            </b>
          </span>
          <a href={href("new-restore", { source: table, asOf: instant })}>Restore this</a>
        </div>
      </li>
    ))}
    {total > items.length && <li class="muted">And {number(total - items.length)} older. Restore as of their time.</li>}
  </ul>
);

function History({ table, points }: { table: string; points: ChartPoint[] }): VNode {
  const losses = useRead("losses", { table });
  const [id, setId] = useKept("picked", "");
  const found = points.findIndex((point) => point.id === id);
  const picked = found < 0 ? points.length - 1 : found;
  const backup = points[picked];
  return (
    <Card title="Rows and size" aside={<span class="muted">Pick a point</span>}>
      <div class="body">
        <Chart
          points={points}
          losses={losses.data ?? []}
          picked={picked}
          onPick={(index) => setId(points[index]?.id ?? "")}
        />
        <Failure error={losses.error} />
        <div>{backup && <Backup table={table} backup={backup} />}</div>
      </div>
    </Card>
  );
}

function Backup({ table, backup }: { table: string; backup: BackupView }): VNode {
  const { id, instant, method, rows, size, expiresAt, place, note, isUsable, isHeld } = backup;
  return (
    <>
      <div class="line">
        <span>
          <b>
            <Time at={instant} />
          </b>{" "}
          <span class="muted">
            <Ago at={instant} />
          </span>
        </span>
        <span class="actions">
          {isUsable && <a href={href("new-restore", { source: table, backup: id })}>Restore this</a>}
          {isUsable && <a href={href("diff", { source: table, backup: id })}>Compare</a>}
          {(isUsable || isHeld) && (
            <a href={href("review", { action: isHeld ? "release" : "hold", table, backup: id })}>
              {isHeld ? "Release" : "Hold"}
            </a>
          )}
        </span>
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
    </>
  );
}
