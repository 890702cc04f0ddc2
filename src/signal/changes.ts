/** What has changed in each row of the container's picture. A cup's looks are its own, but a rising level is not. */

export const ROWS = 48;
export const COLUMNS = 16;
/** A picture is compared with the one before, and with running means over about this many. */
const MEMORIES = [1, 5, 40];
/** For each of those: the mean change, its size, and its peak. Then the edges across the row, and along it. */
export const ROW_CHANNELS: number = 3 * MEMORIES.length + 2;
/** Compression can make a still picture perfectly still, so its noise is never taken for less than this. */
const LEAST_NOISE_GREYS = 0.3;

/** Like a logarithm for large values of either sign, and far cheaper. */
const squashed = (value: number): number => value / Math.sqrt(1 + Math.abs(value)) / (1 + 0.02 * Math.abs(value));

export class Changes {
  readonly #pasts = MEMORIES.map(() => new Float32Array(ROWS * COLUMNS));
  readonly #byRow = new Float32Array(ROWS);
  #count = 0;
  #noiseGreys = 0;

  /** Writes a picture's features, row by row, from `at`. */
  next(greys: Float32Array, features: Float32Array, at: number): void {
    if (!this.#count++) { for (const past of this.#pasts) past.set(greys); }
    const [previous] = this.#pasts;
    // The level moves in few rows at once, so what most rows do is the exposure's doing, and the stillest show noise.
    const exposure = this.#quantileOfRows(0.5, (from) => {
      let now = COLUMNS, before = COLUMNS;
      for (let i = from; i < from + COLUMNS; i++) now += greys[i], before += previous[i];
      return now / before;
    });
    const noiseGreys = this.#quantileOfRows(0.2, (from) => {
      let sum = 0;
      for (let i = from; i < from + COLUMNS; i++) sum += Math.abs(greys[i] - exposure * previous[i]);
      return sum / COLUMNS;
    });
    this.#noiseGreys += (noiseGreys - this.#noiseGreys) / Math.max(1, Math.min(this.#count - 1, 5));
    const scale = 0.5 / (this.#noiseGreys + LEAST_NOISE_GREYS);

    this.#pasts.forEach((past, which) => {
      const share = 1 / Math.min(this.#count, MEMORIES[which]);
      for (let row = 0; row < ROWS; row++) {
        let sum = 0, size = 0, peak = 0;
        for (let i = row * COLUMNS; i < (row + 1) * COLUMNS; i++) {
          const change = greys[i] - exposure * past[i];
          past[i] = greys[i] - (1 - share) * change;
          const amount = Math.abs(change);
          sum += change;
          size += amount;
          // The larger of the two, with no branch to guess wrongly on noise.
          peak = (peak + amount + Math.abs(peak - amount)) / 2;
        }
        const to = at + row * ROW_CHANNELS + 3 * which;
        features[to] = squashed(scale * sum / COLUMNS);
        features[to + 1] = squashed(scale * size / COLUMNS) - 0.5;
        features[to + 2] = squashed(0.4 * scale * peak) - 0.5;
      }
    });
    for (let row = 0; row < ROWS; row++) {
      let across = 0, along = 0;
      for (let i = row * COLUMNS + 1; i < (row + 1) * COLUMNS; i++) {
        across += Math.abs(greys[i] - greys[row ? i - COLUMNS : i]);
        along += Math.abs(greys[i] - greys[i - 1]);
      }
      const to = at + (row + 1) * ROW_CHANNELS - 2;
      features[to] = squashed(0.2 * across / COLUMNS);
      features[to + 1] = squashed(0.1 * along / COLUMNS);
    }
  }

  #quantileOfRows(share: number, valueFrom: (from: number) => number): number {
    for (let row = 0; row < ROWS; row++) this.#byRow[row] = valueFrom(row * COLUMNS);
    return this.#byRow.sort()[Math.floor(share * ROWS)];
  }
}
