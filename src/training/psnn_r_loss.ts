/** One batch of examples for `psnn-r`, and how wrong the network is on it. */
import * as tf from "@tensorflow/tfjs-core";
import {
  blankMemory,
  FEATURES_PER_WINDOW,
  HEADSPACE_UNIT_MM,
  OUTPUTS,
  PSNN_R_SHAPES,
  psnnR,
  SIZE_INPUTS,
  sizeInputs,
} from "../../models/psnn_r.ts";
import type { Tensors } from "../../models/weights.ts";
import { resized } from "../physics/container.ts";
import type { Random } from "../random.ts";
import { Contrasts, FRAMES_PER_WINDOW, LOG_BANDS } from "../signal/contrasts.ts";
import { makeExample, type Stock } from "./examples.ts";

const WINDOWS_PER_BATCH = 1920;
/** Most batches are of 16 s; some are of 32 s, as slow pours and long waits are. */
const SEQUENCE_WINDOWS = [80, 80, 80, 160];
const DROPOUT = 0.1;

/** The quantile that each output but the last is to find, and how much it counts. The interval is taught wider than
 * nine in ten, because a container that was never heard is missed more often than one that was. */
const QUANTILES = [0.5, 0.02, 0.98, 0.5, 0.5];
const IMPORTANCE = [2, 2, 2, 1, 0.5];
const POURING_IMPORTANCE = 0.1;
/** Between pours the level should hold, but it is during one that it matters. */
const RESTING_SHARE = 0.25;

/** Features of a whole sequence, written into every `stride`th row from `firstRow`. */
export function writeFeatures(power: Float32Array, features: Float32Array, firstRow: number, stride: number): void {
  const contrasts = new Contrasts();
  const windowSize = FRAMES_PER_WINDOW * LOG_BANDS.bands;
  for (let window = 0; (window + 1) * windowSize <= power.length; window++) {
    contrasts.next(power, window * windowSize, features, (firstRow + window * stride) * FEATURES_PER_WINDOW);
  }
}

export function psnnRLoss(random: Random, stock: Stock, weights: Tensors): tf.Scalar {
  const rows = WINDOWS_PER_BATCH;
  const windows = random.pick(SEQUENCE_WINDOWS);
  const sequences = rows / windows;
  const columns = QUANTILES.length;
  const features = new Float32Array(rows * FEATURES_PER_WINDOW);
  const sizes = new Float32Array(rows * SIZE_INPUTS);
  const targets = new Float32Array(rows * columns);
  const counts = new Float32Array(rows * columns);
  const pouring = new Float32Array(rows);
  for (let sequence = 0; sequence < sequences; sequence++) {
    const { power, labels, container } = makeExample(random, stock, windows);
    writeFeatures(power, features, sequence, sequences);
    // Users measure with a ruler, when they measure at all.
    const error = (): number => 1 + 0.02 * random.normal();
    const told = sizeInputs(container && random.chance(0.45) ? resized(container, error(), error()) : null);
    labels.forEach((label, window) => {
      const row = window * sequences + sequence;
      const { fill, headspaceMm, pitchHz } = label;
      const share = RESTING_SHARE + (1 - RESTING_SHARE) * label.pouring;
      const pitch = pitchHz && label.pouring ? Math.log(pitchHz / 1000) : null;
      [fill, fill, fill, headspaceMm === null ? null : headspaceMm / HEADSPACE_UNIT_MM, pitch].forEach(
        (target, column) => {
          targets[row * columns + column] = target ?? 0;
          counts[row * columns + column] = target === null ? 0 : share * IMPORTANCE[column];
        },
      );
      sizes.set(told, row * SIZE_INPUTS);
      pouring[row] = label.pouring;
    });
  }
  const summarySize = PSNN_R_SHAPES["summary/bias"][0];
  const kept = new Float32Array(rows * summarySize);
  for (let i = 0; i < kept.length; i++) kept[i] = random.chance(DROPOUT) ? 0 : 1 / (1 - DROPOUT);
  const dropout = tf.tensor(kept, [rows, summarySize]);

  const { outputs } = psnnR(weights, { features, sizes, memory: blankMemory(sequences), dropout });
  const [levels, pouringLogit] = tf.split(outputs, [columns, OUTPUTS.length - columns], 1);
  const short = tf.sub(tf.tensor(targets, [rows, columns]), levels);
  const pinball = tf.add(tf.mul(short, QUANTILES), tf.relu(tf.neg(short)));
  const crossEntropy = tf.sub(tf.softplus(pouringLogit), tf.mul(pouringLogit, tf.tensor(pouring, [rows, 1])));
  const levelLoss = tf.sum(tf.mul(pinball, tf.tensor(counts, [rows, columns])));
  return tf.div(tf.add(levelLoss, tf.mul(tf.sum(crossEntropy), POURING_IMPORTANCE)), rows);
}
