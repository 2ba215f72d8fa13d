import { Fragment, type VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Actions, ReportView } from "../../api.ts";
import { readAgain, useAction, useRead } from "../client.ts";
import { REPORT_FIELDS } from "../fields.ts";
import { Form } from "../parts/form.tsx";
import { Card, Empty, Grid, Heading, Loaded, Loading, Notice } from "../parts/layout.tsx";
import { number } from "../parts/status.tsx";
import { Time } from "../parts/time.tsx";
import type { Params } from "../route.ts";

export function Report(params: Params): VNode {
  const last = useRead("report", {}, { again: ({ isWorking }) => isWorking && 500 });
  const make = useAction("make-report", readAgain);
  return (
    <>
      <Heading title="Report" below="Coverage, failures, losses, drills, who did what, and cost" />
      <Form
        fields={REPORT_FIELDS}
        params={params}
        button="Make the report"
        isDone={last.data?.report !== undefined}
        isPending={make.isPending || last.data?.isWorking === true}
        error={make.error}
        onSubmit={(given) => make.mutate(given as Actions["make-report"][0])}
      />
      <Loaded query={last}>
        {({ isWorking, error, report }) => (
          <>
            {isWorking && <Loading>Reading the whole catalog. You can leave this page and come back.</Loading>}
            {error && <Notice tone="bad">{error}</Notice>}
            {report && <Findings {...report} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Findings({ since, at, headlines, gaps, costNotes, costs, page }: ReportView): VNode {
  const file = useMemo(() => URL.createObjectURL(new Blob([page], { type: "application/octet-stream" })), [page]);
  useEffect(() => () => URL.revokeObjectURL(file), [file]);
  const download = (
    <a class="button" href={file} download={`backups-${at.slice(0, 10)}.html`}>
      Download the whole report
    </a>
  );
  return (
    <>
      <Card title="Summary" aside={download}>
        <div class="body">
          <p class="muted">
            <Time at={since} /> to <Time at={at} />
          </p>
          {gaps.map((gap) => (
            <Notice key={gap} tone="warn">
              Missing from this report: {gap}
            </Notice>
          ))}
          <dl class="headlines">
            {headlines.map(([label, text]) => (
              <Fragment key={label}>
                <dt>{label}</dt>
                <dd>{text}</dd>
              </Fragment>
            ))}
          </dl>
          {costNotes.map((note) => (
            <p key={note} class="muted">
              {note}
            </p>
          ))}
        </div>
      </Card>
      {costs.map(({ title, header, rows: { items, total } }) => (
        <Card key={title} title={title}>
          {total === 0 ? <Empty>Nothing is stored.</Empty> : <Grid header={header} rows={items} />}
          {total > items.length && <footer class="muted">And {number(total - items.length)} more.</footer>}
        </Card>
      ))}
    </>
  );
}
