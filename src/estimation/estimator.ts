/** What the core needs of whatever follows a pour. */
import type { Cue, Estimate, MessageOf, Reading, Weight } from "../messages.ts";

export type WindowLevel = Omit<MessageOf<"level">, "type" | "endS">;

export interface Estimator {
  start(nowS: number): void;
  command?(tiltDeg: number): void;
  cue(cue: Cue, nowS: number): void;
  tilt?(tiltDeg: number): void;
  weigh?(weight: Weight): void;
  sound?(samples: Float32Array): void;
  loudness?(levelDb: number): void;
  hear(reading: Reading, endS: number): void;
  tick(nowS: number): Estimate;
  level(): WindowLevel;
}

/** The fields of an estimate that knows nothing of an arm or a scale. */
export const UNSTEERED = {
  type: "estimate",
  tiltDeg: 0,
  law: null,
  wholeChance: 0,
  arm: { lagS: 0, offsetDeg: 0 },
  isStalled: false,
  isStartAssumed: false,
  isHearing: true,
  mayHaveBegun: false,
  shouldWait: false,
} as const;

/** Time enough to fetch the source. */
const LONGEST_FIRST_WAIT_S = 30;
/** A longer pause is taken for an empty source. */
const LONGEST_PAUSE_S = 4;

/** `flowedAtS` is when their pour was last noticed, or null if it never was. */
export function hasPersonGivenUp(flowedAtS: number | null, sinceStartS: number, nowS: number): boolean {
  return flowedAtS === null ? sinceStartS > LONGEST_FIRST_WAIT_S : nowS - flowedAtS > LONGEST_PAUSE_S;
}
