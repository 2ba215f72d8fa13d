// `npx vitest run selftest/page -u` writes the page anew.
import { TOPICS } from "@bqbm/operations/selftest/assumptions/all";
import { expect, test } from "vitest";
import { fromRoot } from "../cli/processes.ts";

const HEAD = `<!-- Generated from packages/operations/src/selftest/assumptions by \`npx vitest run selftest/page -u\`. -->

# What we assume about Google Cloud

bqbm has not run on Google Cloud. Where Google's documentation leaves a question open, the [emulator](emulator.md)
plays the outcome that is worse for a backup, and the product avoids the question, checks the outcome or states the
limit. [\`bqbm selftest\`](../selftest.md) tries these questions in a project of yours, under the ids in the last column.
A switch in [quirks.ts](../../packages/emulator/src/bigquery/quirks.ts) makes the emulator play the other answer.
`;

test("docs/reference/assumptions.md is what the list of assumptions says", async () => {
  const sections = Object.entries(TOPICS).map(([topic, assumptions]) => {
    const rows = assumptions.map(({ id, question, assumed, otherwise, quirk, probe }) => {
      const tried =
        "needs" in probe ? `Not tried: it needs ${probe.needs}` : `\`${id}\`${quirk ? `; switch \`${quirk}\`` : ""}`;
      return `| ${question} | ${assumed} | ${otherwise} | ${tried} |\n`;
    });
    return `\n## ${topic}\n\n| Question | Assumed, and why | If it is otherwise | Probe |\n| --- | --- | --- | --- |\n${rows.join("")}`;
  });
  await expect(HEAD + sections.join("")).toMatchFileSnapshot(fromRoot("docs/reference/assumptions.md"));
});
