import type { Dice } from "../simulation/dice.ts";

/** What one seed does, and to what. */
export interface Scenario {
  source: "snapshot" | "export" | "upload";
  /** `swap` overwrites a table of another layout. `dropped` takes the name of a table that time travel still has. */
  write: "overwrite" | "swap" | "append" | "partitions" | "dropped";
  /** The target has row access policies and a tagged column. */
  isGuarded: boolean;
  /** The chance, at each call and inside each job, that someone writes to the target. */
  writers: number;
  lostReplies: number;
  /** For each process but the last: the call that it dies at. */
  kills: number[];
  /** One of the jobs that change the target fails for good. */
  failsCopy: boolean;
  prunes: boolean;
}

export function scenarioOf(dice: Dice): Scenario {
  const source = dice.pick("source", ["snapshot", "export", "upload"] as const);
  const writes = [
    "overwrite",
    "swap",
    "append",
    ...(source === "upload" ? [] : (["partitions", "dropped"] as const)),
  ] as const;
  const [write, isGuarded] = [dice.pick("write", writes), dice.chance("guards", 0.4)];
  // About as many as an undisturbed run makes.
  const calls = { overwrite: 40, append: 40, swap: 80, partitions: 70, dropped: 25 }[write] * (isGuarded ? 2 : 1);
  return {
    source,
    write,
    isGuarded: isGuarded && write !== "dropped",
    writers: dice.pick("writers", [0, 0.1, 0.3]),
    lostReplies: dice.pick("lost replies", [0, 0.1]),
    kills: Array.from({ length: dice.pick("kills", [0, 1, 2, 3]) }, () => 1 + Math.floor(dice.roll("kill") * calls)),
    failsCopy: dice.chance("fails", 0.15),
    prunes: source !== "upload" && dice.chance("prunes", 0.15),
  };
}
