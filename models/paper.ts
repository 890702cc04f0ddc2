/** Runs any of the paper's methods, on a batch of windows or live. */
import * as tf from "@tensorflow/tfjs-core";
import type { Reading } from "../src/messages.ts";
import { sigmoid } from "../src/numbers.ts";
import { capacityMl, headspaceMm } from "../src/physics/container.ts";
import type { Random } from "../src/random.ts";
import { FeatureReader, FEATURES, type Taken } from "../src/signal/features.ts";
import { alexNet, soundNet5, soundNet8, tcn } from "./deep_baselines.ts";
import { helmholtz } from "./helmholtz.ts";
import type { MethodName } from "./kinds.ts";
import { CLASS_G, type Method, outputCount, type PaperNetwork } from "./method.ts";
import type { Model, ModelRun } from "./model.ts";
import { psnnA, psnnARaw, psnnAvCat, psnnAvMfb, psnnV } from "./psnn.ts";
import { elapsed, knn, spectral, svm, tilt } from "./simple_baselines.ts";
import { type Tensors, valuesOf } from "./weights.ts";

export const METHODS: Record<MethodName, Method> = {
  elapsed,
  tilt,
  helmholtz,
  spectral,
  knn,
  svm,
  "soundnet5": soundNet5,
  "soundnet8": soundNet8,
  tcn,
  "psnn-a-raw": psnnARaw,
  "psnn-a": psnnA,
  "alexnet": alexNet,
  "psnn-v": psnnV,
  "psnn-av-cat": psnnAvCat,
  "psnn-av-mfb": psnnAvMfb,
};

export const sensorsOf = (name: MethodName): Model["inputs"] =>
  METHODS[name].inputs.flatMap((input) => FEATURES[input].sensor ?? []);

/** Normalised, and with `random` also augmented. */
export function inputsOf(network: PaperNetwork, windows: Taken[], random: Random | null = null): tf.Tensor[] {
  return METHODS[network.architecture].inputs.map((name, index) => {
    const { shape, present } = FEATURES[name];
    const [steps, width] = shape(network.windowS);
    const values = new Float32Array(windows.length * steps * width);
    windows.forEach((window, row) => {
      const input = values.subarray(row * steps * width, (row + 1) * steps * width);
      if (present) present(window[name]!, input, random);
      else input.set(window[name]!);
    });
    const { mean, spread } = network.normalisations[index];
    const scales = spread.map((each) => 1 / each);
    for (let i = 0, band = 0; i < values.length; i++, band = band + 1 === mean.length ? 0 : band + 1) {
      values[i] = (values[i] - mean[band]) * scales[band];
    }
    return tf.tensor(values, [windows.length, steps, width, 1]);
  });
}

export function logitsOf(network: PaperNetwork, weights: Tensors, inputs: tf.Tensor[]): tf.Tensor {
  return METHODS[network.architecture].logits({ network, weights, inputs, dropout: (units) => units });
}

/** What a method makes of one window. */
export interface Verdict {
  /** The middle class of weight, which has the least expected error, or else the likeliest class. */
  answer: number;
  /** The classes that 5 % and 95 % of the probability lie below. */
  low: number;
  high: number;
  pouring: number;
  /** It has only silence to go by, which is the same before a pour as after it. */
  isBlind: boolean;
}

function verdictOf({ architecture, task }: PaperNetwork, outputs: Float32Array): Verdict {
  const logits = outputs.subarray(0, -1);
  const highest = Math.max(...logits);
  let total = 0;
  const below = Float64Array.from(logits, (logit) => total += Math.exp(logit - highest));
  const [low, middle, high] = [0.05, 0.5, 0.95].map((share) => below.findIndex((sum) => sum >= share * total));
  const pouring = sigmoid(outputs.at(-1)!);
  const isBlind = pouring <= 0.5 && sensorsOf(architecture).join() === "mic";
  const answer = task === "weight" ? middle : task === "overflow" && isBlind ? 0 : logits.indexOf(highest);
  return { answer, low, high, pouring, isBlind };
}

const MOST_ROWS = 128;

export function verdictsOf(network: PaperNetwork, weights: Tensors, windows: Taken[]): Verdict[] {
  const width = outputCount(network);
  const verdicts: Verdict[] = [];
  for (let from = 0; from < windows.length; from += MOST_ROWS) {
    const rows = valuesOf(() => logitsOf(network, weights, inputsOf(network, windows.slice(from, from + MOST_ROWS))));
    for (let at = 0; at < rows.length; at += width) verdicts.push(verdictOf(network, rows.subarray(at, at + width)));
  }
  return verdicts;
}

export function openPaperModel(network: PaperNetwork, weights: Tensors, scene: Parameters<Model["open"]>[0]): ModelRun {
  const { architecture, task, windowS, trainedFor } = network;
  const reader = new FeatureReader(METHODS[architecture].inputs, windowS, scene.crop);
  const container = scene.container ?? trainedFor!.container;
  // It follows a level, so another content in the same container weighs in proportion to its density.
  const fillPerClass = CLASS_G / trainedFor!.densityGPerMl / capacityMl(container);
  return {
    hear: (samples) => reader.hear(samples),
    step: (window): Reading => {
      const [{ answer, low, high, pouring, isBlind }] = verdictsOf(network, weights, [reader.take(window)]);
      // A blind guess of "after" would end a pour before it began.
      const [fill, fillLow, fillHigh] = task === "weight" && !isBlind
        ? [answer, low, high].map((weightClass) => Math.min(1, weightClass * fillPerClass))
        : [0, 0, 1];
      const reading = { pouring, fill, fillLow, fillHigh, headspaceMm: headspaceMm(container, fill) };
      return task === "overflow" ? { ...reading, isFull: answer === 1 } : reading;
    },
  };
}
