// Runs one command after another from the bundle, which it loads only once. See process.ts.
import { fileURLToPath } from "node:url";

const [bundle, endMark] = process.argv.slice(2);
let commands = 0;

process.stdout.setMaxListeners(0);
process.on("message", ({ args, env, cwd }) => {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, fileURLToPath(bundle), ...args];
  // A command has ended just when a process of its own would: once nothing is left to wait for.
  let hasReturned = false;
  process.channel.unref();
  process.once("beforeExit", () => {
    const code = hasReturned ? (process.exitCode ?? 0) : 13;
    process.exitCode = undefined;
    process.channel.ref();
    for (const stream of [process.stdout, process.stderr]) stream.write(`${endMark}${code}\n`);
  });
  import(`${bundle}?${++commands}`).then(() => {
    hasReturned = true;
  });
});
