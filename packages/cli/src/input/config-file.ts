import {
  type ConfigResult,
  decodeText,
  InputError,
  MAX_CONFIG_BYTES,
  messageOf,
  type Problem,
  parseConfig,
  parseConfigFile,
} from "@bqbm/core";
import { readUpTo } from "@bqbm/operations/input/files";

/**
 * Reads Terraform's variables from a .tfvars file, or else from JSON.
 * @throws InputError, whose message follows the file's name, if it cannot be read at all.
 */
export async function readConfigFile(path: string): Promise<ConfigResult & { variables: unknown }> {
  const bytes = await readUpTo(path, MAX_CONFIG_BYTES);
  if (bytes.length > MAX_CONFIG_BYTES) {
    throw new InputError(`is larger than ${MAX_CONFIG_BYTES / 2 ** 20} MiB. Override datasets rather than tables.`);
  }
  if (!/\.tfvars$/i.test(path)) {
    const result = parseConfigFile(bytes);
    return { ...result, variables: result.ok ? JSON.parse(decodeText(bytes)) : undefined };
  }
  const { text, warnings } = doubleManualEscapes(decodeText(bytes));
  const variables = await parseHcl(text);
  const result = parseConfig(variables);
  return { ...result, variables, warnings: [...warnings, ...result.warnings] };
}

/** The Java tool's manual prints "regex:.*\_test", with one backslash where HCL needs two. */
function doubleManualEscapes(original: string): { text: string; warnings: Problem[] } {
  const warnings: Problem[] = [];
  const lines = original.split("\n").map((line, index) => {
    if (/^\s*(?:#|\/\/)/.test(line)) return line;
    const doubled = line.replace(/\\./g, (escaped) => (escaped === "\\_" ? "\\\\_" : escaped));
    if (doubled !== line) {
      warnings.push({
        path: `line ${index + 1}`,
        message: "Terraform itself refuses \\_ in a string. Write \\\\_ or _.",
      });
    }
    return doubled;
  });
  return { text: lines.join("\n"), warnings };
}

async function parseHcl(text: string): Promise<unknown> {
  // HashiCorp's own parser, as WebAssembly that takes a while to load.
  const { parse } = await import("@cdktn/hcl2json");
  try {
    return await parse("line", text);
  } catch (error) {
    if (error instanceof RangeError) throw new InputError("is nested too deeply. Remove the extra brackets.");
    // Later diagnostics mostly follow from the first.
    const [, line, column, first] = /line:(\d+),(\d+)[-\d,]*: (.*?)(?: line:\d+,\d|\]$)/s.exec(messageOf(error)) ?? [];
    const hint = first?.startsWith("Invalid escape") ? " Write each backslash twice." : "";
    const detail = first ? ` at line ${line}, column ${column}: ${first}${hint}` : `: ${messageOf(error)}`;
    throw new InputError(`is not valid HCL${detail}`, { cause: error });
  }
}
