/** Recordings for tests, made by the simulator. */
import { Random } from "../../src/random.ts";
import { RoomNoise } from "../../src/simulator/sound/room_noise.ts";
import { steadyPour } from "../../src/simulator/steady_pour.ts";
import { VESSELS } from "../../src/simulator/vessels.ts";
import { ffmpeg } from "./peers.ts";

export const vesselNamed = (name) => VESSELS.find(({ container }) => container.name === name);

/** A second of the room, then the metal cup filled to its rim. */
export function pourSound(seed, durationS = 8, content = "water", vessel = vesselNamed("metal-cup")) {
  const random = new Random(seed, "test sound");
  const pour = steadyPour(random, vessel, content, durationS);
  const samples = new Float32Array(16000 + pour.samples.length);
  samples.set(pour.samples, 16000);
  const room = new RoomNoise(random);
  for (let at = 0; at < samples.length; at += 160) room.render(samples.subarray(at, at + 160), 0, 0.01);
  const fillAt = (timeS) => timeS <= 1 ? 0 : pour.fill[Math.round((timeS - 1) * 100) - 1];
  return { samples, fillAt, startS: 1, endS: 1 + pour.endS };
}

export async function writeSound(path, samples, ...options) {
  await Deno.writeFile(`${path}.raw`, new Uint8Array(samples.slice().buffer));
  await ffmpeg("-f", "f32le", "-ar", "16000", "-i", `${path}.raw`, ...options, path);
  await Deno.remove(`${path}.raw`);
}
