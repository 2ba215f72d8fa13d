import { writeFileSync } from "node:fs";
import { generateSchemas, SCHEMAS_FOLDER } from "./generate.ts";

for (const [file, text] of Object.entries(await generateSchemas())) writeFileSync(new URL(file, SCHEMAS_FOLDER), text);
