import { DAY_MS, timeText } from "@bqbm/core";
import { html, type Markup } from "./html.ts";
import { numberText } from "./wording.ts";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [720, 150, 60, 8, 128];

export interface Bar {
  at: string;
  /** Stacked from the bottom. Each tone is a class of the page. */
  parts: { value: number; tone: "good" | "bad" | "plain"; label: string }[];
}

/** Bars on an axis of time, so that a day on which nobody looked shows as a gap. */
export function barsOverTime(title: string, bars: Bar[], period: { since: string; at: string }): Markup {
  const [from, to] = [Date.parse(period.since), Date.parse(period.at)];
  const span = Math.max(to - from, 1);
  const width = Math.min(Math.max((0.8 * (WIDTH - LEFT) * DAY_MS) / (span + DAY_MS), 1), 40);
  const highest = Math.ceil(Math.max(1, ...bars.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0))));
  const shapes = bars.map(({ at, parts }) => {
    const x = LEFT + ((Date.parse(at) - from) / span) * (WIDTH - LEFT - width);
    let y = BOTTOM;
    return parts.map(({ value, tone, label }) => {
      // One table among a hundred thousand must still show.
      const height = value > 0 ? Math.max((value / highest) * (BOTTOM - TOP), 2) : 0;
      y -= height;
      return html`<rect class="${tone}" x="${x.toFixed(1)}" y="${y.toFixed(1)}" width="${width.toFixed(1)}" height="${height.toFixed(1)}"><title>${timeText(at)}: ${numberText(value)} ${label}</title></rect>`;
    });
  });
  return html`<figure><figcaption>${title}</figcaption>
<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">
<path d="M${LEFT} ${TOP}H${WIDTH}M${LEFT} ${BOTTOM}H${WIDTH}"/>${shapes}
<text x="${LEFT - 6}" y="${TOP + 4}" text-anchor="end">${numberText(highest)}</text>
<text x="${LEFT - 6}" y="${BOTTOM + 4}" text-anchor="end">0</text>
<text x="${LEFT}" y="${HEIGHT - 4}">${period.since.slice(0, 10)}</text>
<text x="${WIDTH}" y="${HEIGHT - 4}" text-anchor="end">${period.at.slice(0, 10)}</text>
</svg></figure>`;
}
