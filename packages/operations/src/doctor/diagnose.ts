import { IamReader } from "@bqbm/gcp";
import { isDeployed, type Session } from "../session.ts";
import { policiesOf } from "./bindings.ts";
import { ancestorLookup, type Checkup, type DeployedCheckup } from "./context.ts";
import { examineDestinations } from "./destinations.ts";
import { findEstate, type Use } from "./estate.ts";
import { checkGrants } from "./grants.ts";
import { checkHost } from "./host.ts";
import { checkOneProcess } from "./one-process.ts";
import { type DoctorFinding, type NotChecked, Report } from "./report.ts";
import { checkSinks } from "./sinks.ts";
import { checkUpkeep } from "./upkeep.ts";
import { checkVault } from "./vault.ts";

export interface Diagnosis {
  /** False if there is a fault, or a part of the scope could not be listed. */
  ok: boolean;
  checked: { datasets: number; policyFiles: number };
  /** Faults first. */
  findings: DoctorFinding[];
  notChecked: NotChecked[];
  /** What no diagnosis covers. */
  neverChecked: string[];
}

const NEVER_CHECKED = [
  "single tables: their row access policies, policy tags and column types (`bqbm run --dry-run` tries each)",
  "datasets that you yourself may not see",
];
const NEVER_CHECKED_FOR_ONE_PROCESS = [
  "whether `bqbm run` is scheduled (`bqbm status` shows a missed run)",
  "the permissions of any account but yours, and yours on the snapshot datasets",
];
const NEVER_CHECKED_FOR_SERVICES = [
  "what the bqbm custom roles hold (run the prepare scripts again after an upgrade)",
  "grants through groups or on single datasets and destination buckets, deny policies and service perimeters",
  "grants on topics and Cloud Run services (`terraform plan` shows any drift)",
];

/** Checks what the configured scopes and policies need. It changes nothing, and makes no call per table. */
export async function diagnose(session: Session, onStep: (text: string) => void = () => {}): Promise<Diagnosis> {
  const report = new Report();
  const iam = new IamReader(session.cloud.connection);
  session.onClose(() => iam.close());
  const checkup: Checkup = { ...session, report, iam, ancestorsOf: ancestorLookup(iam, report) };

  onStep("Listing datasets and policy files");
  const surveyed = await findEstate(checkup);
  const { uses, datasets, policyFiles } = surveyed;
  onStep("Checking destinations and access");
  await Promise.all([
    examineDestinations(checkup, surveyed),
    checkUpkeep(checkup),
    checkVault(checkup),
    isDeployed(session) ? checkServices({ ...checkup, ...session }, uses) : checkOneProcess(checkup, uses),
  ]);

  const order = ({ severity, subject, reason, message }: DoctorFinding): string =>
    [severity, subject, reason, message].join(" ");
  const findings = report.findings.sort((a, b) => order(a).localeCompare(order(b), "en"));
  return {
    ok: report.isScopeListed && findings.every(({ severity }) => severity !== "fault"),
    checked: { datasets, policyFiles },
    findings,
    notChecked: report.notChecked.sort((a, b) => a.subject.localeCompare(b.subject, "en")),
    neverChecked: [
      ...NEVER_CHECKED,
      ...(isDeployed(session) ? NEVER_CHECKED_FOR_SERVICES : NEVER_CHECKED_FOR_ONE_PROCESS),
    ],
  };
}

async function checkServices(checkup: DeployedCheckup, uses: Use[]): Promise<void> {
  const policies = policiesOf(checkup);
  await Promise.all([checkSinks(checkup, uses), checkGrants(checkup, policies, uses), checkHost(checkup, policies)]);
}
