import assert from "node:assert/strict";
import { Guard } from "../../src/safety/guard.ts";
import { assertMutantsDie } from "../support/mutation.ts";

const LIMITS = { mostG: 200, capacityG: 400, noiseG: 3, lateS: 1.5 };

/** Each step is a method and its arguments. Gives what the last check says. */
function after(Kind, steps, nowS, limits = {}) {
  const guard = new Kind({ ...LIMITS, ...limits });
  for (const [method, ...args] of steps) guard[method](...args);
  return guard.check(nowS);
}

/** At each bound, and just past it. */
const CLAIMS = {
  "allows anything while nothing has flowed": (Kind) => {
    assert.equal(after(Kind, [["tilt", 120], ["weigh", 3, 99]], 200), null);
    assert.equal(after(Kind, [["weigh", 3.5, 10]], 17), "unconfirmed");
    assert.equal(after(Kind, [["weigh", 90, 10], ["weigh", 0, 11]], 20), null);
  },
  "ends a pour whose weight stays past its limit for longer than a knock": (Kind) => {
    const passing = (weightG) => [["weigh", 200, 10], ["weigh", weightG, 10.5]];
    assert.deepEqual([11, 11.25].map((nowS) => after(Kind, passing(201), nowS)), [null, "too-much"]);
    assert.equal(after(Kind, passing(200), 12), null);
    assert.equal(after(Kind, [...passing(900), ["weigh", 100, 11]], 11.25), null);
  },
  "objects to weight that goes on arriving after a stop, and not to what was on its way": (Kind) => {
    const arriving = (
      atS,
      weightG,
    ) => [["weigh", 150, 9], ["stop", 10], ["stop", 12], ["weigh", 300, atS], ["weigh", weightG, 15]];
    assert.deepEqual([325, 326].map((weightG) => after(Kind, arriving(14, weightG), 15)), [null, "still-arriving"]);
    assert.equal(after(Kind, arriving(14.25, 176), 15), "still-arriving");
    assert.equal(after(Kind, arriving(14.25, 175), 15), null);
  },
  "ends a pour that is heard for longer than the scale could be late, unless any weight shows": (Kind) => {
    const heard = (weightG, heardS) => [["expectWeight", 0.5], ["expectWeight", heardS - 0.5], ["weigh", weightG, 1]];
    assert.deepEqual([1, 1.25].map((heardS) => after(Kind, heard(1.5, heardS), 2)), [null, "not-weighed"]);
    assert.deepEqual([1.75, -1.75].map((weightG) => after(Kind, heard(weightG, 9), 2)), [null, "not-weighed"]);
    assert.deepEqual([-20, -21].map((weightG) => after(Kind, heard(weightG, 9), 2)), ["not-weighed", null]);
    assert.equal(after(Kind, [["expectWeight", 9]], 2), null);
  },
  "ends a pour that is still heard after its weight has stopped rising": (Kind) => {
    const heard = (heardS, weightG) => [["weigh", 50, 1], ["expectWeight", heardS], ["weigh", weightG, 2]];
    assert.deepEqual([2, 2.25].map((heardS) => after(Kind, heard(heardS, 51.5), 2)), [null, "not-arriving"]);
    assert.deepEqual([52, 53.5].map((weightG) => after(Kind, heard(9, weightG), 2)), [null, null]);
  },
  "does not take the sound of a return for a pour": (Kind) => {
    const returning = (tiltDeg) => [["tilt", 50], ["tilt", tiltDeg], ["expectWeight", 9], ["weigh", 0, 1]];
    assert.deepEqual([35, 35.5].map((tiltDeg) => after(Kind, returning(tiltDeg), 2)), [null, "not-weighed"]);
  },
  "watches a top-up like a first pour": (Kind) => {
    assert.equal(after(Kind, [["weigh", 150, 9], ["stop", 10], ["resume"], ["weigh", 201, 12]], 12), "too-much");
  },
  "ends a flow that nothing confirms for 6 s, where noise confirms nothing": (Kind) => {
    for (
      const confirming of [
        [["hear", 10]],
        [["weigh", 50, 10], ["weigh", 53, 12], ["weigh", 30, 13]],
        [
          ["weigh", 50, 5],
          [
            "weigh",
            29,
            10,
          ],
        ],
      ]
    ) {
      assert.deepEqual([16, 16.25].map((nowS) => after(Kind, confirming, nowS)), [null, "unconfirmed"]);
    }
  },
  "ends a flow that is tilted 25° further with no confirmation": (Kind) => {
    const tilting = (tiltDeg) => [["tilt", 60], ["tilt", 10], ["hear", 10], ["tilt", tiltDeg]];
    assert.deepEqual([85, 86].map((tiltDeg) => after(Kind, tilting(tiltDeg), 10)), [null, "unconfirmed"]);
  },
  "does not count the time for which the source was tilted back": (Kind) => {
    const waiting = (tiltDeg) => [["tilt", 60], ["hear", 10], ["tilt", tiltDeg], ["check", 20], ["tilt", 60]];
    assert.deepEqual([after(Kind, waiting(54), 26), after(Kind, waiting(54), 26.25)], [null, "unconfirmed"]);
    assert.equal(after(Kind, waiting(55), 21), "unconfirmed");
  },
  "ends a flow that would have run over by now, once the scale has had time to show it": (Kind) => {
    const stalled = [["weigh", 50, 9.5], ["weigh", 100, 10]];
    assert.deepEqual([13, 13.25].map((nowS) => after(Kind, stalled, nowS)), [null, "unconfirmed"]);
    assert.deepEqual([11.5, 11.75].map((nowS) => after(Kind, stalled, nowS, { capacityG: 120 })), [
      null,
      "unconfirmed",
    ]);
  },
};

for (const [claim, check] of Object.entries(CLAIMS)) Deno.test(`the guard ${claim}`, () => check(Guard));

Deno.test("every small change to the guard's code breaks one of its claims", () =>
  assertMutantsDie({
    path: "src/safety/guard.ts",
    name: "Guard",
    from: "const KNOCK_S",
    claims: CLAIMS,
    mutations: [
      [/ <= /g, " < "],
      [/ < /g, " <= "],
      [/ > /g, " >= "],
      [/ && /g, " || "],
      [/ \|\| /g, " && "],
      [/ [-+] /g, " * "],
      [/ [*/] /g, " + "],
      [/\(!/g, "("],
      [/\?\?=/g, "="],
      [/(?<=[:=] )[1-9][\d.]*/g, "1.5"],
      [/Math\.abs/g, "Number"],
      [/Math\.max/g, "Math.min"],
      [/this\.#\w+ = [^;]+/g, "null"],
    ],
  }));
