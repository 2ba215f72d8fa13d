import { expect, test } from "vitest";
import { CLI, cliAt, PATIENTLY, start } from "../cli/processes.ts";
import { blocksIn, commandsIn, runCurl, tokensOf } from "./pages.ts";

test("the tutorial backs a table up, loses it and gets it back", async () => {
  const [install = "", address = "", ...steps] = blocksIn(tokensOf("docs/tutorial.md"), "sh");
  const [emulator = []] = commandsIn(install.replace("9050", "0"));
  expect(address).toBe("export BQBM_EMULATOR=127.0.0.1:9050");
  const { output } = start([CLI, ...emulator]);
  await expect.poll(() => output.stdout, PATIENTLY).toContain("ready");
  const actual = /BQBM_EMULATOR=(\S+)/.exec(output.stderr)?.[1] ?? "";

  const seen: string[] = [];
  for (const line of steps.join("\n").split(/(?<!\|)\n/)) {
    const [args] = commandsIn(line);
    if (args) {
      const asks = /^(load|init|restore)$/.test(args[0] ?? "");
      const { code, stdout, stderr } = await cliAt(actual)(...args, ...(asks ? ["--yes"] : []));
      seen.push(`${args[0]} exits ${code}\n${stdout}${stderr}`);
    } else {
      const reply = await runCurl(line.replace("$BQBM_EMULATOR", actual));
      if (line.endsWith("/data")) seen.push(reply);
    }
  }
  expect(seen).toEqual(
    [
      /^load exits 0/,
      /^init exits 0/,
      /^run exits 0.*1 backed up/s,
      /^status exits 0/,
      /^status exits 1\nOpen losses.*Last good backup.*bqbm restore shop\.sales\.orders/s,
      /^restore exits 0/,
      /anvil.*rope.*magnet/s,
      /^status exits 0/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
