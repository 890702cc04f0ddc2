/** `psnn-r`'s eye: the level as the picture shows it, with an interval from 0 to 1 where it shows none. */
import * as tf from "@tensorflow/tfjs-core";
import type { Frame, Seen } from "../src/messages.ts";
import { bisect, clamp, lerp, sigmoid } from "../src/numbers.ts";
import { type Container, depthMm, headspaceMm } from "../src/physics/container.ts";
import { Changes, COLUMNS, ROW_CHANNELS, ROWS } from "../src/signal/changes.ts";
import { type Crop, cropped, fitsIn } from "../src/signal/picture.ts";
import { gru } from "./gru.ts";
import { inputTensor, livePass } from "./trace.ts";
import { convolve, dense, layer, type Shapes, type Tensors } from "./weights.ts";

export const EYE_FEATURES: number = ROWS * ROW_CHANNELS;
export const SHAPE_INPUTS = 4;
/** What the eye says when it cannot see the level. */
const UNSEEN: Seen = { fill: 0.5, fillLow: 0, fillHigh: 1 };
/** As the chance that the level shows falls from the one to the other, the interval opens until it says nothing. */
const [SURE, UNSURE] = [0.95, 0.7];

const UNITS = 48;
const FILTERS = 16;
const BANDS = ROWS / 2;
const GAZES = 3;
const SUMMARY = 48;

export const EYE_SHAPES: Shapes = {
  ...layer("eye/conv1", [1, 4, ROW_CHANNELS, FILTERS]),
  ...layer("eye/conv2", [1, 5, FILTERS, FILTERS]),
  ...layer("eye/conv3", [1, 5, FILTERS, FILTERS]),
  ...layer("eye/gaze", [FILTERS, GAZES]),
  ...layer("eye/summary", [GAZES * (FILTERS + 2) + BANDS * FILTERS, SUMMARY]),
  ...layer("eye/gates", [SUMMARY + SHAPE_INPUTS, 3 * UNITS]),
  "eye/memory/kernel": [UNITS, 3 * UNITS],
  ...layer("eye/head", [UNITS + SUMMARY + SHAPE_INPUTS, 48]),
  ...layer("eye/output", [48, 4]),
};

/** How far the fill at three heights is from a cylinder's; all 0 when the container is unknown. */
export function shapeInputs(container: Container | null): number[] {
  if (!container) return new Array<number>(SHAPE_INPUTS).fill(0);
  const fillAt = (share: number): number =>
    bisect(0, 1, (fill) => headspaceMm(container, fill) < (1 - share) * depthMm(container));
  return [1, ...[0.25, 0.5, 0.75].map((share) => 10 * (fillAt(share) - share))];
}

export const blankEyeMemory = (sequences: number): Float32Array => new Float32Array(sequences * UNITS);

const HEIGHTS = Array.from({ length: BANDS }, (_, band) => 2 - 4 * (band + 0.5) / BANDS);

/** Training's pass over whole sequences, and the live loop's over one picture. Rows go step by step, as the ear's do. */
export function eye(
  weights: Tensors,
  input: { features: Float32Array; shapes: Float32Array; memory: Float32Array },
): { outputs: tf.Tensor; memories: tf.Tensor } {
  const rows = input.features.length / EYE_FEATURES;
  let x = inputTensor(input.features, [1, rows, ROWS, ROW_CHANNELS]);
  x = convolve(weights, "eye/conv1", x, [1, 2]);
  x = convolve(weights, "eye/conv2", x, [1, 1]);
  x = convolve(weights, "eye/conv3", x, [1, 1]);
  // Each gaze picks out a height by the same few weights at any height, and reports where it is and what is there.
  const interest = dense(weights, "eye/gaze", tf.reshape(x, [-1, FILTERS]), "linear");
  const gazes = tf.softmax(tf.transpose(tf.reshape(interest, [rows, BANDS, GAZES]), [0, 2, 1]));
  const where = tf.matMul(tf.reshape(gazes, [-1, BANDS]), HEIGHTS.map((height) => [height, height ** 2 - 1]));
  const what = tf.matMul(gazes, tf.reshape(x, [rows, BANDS, FILTERS]));
  // All the rows go on too, as it takes the whole picture to tell whether the crop holds a container.
  x = tf.concat([where, what, x].map((part) => tf.reshape(part, [rows, -1])), 1);
  x = dense(weights, "eye/summary", x, "relu");
  x = tf.concat([x, inputTensor(input.shapes, [rows, SHAPE_INPUTS])], 1);
  const memories = gru(dense(weights, "eye/gates", x, "linear"), weights["eye/memory/kernel"], input.memory);
  const head = dense(weights, "eye/head", tf.concat([memories, x], 1), "relu");
  return { outputs: dense(weights, "eye/output", head, "linear"), memories };
}

/** The outputs are the fill and its interval if the level shows, and the log odds that it does. */
export function seenOf([fill, fillLow, fillHigh, shows]: Iterable<number>): Seen {
  const doubt = clamp((SURE - sigmoid(shows)) / (SURE - UNSURE), 0, 1);
  const doubted = (share: number, unseen: number): number => lerp(clamp(share, 0, 1), unseen, doubt);
  return {
    fill: clamp(fill, 0, 1),
    fillLow: doubted(Math.min(fillLow, fill), UNSEEN.fillLow),
    fillHigh: doubted(Math.max(fillHigh, fill), UNSEEN.fillHigh),
  };
}

const liveEye = livePass<"features" | "shapes" | "memory">((weights, inputs) => {
  const { outputs, memories } = eye(weights, inputs);
  return [outputs, memories];
});

/** One trial's eye, to be shown every window's frame in order. */
export function openEye(
  weights: Tensors,
  container: Container | null,
  crop: Crop,
): (frame: Frame) => Seen {
  const changes = new Changes();
  const features = new Float32Array(EYE_FEATURES);
  const shapes = Float32Array.from(shapeInputs(container));
  const memory = blankEyeMemory(1);
  let previous: Float32Array | undefined;
  return (frame) => {
    // A camera that comes back in another mode must not take the ear down with it.
    if (!fitsIn(frame, crop)) return UNSEEN;
    const greys = cropped(frame, crop, COLUMNS, ROWS);
    // A frozen camera would pass for a level that holds.
    if (previous?.every((grey, i) => grey === greys[i])) return UNSEEN;
    changes.next(previous = greys, features, 0);
    const [outputs, memories] = liveEye(weights, { features, shapes, memory });
    memory.set(memories);
    return seenOf(outputs);
  };
}
