import type { Cue } from "../messages.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";

/** Short and pure, so that they hide little of the pour. Only Stop is long, as nothing after it needs hearing. */
const NOTES: Record<Cue, [pitchHz: number, lengthS: number][]> = {
  pour: [[523, 0.1], [784, 0.14]],
  slow: [[440, 0.12]],
  stop: [[1047, 0.5]],
};
const FADE_SAMPLES = 80;

/** The sound that tells a person to pour, slow down or stop. */
export function cueTone(cue: Cue): Float32Array {
  return Float32Array.from(NOTES[cue].flatMap(([pitchHz, lengthS]) => {
    const length = Math.round(lengthS * SAMPLE_RATE_HZ);
    const envelope = (i: number): number => Math.min(1, i / FADE_SAMPLES, (length - i) / FADE_SAMPLES);
    return Array.from({ length }, (_, i) => 0.5 * envelope(i) * Math.sin(2 * Math.PI * pitchHz * i / SAMPLE_RATE_HZ));
  }));
}
