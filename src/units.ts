/** The rates and units that every part agrees on. */
export const SAMPLE_RATE_HZ = 16_000;
export const WINDOW_S = 0.2;
export const WINDOW_SAMPLES = 3200;
export const TICK_S = 0.01;
export const TICK_SAMPLES = 160;
export const GRAMS_PER_OUNCE = 28.349523125;
export const GRAVITY_MM_PER_S2 = 9810;
export const RADIANS_PER_DEGREE: number = Math.PI / 180;
