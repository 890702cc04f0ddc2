/** Picks the simulator's adapters. */
import { localInference } from "../../models/inference.ts";
import { modelRecord } from "../../models/model.ts";
import { defaultLimits, describedOrUsual, HAND_LAG_S } from "../control/plan.ts";
import { DYMO_LAG_S } from "../devices/scale/dymo.ts";
import { SENSORS, type Setup } from "../messages.ts";
import { CONTENT_NAMES, CONTENTS } from "../physics/contents.ts";
import { targetFill } from "../physics/target.ts";
import { drawFault, type Fault } from "../simulator/faults.ts";
import { simulatedRig } from "../simulator/rig.ts";
import type { ScaleKind } from "../simulator/scale.ts";
import { drawScenario, INFERENCE_DELAY_S, NOMINAL_LAG_S, type Wish } from "../simulator/scenario.ts";
import type { PourRecording } from "../simulator/sound/recorded_pour.ts";
import { VESSELS } from "../simulator/vessels.ts";
import { World } from "../simulator/world.ts";
import { TimerQueue } from "../time/timer_queue.ts";
import type { RealSounds } from "./real_sounds.ts";
import { type Order, refuseBlind, type Station, type Steering, steeringOf, type Trial } from "./station.ts";
import { orRandom, parseContainer, parseContent } from "./values.ts";

export interface SimulatorOptions {
  pourer?: Setup["pourer"];
  scale?: ScaleKind;
  fault?: Fault | "random";
  /** The core is not told the container's sizes. */
  hideContainer?: boolean;
  /** Each trial takes its cup and its sound from these. */
  realSounds?: RealSounds;
}

function wishOf({ to, container, content, seed }: Order, { realSounds }: SimulatorOptions): Wish {
  return {
    to: to ?? { unit: "g", value: 150 },
    container: realSounds
      ? { container: realSounds(seed).container }
      : orRandom(parseContainer)(container ?? "plastic-cup"),
    content: orRandom(parseContent)(content ?? "water"),
  };
}

export function simulatedTrial(
  order: Order,
  steering: Steering,
  options: SimulatorOptions = {},
  recording?: PourRecording,
): Trial & { world: World } {
  const { sensors, model } = steeringOf(steering, SENSORS, options.pourer);
  const wish = wishOf(order, options);
  const { pourer = "robot", scale } = options;
  const fault = options.fault === "random" ? drawFault(order.seed) : options.fault;
  const scenario = { ...drawScenario(wish, order.seed), pourer, scale, fault, recording };
  const world = new World(scenario);
  const content = CONTENTS[scenario.content];
  const { arm: armLagS, ...lagS } = NOMINAL_LAG_S;
  const setup: Setup = {
    target: wish.to,
    stopRule: steering.stop,
    pourer,
    ...describedOrUsual(options.hideContainer ? null : scenario.vessel.container),
    crop: world.camera.crop,
    content,
    sensors,
    lagS: scale === "dymo" ? { ...lagS, scale: DYMO_LAG_S } : lagS,
    armLagS: pourer === "hand" ? HAND_LAG_S : armLagS,
    model: modelRecord(model),
    source: scenario.source,
    gapMm: scenario.gapMm,
    scaleStepG: world.scale.stepG,
    limits: defaultLimits(content),
  };
  const clock = new TimerQueue();
  const rig = simulatedRig(
    world,
    sensors,
    clock,
    model ? localInference(model, setup, clock, INFERENCE_DELAY_S) : undefined,
  );
  return { setup, rig, model, world, simulation: { seed: order.seed, truth: () => world.truth, fault } };
}

export function simulatedStation(steering: Steering, options: SimulatorOptions = {}): Station {
  const { pourer = "robot", hideContainer } = options;
  const { sensors, model } = steeringOf(steering, SENSORS, pourer);
  const check = (order: Order): void => {
    const wish = wishOf(order, options);
    const { vessel, content } = drawScenario(wish, order.seed);
    targetFill(wish.to, vessel.container, CONTENTS[content]);
    const told = describedOrUsual(hideContainer ? null : vessel.container);
    refuseBlind(model, { ...told, content: CONTENTS[content], sensors, pourer }, false);
  };
  return {
    isReal: false,
    notice: `Simulated rig${options.realSounds ? ", with recorded sound" : ""}: no hardware moves.`,
    containers: [...VESSELS.map(({ container }) => container.name), "random"],
    contents: [...CONTENT_NAMES, "random"],
    check,
    prepare: async (order) => {
      check(order);
      return simulatedTrial(order, steering, options, await options.realSounds?.(order.seed).recording());
    },
    close: () => Promise.resolve(),
  };
}
