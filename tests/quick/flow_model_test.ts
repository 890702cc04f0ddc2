import assert from "node:assert/strict";
import { Bank, STEP_S } from "../../src/estimation/bank.ts";
import { containerPriors, flowPriors, hypothesisOf } from "../../src/estimation/hypotheses.ts";
import { flowOf, Process, STATE } from "../../src/estimation/process.ts";
import { assertNear } from "../support/checks.ts";
import { trial } from "../support/trials.ts";

const { setup } = trial({ hideSource: true, sensors: ["mic"] });
const [SPOUT, CUP, BOTTLE] = flowPriors(setup);
const at = (tiltDeg) => ({ tiltDeg, slackDeg: 0 });
const begun = (flow) => hypothesisOf(setup, containerPriors(setup, null)[0], { flow, pose: at(40) });

Deno.test("a stream parts under a small head, and starts again only under a greater one than kept it going", () => {
  const { filter: { state }, driver } = begun(CUP);
  const process = new Process(setup);
  const shareAfter = (headDeg) => {
    for (let step = 0; step < 10; step++) process.drain(state, driver, at(state[STATE.onsetDeg] + headDeg), STEP_S);
    return state[STATE.streamShare];
  };
  const [whole, parted, stillParted, restarted] = [1.4, 0, 1.4, 4].map(shareAfter);
  assert.ok(whole > 0.8 && parted < 0.15 && stillParted < 0.4 && restarted > 0.9, `${[whole, parted, stillParted]}`);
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

Deno.test("a sound that has long passed for a pour is taken for one once the model is sure of it", () => {
  const isFlowing = (isSure) => {
    const bank = new Bank(setup, containerPriors(setup, null));
    for (let step = 0; step < 60; step++) {
      const detections = step % 4 ? [] : [{ isHeard: true, isSure, streak: 30 + step / 4 }];
      bank.step({ atS: step * STEP_S, pose: at(40 + step / 2), weighings: [], detections, levels: [] });
    }
    return bank.leader.driver !== null;
  };
  assert.deepEqual([true, false].map(isFlowing), [true, false]);
});
