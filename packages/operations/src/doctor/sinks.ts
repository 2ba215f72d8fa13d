import { SinkReader } from "@bqbm/gcp";
import { CALLS_AT_ONCE } from "@bqbm/recovery";
import pMap from "p-map";
import { exportSinkName } from "./access.ts";
import type { DeployedCheckup } from "./context.ts";
import type { Use } from "./estate.ts";
import { APPLY, command } from "./report.ts";

/** Each project that runs exports needs a sink that tells the tagger of them. */
export async function checkSinks({ cloud, config, report, onClose }: DeployedCheckup, uses: Use[]): Promise<void> {
  const sinks = new SinkReader(cloud.connection);
  onClose(() => sinks.close());
  const topic = `pubsub.googleapis.com/projects/${config.project}/topics/${config.stages.tagger.topic}`;
  const effect = "so its exports are recorded only by the next run";

  async function check(project: string): Promise<void> {
    const sink = await sinks.find(project, exportSinkName(config));
    const isOurs = sink?.destination === topic && sink.filter.includes(`labels.app="${config.applicationName}"`);
    if (isOurs && !sink.disabled) return;
    const about = { reason: "sinkMissing", subject: `projects/${project}` };
    if (config.operationProjects.includes(project)) {
      const state = sink ? "has been changed or disabled" : "is gone";
      return report.add({ ...about, severity: "fault", message: `Its log sink ${state}, ${effect}.`, fix: APPLY });
    }
    const script = command("./scripts/prepare_backup_operation_projects_for_terraform.sh", project);
    const deployer = command(config.terraformAccount?.split("@")[0] ?? "bq-backup-mgr-terraform");
    report.add({
      ...about,
      severity: "warning",
      message: `It has no log sink, ${effect}. Add it to additional_backup_operation_projects, and apply.`,
      fix: `PROJECT_ID=${config.project} TF_SA=${deployer} ${script} && ${APPLY}`,
    });
  }

  const exports = uses.filter(({ policy }) => policy.export);
  const projects = new Set(exports.map(({ policy, source }) => policy.operationProject ?? source.project));
  await pMap(projects, (project) => report.attempt(`the log sink of ${project}`, () => check(project)), {
    concurrency: CALLS_AT_ONCE,
  });
}
