// `npx vitest run docs/commands -u` writes the page anew.
import { type Command, Help } from "commander";
import { expect, test } from "vitest";
import { declareCommands } from "../../../../cli/src/declarations/all.ts";
import { createProgram } from "../../../../cli/src/program.ts";
import { fromRoot } from "../cli/processes.ts";
import { below } from "./pages.ts";

const HEAD = `<!-- Generated from packages/cli/src/declarations by \`npx vitest run docs/commands -u\`. -->

# Commands

\`bqbm help COMMAND\` gives the same options, with examples. In a checkout, \`npm run -s bqbm -- ARGS\` runs the command
without installing it.

| Every command takes | Effect |
| --- | --- |
| \`--project ID\`, or \`BQBM_PROJECT\` | Names the host project, whose settings the command reads |
| \`BQBM_EMULATOR=127.0.0.1:PORT\` | Uses the emulator, with its host project and its clock. No credentials are needed |
| \`--json\` | Prints one JSON value on stdout. An error is \`{"error": {"reason", "message"}}\` |

A command with \`[--yes | --dry-run]\` shows its plan and asks. \`--yes\` (\`-y\`) skips the question, and \`--dry-run\` stops
after the plan. With neither and no terminal, it refuses. Warnings go to stderr, and progress only to a terminal.

The exit status is 0 if all is well, 1 if something failed, is unprotected or was lost, and 2 for bad usage or input,
such as a name that neither BigQuery nor the catalog knows. \`diff\` exits 1 for a difference, and 2 for any failure.

## Installing

| From | Command |
| --- | --- |
| A git URL | \`npm install -g git+URL\` |
| A tarball | \`npm pack\` in a checkout, then \`npm install -g ./bq-backup-manager-*.tgz\` on any machine |

Without \`-g\`, it goes into the current project, where \`npx bqbm\` runs it. An install from git builds the package in its
\`prepare\` script, so use a tarball where scripts are switched off. The package has no dependencies. It holds the command,
the emulator, the JSON Schemas, and the licences of the bundled libraries in \`dist/THIRD-PARTY-LICENSES.txt\`.
`;

const help = new Help();
const program = createProgram(declareCommands);
const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
const sentence = (text: string) => (text.charAt(0).toUpperCase() + text.slice(1)).replaceAll("*", "\\*");

function sectionOf(command: Command): string {
  const options = help.visibleOptions(command).filter(({ long }) => long !== "--help");
  const asks = options.some(({ long }) => long === "--yes");
  const words = command.registeredArguments.map((each) => {
    const word = each.name().toUpperCase() + (each.variadic ? "..." : "");
    return each.required ? word : `[${word}]`;
  });
  const usage = ["bqbm", nameOf(command), ...words, ...(asks ? ["[--yes | --dry-run]"] : [])].join(" ");
  const lines = [
    ...help.visibleArguments(command).map((each) => `- \`${each.name().toUpperCase()}\`: ${each.description}`),
    ...options
      .filter(({ long }) => !(asks && (long === "--yes" || long === "--dry-run")))
      .map((each) => `- \`${each.flags}\`${each.mandatory ? ", required" : ""}: ${help.optionDescription(each)}`),
  ].map((line) => line.replaceAll("*", "\\*"));
  const summary = sentence(command.description().replace(/; (shows its plan and asks|asks first)$/, ""));
  const alias = command.alias() ? ` \`${command.alias()}\` is another name for it.` : "";
  const parts = [`### ${nameOf(command)}`, `\`\`\`text\n${usage}\n\`\`\``, `${summary}.${alias}`, lines.join("\n")];
  return parts.map((part) => part && `\n${part}\n`).join("");
}

test("--help lists every command under a task", () => {
  expect(program.commands.filter((command) => !command.helpGroup()).map(nameOf)).toEqual([]);
});

test("docs/reference/commands.md is what the declarations say", async () => {
  const tasks = [...new Set(program.commands.map((command) => command.helpGroup()))].map((task) => {
    const commands = program.commands
      .filter((command) => command.helpGroup() === task)
      .flatMap((command) => [command, ...below(command)])
      // One that only groups others, such as config, has nothing of its own to tell.
      .filter((command) => command.commands.length === 0 || command.options.length > 0);
    return `\n## ${task.replace(/:$/, "")}\n${commands.map(sectionOf).join("")}`;
  });
  await expect(HEAD + tasks.join("")).toMatchFileSnapshot(fromRoot("docs/reference/commands.md"));
});
