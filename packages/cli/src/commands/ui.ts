import type { GlobalOptions } from "../declarations/declare.ts";
import { serveConsole } from "../serve-console.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";

export async function ui(options: GlobalOptions & { port: number }): Promise<ExitCode> {
  await serveConsole(options, (url) => {
    printNotice(
      "Open this address in a browser, and keep it to yourself: it acts with your credentials. Ctrl-C stops it.",
    );
    if (options.json) printJson({ url });
    else print(url);
  });
  return EXIT.ok;
}
