/** The simulator standing in for a real rig: one container again and again, and only its scale to say what was poured. */
import { withBias } from "../../src/cli/carried_bias.ts";
import { conduct } from "../../src/cli/conduct.ts";
import { resized } from "../../src/physics/container.ts";
import { trial } from "./trials.ts";

/** The core is told of a container `widthRatio` times as wide as it is, as if it had been measured carelessly. */
export async function lastingPour(biasPath, { widthRatio = 1, record, alter = () => {}, ...options }) {
  const { setup, rig, model, world } = trial(options);
  setup.container = resized(setup.container, widthRatio, 1);
  alter({ rig, world });
  const real = { setup, rig, model };
  const report = await conduct(biasPath ? withBias(real, biasPath) : real, {
    pace: "fast",
    interrupted: new AbortController().signal,
    record,
  });
  return { ...report, truth: world.truth };
}
