import type { Command } from "commander";

/** The commands as `--help` lists them. */
const TASKS: Record<string, string[]> = {
  "Set up": ["init", "config", "check", "doctor", "selftest"],
  "Back up": ["run", "explain", "logs"],
  "See what is protected": ["status", "verify", "accept", "report", "ui"],
  "Get data back": ["backups", "restore", "bisect", "diff"],
  "Keep and delete": ["prune", "hold", "release", "erase", "vault", "upkeep", "catalog"],
  "Move files": ["load", "download", "upload"],
  "Try it out": ["demo", "emulator", "help"],
};

export function groupByTask(program: Command): void {
  const order = Object.values(TASKS).flat();
  // Commander lists the groups in the order in which it meets them.
  (program.commands as Command[]).sort((a, b) => order.indexOf(a.name()) - order.indexOf(b.name()));
  for (const [task, names] of Object.entries(TASKS)) {
    for (const command of program.commands) if (names.includes(command.name())) command.helpGroup(`${task}:`);
  }
}
