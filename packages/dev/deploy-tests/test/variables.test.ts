import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "@bqbm/core";
import { parse } from "@cdktn/hcl2json";
import { expect, test } from "vitest";
import { bqbm } from "../../../cli/test/process.ts";
import { RETIRED_VARIABLES, TERRAFORM_ONLY_VARIABLES, VARIABLES } from "../../../core/src/config/variables.ts";
import { example, read, root } from "./files.ts";

const files = readdirSync(join(root, "terraform")).filter((file) => file.startsWith("variables."));
const { variable } = await parse("variables.tf", files.map((file) => read(`terraform/${file}`)).join("\n"));
const declared = Object.entries(variable).map(([name, [block]]) => ({ name, ...block }));
const names = declared.map(({ name }) => name);
const required = Object.fromEntries(
  declared.filter((each) => !("default" in each)).map(({ name }) => [name, example[name]]),
);

test("every Terraform variable is described, and documented", () => {
  const page = read("docs/reference/configuration.md");
  const generic = (name) => name.replace(/dispatcher|configurator|snapshoter_bq|snapshoter_gcs|tagger/, "<stage>");
  expect(declared.filter(({ description }) => !description)).toEqual([]);
  expect(names.filter((name) => !page.includes(`\`${generic(name)}\``))).toEqual([]);
});

test("core knows every Terraform variable, and has the same defaults", () => {
  const defaults = Object.fromEntries(declared.map((each) => [each.name, each.default]));
  const spelledOut = parseConfig({ ...defaults, ...required });
  expect(spelledOut).toMatchObject({ ok: true, warnings: [] });
  expect(spelledOut).toEqual(parseConfig(required));
});

test("Terraform declares every variable that core lists, except the retired ones", () => {
  expect(names).toEqual(expect.arrayContaining([...Object.keys(VARIABLES), ...TERRAFORM_ONLY_VARIABLES]));
  expect(names.filter((name) => RETIRED_VARIABLES.includes(name))).toEqual([]);
});

test("bqbm check accepts the example, and warns only that nobody will be told", async () => {
  const { code, stdout, stderr } = await bqbm(["check", join(root, "terraform/example.tfvars.json")]);
  expect(code).toBe(0);
  expect(stdout).toContain("example.tfvars.json");
  expect((stdout + stderr).match(/warning.*/gi)).toEqual([
    expect.stringMatching(/notification_channels.*nobody will be told/),
  ]);
});
