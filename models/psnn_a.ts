/** The paper's PSNN-A: one convolution and two dense layers, from one window's mel spectrogram to a class of weight. */
import * as tf from "@tensorflow/tfjs-core";
import type { Reading, Scene } from "../src/messages.ts";
import { sigmoid } from "../src/numbers.ts";
import { capacityMl, headspaceMm } from "../src/physics/container.ts";
import { type SpectrogramSettings, WindowSpectrogram } from "../src/signal/spectrogram.ts";
import { GRAMS_PER_OUNCE } from "../src/units.ts";
import type { ModelRun, TrainedFor } from "./model.ts";
import { convolve, dense, layer, type Shapes, type Tensors, valuesOf } from "./weights.ts";

/** The paper's 25 % overlap cannot give its 25 frames in 0.2 s; this hop does. */
export const MEL_BANDS: SpectrogramSettings = {
  frameSamples: 2048,
  hopSamples: 128,
  bands: 64,
  lowHz: 0,
  highHz: 8000,
  spacing: "mel",
};
export const MEL_FRAMES = 25;
export const MEL_WINDOW_SIZE: number = MEL_FRAMES * MEL_BANDS.bands;
export const CLASS_G: number = 0.2 * GRAMS_PER_OUNCE;

const FILTERS = 8;

/** The mean and spread of each band's log power in training. */
export interface Normalisation {
  mean: number[];
  spread: number[];
}

/** One output past the classes says whether anything is being poured, which the paper has no need of but steering has. */
export function psnnAShapes(classes: number): Shapes {
  return {
    ...layer("conv", [3, 5, 1, FILTERS]),
    ...layer("hidden", [5 * 32 * FILTERS, 128]),
    ...layer("output", [128, classes + 1]),
  };
}

export function classCount({ container, densityGPerMl }: TrainedFor): number {
  return Math.round(capacityMl(container) * densityGPerMl / CLASS_G) + 1;
}

export function logPower(power: Float32Array): Float32Array {
  return power.map((value) => Math.log(value + 1e-10));
}

export function normalised(logMel: Float32Array, { mean, spread }: Normalisation): Float32Array {
  return logMel.map((value, i) => (value - mean[i % MEL_BANDS.bands]) / spread[i % MEL_BANDS.bands]);
}

export function psnnA(weights: Tensors, features: Float32Array): tf.Tensor {
  const rows = features.length / MEL_WINDOW_SIZE;
  const input = tf.tensor(features, [rows, MEL_FRAMES, MEL_BANDS.bands, 1]);
  const pooled = tf.maxPool(convolve(weights, "conv", input, [1, 1]) as tf.Tensor4D, [5, 2], [5, 2], "valid");
  return dense(weights, "output", dense(weights, "hidden", tf.reshape(pooled, [rows, -1]), "relu"), "linear");
}

/** The weights that the given shares of the classes' probability lie below. */
function quantilesG(logits: Float32Array, shares: number[]): number[] {
  const highest = Math.max(...logits);
  let total = 0;
  const below = logits.map((logit) => total += Math.exp(logit - highest));
  return shares.map((share) => CLASS_G * below.findIndex((sum) => sum >= share * total));
}

export function openPsnnA(
  weights: Tensors,
  trained: { trainedFor: TrainedFor; normalisation: Normalisation },
  scene: Pick<Scene, "container" | "content">,
): ModelRun {
  const spectrogram = new WindowSpectrogram(MEL_BANDS, MEL_FRAMES);
  const container = scene.container ?? trained.trainedFor.container;
  const capacityG = capacityMl(container) * scene.content.densityGPerMl;
  return {
    hear: (samples) => spectrogram.hear(samples),
    step: (): Reading => {
      const outputs = valuesOf(() => psnnA(weights, normalised(logPower(spectrogram.take()), trained.normalisation)));
      const [fillLow, fill, fillHigh] = quantilesG(outputs.subarray(0, -1), [0.05, 0.5, 0.95])
        .map((weightG) => Math.min(1, weightG / capacityG));
      return { pouring: sigmoid(outputs.at(-1)!), fill, fillLow, fillHigh, headspaceMm: headspaceMm(container, fill) };
    },
  };
}
