/** `psnn-r`: a causal PSNN with memory, for containers that it has never heard. */
import * as tf from "@tensorflow/tfjs-core";
import type { Reading } from "../src/messages.ts";
import { clamp, sigmoid } from "../src/numbers.ts";
import { capacityMl, type Container, depthMm, mouthMm } from "../src/physics/container.ts";
import { CHANNELS, Contrasts, FRAMES_PER_WINDOW, LOG_BANDS } from "../src/signal/contrasts.ts";
import { WindowSpectrogram } from "../src/signal/spectrogram.ts";
import { gru } from "./gru.ts";
import type { ModelRun } from "./model.ts";
import { convolve, dense, layer, type Shapes, type Tensors, valuesOf } from "./weights.ts";

export const FEATURES_PER_WINDOW: number = LOG_BANDS.bands * CHANNELS;
export const SIZE_INPUTS = 5;
/** Headspace is learned in this unit, so that it is about as large as fill. */
export const HEADSPACE_UNIT_MM = 100;
/** The network's outputs, in order. Pitch is only taught, to make it follow the resonance. */
export const OUTPUTS = ["fill", "fillLow", "fillHigh", "headspace", "pitch", "pouring"] as const;

const UNITS = 128;

export const PSNN_R_SHAPES: Shapes = {
  ...layer("conv1", [1, 5, CHANNELS, 16]),
  ...layer("conv2", [1, 5, 16, 32]),
  ...layer("conv3", [1, 3, 32, 32]),
  ...layer("summary", [LOG_BANDS.bands / 4 * 32, 96]),
  ...layer("gates", [96 + SIZE_INPUTS, 3 * UNITS]),
  "memory/kernel": [UNITS, 3 * UNITS],
  ...layer("head", [UNITS, 64]),
  ...layer("output", [64, OUTPUTS.length]),
};

/** The container's sizes as the network is told them, against those of a usual cup; all 0 when they are unknown. */
export function sizeInputs(container: Container | null): number[] {
  if (!container) return new Array<number>(SIZE_INPUTS).fill(0);
  const ratios = [mouthMm(container) / 75, (container.sections[0].bottomMm + 10) / 70, depthMm(container) / 100];
  return [1, ...[...ratios, Math.sqrt(capacityMl(container) / 400)].map((ratio) => clamp(3 * Math.log(ratio), -4, 4))];
}

export const blankMemory = (sequences: number): Float32Array => new Float32Array(sequences * UNITS);

/**
 * Training's pass over whole sequences, and the live loop's over one window. Rows go step by step, with one for each
 * sequence in a step. `dropout` is applied to each window's summary.
 */
export function psnnR(
  weights: Tensors,
  input: { features: Float32Array; sizes: Float32Array; memory: Float32Array; dropout?: tf.Tensor },
): { outputs: tf.Tensor; memories: tf.Tensor } {
  const rows = input.features.length / FEATURES_PER_WINDOW;
  let x = tf.tensor(input.features, [1, rows, LOG_BANDS.bands, CHANNELS]);
  x = convolve(weights, "conv1", x, [1, 2]);
  x = convolve(weights, "conv2", x, [1, 2]);
  x = convolve(weights, "conv3", x, [1, 1]);
  x = dense(weights, "summary", tf.reshape(x, [rows, -1]), "relu");
  if (input.dropout) x = tf.mul(x, input.dropout);
  x = dense(weights, "gates", tf.concat([x, tf.tensor(input.sizes, [rows, SIZE_INPUTS])], 1), "linear");
  const memories = gru(x, weights["memory/kernel"], input.memory);
  return { outputs: dense(weights, "output", dense(weights, "head", memories, "relu"), "linear"), memories };
}

export function readingOf([fill, fillLow, fillHigh, headspace, _pitch, pouring]: Iterable<number>): Reading {
  return {
    pouring: sigmoid(pouring),
    fill: clamp(fill, 0, 1),
    fillLow: clamp(Math.min(fillLow, fill), 0, 1),
    fillHigh: clamp(Math.max(fillHigh, fill), 0, 1),
    headspaceMm: Math.max(0, headspace * HEADSPACE_UNIT_MM),
  };
}

export function openPsnnR(weights: Tensors, container: Container | null): ModelRun {
  const spectrogram = new WindowSpectrogram(LOG_BANDS, FRAMES_PER_WINDOW);
  const contrasts = new Contrasts();
  const features = new Float32Array(FEATURES_PER_WINDOW);
  const sizes = Float32Array.from(sizeInputs(container));
  let memory = blankMemory(1);
  return {
    hear: (samples) => spectrogram.hear(samples),
    step: () => {
      contrasts.next(spectrogram.take(), 0, features, 0);
      return readingOf(valuesOf(() => {
        const { outputs, memories } = psnnR(weights, { features, sizes, memory });
        memory = memories.dataSync<"float32">();
        return outputs;
      }));
    },
  };
}
