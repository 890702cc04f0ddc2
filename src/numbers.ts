export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

export function lerp(from: number, to: number, share: number): number {
  return from + (to - from) * share;
}

/** `from`, moved towards `to` by at most `step`. */
export function approach(from: number, to: number, step: number): number {
  return clamp(to, from - step, from + step);
}

export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum / values.length;
}

/** Reads a table at a fractional index, holding its first and last values beyond its ends. */
export function interpolate(table: ArrayLike<number>, index: number): number {
  const at = clamp(index, 0, table.length - 1);
  const below = Math.floor(at);
  return lerp(table[below], table[Math.min(below + 1, table.length - 1)], at - below);
}

/** The point between `low` and `high` at which a test that starts false turns true. */
export function bisect(low: number, high: number, isPast: (value: number) => boolean, precision = 0): number {
  for (let i = 0; i < 20 && high - low >= precision; i++) {
    const middle = (low + high) / 2;
    if (isPast(middle)) high = middle;
    else low = middle;
  }
  return (low + high) / 2;
}

export function round(value: number, decimals: number): number {
  return Math.round(value * 10 ** decimals) / 10 ** decimals;
}

export function sigmoid(value: number): number {
  return 1 / (1 + Math.exp(-value));
}

/** With this slope, the sigmoid stands for the standard normal distribution, with heavier tails. */
export const NORMAL_SLOPE = 1.8;

export const logOdds = (chance: number): number => Math.log(chance / (1 - chance));

export const amplitudeOfDb = (db: number): number => 10 ** (db / 20);
export const powerOfDb = (db: number): number => 10 ** (db / 10);

/** A 90 % interval is this many standard deviations wide. */
export const INTERVAL_SIGMAS = 3.29;

export function median(values: ArrayLike<number>): number {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
