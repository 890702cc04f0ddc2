/** A small extended Kalman filter. Slopes are found by nudging the state, so that each model is written once. */
export type Vector = Float64Array;

export interface Correction {
  /** How far each part of the state moved for a unit of surprise. */
  gains: number[];
  /** How well the measurement was foretold. */
  logLikelihood: number;
}

export class Kalman {
  state: Vector;
  readonly #size: number;
  readonly #nudges: number[];
  #covariance: Float64Array;

  /** `spreads` are the standard deviations of `state`, and `nudges` a small step in each part of it. */
  constructor(state: number[], spreads: number[], nudges: number[]) {
    const size = this.#size = state.length;
    this.state = Float64Array.from(state);
    this.#nudges = nudges;
    this.#covariance = new Float64Array(size * size);
    spreads.forEach((spread, i) => this.#covariance[i * size + i] = spread ** 2);
  }

  spreadOfSum(parts: number[]): number {
    let variance = 0;
    for (const row of parts) for (const column of parts) variance += this.#covariance[row * this.#size + column];
    return Math.sqrt(Math.max(0, variance));
  }

  /** `move` changes a state in place; `variances` is what the move leaves unexplained in each part. */
  predict(move: (state: Vector) => void, variances: number[]): void {
    const size = this.#size;
    const moved = this.state.slice();
    move(moved);
    const slopes = new Float64Array(size * size);
    const nudged = new Float64Array(size);
    for (let by = 0; by < size; by++) {
      nudged.set(this.state);
      nudged[by] += this.#nudges[by];
      move(nudged);
      for (let of = 0; of < size; of++) slopes[of * size + by] = (nudged[of] - moved[of]) / this.#nudges[by];
    }
    this.#covariance = this.#timesTransposed(slopes, this.#timesTransposed(slopes, this.#covariance));
    variances.forEach((variance, i) => this.#covariance[i * size + i] += variance);
    this.state = moved;
  }

  /** `expect` gives the measurement that a state would cause. */
  correct(measured: number, spread: number, expect: (state: Vector) => number): Correction {
    const size = this.#size;
    const covariance = this.#covariance;
    const expected = expect(this.state);
    const slopes = this.#nudges.map((nudge, i) =>
      (expect(this.state.with(i, this.state[i] + nudge)) - expected) / nudge
    );
    const shared = slopes.map((_, row) =>
      slopes.reduce((sum, slope, i) => sum + slope * covariance[row * size + i], 0)
    );
    const variance = slopes.reduce((sum, slope, i) => sum + slope * shared[i], spread ** 2);
    for (let row = 0; row < size; row++) {
      this.state[row] += shared[row] / variance * (measured - expected);
      for (let i = 0; i < size; i++) covariance[row * size + i] -= shared[row] * shared[i] / variance;
    }
    const logLikelihood = -((measured - expected) ** 2 / variance + Math.log(variance)) / 2;
    return { gains: shared.map((value) => value / variance), logLikelihood };
  }

  #timesTransposed(a: Float64Array, b: Float64Array): Float64Array {
    const size = this.#size;
    const product = new Float64Array(size * size);
    for (let row = 0; row < size; row++) {
      for (let column = 0; column < size; column++) {
        let sum = 0;
        for (let i = 0; i < size; i++) sum += a[row * size + i] * b[column * size + i];
        product[row * size + column] = sum;
      }
    }
    return product;
  }
}
