import { TICK_S } from "../units.ts";

const KEPT_TICKS = 300;
const RATE_TICKS = 10;

/** The measured tilt at each of the last three seconds' ticks. */
export class TiltHistory {
  /** The newest measurement. */
  deg = 0;
  readonly #ticksDeg: number[] = [0];

  tick(): void {
    if (this.#ticksDeg.push(this.deg) > KEPT_TICKS) this.#ticksDeg.shift();
  }

  /** Oldest first. */
  since(ageS: number): number[] {
    return this.#ticksDeg.slice(-Math.max(1, Math.round(ageS / TICK_S)));
  }

  degPerS(ageS = 0): number {
    const at = (ticksAgo: number): number => this.#ticksDeg[Math.max(0, this.#ticksDeg.length - 1 - ticksAgo)];
    const ticksAgo = Math.round(ageS / TICK_S);
    return (at(ticksAgo) - at(ticksAgo + RATE_TICKS)) / (RATE_TICKS * TICK_S);
  }
}
