/** How the paper's methods are fitted: by Adam, or for kNN and Helmholtz directly. */
import * as tf from "@tensorflow/tfjs-core";
import { helmholtzG } from "../../models/helmholtz.ts";
import { meanSpectrum, type PaperNetwork } from "../../models/method.ts";
import { inputsOf, METHODS } from "../../models/paper.ts";
import { LOGITS_PER_MARGIN, spectralShapes } from "../../models/simple_baselines.ts";
import { type Tensors, valuesOf } from "../../models/weights.ts";
import { clamp, mean } from "../numbers.ts";
import type { Random } from "../random.ts";
import { MEL_BANDS } from "../signal/features.ts";
import { GRAMS_PER_OUNCE } from "../units.ts";
import type { Lesson } from "./fit.ts";
import { CLASS_OZ, truthOf } from "./tasks.ts";
import type { LabelledWindow } from "./windows.ts";

export const BATCH_WINDOWS = 64;
const DROPOUT = 0.2;
/** A weight's neighbouring classes are nearly right, and are taught so. */
const LABEL_SPREAD_CLASSES = 1;

export type Draw = (random: Random) => LabelledWindow;

function classOf(network: PaperNetwork, window: LabelledWindow): number {
  const truth = truthOf(network, window);
  return network.task === "weight" ? clamp(Math.round(truth / CLASS_OZ), 0, network.classes.length - 1) : truth;
}

function targetsOf(network: PaperNetwork, batch: LabelledWindow[], spreadClasses: number): tf.Tensor {
  return tf.tensor(
    batch.flatMap((window) => {
      const right = classOf(network, window);
      const shares = network.classes.map((_, i) =>
        i === right ? 1 : Math.exp(-(((i - right) / spreadClasses) ** 2) / 2)
      );
      const total = shares.reduce((a, b) => a + b);
      return shares.map((share) => share / total);
    }),
    [batch.length, network.classes.length],
  );
}

/** One batch's logits for the classes, and its loss for whether anything flows. */
function tryBatch(network: PaperNetwork, weights: Tensors, draw: Draw, random: Random) {
  const batch = Array.from({ length: BATCH_WINDOWS }, () => draw(random));
  const dropout = (units: tf.Tensor): tf.Tensor => {
    const kept = new Float32Array(units.size);
    for (let i = 0; i < kept.length; i++) kept[i] = random.chance(DROPOUT) ? 0 : 1 / (1 - DROPOUT);
    return tf.mul(units, tf.tensor(kept, units.shape));
  };
  const inputs = inputsOf(network, batch.map(({ taken }) => taken), random);
  const outputs = METHODS[network.architecture].logits({ network, weights, inputs, dropout });
  const [logits, pouringLogit] = tf.split(outputs, [network.classes.length, 1], 1);
  const pouring = tf.tensor(batch.map(({ isPouring }) => Number(isPouring)), [batch.length, 1]);
  return { batch, logits, pouringLoss: tf.mean(tf.sub(tf.softplus(pouringLogit), tf.mul(pouringLogit, pouring))) };
}

/** Categorical cross entropy. */
export function networkLesson(network: PaperNetwork, draw: Draw, peakRate: number): Lesson {
  const loss = (random: Random, weights: Tensors): tf.Scalar => {
    const { batch, logits, pouringLoss } = tryBatch(network, weights, draw, random);
    const targets = targetsOf(network, batch, network.task === "weight" ? LABEL_SPREAD_CLASSES : 0);
    return tf.sub(pouringLoss, tf.div(tf.sum(tf.mul(targets, tf.logSoftmax(logits))), batch.length));
  };
  return { shapes: METHODS[network.architecture].shapes(network), peakRate, weightDecay: 0, loss };
}

/** Weston and Watkins's hinge loss for many classes, with a penalty on the weights' length. */
export function svmLesson(network: PaperNetwork, draw: Draw, penalty: number): Lesson {
  const loss = (random: Random, weights: Tensors): tf.Scalar => {
    const { batch, logits, pouringLoss } = tryBatch(network, weights, draw, random);
    const scores = tf.div(logits, LOGITS_PER_MARGIN);
    const right = tf.sum(tf.mul(scores, targetsOf(network, batch, 0)), 1, true);
    const hinge = tf.mean(tf.relu(tf.sub(tf.add(scores, 1), right)));
    return tf.addN([hinge, pouringLoss, tf.mul(tf.sum(tf.square(weights["output/kernel"])), penalty)]) as tf.Scalar;
  };
  return { shapes: METHODS.svm.shapes(network), peakRate: 0.02, weightDecay: 0, loss };
}

function spectraOf(network: PaperNetwork, windows: LabelledWindow[], of: (mel: tf.Tensor) => tf.Tensor): Float32Array {
  return valuesOf(() => of(inputsOf(network, windows.map(({ taken }) => taken))[0]));
}

export function knnWeights(network: PaperNetwork, kept: LabelledWindow[]): Float32Array {
  const labels = kept.flatMap((window) => [classOf(network, window), Number(window.isPouring)]);
  const weights = new Float32Array(kept.length * MEL_BANDS + labels.length);
  weights.set(spectraOf(network, kept, spectralShapes));
  weights.set(labels, kept.length * MEL_BANDS);
  return weights;
}

/** The neck's length that fits best, from 2 mm to 1 m. */
export function helmholtzWeights(network: PaperNetwork, windows: LabelledWindow[]): Float32Array {
  const values = spectraOf(network, windows, meanSpectrum);
  const heard = windows.map((window, i) => ({
    window,
    spectrum: [...values.subarray(i * MEL_BANDS, (i + 1) * MEL_BANDS)],
  }));
  const pouring = heard.filter(({ window }) => window.isPouring);
  const [best] = Array.from({ length: 60 }, (_, i) => 2 * 1.11 ** i).map((neckMm) => ({
    neckMm,
    errorG: mean(
      pouring.map(({ window, spectrum }) =>
        Math.abs(helmholtzG(spectrum, network.trainedFor!, neckMm) - truthOf(network, window) * GRAMS_PER_OUNCE)
      ),
    ),
  })).sort((a, b) => a.errorG - b.errorG);
  const levels = heard.map(({ spectrum }) => mean(spectrum)).sort((a, b) => a - b);
  return Float32Array.of(best.neckMm, Math.max(1, best.errorG), levels[heard.length - pouring.length]);
}
