import assert from "node:assert/strict";
import { Bank, STEP_S } from "../../src/estimation/bank.ts";
import { containerPriors, flowPriors, hypothesisOf, logSum } from "../../src/estimation/hypotheses.ts";
import { Kalman } from "../../src/estimation/kalman.ts";
import { flowOf, keepPossible, lawOf, Process, STATE } from "../../src/estimation/process.ts";
import { switchStreams } from "../../src/estimation/stream.ts";
import { cylinderLaw, mmPerDegOf } from "../../src/physics/flow_law.ts";
import { assertNear } from "../support/checks.ts";
import { trial } from "../support/trials.ts";

const { setup } = trial({ hideSource: true, sensors: ["mic"] });
const [SPOUT, CUP, BOTTLE] = flowPriors(setup);
const at = (tiltDeg) => ({ tiltDeg, slackDeg: 0 });
const begun = (flow) => hypothesisOf(setup, containerPriors(setup, null)[0], { flow, pose: at(40) });

/** The chance that a cup's stream is whole after half a second under each of these heads in turn. */
function wholeChances(headsDeg) {
  let states = [begun(CUP)];
  const [{ filter }] = states;
  const onsetDeg = filter.state[STATE.onsetDeg];
  const known = filter.project([STATE.onsetDeg], (state) => state[STATE.onsetDeg]);
  filter.update(known, 0, 1.001 * known.variance);
  const before = logSum(states);
  return headsDeg.map((headDeg) => {
    for (let step = 0; step < 10; step++) {
      states = switchStreams(states, new Process(setup), at(onsetDeg + headDeg), STEP_S);
    }
    assertNear(logSum(states), before, 0.01);
    return Math.exp(logSum(states.filter(({ filter }) => filter.state[STATE.isWhole])) - before);
  });
}

Deno.test("a stream parts under a small head, and starts again only under a greater one than kept it going", () => {
  const chances = wholeChances([1.7, 0, 1.7, 4]);
  const [whole, parted, stillParted, restarted] = chances;
  assert.ok(whole > 0.8 && parted < 0.05 && stillParted < 0.4 && restarted > 0.9, `${chances}`);
});

Deno.test("a stream that parts tells that its onset was steeper than was thought, and one that holds, less steep", () => {
  const hypothesis = begun(CUP);
  const onsetDeg = hypothesis.filter.state[STATE.onsetDeg];
  const states = switchStreams([hypothesis], new Process(setup), at(onsetDeg + 1.5), STEP_S);
  const shiftsDeg = Object.fromEntries(
    states.map(({ filter: { state } }) => [state[STATE.isWhole], state[STATE.onsetDeg] - onsetDeg]),
  );
  assert.ok(shiftsDeg[0] > 0.3 && shiftsDeg[1] < -0.05, JSON.stringify(shiftsDeg));
});

Deno.test("two filters mix into one with their mixture's mean and variance", () => {
  const filter = Kalman.of([0], [1]);
  filter.mix(Kalman.of([4], [3]), 0.25);
  assert.deepEqual([filter.state[0], filter.varianceOf(0)], [1, 0.75 * (1 + 1) + 0.25 * (9 + 9)]);
});

Deno.test("a degree of tilt raises a cylinder's surface over its lip by about as much as its geometry says", () => {
  for (const diameterMm of [70, 160]) {
    const { gPerDeg } = cylinderLaw({ diameterMm, heightMm: 2 * diameterMm }, setup.content, 30);
    assertNear(mmPerDegOf(gPerDeg, setup.content) / (diameterMm / 2 / Math.cos(Math.PI / 6) * Math.PI / 180), 1, 0.1);
  }
});

Deno.test("once flooded, a spout gives twice the flow for four times the head, and a bottle gives no more", () => {
  const gainOf = (flow) => {
    const { filter: { state }, driver } = begun(flow);
    const [low, high] = [20, 80].map((headDeg) => flowOf(state, driver, at(state[STATE.onsetDeg] + headDeg)));
    return high / low;
  };
  assertNear(gainOf(SPOUT), 2, 0.1);
  assertNear(gainOf(BOTTLE), 1, 0.05);
});

Deno.test("no reading can leave a law that pours freely from an opening which floods at a trickle", () => {
  const { filter: { state }, driver } = begun(SPOUT);
  [state[STATE.logReference], state[STATE.logFloodedGPerS]] = [2.5, Math.log(2)];
  keepPossible(state);
  const { referenceGPerS, floodedGPerS } = lawOf(state, driver, at(40));
  assert.ok(floodedGPerS > 9 && referenceGPerS < 2 * floodedGPerS, `${referenceGPerS} against ${floodedGPerS}`);
});

Deno.test("with a scale, an earlier pour's law is only roughly trusted, and the source's sizes still count", () => {
  const learned = { laws: [{ onsetDeg: 40, gPerDeg: 50, referenceGPerS: 90, exponent: 2, floodedGPerS: 400 }] };
  const priorsOf = (options) => flowPriors({ ...trial({ sensors: ["scale"], ...options }).setup, learned });
  const gPerDegOf = ({ driver }) => Math.round(Math.exp(driver.logGPerDeg[40]));
  const [[bySizes, byPours], [alone]] = [priorsOf({}), priorsOf({ hideSource: true })];
  assert.deepEqual([gPerDegOf(bySizes) < 20, gPerDegOf(byPours), gPerDegOf(alone)], [true, 50, 50]);
  assert.ok(alone.sigma === byPours.sigma && alone.sigma > 2 * bySizes.sigma);
});

Deno.test("a sound that has long passed for a pour is taken for one once the model is sure of it", () => {
  const isFlowing = (isSure) => {
    const bank = new Bank(setup, containerPriors(setup, null));
    for (let step = 0; step < 60; step++) {
      const detections = step % 4 ? [] : [{ isHeard: true, isSure, streak: 30 + step / 4 }];
      bank.step({ atS: step * STEP_S, pose: at(40 + step / 2), weighings: [], detections });
    }
    return bank.leader.driver !== null;
  };
  assert.deepEqual([true, false].map(isFlowing), [true, false]);
});
