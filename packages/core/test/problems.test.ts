import { expect, it } from "vitest";
import { didYouMean } from "../src/input/problems.ts";

const MANY = Array.from({ length: 20 }, (_, index) => `events_${index}`);

it.each([
  ["ordrs", ["customers", "orders"], "Did you mean orders?"],
  ["ORDERS", ["borders", "orders"], "Did you mean orders?"],
  ["invoices", ["customers", "orders", "orders"], "Known names: customers, orders."],
  ["x", ["a", "b"], "Known names: a, b."],
  ["invoices", MANY, "Check its spelling."],
  ["invoices", [], "Check its spelling."],
])("answers %s among %j with: %s", (typed, known, answer) => {
  expect(didYouMean(typed, known)).toBe(answer);
});
