/** A small extended Kalman filter. Jacobians come by finite differences, so that each model is written once. */
export type Vector = Float64Array;

/** A measurement, as a function of the state that is linear near the mean. */
export interface Projection {
  mean: number;
  variance: number;
  /** Of the measurement with each part of the state. */
  covariance: Vector;
}

const STEP = 1e-4;

export class Kalman {
  private constructor(readonly state: Vector, private readonly covariance: Float64Array) {}

  static of(state: ArrayLike<number>, sigmas: ArrayLike<number>): Kalman {
    const covariance = new Float64Array(state.length ** 2);
    for (let i = 0; i < state.length; i++) covariance[i * state.length + i] = sigmas[i] ** 2;
    return new Kalman(Float64Array.from(state), covariance);
  }

  copy(): Kalman {
    return new Kalman(this.state.slice(), this.covariance.slice());
  }

  varianceOf(part: number): number {
    return this.covariance[part * this.state.length + part];
  }

  /** Starts one part afresh, independent of the rest. */
  reset(part: number, mean: number, sigma: number): void {
    const size = this.state.length;
    for (let i = 0; i < size; i++) this.covariance[part * size + i] = this.covariance[i * size + part] = 0;
    this.state[part] = mean;
    this.addNoise(part, sigma ** 2);
  }

  addNoise(part: number, variance: number): void {
    this.covariance[part * this.state.length + part] += variance;
  }

  /** `move` changes a state in place, and depends on `parts` alone. Only what differs from the identity is applied. */
  predict(parts: readonly number[], move: (state: Vector) => void): void {
    const { state, covariance } = this;
    const size = state.length;
    const { before, stepped, rows, columns, values, old } = scratchFor(size);
    before.set(state);
    move(state);
    let count = 0;
    for (const column of parts) {
      if (!covariance[column * size + column]) continue;
      stepped.set(before);
      stepped[column] += STEP;
      move(stepped);
      for (let row = 0; row < size; row++) {
        const value = (stepped[row] - state[row]) / STEP - (row === column ? 1 : 0);
        if (Math.abs(value) < 1e-7) continue;
        rows[count] = row;
        columns[count] = column;
        values[count++] = value;
      }
    }
    old.set(covariance);
    for (let k = 0; k < count; k++) {
      for (let i = 0; i < size; i++) covariance[rows[k] * size + i] += values[k] * old[columns[k] * size + i];
    }
    old.set(covariance);
    for (let k = 0; k < count; k++) {
      for (let i = 0; i < size; i++) covariance[i * size + rows[k]] += values[k] * old[i * size + columns[k]];
    }
  }

  /** `measure` depends on `parts` alone. */
  project(parts: readonly number[], measure: (state: Vector) => number): Projection {
    const { state, covariance } = this;
    const size = state.length;
    const { stepped, before: jacobian } = scratchFor(size);
    const projection = { mean: measure(state), variance: 0, covariance: new Float64Array(size) };
    stepped.set(state);
    for (const part of parts) {
      stepped[part] += STEP;
      const slope = jacobian[part] = covariance[part * size + part] && (measure(stepped) - projection.mean) / STEP;
      stepped[part] = state[part];
      if (slope) { for (let i = 0; i < size; i++) projection.covariance[i] += slope * covariance[part * size + i]; }
    }
    for (const part of parts) projection.variance += jacobian[part] * projection.covariance[part];
    return projection;
  }

  /** Corrects by any likelihood of a projection, from its first and second derivatives, each divided by its value. */
  condition(projection: Projection, first: number, second: number): void {
    const precision = first ** 2 - second;
    if (precision) this.update(projection, first / precision, 1 / precision);
  }

  /** Becomes the normal distribution with the mean and covariance of its mixture with `other`. */
  mix(other: Kalman, share: number): void {
    const { state, covariance } = this;
    const size = state.length;
    const { stepped: apart } = scratchFor(size);
    for (let i = 0; i < size; i++) state[i] += share * (apart[i] = other.state[i] - state[i]);
    for (let row = 0, at = 0; row < size; row++) {
      for (let i = 0; i < size; i++, at++) {
        covariance[at] += share * (other.covariance[at] - covariance[at] + (1 - share) * apart[row] * apart[i]);
      }
    }
  }

  /** `variance` is the innovation's: the projection's, and the measurement's own. */
  update({ covariance: shared }: Projection, innovation: number, variance: number): void {
    const { state, covariance } = this;
    const size = state.length;
    for (let row = 0; row < size; row++) {
      const gain = shared[row] / variance;
      if (!gain) continue;
      state[row] += gain * innovation;
      for (let i = 0; i < size; i++) covariance[row * size + i] -= gain * shared[i];
    }
  }
}

type Scratch = Record<"before" | "stepped" | "values" | "old", Float64Array> & Record<"rows" | "columns", Int32Array>;
let scratch: Scratch | undefined;

/** A bank steps a hundred filters at once, and allocating for each would be most of the cost. */
function scratchFor(size: number): Scratch {
  if (scratch?.before.length === size) return scratch;
  const [before, stepped, values, old] = [size, size, size ** 2, size ** 2].map((length) => new Float64Array(length));
  return scratch = {
    before,
    stepped,
    values,
    old,
    rows: new Int32Array(size ** 2),
    columns: new Int32Array(size ** 2),
  };
}
