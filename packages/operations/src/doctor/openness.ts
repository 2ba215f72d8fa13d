// Who can read a destination. Backups of many datasets lie side by side there, whatever each source allowed.
import type { Binding, DatasetResource } from "@bqbm/gcp";
import { command, type DoctorFinding } from "./report.ts";

export const EVERYONE = ["allUsers", "allAuthenticatedUsers"];

/** Google grants a new bucket or dataset to these. */
export const isBasicRoleHolder = (member: string): boolean =>
  /^project(Viewer:|Editor:|Readers$|Writers$)/.test(member);

export const membersOfBucket = (bindings: Binding[]): string[] => [
  ...new Set(bindings.flatMap(({ members }) => members)),
];

export const membersOfDataset = ({ access = [] }: DatasetResource): string[] =>
  access.flatMap(({ specialGroup, iamMember }) => specialGroup ?? iamMember ?? []);

/** @param subject `gs://bucket` or `project.dataset`. */
export function opennessFinding(subject: string, members: string[]): DoctorFinding | undefined {
  const everyone = members.filter((member) => EVERYONE.includes(member));
  const open = everyone.length > 0 ? everyone : members.filter(isBasicRoleHolder);
  if (open.length === 0) return undefined;
  const file = "bqbm-access.json";
  const edit = `\${EDITOR:-vi} ${file}`;
  const [buckets, dataset] = [["gcloud", "storage", "buckets"], subject.replace(/\.(?=\w+$)/, ":")];
  const steps = subject.startsWith("gs://")
    ? [
        `${command(...buckets, "get-iam-policy", subject, "--format=json")} > ${file}`,
        edit,
        command(...buckets, "set-iam-policy", subject, file),
      ]
    : [
        `${command("bq", "show", "--format=prettyjson", dataset)} > ${file}`,
        edit,
        command("bq", "update", "--source", file, dataset),
      ];
  return {
    severity: everyone.length > 0 ? "fault" : "warning",
    reason: "openDestination",
    subject,
    message: `What it holds can be read by ${open.join(" and ")}, whatever the source tables allow. Remove those entries.`,
    fix: steps.join(" && "),
  };
}
