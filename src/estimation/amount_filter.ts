import type { SourceBelief } from "../messages.ts";

/** A model that misjudges one window misjudges the next ones alike, for about this long. */
export const EAR_ERROR_MEMORY_S = 10;

/** Follows the amount poured, from the first flow on. Each correction gives the share of it that was taken. */
export interface AmountFilter {
  readonly pouredMl: number;
  readonly pouredSpreadMl: number;
  readonly flowMlPerS: number;
  readonly source: SourceBelief | null;
  tick(tiltDeg: number): void;
  weigh(pouredMl: number, spreadMl: number, ageS: number): number;
  hear(containedMl: number, spreadMl: number, ageS: number): number;
  hearQuiet(): void;
  stillToLandMl(tiltDeg: number, degPerS: number): number;
}
