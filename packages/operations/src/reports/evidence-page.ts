// The report as one page, which loads nothing and runs nothing.
import { HOUR_MS, timeText } from "@bqbm/core";
import type { Evidence } from "@bqbm/recovery";
import { barsOverTime } from "./chart.ts";
import { bytesText, costNotes, costTables, headlines, lagText, recoveryAgeMs, usdText } from "./evidence.ts";
import { type Content, html, Markup } from "./html.ts";
import { STATUS_LABELS } from "./status.ts";
import { counted, countText, numberText } from "./wording.ts";

const MAX_ROWS = 1000;

const STYLE = new Markup(`
body { font: 14px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { margin-top: 2rem; border-bottom: 2px solid } h2, h3, figcaption { break-after: avoid }
table { border-collapse: collapse; width: 100%; margin: .5rem 0 }
th, td { text-align: left; vertical-align: top; padding: .25rem .5rem; border-bottom: 1px solid #d5dae1; overflow-wrap: break-word }
table { table-layout: fixed } th[scope=row] { width: 14em } time { display: inline-block } .number { text-align: right }
tr, figure { break-inside: avoid } figure { margin: 1rem 0 } figcaption { font-weight: 600 }
ul { margin: .2rem 0; padding-left: 1rem } td ul, small { color: #525d6c; font-size: 12px }
svg { width: 100%; font-size: 11px } path { stroke: #d5dae1 } .good { fill: #7db8a0 } .bad { fill: #a3211a } .plain { fill: #4a6fa5 }
@page { margin: 15mm } @media print { body { margin: 0; max-width: none; font-size: 10pt } }`);

const time = (iso: string): Markup => html`<time datetime="${iso}">${timeText(iso)}</time>`;

const hours = (ms: number): number => Math.round(ms / (HOUR_MS / 10)) / 10;

const facts = (rows: [string, Content][]): Markup =>
  html`<table>${rows.map(([label, text]) => html`<tr><th scope="row">${label}</th><td>${text}</td></tr>`)}</table>`;

/** A long name wraps after its dots, rather than within a word. */
const dotted = (name: string): Markup[] => name.split(/(?<=[.:@])/).map((part) => html`${part}<wbr>`);

/** @param columns Each heading with its share of the width, in percent. One that starts with `#` is of numbers. */
function table(columns: Record<string, number>, rows: Content[][], whenEmpty: string): Markup {
  if (rows.length === 0) return html`<p>${whenEmpty}</p>`;
  const headings = Object.keys(columns);
  const kind = (index: number): string => (headings[index]?.startsWith("#") ? "number" : "text");
  const body = rows
    .slice(0, MAX_ROWS)
    .map((row) => html`<tr>${row.map((cell, index) => html`<td class="${kind(index)}">${cell}</td>`)}</tr>\n`);
  const head = headings.map(
    (heading, index) =>
      html`<th class="${kind(index)}" style="width: ${columns[heading]}%">${heading.replace("#", "")}</th>`,
  );
  const more =
    rows.length > MAX_ROWS &&
    html`<p>And ${numberText(rows.length - MAX_ROWS)} more, which <code>bqbm report --json</code> lists.</p>`;
  return html`<table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table>${more}`;
}

function coverageSection(evidence: Evidence): Markup {
  const { coverage } = evidence;
  const tables = coverage.map((day) => ({
    at: day.at,
    parts: [
      { value: day.protected, tone: "good", label: "protected" } as const,
      { value: day.unprotected, tone: "bad", label: "unprotected" } as const,
    ],
  }));
  const ages = coverage.map((day) => ({
    at: day.at,
    parts: [{ value: hours(recoveryAgeMs(day)), tone: "plain", label: "hours" } as const],
  }));
  return html`<h2>Coverage</h2>
<p>Upkeep checks once a day, and the last check is this report's own. A gap is a day without a check.</p>
${barsOverTime("Protected tables (light), and unprotected ones (dark, on top)", tables, evidence)}
${barsOverTime("Age of the worst recovery point, in hours", ages, evidence)}`;
}

const ending = (status: string | undefined): string =>
  status === undefined ? "no longer reported" : ((STATUS_LABELS as Record<string, string>)[status] ?? status);

function incidentSections({ failures, losses, drills }: Evidence): Markup {
  const failed = failures.map(({ name, reason, firstSeen, endedBy, endedAs }) => [
    dotted(name),
    reason,
    time(firstSeen),
    endedBy ? html`${ending(endedAs)} by ${time(endedBy)}` : html`<strong>Ongoing</strong>`,
  ]);
  const lost = losses.map(({ name, story, noticedAt, status, endedAt }) => [
    dotted(name),
    story,
    time(noticedAt),
    status === "open" ? html`<strong>Open</strong>` : html`${status} ${endedAt && time(endedAt)}`,
  ]);
  const drilled = drills.flatMap(({ at, results }) =>
    results.map(({ table, method, instant, result, reason, rows, restoreSeconds }) => [
      time(at),
      html`${dotted(table)}<br><small>${method} as of ${time(instant)}</small>`,
      html`${result}<br><small>${reason}</small>`,
      rows && countText(rows),
      restoreSeconds,
    ]),
  );
  return html`<h2>Failures</h2>${table({ Table: 24, "What was wrong": 36, "First seen": 20, Ended: 20 }, failed, "No check found a table failing or overdue.")}
<h2>Losses</h2>${table({ Table: 24, "What happened": 36, Noticed: 20, Ended: 20 }, lost, "No loss was open in this period.")}
<h2>Drills</h2>${table({ When: 20, Backup: 28, Result: 28, "#Rows": 13, "#Seconds to restore": 11 }, drilled, "No drill ran in this period.")}`;
}

/** Upkeep prunes every day, so prunes stand apart and would not bury what people did. */
function recordsSections({ records }: Evidence): Markup {
  const outcomeOf = (outcome: string | undefined): Content => outcome ?? html`<strong>Not finished.</strong>`;
  const [acts, prunes]: [Content[][], Content[][]] = [[], []];
  for (const { action, at, by, what, reason, items, itemCount, outcome, uri } of records) {
    if (action === "prune") {
      prunes.push([time(at), dotted(by), outcomeOf(outcome), html`<small>${uri}</small>`]);
      continue;
    }
    const rest = itemCount > items.length ? [`and ${numberText(itemCount - items.length)} more, in ${uri}`] : [];
    const list = html`<ul>${[...items, ...rest].map((item) => html`<li>${item}</li>`)}</ul>`;
    acts.push([time(at), dotted(by), html`${what}${list}<small>${outcomeOf(outcome)}</small>`, reason]);
  }
  return html`<h2>Who did what</h2>${table({ When: 12, Who: 20, What: 52, Why: 16 }, acts, "Nothing was restored, held, accepted, erased or reconfigured.")}
<h2>Prunes</h2>${table({ When: 20, Who: 22, Outcome: 18, "The record, with each backup and its rule": 40 }, prunes, "Nothing was pruned.")}`;
}

function vaultSection(evidence: Evidence): Markup {
  const { vault, coverage } = evidence;
  if (!vault) return html`<h2>Vault</h2><p>None is set, so an administrator of the backups can delete them all.</p>`;
  const { bucket, lastSync, lagSeconds, isOverdue, usdPerMonth = 0 } = vault;
  if (!lastSync) return html`<h2>Vault</h2><p>gs://${bucket} has <strong>never been synced</strong>.</p>`;
  const { isLocked, lockDays, finishedAt, tables, behind, bytes, storageClass, problems } = lastSync;
  const lags = coverage.flatMap(({ at, vaultLagSeconds: seconds }) =>
    seconds === undefined
      ? []
      : { at, parts: [{ value: hours(seconds * 1000), tone: "plain", label: "hours" } as const] },
  );
  return html`<h2>Vault</h2>${facts([
    ["Bucket", `gs://${bucket}`],
    [
      "Lock",
      isLocked
        ? `${counted(lockDays, "day")}, which nobody can shorten`
        : html`<strong>A trial, and not locked</strong>`,
    ],
    ["Last sync", time(finishedAt)],
    [
      "Lag",
      html`${lagSeconds === undefined ? "No sync has been complete" : lagText(lagSeconds)}${isOverdue && html`: <strong>overdue</strong>`}`,
    ],
    [
      "Copies",
      html`${counted(tables, "table")} current, ${numberText(behind)} behind${problems.length > 0 && html`<ul>${problems.map((each) => html`<li>${each}</li>`)}</ul>`}`,
    ],
    ["Cost a month", `${usdText(usdPerMonth)} for ${bytesText(bytes)} of ${storageClass.toLowerCase()} storage`],
  ])}
${lags.length > 0 && barsOverTime("How far the vault lagged, in hours", lags, evidence)}`;
}

function costSection({ cost }: Evidence): Markup {
  const widths = [28, 10, 12, 13, 19, 18];
  const tables = costTables(cost).map(({ title, header, rows }) => {
    const columns = header.map((heading, index) => [index > 0 ? `#${heading}` : heading, widths[index]]);
    const cells = rows.map(([name = "", ...amounts]) => [dotted(name), ...amounts]);
    return html`<h3>${title}</h3>${table(Object.fromEntries(columns), cells, "Nothing is stored.")}\n`;
  });
  return html`<h2>Storage and cost</h2>${costNotes(cost).map((note) => html`<p>${note}</p>\n`)}${tables}`;
}

export function evidencePage(evidence: Evidence): string {
  const { project, since, at, gaps } = evidence;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Backups of ${project}, ${since.slice(0, 10)} to ${at.slice(0, 10)}</title><style>${STYLE}</style></head><body>
<h1>Backups of ${project}</h1><p>${time(since)} to ${time(at)}</p>
${facts(headlines(evidence))}
${gaps.length > 0 && html`<h2>Missing from this report</h2><ul>${gaps.map((gap) => html`<li>${gap}</li>`)}</ul>`}
${coverageSection(evidence)}
${incidentSections(evidence)}
${recordsSections(evidence)}
${vaultSection(evidence)}
${costSection(evidence)}
</body></html>
`.source;
}
