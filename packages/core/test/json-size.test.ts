import { expect, test } from "vitest";
import { hasMoreValuesThan, parseConfigFile } from "../src/index.ts";

test.each([
  ["[1,2,3,4]", true],
  ["[[[[]]]]", true],
  ['["a,b,c,d,e"]', false],
  [String.raw`["\",,,,,"]`, false],
])("whether %s has more than three values", (json, expected) => expect(hasMoreValuesThan(json, 3)).toBe(expected));

test("a configuration with too many values is refused before it is parsed", () => {
  const result = parseConfigFile(Buffer.from(JSON.stringify({ project: Array(300_000).fill(1) })));
  expect(result).toMatchObject({ problems: [{ message: expect.stringContaining("250,000 values") }] });
});
