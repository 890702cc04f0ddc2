import { TICK_S } from "../units.ts";

/** Hands back what it was given a fixed time ago. */
export class Delay<T> {
  readonly #values: T[];

  constructor(delayS: number, initial: T) {
    this.#values = new Array<T>(Math.round(delayS / TICK_S)).fill(initial);
  }

  /** Called once a tick. */
  pass(value: T): T {
    this.#values.push(value);
    return this.#values.shift()!;
  }
}

/** A signal that trails its input by `lagS`: part plain delay, and part smoothing. */
export class Lag {
  readonly #delay: Delay<number>;
  readonly #share: number;
  value = 0;

  constructor(lagS: number, smoothedShare: number) {
    this.#delay = new Delay(lagS * (1 - smoothedShare), 0);
    this.#share = TICK_S / (TICK_S + lagS * smoothedShare);
  }

  pass(input: number): number {
    return this.value += this.#share * (this.#delay.pass(input) - this.value);
  }
}
