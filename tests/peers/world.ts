/** A scene that runs in real time behind the peers of a microphone, a camera and a scale. */
import { hostNowS, sleepUntil } from "../../src/devices/live.ts";
import { drawScenario } from "../../src/simulator/scenario.ts";
import { World } from "../../src/simulator/world.ts";
import { vesselNamed } from "../support/sounds.ts";
import { owning } from "./process.ts";
import { mtSicsLine, phoneCamera, pulsePeer, serialPeer } from "./sensors.ts";

/** `scene` has the methods of a World. */
export async function behindPeers(scene, ticksPerFrame = 10) {
  await using parts = new AsyncDisposableStack();
  const [pulse, serial] = [parts.use(await pulsePeer()), parts.use(await serialPeer())];
  const phone = parts.use(phoneCamera(scene.picture()));
  let isRunning = true;
  const running = (async () => {
    for (let tick = 0, dueS = hostNowS(); isRunning; tick++, await sleepUntil(dueS += 0.01)) {
      scene.step();
      const samples = scene.sound();
      // Sound that this loop is late with would stay queued in the player, as a lag for ever after.
      if (hostNowS() - dueS < 0.03 && (tick > 100 || tick % 2)) pulse.play(samples);
      if (tick % ticksPerFrame === 0) phone.send(scene.picture().pixels);
      if (tick % 5 === 0 && serial.heard.includes("SIR")) serial.send(mtSicsLine(scene.weightG()));
    }
  })();
  parts.defer(() => (isRunning = false, running));
  return owning(parts, {
    env: pulse.env,
    toml: `[microphone]\ninput = "pulse:default"\n[camera]\ninput = "${phone.url}"\n` +
      `[scale]\nprotocol = "mt-sics"\nport = "${serial.port}"\nstep_g = ${scene.scale?.stepG ?? 0.01}\n`,
  });
}

/** The simulator's physics, with a source that the stand-in Baxter tilts. The lag of the arm is the stand-in's. */
export function worldOf(robot, seed) {
  const vessel = vesselNamed("plastic-cup");
  const world = new World({
    ...drawScenario({ to: { unit: "g", value: 150 }, container: vessel, content: "water" }, seed),
    armLagS: 0,
  });
  robot.onState = ({ gripping }) => world.command(gripping ? robot.tiltDeg : 0);
  const [{ topMm, bottomMm, heightMm }] = vessel.container.sections;
  return {
    world,
    toml:
      `[containers.cup]\ntop_mm = ${topMm}\nbottom_mm = ${bottomMm}\nheight_mm = ${heightMm}\ncrop = "40x80+12+8"\n`,
  };
}
