import { spawnSync } from "node:child_process";

export function terraform(cwd: string, ...args: string[]): { status: number | null; stdout: string; stderr: string } {
  // Unusable credentials, so that a provider which is not mocked can neither find real ones nor look for them.
  const env = { ...process.env, GOOGLE_CREDENTIALS: "{}", GOOGLE_OAUTH_ACCESS_TOKEN: undefined };
  // A verbose test run repeats the provider's schema with each plan.
  const result = spawnSync("terraform", args, { cwd, env, encoding: "utf8", maxBuffer: 2 ** 29 });
  if (result.error) throw new Error("Put Terraform on PATH to run these checks.", { cause: result.error });
  return result;
}
