import assert from "node:assert/strict";
import { EarEstimator } from "../src/estimation/ear.ts";

function fills(...readings) {
  const ear = new EarEstimator({ container: null });
  return readings.map(([pouring, fill]) =>
    ear.hear({ pouring, fill, fillLow: 0, fillHigh: fill + 0.125, headspaceMm: 50 }).fill
  );
}

Deno.test("by ear the level does not fall, unless the model rules out what it said", () => {
  assert.deepEqual(fills([0, 0.1], [0, 0], [1, 0.5], [1, 0.4], [1, 0.55], [1, 0.25]), [0.1, 0, 0.5, 0.5, 0.55, 0.375]);
});

Deno.test("a pour that fades is followed for a second, and then the level holds until the next", () => {
  const fading = [0.51, 0.52, 0.53, 0.54, 0.55, 0.9, 0].map((fill) => [0, fill]);
  assert.deepEqual(fills([1, 0.5], ...fading, [1, 0.6]).slice(-4), [0.55, 0.55, 0.55, 0.6]);
});
