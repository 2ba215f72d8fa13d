// What the lists of tables and of restores share. The search and the page number are in the address.
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { currentRoute, go, type PageName, replace } from "../route.ts";
import { number } from "./status.tsx";

export function SearchBox({ list, hint }: { list: PageName; hint: string }): VNode {
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => box.current?.focus({ preventScroll: true }), []);
  // Typing changes the address at once, so the two differ only after going back or following a link.
  useEffect(() => {
    const { search = "" } = currentRoute().params;
    if (box.current && box.current.value !== search) box.current.value = search;
  });
  return (
    <input
      ref={box}
      type="search"
      aria-label={`Search ${list}`}
      placeholder={hint}
      defaultValue={currentRoute().params.search}
      spellcheck={false}
      autocomplete="off"
      onInput={({ currentTarget }) =>
        replace(list, { ...currentRoute().params, search: currentTarget.value, page: "" })
      }
    />
  );
}

export function Pager({ list, page, pages }: { list: PageName; page: number; pages: number }): VNode | null {
  const turn = (text: string, to: number): VNode => {
    const isThere = to >= 1 && to <= pages;
    const onClick = (): unknown => isThere && go(list, { ...currentRoute().params, page: String(to) });
    return (
      <button type="button" data-repeats aria-disabled={!isThere} onClick={onClick}>
        {text}
      </button>
    );
  };
  if (pages === 1) return null;
  return (
    <div class="actions">
      <span class="muted">
        Page {number(page)} of {number(pages)}
      </span>
      {turn("Previous", page - 1)}
      {turn("Next", page + 1)}
    </div>
  );
}
