import type { SourceBelief } from "../messages.ts";
import type { Correction, Kalman } from "./kalman.ts";

/** A model that misjudges one window misjudges the next ones alike, for about this long. */
export const ERROR_MEMORY_S = 6;

/** The ways in which a model tells the level. Each errs on its own. */
export type Sense = "ear" | "eye";

/** What a container is taken to have held before the pour. */
export interface StartGuess {
  ml: number;
  spreadMl: number;
}

export interface Amounts {
  pouredMl: number;
  pouredSpreadMl: number;
  /** With what it held at the start. */
  containedMl: number;
  containedSpreadMl: number;
}

/** The first two parts of every such filter's state. */
export const [POURED_ML, START_ML] = [0, 1];

/** Follows the amount poured, from the first flow on. */
export interface AmountFilter {
  readonly amounts: Amounts;
  readonly flowMlPerS: number;
  readonly source: SourceBelief | null;
  tick(tiltDeg: number): void;
  weigh(pouredMl: number, spreadMl: number, ageS: number): Correction;
  sense(sense: Sense, containedMl: number, spreadMl: number, ageS: number): Correction;
  hearQuiet(): void;
  /** What would still pour if told to stop now, with `comingDeg` of earlier commands yet to take effect. */
  stillToLandMl(tiltDeg: number, comingDeg: number): number;
}

export function amountsOf(kalman: Kalman): Amounts {
  const pouredMl = Math.max(0, kalman.state[POURED_ML]);
  return {
    pouredMl,
    pouredSpreadMl: kalman.spreadOfSum([POURED_ML]),
    containedMl: pouredMl + Math.max(0, kalman.state[START_ML]),
    containedSpreadMl: kalman.spreadOfSum([POURED_ML, START_ML]),
  };
}
