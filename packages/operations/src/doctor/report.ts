import { CloudError, messageOf, shellWord } from "@bqbm/core";
import { numberText } from "../reports/wording.ts";

export interface DoctorFinding {
  /** A fault stops backups or puts them at risk. A warning needs a look, and may be meant. */
  severity: "fault" | "warning";
  /** A short camelCase code. */
  reason: string;
  subject: string;
  message: string;
  /** A shell command, to run from the root of the checkout. */
  fix: string;
}

export interface NotChecked {
  subject: string;
  why: string;
}

export class Report {
  readonly findings: DoctorFinding[] = [];
  readonly notChecked: NotChecked[] = [];
  isScopeListed = true;

  add(finding: DoctorFinding): void {
    this.findings.push(finding);
  }

  skip(subject: string, why: string): void {
    this.notChecked.push({ subject, why });
  }

  /** Runs a check. One that Google refuses is noted, and the others go on. */
  async attempt<T>(subject: string, check: () => Promise<T>): Promise<T | undefined> {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      this.skip(subject, messageOf(error));
      return undefined;
    }
  }
}

export const command = (...words: string[]): string => words.map(shellWord).join(" ");

/** Without a file, Terraform would ask for each variable. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: The shell expands it.
export const APPLY = 'terraform -chdir=terraform apply -var-file="${VARS:?name your tfvars file}"';

export const EDIT_SETTINGS = `bqbm config get > bqbm.tfvars.json && \${EDITOR:-vi} bqbm.tfvars.json && bqbm config set bqbm.tfvars.json`;

export const findingLines = ({ severity, subject, message, fix }: DoctorFinding): string[] => [
  `${severity}: ${subject}`,
  `  ${message}`,
  `  $ ${fix}`,
  "",
];

const NAMES_SHOWN = 3;

export function someOf(names: Iterable<string>): string {
  const all = [...new Set(names)].sort();
  const more = all.length - NAMES_SHOWN;
  return all.slice(0, NAMES_SHOWN).join(", ") + (more > 0 ? ` and ${numberText(more)} more` : "");
}
