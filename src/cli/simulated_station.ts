/** Picks the simulator's adapters. */
import { localInference } from "../../models/inference.ts";
import { modelRecord } from "../../models/model.ts";
import { defaultLimits } from "../control/plan.ts";
import { SENSORS, type Setup } from "../messages.ts";
import { CONTENT_NAMES, CONTENTS } from "../physics/contents.ts";
import { targetFill } from "../physics/target.ts";
import { simulatedRig } from "../simulator/rig.ts";
import { drawScenario, INFERENCE_DELAY_S, NOMINAL_LAG_S, type Wish } from "../simulator/scenario.ts";
import { VESSELS } from "../simulator/vessels.ts";
import { World } from "../simulator/world.ts";
import { type Order, type Station, type Steering, steeringOf, type Trial } from "./station.ts";
import { orRandom, parseContainer, parseContent } from "./values.ts";

export interface SimulatorOptions {
  pourer?: Setup["pourer"];
}

function wishOf({ to, container, content }: Order): Wish {
  return {
    to: to ?? { unit: "g", value: 150 },
    container: orRandom(parseContainer)(container ?? "plastic-cup"),
    content: orRandom(parseContent)(content ?? "water"),
  };
}

export function simulatedTrial(
  order: Order,
  steering: Steering,
  options: SimulatorOptions = {},
): Trial & { world: World } {
  const { sensors, model } = steeringOf(steering, SENSORS);
  const wish = wishOf(order);
  const scenario = drawScenario(wish, order.seed);
  const world = new World(scenario);
  const content = CONTENTS[scenario.content];
  const { arm: armLagS, ...lagS } = NOMINAL_LAG_S;
  const setup: Setup = {
    target: wish.to,
    stopRule: steering.stop,
    pourer: options.pourer ?? "robot",
    container: scenario.vessel.container,
    content,
    sensors,
    lagS,
    armLagS,
    model: modelRecord(model),
    source: scenario.source,
    gapMm: scenario.gapMm,
    scaleStepG: world.scale.stepG,
    limits: defaultLimits(content),
  };
  const rig = simulatedRig(world, sensors);
  if (model) rig.inference = localInference(model, setup, rig.clock, INFERENCE_DELAY_S);
  return { setup, rig, model, world, simulation: { seed: order.seed, truth: () => world.truth } };
}

export function simulatedStation(steering: Steering, options: SimulatorOptions = {}): Station {
  steeringOf(steering, SENSORS);
  const check = (order: Order): void => {
    const wish = wishOf(order);
    const { vessel, content } = drawScenario(wish, order.seed);
    targetFill(wish.to, vessel.container, CONTENTS[content]);
  };
  return {
    isReal: false,
    notice: "Simulated rig: no hardware moves.",
    containers: [...VESSELS.map(({ container }) => container.name), "random"],
    contents: [...CONTENT_NAMES, "random"],
    check,
    prepare: (order) => Promise.try(() => (check(order), simulatedTrial(order, steering, options))),
    close: () => Promise.resolve(),
  };
}
