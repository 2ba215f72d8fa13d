export type Size = "quick" | "normal" | "full";

/** One measured value. */
export interface Figure {
  /** Its key in `--json`, unique over all scenarios. */
  key: string;
  /** Names the unit, and the size at which it was measured. */
  label: string;
  value: number;
  target?: { atMost: number } | { atLeast: number };
  /** The Java tool's figure, as counted from its source. */
  original?: string;
}

export interface Scenario {
  /** The heading of its figures. */
  title: string;
  /** Whether `--quick` runs it without being named. Those that do share 45 seconds. */
  isQuick?: boolean;
  /** @throws if the work that it measured was not really done. */
  measure(size: Size): Promise<Figure[]>;
}

/** For labels: 10000 is "10,000". */
export const count = (value: number): string => value.toLocaleString("en-US");

export type Usage = Record<"tables" | "seconds" | "megabytes", number>;

/** How time and peak memory grow from a smaller estate to a larger. Neither may outgrow it. */
export function growth(key: string, what: string, small: Usage, large: Usage): Figure[] {
  const target = { atMost: large.tables / small.tables };
  const label = `${what}, ${count(large.tables)} tables over ${count(small.tables)}`;
  return [
    { key: `${key}_time_growth`, label: `Time for ${label}`, value: large.seconds / small.seconds, target },
    {
      key: `${key}_memory_growth`,
      label: `Peak memory for ${label}`,
      value: large.megabytes / small.megabytes,
      target,
    },
  ];
}
