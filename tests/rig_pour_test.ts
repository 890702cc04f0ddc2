/** Every real driver at once, with the simulator's physics behind the peers. */
import assert from "node:assert/strict";
import { POSE, ROS, standInBaxter } from "./peers/baxter.ts";
import { inRealTime, scratch } from "./peers/process.ts";
import { PULSE, SOCAT } from "./peers/sensors.ts";
import { atKeyboard } from "./peers/user.ts";
import { behindPeers, worldOf } from "./peers/world.ts";
import { assertNear } from "./support/checks.ts";
import { psnn } from "./support/cli.ts";
import { FFMPEG, testWith } from "./support/peers.ts";

testWith(
  { ...ROS, ...SOCAT, ...PULSE, ...FFMPEG },
  "from a disabled robot away from its pose, a pour in real time is within 5 g, and replays",
  inRealTime(async () => {
    await using robot = await standInBaxter({ joints: POSE.left.with(0, -0.3).with(5, -0.3) });
    const { world, toml } = worldOf(robot, 1);
    await using peers = await behindPeers(world);
    await using place = await scratch();
    const rig = place.rig(peers.toml + toml + robot.toml());
    for (const action of ["enable", "ready", "grip"]) {
      const { code, stderr } = await psnn(["arm", action, "--rig", rig, "--yes"]);
      assert.equal(code, 0, stderr);
    }

    const request = ["--to", "150g", "--container", "cup", "--record", place.dir, "--json"];
    await using user = atKeyboard(["pour", "--rig", rig, ...request], { env: peers.env });
    await user.answers(/Press Enter/);
    await user.sees(/"outcome"/);
    assert.equal(await user.ended, 0, user.stdout);
    const [{ sensors, warnings, poured_g, upright, recording }] = user.lines();
    assert.deepEqual([sensors, warnings, upright, world.truth.spilledG], [["mic", "camera", "scale"], [], true, 0]);
    assertNear(world.truth.pouredG, 150, 5, "what was truly poured");
    assertNear(poured_g, world.truth.pouredG, 3, "what the scale weighed");
    assert.deepEqual(
      [...new Set(robot.commands.slice(-500).map(({ sonars }) => sonars)), robot.state.sonars],
      [0, 4095],
    );
    const { pours } = JSON.parse(await Deno.readTextFile(`${place.dir}/rig.bias.json`));
    assertNear(pours[0].overshoots_g[0], poured_g - 150, 0.5, "the overshoot that is kept beside the rig file");
    assert.equal((await psnn(["replay", recording])).code, 0);
  }),
);
