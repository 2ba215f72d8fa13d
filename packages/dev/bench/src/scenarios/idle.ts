import { HOUR_MS } from "@bqbm/core";
import { backUpModel } from "@bqbm/e2e";
import { createEstate, expectIdle } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, growth, type Scenario, type Usage } from "../scenario.ts";

export const idle: Scenario = {
  title: "A heartbeat with nothing due",
  isQuick: true,
  async measure(size): Promise<Figure[]> {
    const datasets = { quick: 100, normal: 500, full: 1000 }[size];
    const large = await heartbeat(datasets);
    if (size === "quick") return large.figures;
    const small = await heartbeat(datasets / 10);
    return [...large.figures, ...growth("idle", "a heartbeat", small, large)];
  },
};

function heartbeat(datasets: number): Promise<Usage & { figures: Figure[] }> {
  return Rig.use({}, async (rig) => {
    const { tables, trigger } = createEstate(rig, "estate", { datasets, tables: 100 });
    (await backUpModel(rig)).copyTo(tables);

    const first = await rig.run(trigger);
    expectIdle(first, tables.length);
    rig.emulator.clock.advance(HOUR_MS);

    // The dispatcher goes first, so that the configurator's rate is its own.
    const held = rig.subscription("configurator");
    held.pause();
    const listing = await rig.run(trigger);
    const deciding = await rig.measure(() => held.resume());
    expectIdle(deciding, tables.length);

    const perTable = (total: number): number => total / tables.length;
    const megabytes = rig.peakMegabytes("configurator");
    const figures: Figure[] = [
      {
        key: "idle_calls_per_table",
        label: `API calls per table, ${count(tables.length)} tables in ${count(datasets)} datasets`,
        value: perTable(listing.calls + deciding.calls),
        original: "9",
      },
      {
        key: "idle_first_calls_per_table",
        label: "The same for a day's first, which examines each dataset for losses",
        value: perTable(first.calls),
      },
      {
        key: "idle_daily_calls_per_table",
        label: "Averaged over a day of hourly runs",
        value: perTable(first.calls + 23 * (listing.calls + deciding.calls)) / 24,
        target: { atMost: 0.03 },
        original: "9",
      },
      {
        key: "idle_log_entries_per_table",
        label: "Log entries per table",
        value: perTable(listing.log.entries + deciding.log.entries),

        target: { atMost: 2 },
        original: "12",
      },
      {
        key: "idle_log_bytes_per_table",
        label: "Bytes logged per table",
        value: perTable(listing.log.bytes + deciding.log.bytes),
      },
      {
        key: "idle_message_bytes_per_table",
        label: "Bytes published per table",
        value: perTable(listing.messageBytes),
      },
      {
        key: "configurator_decisions_per_s",
        label: "Decisions a second, one configurator",
        value: tables.length / deciding.seconds,
        target: { atLeast: 3000 },
      },
      {
        key: "configurator_cpu_us_per_table",
        label: "Configurator's CPU time per table, µs",
        value: perTable(deciding.cpuSeconds * 1e6),
      },
      {
        key: "configurator_peak_rss_mb",
        label: "Configurator's peak memory, MB",
        value: megabytes,
      },
    ];
    return { figures, tables: tables.length, seconds: listing.seconds + deciding.seconds, megabytes };
  });
}
