/** The pitches at which the air in a container rings, for any round shape. */
import { bisect } from "../numbers.ts";
import { type Container, depthMm, diameterAtMm, headspaceMm, mouthMm } from "./container.ts";

export const SOUND_SPEED_MM_PER_S = 343_000;
const SLICES = 16;
const FILL_STEPS = 40;
const HIGHEST_HZ = 12_000;

/** Carries a standing wave up from the surface, slice by slice. The air rings where this crosses zero. */
function pressureOutside(areas: number[], sliceMm: number, mouthDiameterMm: number, pitchHz: number): number {
  const wavenumber = 2 * Math.PI * pitchHz / SOUND_SPEED_MM_PER_S;
  const cosine = Math.cos(wavenumber * sliceMm);
  const sine = Math.sin(wavenumber * sliceMm);
  let pressure = 1;
  let flux = 0;
  for (const area of areas) {
    const next = pressure * cosine - flux * sine / area;
    flux = flux * cosine + area * pressure * sine;
    pressure = next;
  }
  // The air just outside the mouth moves too, so a container sounds deeper than it is.
  const beyond = wavenumber * 0.62 * mouthDiameterMm / 2;
  return pressure * Math.cos(beyond) - flux * Math.sin(beyond) / mouthDiameterMm ** 2;
}

/** The lowest `count` resonances. Those above hearing read as 12 kHz. */
export function airModesHz(container: Container, fill: number, count: number): number[] {
  const airMm = headspaceMm(container, fill);
  const sliceMm = airMm / SLICES;
  const levelMm = depthMm(container) - airMm;
  const areas = Array.from({ length: SLICES }, (_, i) => diameterAtMm(container, levelMm + (i + 0.5) * sliceMm) ** 2);
  const isPositive = (pitchHz: number): boolean => pressureOutside(areas, sliceMm, mouthMm(container), pitchHz) > 0;
  const modes: number[] = [];
  for (let lowHz = 40; modes.length < count && lowHz < HIGHEST_HZ; lowHz *= 1.12) {
    const before = modes.length % 2 === 0;
    if (isPositive(lowHz * 1.12) !== before) modes.push(bisect(lowHz, lowHz * 1.12, (hz) => isPositive(hz) !== before));
  }
  while (modes.length < count) modes.push(HIGHEST_HZ);
  return modes;
}

/** One table for each mode, of pitch at even steps of fill from empty to full. */
export function airModeTablesHz(container: Container, count: number): number[][] {
  const rows = Array.from({ length: FILL_STEPS + 1 }, (_, i) => airModesHz(container, i / FILL_STEPS, count));
  return Array.from({ length: count }, (_, mode) => rows.map((row) => row[mode]));
}
