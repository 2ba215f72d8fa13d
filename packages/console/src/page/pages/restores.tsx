import type { ComponentChildren, VNode } from "preact";
import type { RestoreSummary } from "../../api.ts";
import { useRead } from "../client.ts";
import { Empty, Grid, Heading, Loaded } from "../parts/layout.tsx";
import { Pager, SearchBox } from "../parts/list.tsx";
import { Badge, Legend, number } from "../parts/status.tsx";
import { Ago } from "../parts/time.tsx";
import { href, type Params } from "../route.ts";

export function Restores({ search = "", page }: Params): VNode {
  const restores = useRead(
    "restores",
    { search, page: Number(page) || 1 },
    { again: ({ items }) => items.some(({ isRunning }) => isRunning) && 3000, keepsLast: true },
  );
  return (
    <>
      <Heading title="Restores" below="Whether started here or on a command line">
        <a class="button primary" href={href("new-restore")}>
          New restore
        </a>
      </Heading>
      <SearchBox list="restores" hint="Search by table, id, date, person or reason" />
      <section class="card" aria-label="Restores">
        <Loaded query={restores}>
          {({ items, total, ...paged }) =>
            total === 0 ? (
              <Empty>{search ? "No restore matches." : "Nothing has been restored yet."}</Empty>
            ) : (
              <>
                <header>
                  <span class="muted" role="status">
                    {number(total)} {total === 1 ? "restore" : "restores"}, newest first
                  </span>
                  <Pager list="restores" {...paged} />
                </header>
                <Grid header={["Restore", "Started", "State", "Of", "Outcome"]} rows={items.map(cellsOf)} />
              </>
            )
          }
        </Loaded>
      </section>
    </>
  );
}

const cellsOf = ({
  id,
  createdAt,
  state,
  target,
  total,
  counts,
  undoes,
  reason,
}: RestoreSummary): ComponentChildren[] => [
  <a key="id" class="whole" href={href("restore", { id })}>
    {id}
  </a>,
  <Ago key="started" at={createdAt} />,
  <Badge key="state" {...state} />,
  <>
    {target ?? `${number(total)} planned`}
    {target && total > 1 && ` and ${number(total - 1)} more`}
    <p class="muted">
      {undoes && `Undoes ${undoes}. `}
      {reason}
    </p>
  </>,
  <Legend key="outcome" counts={counts} />,
];
