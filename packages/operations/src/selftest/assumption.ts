import type { Lab } from "./lab.ts";

/** Something that Google's documentation leaves open. docs/reference/assumptions.md is generated from these. */
export interface Assumption {
  id: string;
  question: string;
  /** The answer that bqbm and the emulator go by, and why. */
  assumed: string;
  /** What the other answer means for a user. */
  otherwise: string;
  /** The other answer costs the user nothing, so the selftest still passes. */
  isHarmless?: boolean;
  /** The emulator's switch that plays the other answer. */
  quirk?: string;
  /** Resolves to whether the assumption held. Or, where scratch resources cannot tell, what it would take. */
  probe: ((lab: Lab) => Promise<boolean>) | { needs: string };
}
