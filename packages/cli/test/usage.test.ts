import { statSync } from "node:fs";
import { expect, it } from "vitest";
import { declareCommands } from "../src/declarations/all.ts";
import { createProgram } from "../src/program.ts";
import { bqbm } from "./process.ts";

const below = (command) => command.commands.flatMap((each) => [each, ...below(each)]);
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

const declared = () => createProgram(declareCommands);

it.each(below(declared()).map((command) => [nameOf(command), command]))(
  "gives %s examples that parse",
  async (name, command) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = help.split("Examples:\n")[1]?.trim().split("\n") ?? [];
    expect(examples).not.toEqual([]);
    for (const example of examples) {
      const program = declared();
      let reached = "";
      for (const each of below(program)) each.action(() => (reached = nameOf(each)));
      const [, ...args] = example.match(/"[^"]*"|'[^']*'|\S+/g).map((word) => word.replace(/^["']|["']$/g, ""));
      await program.parseAsync(args, { from: "user" });
      expect(`${reached} `, example).toContain(`${name} `);
    }
  },
);

it("loads little besides the argument parser for --help", async () => {
  const { code, stdout, stderr } = await bqbm(["--help"], { env: { ...process.env, NODE_DEBUG: "esm" } });
  expect(code).toBe(0);
  for (const command of declared().commands) expect(stdout).toContain(`\n  ${command.name()} `);
  const loaded = new Set(stderr.match(/file:\/\/\S+?\/dist\/cli\/[\w-]+\.mjs/g));
  const bytes = [...loaded].reduce((sum, url) => sum + statSync(new URL(url)).size, 0);
  expect(loaded.size).toBeGreaterThan(1);
  expect(bytes).toBeLessThan(200_000);
});

it.each([
  [["chekc", "x"], "Did you mean check?"],
  [["list"], "(Check its spelling.)"],
  [["undo"], "Did you mean restore undo?"],
  [["check", "x", "--jsno"], "Did you mean --json?"],
  [["catalog", "improt"], "Did you mean import?"],
  [["restore", "shop.sales.orders", "--overwite"], "Did you mean --overwrite?"],
  [["help", "restor"], "Did you mean restore?"],
  [["help", "restore", "stauts"], "Did you mean status?"],
  [["emulator", "--confg", "x"], "Did you mean --config?"],
  [["emulator"], "with --config"],
  [["restore", "stauts", "20240501-031500-3fa9c1"], "the subcommand status, resume or undo"],
  [["restore", "udno", "20240501-031500-3fa9c1"], "Did you mean `bqbm restore undo`?"],
  [["run", "shop.sales.orders"], "Tables go after --table"],
  [["check"], "missing required argument"],
  [[], "Usage: bqbm"],
  [["\x1b[2Jx"], "\\u001b[2Jx"],
])("exits 2 for %j and says %s", async (args, message) => {
  const { code, stdout, stderr } = await bqbm(args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(message);
});

it("gives the help of a subcommand", async () => {
  const stdout = expect.stringContaining("Usage: bqbm restore status");
  expect(await bqbm(["help", "restore", "status"])).toMatchObject({ code: 0, stdout });
});

it.each([
  ["check", "missing required argument 'file'"],
  ["catalog", "Name a command. --help lists them."],
])("prints one JSON value for bad usage of %s too", async (command, message) => {
  const { code, stdout } = await bqbm(["--json", command]);
  expect([code, JSON.parse(stdout)]).toEqual([2, { error: { reason: "badUsage", message } }]);
});
