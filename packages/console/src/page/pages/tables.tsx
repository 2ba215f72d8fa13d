import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { TablePage } from "../../api.ts";
import { useRead } from "../client.ts";
import { Empty, Grid, Heading, Loaded, Notice } from "../parts/layout.tsx";
import { Badge, Name, number, Refresh, StatusNews, whileTaken } from "../parts/status.tsx";
import { Ago } from "../parts/time.tsx";
import { go, href, type Params, replace } from "../route.ts";

export function Tables({ search = "", status = "", page = "1" }: Params): VNode {
  const query = { search, status, page: Number(page) || 1 };
  const tables = useRead("tables", query, { again: whileTaken, keepsLast: true });
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => box.current?.focus(), []);
  // The address lags behind quick typing, so it fills the box only after going back or following a link.
  useEffect(() => {
    if (box.current && href("tables", { search, status, page: page === "1" ? "" : page }) === location.hash) {
      box.current.value = search;
    }
  }, [search, status, page]);
  const counts = tables.data?.list?.counts ?? [];
  const all = { key: "", text: "all", count: counts.reduce((sum, { count }) => sum + count, 0) };
  return (
    <>
      <Heading title="Tables">{tables.data && <Refresh {...tables.data} />}</Heading>
      <div class="filters">
        <input
          ref={box}
          type="search"
          aria-label="Search tables"
          placeholder="Search by project, dataset or table"
          defaultValue={search}
          spellcheck={false}
          onInput={({ currentTarget }) => replace("tables", { search: currentTarget.value, status })}
        />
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
  const turn = (text: string, to: number): VNode => {
    const isThere = to >= 1 && to <= pages;
    const onClick = (): unknown => isThere && go("tables", { search, status, page: String(to) });
    return (
      <button type="button" aria-disabled={!isThere} onClick={onClick}>
        {text}
      </button>
    );
  };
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
          {pages > 1 && (
            <div class="actions">
              <span class="muted">
                Page {number(page)} of {number(pages)}
              </span>
              {turn("Previous", page - 1)}
              {turn("Next", page + 1)}
            </div>
          )}
        </header>
        {total === 0 ? (
          <Empty>
            {search || status ? "No table matches. " : "The schedulers cover no table. "}
            {search.split(".").length > 2 && <a href={href("table", { table: search })}>Open {search} anyway</a>}
          </Empty>
        ) : (
          <Grid header={["Table", "Status", "Restorable as of", "Why"]}>
            {items.map((item) => (
              <tr key={item.name}>
                <td>
                  <Name {...item} />
                </td>
                <td>
                  <Badge {...item.label} />
                </td>
                <td class="whole">{item.recoveryPoint ? <Ago at={item.recoveryPoint} /> : "–"}</td>
                <td class="muted clipped" title={item.text}>
                  {item.text}
                </td>
              </tr>
            ))}
          </Grid>
        )}
      </section>
    </>
  );
}
