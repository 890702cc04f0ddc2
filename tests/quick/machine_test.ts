import assert from "node:assert/strict";
import { createActor } from "xstate";
import { pouringMachine } from "../../machines/pouring.ts";
import { STOP_REASONS } from "../../src/listening/stop_rule.ts";
import { TimerQueue } from "../../src/time/timer_queue.ts";

const PLAN = {
  rule: "predict",
  pourer: "robot",
  speaksInShares: false,
  mostTopUps: 2,
  heldBackG: 0,
  longestPourS: 60,
};
const estimate = (progressG, more = {}) => ({
  type: "estimate",
  progressG,
  pouredSigmaG: 0,
  flowGPerS: 10,
  capacityG: 3000 / 7,
  targetG: 150,
  aimG: 150,
  toleranceG: 5,
  slackG: 3.5,
  stillToLandG: 0,
  readG: 0,
  isSettled: false,
  isSourceEmpty: false,
  ...more,
});
const settled = (progressG, more = {}) => estimate(progressG, { isSettled: true, ...more });
const START = { type: "start" };
const STOP = { type: "stop", reason: "asked" };
const FAULT = { type: "fault", reason: "broke" };
const FULL = { type: "level", isFull: true };
const MAY_BE_FULL = { ...FULL, mayBeFull: true };
const NOT_FULL = { type: "level", isFull: false };
const UPRIGHT = { type: "upright" };
const uprightAt = (progressG, more = {}) => ({ type: "upright", belief: settled(progressG, more) });
const advised = (cue, reason = null) => estimate(0, { advice: { cue, reason } });
const EMPTY = estimate(100, { isSourceEmpty: true });
const TO_SLOWING = [START, estimate(120.1)];
const TO_SETTLING = [...TO_SLOWING, estimate(141, { stillToLandG: 9 })];
const TO_TOPPING_UP = [...TO_SETTLING, settled(146)];

/** A number among the events is a wait of that many seconds. */
function play(events, plan = {}) {
  const clock = new TimerQueue();
  const path = [];
  const taken = [];
  const actor = createActor(pouringMachine, {
    input: { ...PLAN, ...plan },
    clock,
    inspect: (event) => {
      if (event.type !== "@xstate.microstep") return;
      const { value } = event.snapshot;
      const name = typeof value === "string" ? value : value["near-target"];
      if (name !== (path.at(-1) ?? "idle")) path.push(name);
      taken.push(...event._transitions);
    },
  }).start();
  for (const event of events) typeof event === "number" ? clock.advanceTo(clock.nowS + event) : actor.send(event);
  return { path: path.join(" "), taken, ...actor.getSnapshot().context };
}

const SETTLED = "pouring slowing settling";
const TOPPED = `${SETTLED} topping-up`;
const CASES = [
  ["waits for Start", [estimate(200), FULL, FULL, UPRIGHT], "", { mode: "rest", outcome: null }],
  ["pours on while the target is far", [START, estimate(119.9)], "pouring", { mode: "pour" }],
  ["slows near the target", [...TO_SLOWING, estimate(141, { stillToLandG: 8.9 })], "pouring slowing", {
    mode: "finish",
  }],
  ["tilts back once what is still to land reaches the target", TO_SETTLING, SETTLED, { mode: "return" }],
  ["ends upright on target", [...TO_SETTLING, settled(147), uprightAt(147)], `${SETTLED} returning idle`, {
    outcome: "reached",
    upright: true,
    mode: "rest",
  }],
  ["tops up a shortfall", [...TO_TOPPING_UP, estimate(150), settled(150)], `${TOPPED} settling returning`, {
    outcome: "reached",
    mode: "return",
  }],
  [
    "leaves a small shortfall rather than start a stalled stream again",
    [...TO_SLOWING, estimate(147, { isStalled: true })],
    SETTLED,
    {},
  ],
  [
    "leaves a shortfall that it is unsure of",
    [...TO_SETTLING, estimate(90, { isSettled: true, pouredSigmaG: 40 })],
    `${SETTLED} returning`,
    { topUps: 0 },
  ],
  [
    "holds some back from its first stop alone",
    [...TO_SLOWING, estimate(141), settled(141), estimate(149)],
    TOPPED,
    { mode: "finish" },
    { heldBackG: 10 },
  ],
  [
    "does not give up a top-up because it begins stalled",
    [...TO_TOPPING_UP, estimate(147, { isStalled: true })],
    TOPPED,
    { mode: "finish" },
  ],
  [
    "tops up twice at most",
    [...TO_TOPPING_UP, estimate(150), settled(146), estimate(150), settled(146)],
    `${TOPPED} settling topping-up settling returning`,
    { topUps: 2 },
  ],
  [
    "calls a pour at the edge of its tolerance reached",
    [...TO_SETTLING, settled(155), uprightAt(155)],
    `${SETTLED} returning idle`,
    { outcome: "reached", reason: null },
  ],
  [
    "calls a pour past its tolerance missed",
    [...TO_SETTLING, settled(156), uprightAt(156)],
    `${SETTLED} returning idle`,
    { outcome: "missed", reason: "it ended 6 g over its target" },
  ],
  [
    "waits for the scale before it judges",
    [START, estimate(0, { readG: 150 }), uprightAt(150, { isSettled: false })],
    "pouring returning",
    {},
    { rule: "paper" },
  ],
  [
    "does not wait for the scale after a fault",
    [START, FAULT, uprightAt(150, { isSettled: false })],
    "pouring returning idle",
    { outcome: "fault" },
  ],
  [
    "stops a person as the listener advises",
    [START, advised("pour"), advised("slow"), advised("stop", "target")],
    SETTLED,
    { mode: "return" },
  ],
  [
    "stops a person short, and says why",
    [START, advised("slow"), advised("stop", "maybe-prefilled"), uprightAt(20)],
    "pouring slowing overflow returning idle",
    { outcome: "overflow", reason: STOP_REASONS["maybe-prefilled"] },
  ],
  ["stops a top-up short as advised", [...TO_TOPPING_UP, advised("stop", "full")], `${TOPPED} overflow returning`, {
    outcome: "overflow",
  }],
  [
    "never says that a person's source is not upright",
    [START, STOP, 10],
    "pouring returning idle",
    { outcome: "fault", upright: true },
    { pourer: "hand" },
  ],
  ["ignores Full windows that are not consecutive", [START, FULL, NOT_FULL, FULL], "pouring", { outcome: null }],
  ["overflows on consecutive Full windows", [START, FULL, FULL], "pouring overflow returning", { outcome: "overflow" }],
  [
    "lets a fault overrule a stop at the rim",
    [START, MAY_BE_FULL, MAY_BE_FULL, FAULT, uprightAt(150)],
    "pouring overflow returning idle",
    {
      outcome: "fault",
      reason: "broke",
    },
  ],
  ["overflows while slowing", [...TO_SLOWING, FULL, FULL], "pouring slowing overflow returning", {
    outcome: "overflow",
  }],
  ["overflows while topping up", [...TO_TOPPING_UP, FULL, FULL], `${TOPPED} overflow returning`, {
    outcome: "overflow",
  }],
  [
    "reaches full through overflow",
    [...TO_SETTLING, FULL, FULL],
    "pouring slowing overflow returning",
    { outcome: "reached" },
    { rule: "full" },
  ],
  [
    "stops by the paper's rule only on reading the target",
    [START, estimate(160, { readG: 149 }), estimate(0, { readG: 150 })],
    "pouring returning",
    { outcome: "reached" },
    { rule: "paper" },
  ],
  ["gives up on an empty source", [START, EMPTY], "pouring returning", { outcome: "source-empty" }],
  ["gives up on an empty source while slowing", [...TO_SLOWING, EMPTY], "pouring slowing returning", {
    outcome: "source-empty",
  }],
  ["gives up on an empty source while topping up", [...TO_TOPPING_UP, EMPTY], `${TOPPED} returning`, {
    outcome: "source-empty",
  }],
  ["never starts after a Stop", [STOP, UPRIGHT, START], "returning idle", { outcome: "stopped" }],
  ["never starts after a fault", [FAULT, UPRIGHT, START], "returning idle", { outcome: "fault" }],
  ["stops in mid-pour", [START, STOP], "pouring returning", { outcome: "stopped", reason: "asked" }],
  ["stops near the target", [...TO_SETTLING, STOP], `${SETTLED} returning`, { outcome: "stopped" }],
  ["returns on a fault", [START, FAULT], "pouring returning", { outcome: "fault", reason: "broke" }],
  ["returns on a fault near the target", [...TO_SLOWING, FAULT], "pouring slowing returning", { outcome: "fault" }],
  ["ends a pour that takes too long", [START, 60], "pouring returning", { outcome: "fault" }],
  ["ends a finish that takes too long", [...TO_SLOWING, 60], "pouring slowing returning", { outcome: "fault" }],
  ["lets nothing turn it from returning", [START, STOP, START, FAULT, estimate(130), FULL, FULL], "pouring returning", {
    outcome: "stopped",
  }],
  ["says so if the arm never comes upright", [START, STOP, 10], "pouring returning idle", {
    outcome: "fault",
    upright: false,
  }],
];

for (const [claim, events, path, expected, plan] of CASES) {
  Deno.test(`the machine ${claim}`, () => {
    const result = play(events, plan);
    assert.equal(result.path, path);
    for (const [key, value] of Object.entries(expected)) assert.equal(result[key], value, key);
  });
}

Deno.test("the machine tells a container that is full from one that only may be", () => {
  const ending = (last, rule, progressG) => {
    const { outcome, reason } = play([START, MAY_BE_FULL, last, uprightAt(progressG)], { rule });
    return `${outcome}: ${reason}`;
  };
  assert.match(ending(MAY_BE_FULL, "predict", 100), /^overflow: stopped short, as the level is too unsure/);
  assert.match(ending(MAY_BE_FULL, "full", 100), /^missed: stopped short, as the level is too unsure/);
  assert.equal(ending(MAY_BE_FULL, "predict", 149), "reached: null");
  assert.equal(ending(MAY_BE_FULL, "full", 146), "reached: null");
  assert.equal(ending(FULL, "predict", 149), "overflow: the container was full before the target");
  assert.equal(ending(FULL, "full", 160), "reached: null");
});

Deno.test("the cases above take every transition of the machine", () => {
  const taken = new Set(CASES.flatMap(([, events, , , plan]) => play(events, plan).taken));
  const all = (
    node,
  ) => [...[...node.transitions.values()].flat(), ...node.always ?? [], ...Object.values(node.states).flatMap(all)];
  const transitions = all(pouringMachine.root);
  assert.ok(transitions.length > 20);
  assert.deepEqual(transitions.filter((t) => !taken.has(t)).map((t) => `${t.source.id} on ${t.eventType}`), []);
});
