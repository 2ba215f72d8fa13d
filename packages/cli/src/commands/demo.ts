import { DAY_MS, MINUTE_MS } from "@bqbm/core";
import { withSession } from "@bqbm/operations/session";
import type { GlobalOptions } from "../declarations/declare.ts";
import { addNewTable, companyConfig, VARIABLES } from "../demo/company.ts";
import type { Demo } from "../demo/step.ts";
import { STEPS } from "../demo/steps.ts";
import { startLocalCloud } from "../local/local-cloud.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { printerFor, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

type Say = (...lines: string[]) => void;

export async function demo({ json, ui }: GlobalOptions & { ui?: boolean }): Promise<ExitCode> {
  const say = printerFor(json);
  say("Starting a local Google Cloud and the five services. Nothing leaves this machine.");
  const config = companyConfig();
  const local = await withProgress("Starting", () => startLocalCloud({ config, variables: VARIABLES }));
  try {
    const { emulator } = local;
    // Midnight between the two heartbeats would make the tables due again.
    if (emulator.clock.now() % DAY_MS > DAY_MS - MINUTE_MS) emulator.clock.advance(MINUTE_MS);
    const steps = await withSession({ emulator: emulator.address }, (session) =>
      tour({ emulator, session: { ...session, config } }, say),
    );
    if (json) printJson(steps);
    if (ui) await showConsole(emulator, say);
  } finally {
    await local.close();
  }
  say("", "All of it is stopped and gone again. To try tables of your own, see docs/tutorial.md.");
  return EXIT.ok;
}

async function tour(demo: Demo, say: Say): Promise<{ title: string; result: unknown }[]> {
  const results = [];
  for (const [index, { title, run }] of STEPS.entries()) {
    say("", `${index + 1}. ${title}`);
    const { lines, result } = await withProgress("Working", () => run(demo));
    say(...lines.map((line) => line && `   ${line}`));
    results.push({ title, result });
  }
  return results;
}

async function showConsole(emulator: Demo["emulator"], say: Say): Promise<void> {
  const { serveConsole } = await import("../serve-console.ts");
  const added = addNewTable(emulator);
  await serveConsole({ emulator: emulator.address, port: 0 }, (url) =>
    say(
      "",
      `The demo goes on until Ctrl-C. ${added} is new, and has no backup yet.`,
      `For commands in another terminal: export BQBM_EMULATOR=${emulator.address}`,
      `The console is at ${url}`,
    ),
  );
}
