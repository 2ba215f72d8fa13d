import { InputError } from "../errors.ts";
import { formatProblems } from "../input/problems.ts";
import { parseSharedFields } from "../policy/file.ts";
import type { Policy } from "../policy/policy.ts";
import type { AppliedPolicy } from "./state.ts";

/** The policy that a table's state remembers, if it can still be read. */
export function policyOf({ fields }: AppliedPolicy): Policy | undefined {
  const result = parseSharedFields(fields);
  return result.ok ? result.policy : undefined;
}

/** The policy in a message between services. */
export function requirePolicy({ fields }: AppliedPolicy): Policy {
  const result = parseSharedFields(fields);
  if (!result.ok) throw new InputError(`The message carries a bad policy:\n${formatProblems(result.problems)}`);
  return result.policy;
}
