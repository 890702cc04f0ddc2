import { round } from "../numbers.ts";
import type { Random } from "../random.ts";
import { Lag } from "./delay.ts";

/** A scale under the container, with lag, steps and noise. It was not zeroed after the container went on. */
export class Scale {
  readonly stepG: number;
  readonly ticksPerReading: number;
  readonly #lag: Lag;
  readonly containerG: number;
  readonly #noiseG: number;
  #firstG = NaN;
  #flowGPerS = 0;

  constructor(private readonly random: Random) {
    this.stepG = random.pick([0.1, 0.5, 1, 2]);
    this.ticksPerReading = random.pick([10, 20]);
    this.#lag = new Lag(random.between(0.2, 0.6), random.between(0.3, 0.6));
    this.containerG = random.between(15, 350);
    this.#noiseG = random.logBetween(0.04, 0.25);
  }

  step(loadG: number, flowGPerS: number): void {
    // What stood on it from the start has long since settled.
    if (Number.isNaN(this.#firstG)) this.#firstG = loadG;
    this.#lag.pass(loadG - this.#firstG);
    this.#flowGPerS = flowGPerS;
  }

  /** The jet shakes the pan, so a reading is noisier while it pours. */
  read(): number {
    const noiseG = Math.hypot(this.#noiseG, 0.015 * this.#flowGPerS) * this.random.normal();
    return round(Math.round((this.#firstG + this.#lag.value + noiseG) / this.stepG) * this.stepG, 1);
  }
}
