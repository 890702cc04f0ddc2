/** How any source pours, near one tilt. The estimator fits it to the pour, and the controller inverts it. */
import { GRAVITY_MM_PER_S2, RADIANS_PER_DEGREE } from "../units.ts";
import type { Content } from "./contents.ts";
import { retainedMl, type Source, surfaceMm2, weirFactor } from "./source.ts";

export interface FlowLaw {
  /** The tilt at which the present contents just reach the lip. What the tilt exceeds it by is the head. */
  onsetDeg: number;
  /** How much must leave for the onset to advance by a degree. */
  gPerDeg: number;
  /** The flow at a head of `REFERENCE_HEAD_DEG`. */
  referenceGPerS: number;
  /** Of the head: 2 for a round rim, and 1.5 for a straight lip. */
  exponent: number;
  /** What the flow tends to under any head, once a neck or a spout is flooded. */
  floodedGPerS: number;
}

export const REFERENCE_HEAD_DEG = 5;
/** More than any pour asks for, so it stands for a mouth that never floods. */
export const OPEN_ML_PER_S = 400;

/** A surface's area over the square of its centre's distance from the lip: π when upright, and less at a tilt. */
const AREA_PER_SQUARED_LEVER = 2.6;

export function flowGPerS({ onsetDeg, referenceGPerS, exponent, floodedGPerS }: FlowLaw, tiltDeg: number): number {
  if (tiltDeg <= onsetDeg) return 0;
  const freeGPerS = referenceGPerS * ((tiltDeg - onsetDeg) / REFERENCE_HEAD_DEG) ** exponent;
  return freeGPerS / Math.sqrt(1 + (freeGPerS / floodedGPerS) ** 2);
}

/** Infinite for a flow that the source cannot give. */
export function headForFlowDeg({ referenceGPerS, exponent, floodedGPerS }: FlowLaw, wantedGPerS: number): number {
  const freeGPerS = wantedGPerS / Math.sqrt(Math.max(0, 1 - (wantedGPerS / floodedGPerS) ** 2));
  return REFERENCE_HEAD_DEG * (freeGPerS / referenceGPerS) ** (1 / exponent);
}

/**
 * How far the surface rises over the lip for a degree of tilt. That times the surface's area is the volume that a degree
 * lets out, so in sources of like proportions it goes as the cube root of that volume.
 */
export const mmPerDegOf = (gPerDeg: number, { densityGPerMl }: Content): number =>
  Math.cbrt(1000 * gPerDeg / densityGPerMl * RADIANS_PER_DEGREE ** 2 / AREA_PER_SQUARED_LEVER);

/** How long a surface lags a change in the arm's speed: a quarter of its period of slosh. */
export const surfaceLagS = (mmPerDeg: number): number =>
  Math.PI / 2 * Math.sqrt(mmPerDeg / RADIANS_PER_DEGREE / (1.84 * GRAVITY_MM_PER_S2));

/** For a thin content in an open cylinder. */
export function cylinderLaw(source: Source, { densityGPerMl, reposeDeg }: Content, onsetDeg: number): FlowLaw {
  // Near the horizontal a cylinder is all but empty, and what still pours is no cylinder.
  const slopeDeg = Math.max(0, Math.min(84, onsetDeg - reposeDeg));
  const mlPerDeg = retainedMl(source, slopeDeg) - retainedMl(source, slopeDeg + 1);
  const headMm = REFERENCE_HEAD_DEG * 1000 * mlPerDeg / surfaceMm2(source, slopeDeg);
  const referenceGPerS = densityGPerMl * weirFactor(source, slopeDeg) * headMm ** 2;
  return {
    onsetDeg,
    gPerDeg: densityGPerMl * mlPerDeg,
    referenceGPerS,
    exponent: 2,
    floodedGPerS: densityGPerMl * OPEN_ML_PER_S,
  };
}
