import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import type { Command } from "commander";
import { marked, type Token } from "marked";
import { parse } from "shell-quote";
import { fromRoot } from "../cli/processes.ts";

export const PAGES = ["", "docs/", "docs/reference/"].flatMap((folder) =>
  readdirSync(fromRoot(folder))
    .filter((file) => file.endsWith(".md"))
    .map((file) => folder + file),
);

/** A page's tokens at every depth, in reading order. */
export function tokensOf(page: string) {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(readFileSync(fromRoot(page), "utf8")), (token) => void tokens.push(token));
  return tokens;
}

export const blocksIn = (tokens: Token[], ...languages: string[]): string[] =>
  tokens.flatMap((token) => (token.type === "code" && languages.includes(token.lang) ? [token.text] : []));

export function sectionOf(page: string, heading: string) {
  let current = "";
  return tokensOf(page).filter((token) => {
    if (token.type === "heading") current = token.text;
    return current === heading;
  });
}

/** The arguments of each line that runs bqbm, less where its output goes. A variable stands for its own name. */
export function commandsIn(text: string): string[][] {
  return [...text.matchAll(/^(?:\$ )?(?:bqbm|npm run -s bqbm --|npm run (demo)(?: --)?)(?: (.*))?$/gm)].map(
    ([, demo = "", rest = ""]) =>
      parse(`${demo} ${rest.replace(/ > \S+$/, "")}`, (name) => name).filter((word) => typeof word === "string"),
  );
}

export const below = (command: Command): Command[] => command.commands.flatMap((each) => [each, ...below(each)]);

/** Runs a page's curl lines, stops at the first that is refused, and returns what they printed. */
export async function runCurl(script: string): Promise<string> {
  return (await promisify(execFile)("sh", ["-ec", script.replaceAll("curl ", "curl --fail --noproxy '*' ")])).stdout;
}
