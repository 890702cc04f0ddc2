/** Picks the simulator's adapters for one trial. */
import { localInference } from "../../models/inference.ts";
import type { Model } from "../../models/model.ts";
import { defaultLimits } from "../control/plan.ts";
import type { Rig } from "../devices/ports.ts";
import type { Sensor, Setup } from "../messages.ts";
import { CONTENTS } from "../physics/contents.ts";
import { simulatedRig } from "../simulator/rig.ts";
import { drawScenario, INFERENCE_DELAY_S, NOMINAL_LAG_S, type Wish } from "../simulator/scenario.ts";
import { World } from "../simulator/world.ts";

export interface SimulatedTrial {
  setup: Setup;
  rig: Rig;
  world: World;
}

export function simulatedTrial(
  wish: Wish & { stop: Setup["stopRule"] },
  seed: number,
  sensors: Sensor[],
  model: Model | null,
): SimulatedTrial {
  const scenario = drawScenario(wish, seed);
  const world = new World(scenario);
  const content = CONTENTS[scenario.content];
  const { arm: armLagS, ...lagS } = NOMINAL_LAG_S;
  const setup: Setup = {
    target: wish.to,
    stopRule: wish.stop,
    container: scenario.vessel.container,
    content,
    sensors,
    lagS,
    armLagS,
    model: model && { name: model.name, hash: model.hash },
    source: scenario.source,
    gapMm: scenario.gapMm,
    scaleStepG: world.scale.stepG,
    limits: defaultLimits(content),
  };
  const rig = simulatedRig(world, sensors);
  if (model) rig.inference = localInference(model, setup, rig.clock, INFERENCE_DELAY_S);
  return { setup, rig, world };
}
