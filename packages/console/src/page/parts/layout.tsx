import type { UseQueryResult } from "@tanstack/preact-query";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Tone } from "../../api.ts";
import { Advice } from "./advice.tsx";

interface Children {
  children?: ComponentChildren;
}

interface HeadingProps extends Children {
  title: string;
  below?: ComponentChildren;
}

/** Takes the focus when its page opens, so that keyboards and screen readers start there. */
export function Heading({ title, below, children }: HeadingProps): VNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · bqbm`;
    heading.current?.focus({ preventScroll: true });
  }, [title]);
  return (
    <div class="heading">
      <div>
        <h1 tabIndex={-1} ref={heading}>
          {title}
        </h1>
        {below && <p class="muted">{below}</p>}
      </div>
      <div class="actions">{children}</div>
    </div>
  );
}

export function Card({ title, aside, children }: Children & { title: string; aside?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export const Empty = ({ children }: Children): VNode => <p class="empty">{children}</p>;

export const Loading = ({ children = "Loading" }: Children): VNode => (
  <p class="empty" role="status">
    <span class="spinner" /> {children}
  </p>
);

export const Notice = ({ tone, children }: Children & { tone: Tone }): VNode => (
  <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
    {children}
  </div>
);

export const Failure = ({ error }: { error: Error | null }): VNode | null =>
  error && (
    <Notice tone="bad">
      <span>
        <Advice text={error.message} />
      </span>
    </Notice>
  );

interface LoadedProps<Reply> {
  query: UseQueryResult<Reply>;
  children: (reply: Reply) => ComponentChildren;
}

/** Shows a reply, or that it is on its way, or why there is none. An older reply stays below a newer error. */
export function Loaded<Reply>({ query, children }: LoadedProps<Reply>): VNode {
  return (
    <>
      {query.error && (
        <Notice tone="bad">
          <span>{query.error.message}</span>
          <button type="button" onClick={() => query.refetch()}>
            Try again
          </button>
        </Notice>
      )}
      {query.isPending && <Loading />}
      {query.data !== undefined && children(query.data)}
    </>
  );
}

/** On a narrow screen each row becomes a block, in which each cell is named by its column. */
export function Grid({ header, rows }: { header: string[]; rows: ComponentChildren[][] }): VNode {
  return (
    <table>
      <thead>
        <tr>
          {header.map((title) => (
            <th key={title} scope="col">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column} data-column={header[column]}>
                <div>{cell}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
