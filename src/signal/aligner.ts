/** Cuts the sensors' streams into windows of 0.2 s on one grid. */
import type { Frame, MessageOf, Sound, Tilt, Weight, Window } from "../messages.ts";
import { round } from "../numbers.ts";
import { SAMPLE_RATE_HZ, WINDOW_S, WINDOW_SAMPLES } from "../units.ts";

export type Aligned = MessageOf<"heard"> | Window;

/** How long past its end a window waits for its sound. */
export const SOUND_GRACE_S = 0.15;

const CLIPPED = 0.999;

export const windowEndS = (index: number): number => round((index + 1) * WINDOW_S, 6);

export class Aligner {
  #index = 0;
  #filled = 0;
  #missingSamples = 0;
  #clippedSamples = 0;
  #energy = 0;
  #frame: Frame | null = null;
  #weight: Weight | null = null;
  #tilt: Tilt | null = null;

  /** Without a microphone no sound is passed on, and each window closes on time. */
  constructor(private readonly hasMicrophone: boolean) {}

  /** When the open window closes, if its sound has not come by then. */
  get deadlineS(): number {
    return windowEndS(this.#index) + (this.hasMicrophone ? SOUND_GRACE_S : 0);
  }

  /** A window closes on its last sample. Samples that come twice or too late are dropped; a gap is heard as silence. */
  hear({ atS, samples }: Sound, nowS: number): Aligned[] {
    const aligned: Aligned[] = [];
    // One stamp from the future would otherwise close windows that have yet to happen.
    if (!(atS <= nowS + WINDOW_S)) return aligned;
    const first = Math.round(atS * SAMPLE_RATE_HZ);
    for (let next = this.#nextSample; next < first + samples.length; next = this.#nextSample) {
      const room = WINDOW_SAMPLES - this.#filled;
      if (next < first) this.#skip(Math.min(room, first - next), aligned);
      else this.#add(samples.subarray(next - first, next - first + room), aligned);
    }
    return aligned;
  }

  see(frame: Frame): void {
    if (frame.atS >= (this.#frame?.atS ?? -Infinity)) this.#frame = frame;
  }

  weigh(weight: Weight): void {
    if (weight.atS >= (this.#weight?.atS ?? -Infinity)) this.#weight = weight;
  }

  tilt(tilt: Tilt): void {
    if (tilt.atS >= (this.#tilt?.atS ?? -Infinity)) this.#tilt = tilt;
  }

  /** Closes the open window without the rest of its sound. */
  expire(): Aligned[] {
    const aligned: Aligned[] = [];
    this.#skip(WINDOW_SAMPLES - this.#filled, aligned);
    return aligned;
  }

  get #nextSample(): number {
    return this.#index * WINDOW_SAMPLES + this.#filled;
  }

  #skip(count: number, aligned: Aligned[]): void {
    this.#missingSamples += count;
    if (this.hasMicrophone) aligned.push({ type: "heard", samples: new Float32Array(count) });
    this.#advance(count, aligned);
  }

  #add(samples: Float32Array, aligned: Aligned[]): void {
    if (this.hasMicrophone) aligned.push({ type: "heard", samples });
    let energy = this.#energy;
    for (let i = 0; i < samples.length; i++) {
      const power = samples[i] * samples[i];
      energy += power;
      if (power > CLIPPED ** 2) this.#clippedSamples++;
    }
    this.#energy = energy;
    this.#advance(samples.length, aligned);
  }

  #advance(count: number, aligned: Aligned[]): void {
    this.#filled += count;
    if (this.#filled < WINDOW_SAMPLES) return;
    aligned.push({
      type: "window",
      index: this.#index,
      endS: windowEndS(this.#index),
      missingSamples: this.#missingSamples,
      clippedSamples: this.#clippedSamples,
      levelDb: this.#energy ? 10 * Math.log10(this.#energy / WINDOW_SAMPLES) : null,
      frame: this.#frame,
      weightG: this.#weight?.weightG ?? null,
      tiltDeg: this.#tilt?.tiltDeg ?? null,
    });
    this.#index++;
    this.#filled =
      this.#missingSamples =
      this.#clippedSamples =
      this.#energy =
        0;
    this.#frame = this.#weight = this.#tilt = null;
  }
}
