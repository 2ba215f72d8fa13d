import type { VNode } from "preact";
import { withControls } from "../commands.ts";

/** A message of the command line, with a button after each command that it advises. */
export const Advice = ({ text }: { text: string }): VNode => (
  <>
    {withControls(text).map((part, index) =>
      typeof part === "string" ? (
        part
      ) : (
        <a key={index} class="button inline" href={part.href}>
          {part.text}
        </a>
      ),
    )}
  </>
);
