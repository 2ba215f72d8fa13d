import {
  type Config,
  type ConfigResult,
  decodeText,
  formatProblems,
  InputError,
  MAX_CONFIG_BYTES,
  messageOf,
  type Problem,
  parseConfig,
  parseConfigFile,
  parseSettings,
  parseSettingsFile,
  type Settings,
} from "@bqbm/core";
import { readUpTo } from "@bqbm/operations/input/files";
import { printNotice } from "../terminal/output.ts";

type VariablesFile<Read> = ConfigResult<Read> & { variables: Record<string, unknown> };

/** Reads Terraform's variables. */
export const readConfigFile = (path: string): Promise<VariablesFile<Config>> =>
  readVariables(path, parseConfigFile, parseConfig);

/** Reads the settings of one process, which may leave out the variables that only the services need. */
export const readSettingsFile = (path: string): Promise<VariablesFile<Settings>> =>
  readVariables(path, parseSettingsFile, parseSettings);

/**
 * Prints a file's warnings.
 * @throws InputError listing every problem in it.
 */
export async function requireValid<Read>(
  file: string,
  read: (path: string) => Promise<VariablesFile<Read>>,
): Promise<{ config: Read; variables: Record<string, unknown> }> {
  const result = await read(file).catch((error: unknown) => {
    throw error instanceof InputError ? new InputError(`${file} ${error.message}`) : error;
  });
  for (const warning of result.warnings) printNotice(`${file}: warning: ${formatProblems([warning], "the file")}`);
  if (!result.ok) throw new InputError(`${file} has problems:\n${formatProblems(result.problems, "the file")}`);
  return result;
}

/**
 * Reads a .tfvars file as HCL, and any other as JSON.
 * @throws InputError, whose message follows the file's name, if it cannot be read at all.
 */
async function readVariables<Read>(
  path: string,
  parseBytes: (bytes: Uint8Array) => ConfigResult<Read>,
  parseValue: (value: unknown) => ConfigResult<Read>,
): Promise<VariablesFile<Read>> {
  const bytes = await readUpTo(path, MAX_CONFIG_BYTES);
  if (bytes.length > MAX_CONFIG_BYTES) {
    throw new InputError(`is larger than ${MAX_CONFIG_BYTES / 2 ** 20} MiB. Override datasets rather than tables.`);
  }
  if (!/\.tfvars$/i.test(path)) {
    const result = parseBytes(bytes);
    return { ...result, variables: result.ok ? JSON.parse(decodeText(bytes)) : {} };
  }
  const { text, warnings } = doubleManualEscapes(decodeText(bytes));
  const variables = await parseHcl(text);
  const result = parseValue(variables);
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

async function parseHcl(text: string): Promise<Record<string, unknown>> {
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
