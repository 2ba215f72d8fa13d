import { type ChildProcess, execFile, fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";

const BUNDLE = new URL("../../../dist/cli/bqbm.mjs", import.meta.url);
const END_MARK = "<end of command>";
const ENDED = new RegExp(`${END_MARK}(\\d+)\n$`);

interface Result {
  code: unknown;
  stdout: string;
  stderr: string;
}

/**
 * Runs the bundled command as a user would. Loading the bundle takes ten times as long as most commands do, so one
 * process runs many of them in turn. Any option but `cwd` and the BQBM_ variables gets a process of its own.
 */
export function bqbm(args: string[], options: { env?: NodeJS.ProcessEnv; cwd?: string } = {}): Promise<Result> {
  const { env = process.env, cwd = process.cwd(), ...others } = options;
  const isPlain = Object.keys(others).length === 0 && isDeepStrictEqual(foreign(env), foreign(process.env));
  return isPlain ? inWarmProcess({ args, env, cwd }) : inOwnProcess(args, options);
}

const foreign = (env: NodeJS.ProcessEnv) => Object.entries(env).filter(([name]) => !name.startsWith("BQBM_"));

function inOwnProcess(args: string[], options: object): Promise<Result> {
  return new Promise((resolve) => {
    execFile(process.execPath, [fileURLToPath(BUNDLE), ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout: String(stdout), stderr: String(stderr) }),
    );
  });
}

/** Each ends by itself when this process does. */
const idle: ChildProcess[] = [];

function inWarmProcess(command: object): Promise<Result> {
  const child =
    idle.pop() ??
    fork(new URL("warm-process.mjs", import.meta.url), [BUNDLE.href, END_MARK], { silent: true, execArgv: [] });
  const output = { stdout: "", stderr: "" };
  return new Promise((resolve) => {
    const finish = (code: unknown) => {
      for (const name of ["stdout", "stderr"] as const) child[name]?.removeAllListeners("data");
      child.off("close", finish);
      resolve({ code, stdout: output.stdout.replace(ENDED, ""), stderr: output.stderr.replace(ENDED, "") });
    };
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text) => {
        output[name] += text;
        const code = ENDED.test(output.stderr) && ENDED.exec(output.stdout)?.[1];
        if (!code) return;
        idle.push(child);
        finish(Number(code));
      });
    }
    child.on("close", finish).send(command);
  });
}
