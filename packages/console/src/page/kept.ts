// What a step of the browser's history remembers, so that a reload or Back finds a page as it was left.
import { useLayoutEffect, useState } from "preact/hooks";
import { currentStep } from "./route.ts";

/** As `useState`. The value is stored at once, so even a reload in the same instant finds it. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [key] = useState(() => `${currentStep()} ${name}`);
  const [value, setValue] = useState<Value>(() => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial);
  const keep = (next: Value): void => {
    sessionStorage.setItem(key, JSON.stringify(next));
    setValue(next);
  };
  return [value, keep];
}

/** The browser would scroll back before the page has its data, and so is too short. */
export function useKeptScroll(step: string): void {
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const key = `${step} scroll`;
    const wanted = Number(sessionStorage.getItem(key));
    const listening = new AbortController();
    const { signal } = listening;
    let isPlaced = false;
    const place = (): void => {
      if (isPlaced) return;
      scrollTo(0, wanted);
      isPlaced = scrollY >= wanted - 1;
    };
    const growth = new ResizeObserver(place);
    growth.observe(document.body);
    const giveUp = (): void => {
      isPlaced = true;
    };
    for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, giveUp, { signal });
    const note = (): unknown =>
      isPlaced && history.state?.step === step && sessionStorage.setItem(key, String(scrollY));
    addEventListener("scroll", note, { signal });
    // A scroll is told with the next frame, which on a busy machine comes after a link has been followed.
    addEventListener("click", note, { signal, capture: true });
    return () => {
      growth.disconnect();
      listening.abort();
    };
  }, [step]);
}
