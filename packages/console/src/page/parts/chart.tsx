import type { VNode } from "preact";
import type { ChartPoint, LossMark } from "../../api.ts";
import { Time, utc } from "./time.tsx";

const MEASURES = [
  ["rows", "Rows"],
  ["size", "Size"],
] as const;

interface ChartProps {
  /** Oldest first. */
  points: ChartPoint[];
  losses: LossMark[];
  picked: number;
  onPick(index: number): void;
}

/** Rows and size over time, each from zero. Lengths are in percent, so the drawing fits any width. */
export function Chart({ points, losses, picked, onPick }: ChartProps): VNode {
  const first = points[0]?.instant ?? "";
  const marks = losses.filter(({ at }) => at >= first);
  const last = [...points.map(({ instant }) => instant), ...marks.map(({ at }) => at)].sort().at(-1) ?? first;
  const span = Date.parse(last) - Date.parse(first);
  const across = (at: string): number => (span > 0 ? 2 + (96 * (Date.parse(at) - Date.parse(first))) / span : 50);
  const pickNearest = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const gaps = points.map(({ instant }) => Math.abs(across(instant) - (100 * (clientX - left)) / width));
    onPick(gaps.lastIndexOf(Math.min(...gaps)));
  };
  return (
    <div class="chart">
      {MEASURES.map(([measure, title]) => {
        const known = points.filter(({ amounts }) => amounts[measure] !== undefined);
        const amount = ({ amounts }: ChartPoint): number => amounts[measure] ?? 0;
        const [most] = known.toSorted((a, b) => amount(b) - amount(a));
        if (!most) return null;
        const x = ({ instant }: ChartPoint): string => `${across(instant)}%`;
        const y = (point: ChartPoint): string => `${90 - (80 * amount(point)) / (amount(most) || 1)}%`;
        return (
          <figure key={measure}>
            <figcaption class="line">
              <b>{title}</b> <span class="muted">0 to {most[measure]}</span>
            </figcaption>
            <svg role="img" aria-label={`${title} over the backups`} onPointerDown={pickNearest}>
              <line class="axis" x1="0" x2="100%" y1="90%" y2="90%" />
              {marks.map(({ at, text, isOpen }) => (
                <line
                  key={text}
                  class={`loss ${isOpen ? "bad" : "quiet"}`}
                  x1={`${across(at)}%`}
                  x2={`${across(at)}%`}
                  y1="0"
                  y2="100%"
                />
              ))}
              {known.map((point, index) => {
                const before = known[index - 1] ?? point;
                return <line key={index} x1={x(before)} y1={y(before)} x2={x(point)} y2={y(point)} />;
              })}
              {known.map((point, index) => (
                <circle
                  key={index}
                  class={point.isUsable ? "" : "gone"}
                  cx={x(point)}
                  cy={y(point)}
                  r={point === points[picked] ? 6 : 3}
                />
              ))}
            </svg>
          </figure>
        );
      })}
      <p class="line muted">
        <Time at={first} /> {span > 0 && <Time at={last} />}
      </p>
      <ul class="legend">
        {losses.map(({ text, isOpen }) => (
          <li key={text} class={isOpen ? "bad" : "quiet"}>
            {text}
          </li>
        ))}
      </ul>
      {points.length > 1 && (
        <input
          type="range"
          aria-label="Pick a backup"
          aria-valuetext={`${points[picked] && utc(points[picked].instant)}, ${points[picked]?.rows} rows`}
          max={points.length - 1}
          value={picked}
          onInput={({ currentTarget }) => onPick(Number(currentTarget.value))}
        />
      )}
    </div>
  );
}
