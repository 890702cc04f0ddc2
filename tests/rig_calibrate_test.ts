import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { Random } from "../src/random.ts";
import { loadRig } from "../src/rig/file.ts";
import { Delay, Lag } from "../src/simulator/delay.ts";
import { HOLDING, POSE, ROS, standInBaxter } from "./peers/baxter.ts";
import { inRealTime, scratch, until } from "./peers/process.ts";
import { PULSE, SOCAT } from "./peers/sensors.ts";
import { atKeyboard } from "./peers/user.ts";
import { behindPeers } from "./peers/world.ts";
import { assertNear } from "./support/checks.ts";
import { FFMPEG, testWith } from "./support/peers.ts";

const SENSOR_PEERS = { ...SOCAT, ...PULSE, ...FFMPEG };
/** The buffer of the peer that plays the microphone. */
const PLAYER_LAG_S = 0.03;

/** A pan, on which whatever is put knocks, shows as a dark block, and weighs. */
function pan(lagS) {
  const random = new Random(1, "pan");
  const [heard, seen, weighed] = [new Delay(lagS.mic, 0), new Delay(lagS.camera, 0), new Lag(lagS.scale, 0.5)];
  let [heardG, seenG, knock] = [0, 0, 0];
  const scene = {
    loadG: 0,
    step() {
      const nowHeardG = heard.pass(scene.loadG);
      knock = nowHeardG > heardG ? 0.5 : knock / 2;
      [heardG, seenG] = [nowHeardG, seen.pass(scene.loadG)];
      weighed.pass(scene.loadG);
    },
    sound: () => Float32Array.from({ length: 160 }, () => (0.002 + knock) * random.between(-1, 1)),
    weightG: () => weighed.value,
    picture() {
      const isBlock = (x, y) => seenG && x >= 16 && x < 40 && y >= 8 && y < 40;
      return {
        width: 64,
        height: 48,
        pixels: Uint8Array.from({ length: 64 * 48 }, (_, i) => isBlock(i % 64, i >> 6) ? 40 : 180),
      };
    },
  };
  return scene;
}

testWith(
  SENSOR_PEERS,
  "calibrate recovers each sensor's planted lag within 50 ms",
  inRealTime(async () => {
    const planted = { mic: 0.15, camera: 0.25, scale: 0.5 };
    const scene = pan(planted);
    await using peers = await behindPeers(scene, 4);
    await using place = await scratch();
    const path = place.rig(`# My rig.\n${peers.toml}`);
    await using user = atKeyboard(["calibrate", "--rig", path], { env: peers.env });
    for (let landing = 0; landing < 3; landing++) {
      await user.sees(/Lift the weight/);
      scene.loadG = 0;
      user.type("\n");
      await user.sees(/set it down/);
      await setTimeout(700);
      scene.loadG = 200;
      user.type("\n");
    }
    await user.sees(/Saved in \[scale\]/);
    const { microphone, camera, scale } = loadRig(path);
    assertNear(microphone.lag_s, planted.mic + PLAYER_LAG_S, 0.05, "the microphone's lag");
    assertNear(camera.lag_s, planted.camera, 0.05, "the camera's lag");
    assertNear(scale.lag_s, planted.scale, 0.05, "the scale's lag");
    assert.match(Deno.readTextFileSync(path), /^# My rig/);
  }),
);

testWith(
  SENSOR_PEERS,
  "calibrate saves a container with its capacity and its empty weight, and finds it in the picture",
  inRealTime(async () => {
    const scene = pan({ mic: 0, camera: 0, scale: 0.1 });
    await using peers = await behindPeers(scene);
    await using place = await scratch();
    const path = place.rig(peers.toml);
    await using user = atKeyboard(["calibrate", "--rig", path, "--container", "mug", "--json"], { env: peers.env });
    user.type("\n8\n80\n70 mm\n90\nweigh\n");
    const STEPS = [
      [/empty/, 100, "\n"],
      [/Fill it/, 499.2, "\n\n"],
      [/Take it off/, 0, "\n"],
      [/empty and dry/, 100, "\nfind\n"],
      [/out of/, 0, "\n"],
      [/its place/, 100, "\n"],
    ];
    for (const [request, loadG, answers] of STEPS) {
      await user.sees(request);
      scene.loadG = loadG;
      user.type(answers);
    }
    assert.equal(await user.ended, 0, user.stderr);
    assert.match(user.stderr, /Cannot use "8". Type a number from 10 to 400/);
    const crop = { left: 16, top: 8, width: 24, height: 32 };
    assert.deepEqual(loadRig(path).containers.mug, {
      shape: "cup",
      top_mm: 80,
      bottom_mm: 70,
      height_mm: 90,
      capacity_ml: 400,
      empty_g: 100,
      crop,
    });
    assert.equal(user.lines()[2].crop, "24x32+16+8");
  }),
);

testWith(
  ROS,
  "calibrate learns the pose, direction and limit from a guided arm, and its planted lag within 50 ms",
  inRealTime(async () => {
    await using robot = await standInBaxter({ ...HOLDING, lag_s: 0.24, joints: [0, -0.55, 0, 0.75, 0, 1.26, 0] });
    await using place = await scratch();
    const path = place.rig(`[arm] # the lab's\nkind = "baxter"\nmaster = "${robot.master}"\n`);
    const guideTo = async (user, request, joints) => {
      await user.sees(request);
      robot.set({ joints });
      await until(() => robot.state.joints.join() === joints.join(), "the arm to be guided");
      await setTimeout(200);
      user.type("\n");
    };
    await using teacher = atKeyboard(["calibrate", "pose", "--rig", path]);
    teacher.type("80\n150\n90\n\n");
    await teacher.answers(/Squeeze the cuff/);
    await guideTo(teacher, /the hand is not level[^]*Squeeze the cuff/, POSE.left);
    await guideTo(teacher, /tip the source/, POSE.left.with(6, -0.7));
    assert.deepEqual([await teacher.ended, robot.commands], [0, []]);

    await using timer = atKeyboard(["calibrate", "arm-lag", "--rig", path]);
    await timer.answers(/move slowly to the taught pose.*EMPTY/);
    await timer.answers(/tilt slowly by 25 degrees[^]*Press Enter/);
    assert.equal(await timer.ended, 0, timer.stderr);
    const { arm: { pose, tilt, max_tilt_deg, lip_up_mm, lip_out_mm, lag_s }, source } = loadRig(path);
    assert.deepEqual(
      [pose, tilt, max_tilt_deg, lip_up_mm, lip_out_mm, source.height_mm],
      [POSE.left, "anticlockwise", 40, 90, 40, 150],
    );
    assertNear(lag_s, 0.24, 0.05, "the arm's lag");
    assert.match(Deno.readTextFileSync(path), /# the lab's/);
  }),
);
