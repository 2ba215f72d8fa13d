import { Fragment, type VNode } from "preact";
import { withControls } from "../commands.ts";

/** A message of the command line, with a button after each command that it advises. */
export const Advice = ({ text }: { text: string }): VNode => (
  <>
    {withControls(text).map((part, index) =>
      typeof part === "string" ? (
        part
      ) : (
        <Fragment key={index}>
          <code>{part.command}</code>
          <a class="button inline" href={part.href}>
            {part.text}
          </a>
        </Fragment>
      ),
    )}
  </>
);

/** What a command prints, with its columns kept. */
export const Printed = ({ lines }: { lines: string[] }): VNode => (
  <pre>
    <Advice text={lines.join("\n")} />
  </pre>
);
