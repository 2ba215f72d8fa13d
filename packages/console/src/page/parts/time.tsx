import { createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";

/** How far the server's clock, which may be the emulator's, is ahead of the browser's. */
export const ClockOffset = createContext(0);

const TICK_MS = 20_000;
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const RELATIVE = new Intl.RelativeTimeFormat("en");

/** As `timeText`, which a page cannot import. */
export const utc = (iso: string): string => `${iso.slice(0, 19).replace("T", " ")} UTC`;

export const Time = ({ at }: { at: string }): VNode => <time dateTime={at}>{utc(at)}</time>;

/** "3 hours ago" or "in 2 days", kept up to date. */
export function Ago({ at }: { at: string }): VNode {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const ahead = Date.parse(at) - Date.now() - useContext(ClockOffset);
  const [unit, size] = UNITS.find(([, ms]) => Math.abs(ahead) >= ms) ?? [];
  return (
    <time dateTime={at} title={utc(at)}>
      {unit ? RELATIVE.format(Math.trunc(ahead / size), unit) : ahead > 5000 ? "within a minute" : "just now"}
    </time>
  );
}
