/** Robots' pours into empty and part-full containers, as the judge of the start meets them: through a trained ear. */
import * as tf from "@tensorflow/tfjs-core";
import { blankMemory, ear, type EarState, FEATURES_PER_WINDOW } from "../../models/ear.ts";
import { CLUES, Clues } from "../../models/start.ts";
import type { Tensors } from "../../models/weights.ts";
import { type Container, cup } from "../physics/container.ts";
import { CONTENT_NAMES, CONTENTS } from "../physics/contents.ts";
import type { Random } from "../random.ts";
import { FRAMES_PER_WINDOW } from "../signal/contrasts.ts";
import { robotPour } from "../simulator/robot_pour.ts";
import type { Wish } from "../simulator/scenario.ts";
import type { PourRecording } from "../simulator/sound/recorded_pour.ts";
import type { Scenario } from "../simulator/world.ts";
import { TICK_S, WINDOW_S } from "../units.ts";
import { anyVessel, clipOfRobot, FRAME_S, trainingScenario } from "./clips.ts";
import { tell, writeFeatures } from "./ear_loss.ts";
import { type Alterations, type Example, exampleOf } from "./examples.ts";

export interface StartStock extends Alterations {
  recordings: (PourRecording & { container: Container })[];
}

export interface StartExample {
  /** A row for each window of pouring. Half precision is plenty, and there are many. */
  clues: Float16Array;
  /** For each row, the share of the container that has been poured. */
  poured: number[];
  startFill: number;
}

const RECORDED_SHARE = 0.15;
/** Of the rest. They barely ring, and are the most often misjudged. */
const BOWL_SHARE = 0.4;
const TICKS_PER_WINDOW = Math.round(WINDOW_S / TICK_S);

function anyContainer(random: Random): Wish["container"] {
  if (!random.chance(BOWL_SHARE)) return random.chance(0.7) ? "random" : anyVessel(random);
  const topMm = random.between(105, 180);
  return { container: cup("bowl", topMm, topMm * random.between(0.55, 0.8), random.between(40, 72)) };
}

function anyScenario(random: Random, { recordings }: StartStock): Scenario {
  const recording = recordings.length && random.chance(RECORDED_SHARE) ? random.pick(recordings) : undefined;
  const container = recording ? { container: recording.container } : anyContainer(random);
  return {
    ...trainingScenario(random, container, recording ? "water" : random.pick(CONTENT_NAMES)),
    recording,
    scale: random.chance(0.2) ? "dymo" : "balance",
    fault: random.chance(0.5) ? { kind: "cup-prefilled", atS: 0 } : undefined,
  };
}

function earStates(random: Random, weights: Tensors, example: Example): EarState[] {
  const windows = example.labels.length;
  const features = new Float32Array(windows * FEATURES_PER_WINDOW);
  writeFeatures(example.power, features, 0, 1);
  const made = tf.tidy(() => ear(weights, { features, told: [tell(random, example, 1)], memory: blankMemory(1) }));
  const [summary, memory, outputs] = [made.summaries, made.memories, made.outputs].map((each) =>
    each.dataSync<"float32">()
  );
  tf.dispose(made);
  return example.labels.map((_, window) => {
    const row = (all: Float32Array): Float32Array =>
      all.subarray(window * all.length / windows, (window + 1) * all.length / windows);
    return { features: row(features), summary: row(summary), memory: row(memory), outputs: row(outputs) };
  });
}

export function startExample(random: Random, stock: StartStock, earWeights: Tensors): StartExample {
  const scenario = anyScenario(random, stock);
  const pour = robotPour(random, scenario, random.logBetween(0.25, 1));
  const clip = clipOfRobot(pour, scenario);
  // The last 2 s are the arm's return.
  const windows = Math.floor((clip.fill.length - 2 / FRAME_S) / FRAMES_PER_WINDOW);
  const example = exampleOf(random, stock, clip, true, windows);
  const clues = new Clues({
    container: scenario.vessel.container,
    content: CONTENTS[scenario.content],
    source: random.chance(0.85) ? scenario.source : null,
    sensors: random.chance(0.5) ? ["mic", "scale"] : ["mic"],
  });
  const scaleGoneAt = random.chance(0.1) ? random.integer(0, windows) : Infinity;
  const rows = earStates(random, earWeights, example).flatMap((state, window) => {
    const { frame, fill } = example.labels[window];
    const endTick = Math.round((frame! + 1) * FRAME_S / TICK_S);
    const weightG = pour.weightsG.slice(endTick - TICKS_PER_WINDOW, endTick).findLast((each) => each !== null);
    const row = clues.next(state, {
      tiltDeg: pour.tiltsDeg[endTick - 1],
      weightG: window < scaleGoneAt ? weightG ?? null : null,
    });
    return row ? [{ row, poured: fill - example.startFill }] : [];
  });
  const packed = new Float16Array(rows.length * CLUES);
  rows.forEach(({ row }, i) => packed.set(row, i * CLUES));
  return { clues: packed, poured: rows.map(({ poured }) => poured), startFill: example.startFill };
}
