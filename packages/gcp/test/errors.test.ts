import { expect, test } from "vitest";
import { toCloudError } from "../src/errors.ts";

const rest = (code: number, reason?: string, message = "No") => ({ code, errors: [{ reason, message }] });

test.each([
  [rest(403, "rateLimitExceeded"), "transient", 403],
  [rest(400, "tableUnavailable"), "transient", 400],
  [rest(408), "transient", 408],
  [rest(429), "transient", 429],
  [rest(503), "transient", 503],
  [rest(403, "quotaExceeded"), "permanent", 403],
  [rest(403, "accessDenied"), "permanent", 403],
  [rest(400, "invalid", "Rate limit exceeded; retrying may solve the problem"), "permanent", 400],
  [rest(404, "notFound"), "permanent", 404],
  [rest(501), "permanent", 501],
  [rest(401), "unknown", 401],
  [{ code: 4, details: "DEADLINE_EXCEEDED" }, "transient", 504],
  [{ code: 5, details: "NOT_FOUND" }, "permanent", 404],
  [{ code: 7, details: "PERMISSION_DENIED" }, "permanent", 403],
  [{ code: 8, details: "RESOURCE_EXHAUSTED" }, "transient", 429],
  [{ code: 14, details: "UNAVAILABLE" }, "transient", 503],
  [{ code: "ECONNRESET" }, "transient", 0],
  [{ name: "TimeoutError" }, "transient", 0],
  [new Error("Could not load the default credentials."), "permanent", 401],
  [new TypeError("a bug"), "unknown", 0],
  [undefined, "unknown", 0],
])("%j is %s", (error, kind, status) => {
  expect(toCloudError("read", error)).toMatchObject({ kind, status });
});

test.each([
  [rest(403, "accessDenied"), false, /^Could not read: No\. .*bqbm doctor/],
  [rest(403, "accessDenied"), true, /Application Default Credentials/],
  [rest(400, undefined, "invalid_grant"), true, /application-default login/],
  [rest(403, "quotaExceeded"), false, /backup_operation_project/],
  [rest(404, "notFound", "Gone."), true, /^Could not read: Gone\.$/],
])("%j (from a command: %s) comes with its fix", (error, isCommand, message) => {
  expect(toCloudError("read", error, isCommand).message).toMatch(message);
});
