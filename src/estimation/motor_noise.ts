/** How loud the arm is at each speed. A model may take its motors for a pour, but a pour can only add to their sound. */
import { mean, median, powerOfDb } from "../numbers.ts";

/** Slower than this, the encoder's noise would pass for a speed. */
const LEAST_DEG_PER_S = 1;
const [LEAST_WINDOWS, MOST_WINDOWS] = [3, 25];
/** In power. The motors waver by less, and a flow that adds less is a trickle. */
const MARGIN = 1.4;

export class MotorNoise {
  readonly #quietPowers: number[] = [];
  /** What each degree a second added, in the latest windows with no pour. */
  readonly #gains: number[] = [];
  #window = { addedPower: 0, degPerS: 0 };

  learnQuiet(levelDb: number): void {
    this.#quietPowers.push(powerOfDb(levelDb));
  }

  hear(levelDb: number, degPerS: number): void {
    this.#window = { addedPower: powerOfDb(levelDb) - mean(this.#quietPowers), degPerS };
  }

  /** The last window was of no pour. */
  learn(): void {
    const { addedPower, degPerS } = this.#window;
    if (degPerS > LEAST_DEG_PER_S && this.#gains.push(addedPower / degPerS) > MOST_WINDOWS) this.#gains.shift();
  }

  /** Whether the motors alone account for the last window. They never do in a room that is louder than they are. */
  get explainsWindow(): boolean {
    if (this.#gains.length < LEAST_WINDOWS) return false;
    const { addedPower, degPerS } = this.#window;
    const motorPower = median(this.#gains) * degPerS;
    return motorPower > mean(this.#quietPowers) && addedPower < MARGIN * motorPower;
  }
}
