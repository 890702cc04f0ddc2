import assert from "node:assert/strict";
import { defaultLimits } from "../../src/control/plan.ts";
import { cross, minus, sum, times, toLocal, toWorld } from "../../src/devices/baxter/geometry.ts";
import { handAt } from "../../src/devices/baxter/kinematics.ts";
import { routeUpright } from "../../src/devices/baxter/moves.ts";
import { FASTEST_DEG_PER_S, PourPath } from "../../src/devices/baxter/pour_path.ts";
import { Watchdog } from "../../src/devices/baxter/watchdog.ts";
import { CONTENTS } from "../../src/physics/contents.ts";
import { POSE } from "../peers/baxter.ts";
import { assertNear } from "../support/checks.ts";

const HOLD = { limb: "left", pose: POSE.left, tilt: "clockwise", lipOutMm: 40, lipUpMm: 100 };
const NEUTRAL = [0, -0.55, 0, 0.75, 0, 1.26, 0];

Deno.test("the hand is where the URDF puts it", () => {
  for (
    const [joints, ...expected] of [
      [[0, 0, 0, 0, 0, 0, 0], [0.7975, 0.9925, 0.321], [0.7071, 0.7071, 0], [0, 0, -1]],
      [NEUTRAL, [0.6339, 0.8289, 0.2194], [0.0782, 0.0782, -0.9939], [-0.7028, -0.7028, -0.1106]],
      [
        [-0.08, -1, -1.19, 1.94, 0.67, 1.03, -0.5],
        [0.5712, 0.1808, 0.2712],
        [0.0537, 0.0159, -0.9984],
        [-0.9591, 0.2792, -0.0472],
      ],
    ]
  ) {
    const { position, axes } = handAt("left", joints);
    assertNear(Math.hypot(...minus([position, axes[2], axes[0]].flat(), expected.flat())), 0, 2e-4);
  }
});

Deno.test("either arm tilts either way about a lip that stays within a millimetre", () => {
  for (const limb of ["left", "right"]) {
    for (const [tilt, sign] of [["clockwise", 1], ["anticlockwise", -1]]) {
      const path = new PourPath({ ...HOLD, limb, pose: POSE[limb], tilt }, 128);
      assert.deepEqual([path.reachDeg, path.obstacle], [128, null]);
      const start = handAt(limb, POSE[limb]);
      // The hand points forward, so a clockwise tilt pours to the robot's right.
      const toLip = [0.12, -sign * 0.04, 0.1];
      for (let deg = 0; deg <= 128; deg += 3.7) {
        const { position, axes } = handAt(limb, path.jointsAt(deg));
        const lip = sum(position, toWorld(axes, toLocal(start.axes, toLip)));
        assertNear(Math.hypot(...minus(lip, sum(start.position, toLip))), 0, 0.001, "the lip's travel");
        assertNear(path.tiltDeg(path.jointsAt(deg)), deg, 0.05);
        assertNear(cross([0, 0, 1], times(axes[0], -1))[0], sign * Math.sin(deg * Math.PI / 180), 0.002);
      }
    }
  }
});

Deno.test("a path ends at a joint's limit, and a hand that points down has none", () => {
  const cramped = new PourPath({ ...HOLD, pose: POSE.left.with(6, 2.2) }, 96);
  assert.match(cramped.obstacle, /w2 reaches its limit/);
  assertNear(cramped.reachDeg, 49, 10);
  assert.deepEqual(cramped.jointsAt(96), cramped.jointsAt(cramped.reachDeg));
  assert.match(new PourPath({ ...HOLD, pose: NEUTRAL }, 96).obstacle, /not level/);
});

Deno.test("the way upright never tilts further, and an arm that has sunk turns only its wrist", () => {
  const path = new PourPath(HOLD, 96);
  const tilted = path.jointsAt(70);
  const sunk = tilted.with(1, tilted[1] + 0.3).with(5, tilted[5] - 0.3);
  for (const from of [tilted, sunk]) {
    const route = routeUpright(from, path);
    const leansDeg = Array.from({ length: 21 }, (_, i) => path.leanDeg(route(i / 20)));
    assertNear(Math.hypot(...minus(route(0), from)), 0, 1e-9);
    assert.deepEqual(leansDeg, leansDeg.toSorted((a, b) => b - a));
    assert.ok(leansDeg[20] < 3, `${leansDeg[20]}`);
  }
  assert.deepEqual(routeUpright(sunk, path)(1).slice(0, 6), sunk.slice(0, 6));
});

const LIMITS = { maxTiltDeg: 60, forwardDegPerS: 25, returnDegPerS: 60 };
const SOUND = { isAtPose: true, isLinked: true, isHeld: false, immobility: null, hazard: null };

/** An arm that goes where it is told. `run` gives the commands of some ticks. */
function guarded(watchdog = new Watchdog(LIMITS), tiltDeg = 0) {
  let tick = 0;
  const run = (ticks, orderDeg, arm = {}) =>
    Array.from({ length: ticks }, () => {
      if (orderDeg !== null) watchdog.command(orderDeg, tick / 100);
      const commandDeg = watchdog.tick(tick++ / 100, { ...SOUND, tiltDeg, ...arm });
      tiltDeg = commandDeg ?? tiltDeg;
      return commandDeg;
    });
  return { watchdog, run };
}

function midPour() {
  const pour = guarded();
  assert.equal(pour.run(200, 40).at(-1), 40);
  return pour;
}

const isReturn = (commands) =>
  commands.filter((deg) => deg !== null).every((deg, i, all) => deg < (all[i - 1] ?? 40)) && commands.includes(0);

Deno.test("the watchdog sends nothing unasked, or away from the pose, and bounds what it is asked", () => {
  assert.deepEqual(guarded().run(2, null), [null, null]);
  const astray = guarded();
  assert.deepEqual([...astray.run(1, 5, { isAtPose: false }), ...astray.run(1, 5)], [null, null]);
  assert.match(astray.watchdog.trouble, /arm ready/);
  const commands = guarded().run(300, 500);
  assertNear(commands[99], 30, 1e-6);
  assert.equal(commands.at(-1), 60);
});

Deno.test("after 150 ms of silence the watchdog returns, and ignores a controller that wakes", () => {
  const { run } = midPour();
  assert.equal(run(14, null).at(-1), 40);
  assert.ok(run(2, null).at(-1) < 40);
  assert.ok(isReturn(run(100, 60)));
  assert.deepEqual(run(2, 60), [null, null]);
});

Deno.test("a hazard, a bad order, a closed pipe and a rescue all end upright", () => {
  assert.ok(isReturn(midPour().run(100, 60, { hazard: "contact" })));
  assert.ok(isReturn(midPour().run(100, NaN)));
  const released = midPour();
  released.watchdog.release();
  assert.ok(isReturn(released.run(100, 60)));
  assert.ok(isReturn(guarded(new Watchdog(LIMITS, true), 40).run(100, 60)));
});

Deno.test("an arm that cannot move is sent nothing more, even when it can again", () => {
  for (const [ticks, arm] of [[1, { immobility: "e-stop" }], [202, { isLinked: false }]]) {
    const { run, watchdog } = midPour();
    assert.deepEqual(new Set([...run(ticks, 60, arm), ...run(100, 60)]), new Set([null]));
    assert.equal(watchdog.mode, "stuck");
  }
  const stalled = guarded();
  assert.ok(Math.max(...stalled.run(400, 60, { tiltDeg: 20 })) < 46);
  assert.deepEqual([stalled.watchdog.mode, ...stalled.run(1, 0)], ["stuck", null]);
  assert.equal(midPour().run(1000, 40).at(-1), 40, "an arm that rests where it was told has not stalled");
});

Deno.test("a link that is soon back is used only to tilt back", () => {
  const { run } = midPour();
  assert.deepEqual(new Set(run(150, 60, { isLinked: false })), new Set([null]));
  assert.ok(isReturn(run(100, 60)));
});

Deno.test("the robot's holds after contact are no stall, unless they never end", () => {
  const held = { isHeld: true, hazard: "contact", tiltDeg: 40 };
  const twice = midPour();
  twice.run(450, 60, held);
  assert.equal(twice.watchdog.mode, "returning");
  twice.run(100, 60);
  assert.deepEqual([twice.watchdog.mode, twice.watchdog.trouble], ["done", "contact"]);
  const pinned = midPour();
  pinned.run(1300, 60, held);
  assert.equal(pinned.watchdog.mode, "stuck");
});

Deno.test("an arm that settles a little off upright has returned", () => {
  const { run, watchdog } = midPour();
  watchdog.release();
  run(240, null, { tiltDeg: 3.4 });
  assert.equal(watchdog.mode, "done");
});

Deno.test("a path tells the speed ratio that a return along it needs", () => {
  assert.equal(defaultLimits(CONTENTS.water).returnDegPerS, FASTEST_DEG_PER_S);
  // The wrist alone turns, and its top speed is 4 rad/s.
  assertNear(new PourPath({ ...HOLD, lipOutMm: 0, lipUpMm: 0 }, 96).speedRatio, Math.PI / 3 / 4, 0.005);
  const wide = new PourPath({ ...HOLD, lipOutMm: 150, lipUpMm: 300 }, 96);
  assert.ok(wide.speedRatio > 0.5 && wide.speedRatio <= 1, `${wide.speedRatio}`);
});
