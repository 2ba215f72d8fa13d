import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../../..", import.meta.url));
export const read = (path: string): string => readFileSync(join(root, path), "utf8");

export const example = JSON.parse(read("terraform/example.tfvars.json"));
export const access = JSON.parse(read("terraform/access.json"));
