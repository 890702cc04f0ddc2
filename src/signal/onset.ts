/**
 * Notices a sudden hiss within some 20 ms, where a model needs a window or two. A first flow makes one, and so does
 * clatter, so it is good only for a moment's caution.
 */
import { SAMPLE_RATE_HZ, TICK_SAMPLES } from "../units.ts";

/**
 * In frames of one tick: how many are averaged, how many before those are left out, and how many are the background.
 * That is long, so that ticking or talk gives few onsets.
 */
const FRAMES = { averaged: 3, skipped: 6, background: 150 };
/** In power, against the loudest of the background. Lower, a real arm's motors would set it off. */
const LEAST_RISE = 2;

export class OnsetDetector {
  /** The end of the last frame that was an onset, counted from the first sample. */
  onsetAtS = -Infinity;
  readonly #energies: number[] = [];
  readonly #smoothed: number[] = [];
  #energy = 0;
  #samples = 0;
  #last = 0;
  #lastChange = 0;

  hear(samples: Float32Array): void {
    for (let i = 0; i < samples.length; i++) {
      // The second difference keeps a splash, and leaves out hum, voices and most of the motors.
      const change = samples[i] - this.#last;
      this.#energy += (change - this.#lastChange) ** 2;
      this.#last = samples[i];
      this.#lastChange = change;
      if (++this.#samples % TICK_SAMPLES === 0) this.#endFrame();
    }
  }

  #endFrame(): void {
    const [energies, smoothed] = [this.#energies, this.#smoothed];
    if (energies.push(this.#energy) > FRAMES.averaged) energies.shift();
    this.#energy = 0;
    const energy = energies.reduce((sum, each) => sum + each);
    if (smoothed.push(energy) <= FRAMES.background + FRAMES.skipped) return;
    if (energy > LEAST_RISE * Math.max(...smoothed.slice(0, FRAMES.background))) {
      this.onsetAtS = this.#samples / SAMPLE_RATE_HZ;
    }
    smoothed.shift();
  }
}
