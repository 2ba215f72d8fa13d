import { QueryClientProvider } from "@tanstack/preact-query";
import { type FunctionComponent, render, type VNode } from "preact";
import { queryClient, takeToken, useRead } from "./client.ts";
import { useKeptScroll } from "./kept.ts";
import { Bisect, Diff, Erase, NewRestore, NewRun } from "./pages/forms.tsx";
import { Overview } from "./pages/overview.tsx";
import { Report } from "./pages/report.tsx";
import { Restore } from "./pages/restore.tsx";
import { Restores } from "./pages/restores.tsx";
import { Review } from "./pages/review.tsx";
import { Run } from "./pages/run.tsx";
import { Table } from "./pages/table.tsx";
import { Tables } from "./pages/tables.tsx";
import { Empty, Heading, Loaded } from "./parts/layout.tsx";
import { ClockOffset } from "./parts/time.tsx";
import { href, type PageName, type Params, useRoute } from "./route.ts";

const PAGES: Record<PageName, FunctionComponent<Params>> = {
  "": Overview,
  tables: Tables,
  table: Table,
  run: Run,
  "new-run": NewRun,
  restores: Restores,
  restore: Restore,
  "new-restore": NewRestore,
  review: Review,
  diff: Diff,
  bisect: Bisect,
  erase: Erase,
  report: Report,
};

const TABS: [string, PageName, ...PageName[]][] = [
  ["Overview", "", "run", "new-run"],
  ["Tables", "tables", "table", "diff", "bisect", "erase"],
  ["Restores", "restores", "restore", "new-restore"],
  ["Report", "report"],
];

function NotFound(): VNode {
  return (
    <>
      <Heading title="No such page" />
      <Empty>
        Go to the <a href={href("")}>overview</a>.
      </Empty>
    </>
  );
}

function App(): VNode {
  const { page, params, step } = useRoute();
  useKeptScroll(step);
  // The emulator's clock can be moved.
  const info = useRead("info", {}, { again: () => 10_000 });
  const Page = Object.hasOwn(PAGES, page) ? PAGES[page as PageName] : NotFound;
  // A list keeps its focus while its search changes. Any other page starts afresh.
  const key = page === "tables" || page === "restores" ? page : step;
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="/icon.svg" alt="" width="24" height="24" />
          Backup Manager
        </span>
        <nav aria-label="Sections">
          {TABS.map(([title, ...pages]) => (
            <a key={title} href={href(pages[0])} aria-current={pages.includes(page as PageName) ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        {info.data && (
          <span class="muted project">
            Host project <code>{info.data.project}</code>
          </span>
        )}
      </header>
      <main>
        <Loaded query={info}>
          {({ now }) => (
            <ClockOffset.Provider value={now - info.dataUpdatedAt}>
              <Page {...params} key={key} />
            </ClockOffset.Provider>
          )}
        </Loaded>
      </main>
    </>
  );
}

/** The second click of a double click would land on whatever the first has put there, which may be a Yes. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest("a, button:not([data-repeats])")) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", ignoreSecondClick, { capture: true });
takeToken();
// Pasting a new address over the old one changes only the fragment, which loads nothing.
addEventListener("hashchange", () => takeToken() && location.reload());
render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
  document.body,
);
