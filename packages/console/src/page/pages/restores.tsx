import type { VNode } from "preact";
import { useRead } from "../client.ts";
import { Empty, Grid, Heading, Loaded } from "../parts/layout.tsx";
import { Badge, Legend, number } from "../parts/status.tsx";
import { Ago } from "../parts/time.tsx";
import { href } from "../route.ts";

export function Restores(): VNode {
  const restores = useRead("restores", {}, { again: (all) => all.some(({ isRunning }) => isRunning) && 3000 });
  return (
    <>
      <Heading title="Restores" below="The latest, whether started here or on a command line">
        <a class="button primary" href={href("new-restore")}>
          New restore
        </a>
      </Heading>
      <section class="card" aria-label="Restores">
        <Loaded query={restores}>
          {(all) =>
            all.length === 0 ? (
              <Empty>Nothing has been restored yet.</Empty>
            ) : (
              <Grid header={["Restore", "Started", "State", "Tables", "Outcome"]}>
                {all.map(({ id, createdAt, state, target, total, counts }) => (
                  <tr key={id}>
                    <td class="whole">
                      <a href={href("restore", { id })}>{id}</a>
                    </td>
                    <td class="whole">
                      <Ago at={createdAt} />
                    </td>
                    <td>
                      <Badge {...state} />
                    </td>
                    <td>
                      {target ?? number(total)}
                      {target && total > 1 && ` and ${number(total - 1)} more`}
                    </td>
                    <td>
                      <Legend counts={counts} />
                    </td>
                  </tr>
                ))}
              </Grid>
            )
          }
        </Loaded>
      </section>
    </>
  );
}
