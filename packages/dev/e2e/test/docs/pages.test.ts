import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { parseConfig, parsePolicyFile } from "@bqbm/core";
import { CommanderError } from "commander";
import Slugger from "github-slugger";
import { describe, expect, test } from "vitest";
import { declareCommands } from "../../../../cli/src/declarations/all.ts";
import { readConfigFile } from "../../../../cli/src/input/config-file.ts";
import { createProgram } from "../../../../cli/src/program.ts";
import { SNAPSHOT_POLICY } from "../../src/estate.ts";
import { emptyFolder, fromRoot } from "../cli/processes.ts";
import { below, blocksIn, commandsIn, PAGES, tokensOf } from "./pages.ts";

const linksOf = (page: string) =>
  tokensOf(page)
    .flatMap((token) => (token.type === "link" || token.type === "image" ? [token.href] : []))
    .filter((href) => !URL.canParse(href))
    .map((href) => {
      const [path, anchor] = href.split("#");
      return { href, anchor, file: path ? posix.join(posix.dirname(page), path) : page };
    });

function anchorsOf(page: string) {
  const slugger = new Slugger();
  return tokensOf(page).flatMap((token) => (token.type === "heading" ? [slugger.slug(token.text)] : []));
}

/** Commander's error code, if it refuses these arguments. */
function refusalOf(args: string[]) {
  const program = createProgram(declareCommands);
  for (const command of [program, ...below(program)]) command.configureOutput({ writeOut() {}, writeErr() {} });
  for (const command of below(program)) command.action(() => {});
  try {
    program.parse(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? undefined : error.code;
  }
}

describe.each(PAGES)("%s", (page) => {
  test("has no broken link", () => {
    const broken = linksOf(page).filter(
      ({ file, anchor }) => !existsSync(fromRoot(file)) || (anchor && !anchorsOf(file).includes(anchor)),
    );
    expect(broken.map(({ href }) => href)).toEqual([]);
  });

  test("shows only command lines that parse", () => {
    const tokens = tokensOf(page);
    const whole = blocksIn(tokens, "sh", "console").flatMap(commandsIn);
    // A sentence may name a command without what it requires, or stand for any with a placeholder.
    const excused = /missingArgument|missingMandatoryOptionValue|optionMissingArgument/;
    const mentioned = tokens
      .flatMap((token) => (token.type === "codespan" ? commandsIn(token.text) : []))
      .filter(([first]) => first && !/^[A-Z]+$/.test(first))
      .filter((args) => !excused.test(refusalOf(args) ?? ""));
    expect([...whole, ...mentioned].filter(refusalOf).map((args) => args.join(" "))).toEqual([]);
  });
});

test("the README or the reference's index lists every page", () => {
  const listed = ["README.md", "docs/reference/README.md"].flatMap(linksOf).map(({ file }) => file);
  expect(["README.md", ...listed]).toEqual(expect.arrayContaining(PAGES));
});

test("the policies shown are accepted without a warning", () => {
  const tokens = PAGES.flatMap(tokensOf);
  const files = blocksIn(tokens, "sh").flatMap((block) => /(?<=<<'JSON'\n).*(?=\nJSON)/s.exec(block) ?? []);
  // A JSON block shows some fields of a policy.
  const parts = blocksIn(tokens, "json").map((fields) =>
    JSON.stringify({ ...SNAPSHOT_POLICY, ...JSON.parse(`{${fields}}`) }),
  );
  for (const policies of [files, parts]) {
    expect(policies).not.toEqual([]);
    for (const policy of policies) {
      expect(parsePolicyFile(Buffer.from(policy)), policy).toMatchObject({ ok: true, warnings: [] });
    }
  }
});

test("the variables shown are accepted without a warning", async () => {
  const example = JSON.parse(readFileSync(fromRoot("docs/examples/emulator.tfvars.json"), "utf8"));
  const file = join(emptyFolder(), "shown.tfvars");
  const blocks = blocksIn(PAGES.flatMap(tokensOf), "hcl");
  expect(blocks).not.toEqual([]);
  for (const block of blocks) {
    writeFileSync(file, block);
    const { variables } = await readConfigFile(file);
    expect(parseConfig({ ...example, ...(variables as object) }), block).toMatchObject({ ok: true, warnings: [] });
  }
});
