import assert from "node:assert/strict";
import { LevelTracker } from "../../src/listening/level_tracker.ts";
import { round } from "../../src/numbers.ts";

function fills(...readings) {
  const estimator = new LevelTracker(null);
  return readings.map(([pouring, fill]) =>
    estimator.hear({ pouring, fill, fillLow: fill / 2, fillHigh: fill + 0.125, headspaceMm: 50 }).fill
  ).map((fill) => round(fill, 3));
}

Deno.test("by ear the level does not fall, unless the model rules out what it said", () => {
  assert.deepEqual(fills([0, 0.1], [0, 0], [1, 0.5], [1, 0.4], [1, 0.6], [1, 0.25]), [0.1, 0, 0.5, 0.5, 0.57, 0.375]);
});

Deno.test("the level rises only as far as the sound is surely a pour, and a second after one it holds", () => {
  assert.deepEqual([1, 0.5, 0].map((chance) => fills([1, 0.5], [chance, 0.6])[1]), [0.57, 0.535, 0.5]);
  const quiet = new Array(5).fill([0, 0.5]);
  assert.deepEqual(fills([1, 0.5], ...quiet, [0.5, 0.9], [0, 0], [1, 0.6]).slice(-3), [0.5, 0.5, 0.57]);
});

/** A flow of 2 % a window that the model is sure of, up to this fill. */
const rising = (lastFill) => [8, 6, 4, 2, 0].map((left) => [0.99, lastFill - left / 100]);

function fillsAtFlow(...readings) {
  const tracker = new LevelTracker(null);
  return readings.map(([pouring, fill]) =>
    tracker.hear({
      pouring,
      fill,
      fillLow: fill - 0.1,
      fillHigh: fill + 0.1,
      headspaceMm: 50,
      details: { fillPerS: 0.1 },
    })
  );
}

Deno.test("what clatter added after a flow is taken back once it is quiet, and stays within the interval", () => {
  const levels = fillsAtFlow(...rising(0.5), [0.55, 0.56], [0.6, 0.62], [0.5, 0.66], ...new Array(8).fill([0.1, 0.66]));
  const [atEnd, inClatter, last] = [levels[4], levels[7], levels.at(-1)];
  assert.ok(inClatter.fill > 0.6);
  assert.ok(Math.abs(last.fill - atEnd.fill) < 0.015, `${last.fill}`);
  assert.ok(last.fillHigh >= inClatter.fill);
});

Deno.test("a faint flow that goes on is kept, and so is one that fades near the rim", () => {
  const faint = Array.from({ length: 15 }, (_, i) => [i % 3 ? 0.8 : 0.55, 0.32 + 0.02 * i]);
  assert.ok(fillsAtFlow(...rising(0.3), ...faint, [0, 0.6], [0, 0.6]).at(-1).fill > 0.55);
  assert.ok(fillsAtFlow(...rising(0.88), [0.6, 0.94], [0.5, 0.99], [0, 1], [0, 1]).at(-1).fill > 0.94);
});

const heard = (fill) => ({ pouring: 1, fill, fillLow: fill - 0.125, fillHigh: fill + 0.125, headspaceMm: 50 });
const seenAs = (fill, width) => ({ fill, fillLow: fill - width / 2, fillHigh: fill + width / 2 });

Deno.test("the surer of ear and eye counts for more", () => {
  const fillWith = (width) => new LevelTracker(null).hear({ ...heard(0.3), seen: seenAs(0.5, width) }).fill;
  assert.ok(fillWith(0.05) > 0.48 && fillWith(0.05) < 0.5);
  assert.ok(fillWith(0.25) > 0.38 && fillWith(0.25) < 0.42);
  assert.ok(fillWith(0.55) > 0.3 && fillWith(0.55) < 0.33);
});

Deno.test("when ear and eye rule each other out, the interval holds both", () => {
  const { fillLow, fillHigh } = new LevelTracker(null).hear({ ...heard(0.2), seen: seenAs(0.8, 0.25) });
  assert.deepEqual([fillLow, fillHigh], [0.2, 0.8]);
});

Deno.test("an eye that cannot see the level changes nothing at all", () => {
  const readings = [0.1, 0.3, 0.25, 0.6, 0.3].map(heard);
  const levels = (seen) => {
    const estimator = new LevelTracker(null);
    return readings.map((reading) => estimator.hear({ ...reading, seen }));
  };
  assert.deepEqual(levels(seenAs(0.6, 0.75)), levels(undefined));
});

Deno.test("an eye that saw nothing for most of a pour is not believed when it suddenly does", () => {
  const fillAfter = (blindWindows) => {
    const estimator = new LevelTracker(null);
    for (let window = 0; window < blindWindows; window++) estimator.hear({ ...heard(0.3), seen: seenAs(0.5, 1) });
    return estimator.hear({ ...heard(0.3), seen: seenAs(0.4, 0.05) }).fill;
  };
  assert.ok(fillAfter(3) > 0.39);
  assert.equal(fillAfter(10), 0.3);
});

Deno.test("the eye follows a pour that the ear has lost, and the level holds when a frame is missed", () => {
  const estimator = new LevelTracker(null);
  estimator.hear(heard(0.3));
  const silence = { ...heard(0), pouring: 0 };
  for (let window = 0; window < 5; window++) estimator.hear({ ...heard(0.3), pouring: 0 });
  const { fill } = estimator.hear({ ...silence, seen: seenAs(0.4, 0.05) });
  assert.ok(fill > 0.39);
  assert.equal(estimator.hear(silence).fill, fill);
});

Deno.test("it takes more to begin a pour than to carry one on", () => {
  const estimator = new LevelTracker(null);
  const chances = [0.6, 0.9, 0.5, 0.9, 0.9, 0.5, 0.2, 0.5, 0, 0, 0, 0, 0, 0.6];
  const heard = chances.map((pouring) => estimator.hear({ pouring, fill: 0, fillLow: 0, fillHigh: 1, headspaceMm: 9 }));
  assert.equal(heard.map(({ pouring }) => Number(pouring)).join(""), "01011101000000");
});

Deno.test("a picture that puts the level below all that the ear allows changes nothing, then or later", () => {
  const tracker = new LevelTracker(null);
  for (let window = 0; window < 10; window++) {
    assert.equal(tracker.hear({ ...heard(0.5), seen: seenAs(0.2, 0.1) }).fill, 0.5);
  }
  assert.equal(tracker.hear({ ...heard(0.5), seen: seenAs(0.6, 0.1) }).fill, 0.5);
});
