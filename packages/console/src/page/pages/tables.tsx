import type { VNode } from "preact";
import type { TablePage } from "../../api.ts";
import { useRead } from "../client.ts";
import { Advice } from "../parts/advice.tsx";
import { Empty, Grid, Heading, Loaded, Notice } from "../parts/layout.tsx";
import { Pager, SearchBox } from "../parts/list.tsx";
import { Badge, Name, number, Refresh, StatusNews, whileTaken } from "../parts/status.tsx";
import { Ago } from "../parts/time.tsx";
import { href, type Params } from "../route.ts";

export function Tables({ search = "", status = "", page = "1" }: Params): VNode {
  const query = { search, status, page: Number(page) || 1 };
  const tables = useRead("tables", query, { again: whileTaken, keepsLast: true });
  const counts = tables.data?.list?.counts ?? [];
  const all = { key: "", text: "all", count: tables.data?.list?.matches ?? 0 };
  return (
    <>
      <Heading title="Tables">{tables.data && <Refresh {...tables.data} />}</Heading>
      <div class="filters">
        <SearchBox list="tables" hint="Search by project, dataset or table" />
        <nav aria-label="Status">
          {(tables.data?.list ? [all, ...counts] : []).map(({ key, text, count }) => (
            <a key={key} href={href("tables", { search, status: key })} aria-current={key === status || undefined}>
              {text} <span>{number(count)}</span>
            </a>
          ))}
        </nav>
      </div>
      <Loaded query={tables}>
        {({ list, ...freshness }) => (
          <>
            <StatusNews {...freshness} />
            {list && <List list={list} search={search} status={status} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function List({ list, search, status }: { list: TablePage; search: string; status: string }): VNode {
  const { items, total, page, pages, unlisted } = list;
  return (
    <>
      {unlisted > 0 && (
        <Notice tone="warn">
          <span>
            Part of the scope could not be listed, so tables may be missing. The <a href={href("")}>overview</a> says
            why.
          </span>
        </Notice>
      )}
      <section class="card list" aria-label="Tables">
        <header>
          <span class="muted" role="status">
            {number(total)} {total === 1 ? "table" : "tables"}, worst first
          </span>
          <Pager list="tables" page={page} pages={pages} />
        </header>
        {total === 0 ? (
          <Empty>
            {search || status ? "No table matches. " : "The schedulers cover no table. "}
            {search.split(".").length > 2 && <a href={href("table", { table: search })}>Open {search} anyway</a>}
          </Empty>
        ) : (
          <Grid
            header={["Table", "Status", "Restorable as of", "Why"]}
            rows={items.map((item) => [
              <Name key="name" {...item} />,
              <Badge key="status" {...item.label} />,
              item.recoveryPoint ? <Ago key="point" at={item.recoveryPoint} /> : "–",
              <p key="why" class="muted text">
                <Advice text={item.text} />
              </p>,
            ])}
          />
        )}
      </section>
    </>
  );
}
