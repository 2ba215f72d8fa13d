// The page and its parameters are in the address's fragment, so reloading, going back and new tabs just work.
import { useEffect, useState } from "preact/hooks";

export type PageName =
  | ""
  | "tables"
  | "table"
  | "run"
  | "new-run"
  | "restores"
  | "restore"
  | "new-restore"
  | "review"
  | "diff"
  | "bisect"
  | "erase"
  | "report";
export type Params = Record<string, string | undefined>;

export function href(page: PageName, params: Params = {}): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#/${page}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

export const go = (page: PageName, params?: Params): void => location.assign(href(page, params));

/** As `go`, but adds no step to the history. */
export const replace = (page: PageName, params?: Params): void => location.replace(href(page, params));

export function currentRoute(): { page: string; params: Params } {
  const [page = "", ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { page, params: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** Names the present step of the browser's history. */
export function currentStep(): string {
  if (!history.state?.step) history.replaceState({ step: crypto.randomUUID() }, "");
  return history.state.step;
}

export function useRoute(): ReturnType<typeof currentRoute> & { step: string } {
  const read = (): ReturnType<typeof useRoute> => ({ ...currentRoute(), step: currentStep() });
  const [route, setRoute] = useState(read);
  useEffect(() => {
    const update = (): void => setRoute(read());
    if (currentStep() !== route.step) update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
