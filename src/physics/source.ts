/** How a tilted, round source holds and sheds its content. Tilt is measured from upright. */
import { clamp } from "../numbers.ts";
import { GRAVITY_MM_PER_S2, RADIANS_PER_DEGREE } from "../units.ts";

export interface Source {
  diameterMm: number;
  heightMm: number;
}

/** Half the angle that the wet part of the base subtends; π while the whole base is covered. */
function wetHalfAngle({ diameterMm, heightMm }: Source, slope: number): number {
  return Math.acos(Math.max(-1, 1 - 2 * heightMm / (diameterMm * slope)));
}

/** The most that stays below the lip. */
export function retainedMl(source: Source, tiltDeg: number): number {
  if (tiltDeg >= 89.9) return 0;
  const radiusMm = source.diameterMm / 2;
  const slope = Math.tan(Math.max(0, tiltDeg) * RADIANS_PER_DEGREE);
  if (slope * source.diameterMm <= source.heightMm) {
    return Math.PI * radiusMm ** 2 * (source.heightMm - radiusMm * slope) / 1000;
  }
  const wet = wetHalfAngle(source, slope);
  const sine = Math.sin(wet);
  return radiusMm ** 3 * slope * (sine - sine ** 3 / 3 - wet * Math.cos(wet)) / 1000;
}

/** Area of the free surface, over which what stands above the lip is spread. */
export function surfaceMm2(source: Source, tiltDeg: number): number {
  // Near the horizontal the surface at lip height vanishes, but that of a few millimetres of content does not.
  const tilt = clamp(tiltDeg, 0.1, 86) * RADIANS_PER_DEGREE;
  const wet = wetHalfAngle(source, Math.tan(tilt));
  return (source.diameterMm / 2) ** 2 * (wet - Math.sin(wet) * Math.cos(wet)) / Math.cos(tilt);
}

/** Flow over a round rim is this, in ml/s, times the square of the head in mm. */
export function weirFactor(source: Source, tiltDeg: number): number {
  const dischargeCoefficient = 0.6;
  const sine = Math.sin(clamp(tiltDeg, 15, 90) * RADIANS_PER_DEGREE);
  return dischargeCoefficient * (Math.PI / 2) * Math.sqrt(GRAVITY_MM_PER_S2 * source.diameterMm / 2 / sine) / 1000;
}

export function fallTimeS(fallMm: number): number {
  return Math.sqrt(2 * fallMm / GRAVITY_MM_PER_S2);
}
