import assert from "node:assert/strict";
import { Controller } from "../../src/control/controller.ts";
import { PourEstimator } from "../../src/estimation/pour_estimator.ts";
import { Health } from "../../src/safety/health.ts";
import { trial } from "../support/trials.ts";

const { setup } = trial({ hideSource: true });
const BEFORE_FLOW = new PourEstimator(setup, new Health(setup)).tick(0);

/** Steers an arm that trails by two degrees. Gives a function that goes on for some ticks, and gives the last command. */
function steering() {
  const controller = new Controller(setup);
  let commandDeg = 0;
  return (ticks, estimate = {}) => {
    for (let tick = 0; tick < ticks; tick++) {
      commandDeg = controller.step("pour", { ...BEFORE_FLOW, tiltDeg: Math.max(0, commandDeg - 2), ...estimate });
    }
    return commandDeg;
  };
}

Deno.test("at a sudden sound the search stands a little short of where the arm is, and then goes on", () => {
  const steer = steering();
  const searchedDeg = steer(300);
  const heldDeg = steer(30, { mayHaveBegun: true });
  assert.ok(heldDeg < searchedDeg - 2 && heldDeg > searchedDeg - 4, `${heldDeg} after ${searchedDeg}`);
  assert.equal(steer(30, { mayHaveBegun: true }), heldDeg);
  assert.ok(steer(100) > searchedDeg);
});

Deno.test("a law that asks for a leap gets untried tilts no faster than the search does", () => {
  const [searching, flowing] = [steering(), steering()];
  const onsetDeg = flowing(300) - 3;
  const law = { onsetDeg, gPerDeg: 10, referenceGPerS: 0.5, exponent: 2, floodedGPerS: 400 };
  const [searchedDeg, steeredDeg] = [searching(350), flowing(50, { law, wholeChance: 1 })];
  assert.ok(steeredDeg > onsetDeg + 3 && steeredDeg <= searchedDeg + 1e-9, `${steeredDeg} against ${searchedDeg}`);
});

Deno.test("the last trickle is held under the same depth over the lip, which is less tilt for a wider source", () => {
  const headDeg = (gPerDeg) => {
    const law = { onsetDeg: 10, gPerDeg, referenceGPerS: 200, exponent: 2, floodedGPerS: 400 };
    return steering()(600, { law, wholeChance: 1, progressG: BEFORE_FLOW.aimG }) - 10;
  };
  assert.ok(Math.abs(headDeg(8) / headDeg(64) - 2) < 0.01, `${headDeg(8)} and ${headDeg(64)}`);
});
