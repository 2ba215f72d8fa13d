import type { ComponentChildren, VNode } from "preact";
import type { Finding, Freshness, Label, Some, StatusCount } from "../../api.ts";
import { readAgain, useAction } from "../client.ts";
import { href } from "../route.ts";
import { Advice } from "./advice.tsx";
import { Failure, Loading, Notice } from "./layout.tsx";
import { Ago } from "./time.tsx";

export const number = (count: number): string => count.toLocaleString("en-US");

export const Badge = ({ text, tone }: Label): VNode => (
  <span class={`badge ${tone}`}>
    {tone === "busy" && <span class="spinner" />} {text}
  </span>
);

/** Even one table in 100,000 gets a sliver. A legend always says the same in words. */
export function Bar({ counts, total }: { counts: StatusCount[]; total?: number }): VNode {
  const rest = total === undefined ? 0 : counts.reduce((left, { count }) => left - count, total);
  return (
    <div class="bar" aria-hidden="true">
      {counts.map(({ key, tone, count }) => (
        <span key={key} class={tone} style={{ flexGrow: count }} />
      ))}
      {rest > 0 && <span class="rest" style={{ flexGrow: rest }} />}
    </div>
  );
}

export function Legend({ counts, linkOf }: { counts: StatusCount[]; linkOf?: (key: string) => string }): VNode {
  return (
    <ul class="legend">
      {counts.map(({ key, tone, count, text }) => (
        <li key={key} class={tone}>
          <a href={linkOf?.(key)}>
            <b>{number(count)}</b> {text}
          </a>
        </li>
      ))}
    </ul>
  );
}

export const Name = ({ name, table }: Finding): VNode => (
  <a class="name" href={table && href("table", { table })}>
    {name}
  </a>
);

interface FindingsProps {
  some: Some<Finding>;
  /** Where to find those that are left out. */
  more: ComponentChildren;
}

export function Findings({ some: { items, total }, more }: FindingsProps): VNode {
  return (
    <ul class="rows">
      {items.map((item, index) => (
        <li key={index}>
          <div class="line">
            <Name {...item} />
            <Badge {...item.label} />
          </div>
          <p class="muted text">
            <Advice text={item.text} />
          </p>
        </li>
      ))}
      {total > items.length && (
        <li class="muted">
          And {number(total - items.length)} more. {more}
        </li>
      )}
    </ul>
  );
}

export const whileTaken = ({ lookedAt }: Freshness): number => (lookedAt === undefined ? 10_000 : 300);

/** The age of the cached status, and the way to a new one. */
export function Refresh({ at, lookedAt }: Freshness): VNode {
  const refresh = useAction("refresh", readAgain);
  const isBusy = lookedAt !== undefined;
  return (
    <>
      {at && (
        <span class="muted">
          Checked <Ago at={at} />
          {isBusy && `; ${number(lookedAt)} tables looked at again`}
        </span>
      )}
      <button type="button" aria-disabled={isBusy} onClick={() => refresh.mutate({})}>
        {isBusy && <span class="spinner" />} Refresh
      </button>
      <Failure error={refresh.error} />
    </>
  );
}

export function StatusNews({ at, lookedAt = 0, datasets, error }: Freshness): VNode | null {
  if (error) return <Notice tone="bad">The status could not be read. {error}</Notice>;
  if (at) return null;
  return (
    <section class="card" aria-label="Progress">
      <Loading>
        Looking at every table:{" "}
        {datasets
          ? `${number(lookedAt)} so far, in ${number(datasets.done)} of ${number(datasets.total)} datasets`
          : "listing the datasets"}
        {datasets && <progress value={datasets.done} max={datasets.total} />}
      </Loading>
    </section>
  );
}
