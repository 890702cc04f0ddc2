import assert from "node:assert/strict";
import { Listener } from "../../src/listening/listener.ts";
import { PourSummaries } from "../../src/listening/summary.ts";
import { CONTENTS } from "../../src/physics/contents.ts";
import { assertNear } from "../support/checks.ts";

function reading(fill, { pour = 1, pouring = 1, above = 0.05, fillPerS = 0.1, prefilled = 0 } = {}) {
  const details = { fillPerS, prefilled, timeToFullS: 1, shapes: [1, 0, 0] };
  return { pour, pouring, fill, fillLow: fill - 0.05, fillHigh: Math.min(1, fill + above), headspaceMm: 9, details };
}

const rising = (to, options = {}) => {
  const step = 0.2 * (options.fillPerS ?? 0.1);
  return Array.from({ length: Math.round(to / step) }, (_, i) => reading(step * (i + 1), options));
};

function hear(readings, targetFill) {
  const listener = new Listener({ container: null, content: CONTENTS.water, targetFill });
  return readings.map((each) => listener.hear(each));
}

const stopOf = (...args) => hear(...args).find(({ advice }) => advice.cue === "stop");

Deno.test("a person is told to slow down, then to stop, early enough for what they pour while they react", () => {
  for (const fillPerS of [0.05, 0.1, 0.2]) {
    const levels = hear(rising(1, { fillPerS }), 0.6);
    assert.deepEqual([...new Set(levels.map(({ advice }) => advice.cue))], ["pour", "slow", "stop"]);
    const { fill, advice } = levels.find(({ advice }) => advice.reason);
    assertNear(fill + 0.7 * fillPerS, 0.6 + 0.1 * fillPerS, 0.1 * fillPerS + 1e-9);
    assert.equal(advice.reason, "target");
  }
});

Deno.test("a target above the level that counts as full stops there, and says so", () => {
  const [full, brim] = [0.9, 1].map((target) => stopOf(rising(1), target));
  assert.deepEqual([full.advice.reason, brim.advice.reason, brim.fill], ["target", "full", full.fill]);
});

Deno.test("a level that stalls near the rim is carried on by the flow", () => {
  const stalled = new Array(15).fill(reading(0.76, { above: 0.15 }));
  assert.ok(stopOf([...rising(0.76), ...stalled], 0.9));
});

Deno.test("a pour that is barely heard is taken to go on, and one that has fallen silent is not", () => {
  const after = (pouring) => stopOf([...rising(0.6), ...new Array(10).fill(reading(0.6, { pouring }))], 0.75);
  assert.deepEqual([after(0.2).advice.reason, after(0.02)], ["unsure", undefined]);
});

Deno.test("a level that may be at the rim stops the pour at once, with why, but never on one window", () => {
  const unsure = (prefilled) => reading(0.3, { above: 0.7, prefilled });
  assert.equal(stopOf([unsure(0.6)], 0.9), undefined);
  assert.equal(stopOf([unsure(0.6), unsure(0.6)], 0.9).advice.reason, "maybe-prefilled");
  assert.equal(stopOf([...rising(0.3), unsure(0)], 0.9).advice.reason, "unsure");
});

Deno.test("an overflow model stops a pour by two Full answers in a row", () => {
  const answers = [false, true, false, true, true].map((isFull) => ({
    pouring: 1,
    fill: 0,
    fillLow: 0,
    fillHigh: 1,
    isFull,
  }));
  assert.deepEqual(hear(answers, 0.9).map(({ advice }) => advice.reason), [null, null, null, null, "target"]);
});

Deno.test("each container starts afresh, and one that is taken back leaves the one before as it was", () => {
  const quiet = reading(0.7, { pouring: 0 });
  const readings = [...rising(0.7), quiet, reading(0.02, { pour: 2 }), quiet, ...rising(0.4, { pour: 2 })];
  const levels = hear(readings, 0.5);
  const states = levels.slice(35, 39).map(({ pour, fill, advice }) => [pour, fill.toFixed(2), advice.cue]);
  // The first settles by a point in its second quiet window.
  assert.deepEqual(states, [[1, "0.70", "stop"], [2, "0.02", "pour"], [1, "0.69", "stop"], [2, "0.02", "pour"]]);
  const summaries = new PourSummaries();
  const pours = [...levels.flatMap((level, i) => summaries.add((i + 1) / 5, level)), ...summaries.finish()];
  assert.deepEqual(
    pours.map(({ pour, startS, endS, last, stop }) => [pour, startS.toFixed(1), endS, last.fill.toFixed(1), stop?.atS]),
    [[1, "0.0", 7, "0.7", 4.4], [2, "7.6", 11.6, "0.4", undefined]],
  );
});

Deno.test("a first flow that is taken back leaves no pour to sum up", () => {
  const summaries = new PourSummaries();
  hear([reading(0.1), reading(0, { pour: 0, pouring: 0 })]).forEach((level, i) => summaries.add((i + 1) / 5, level));
  assert.deepEqual(summaries.finish(), []);
});

Deno.test("the windows that a new container takes to be told apart count as its own", () => {
  const pause = Array(10).fill(reading(0.4, { pouring: 0 }));
  const levels = hear([...rising(0.4), ...pause, reading(0.45), ...rising(0.2, { pour: 2 })]);
  const summaries = new PourSummaries();
  const [first, second] = [...levels.flatMap((level, i) => summaries.add((i + 1) / 5, level)), ...summaries.finish()];
  assertNear(first.endS, 4, 0.5);
  assertNear(first.last.fill, 0.4, 0.02);
  assertNear(second.startS, 6, 0.01);
});
