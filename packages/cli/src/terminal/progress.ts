import { printable } from "@bqbm/operations/reports/printable";
import ora from "ora";

/** Shows a line of progress on stderr while `work` runs, if that is a terminal. Print nothing else meanwhile. */
export async function withProgress<T>(text: string, work: (update: (text: string) => void) => Promise<T>): Promise<T> {
  // Only a terminal has a width, and ora cannot draw on one whose width is 0.
  const spinner = ora({ text: printable(text), isSilent: !process.stderr.columns, discardStdin: false }).start();
  // ora measures each text that it is given, and a command may tell of every table.
  let latest = text;
  const timer = setInterval(() => {
    spinner.text = printable(latest);
  }, spinner.interval);
  try {
    return await work((next) => {
      latest = next;
    });
  } finally {
    clearInterval(timer);
    spinner.stop();
  }
}
