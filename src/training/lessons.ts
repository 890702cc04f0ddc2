/** What each kind of model is taught, prepared from the user's data. */
import * as tf from "@tensorflow/tfjs-core";
import {
  CLASS_G,
  classCount,
  logPower,
  MEL_BANDS,
  MEL_WINDOW_SIZE,
  type Normalisation,
  normalised,
  psnnA,
  psnnAShapes,
} from "../../models/psnn_a.ts";
import { PSNN_R_SHAPES } from "../../models/psnn_r.ts";
import type { Network } from "../../models/store.ts";
import type { Tensors } from "../../models/weights.ts";
import { decodeInTurn, wholeSound } from "../devices/decode.ts";
import { InputError } from "../errors.ts";
import { capacityMl } from "../physics/container.ts";
import { CONTENTS } from "../physics/contents.ts";
import type { Random } from "../random.ts";
import { bandPowerOf } from "../signal/spectrogram.ts";
import { SAMPLE_RATE_HZ, WINDOW_S } from "../units.ts";
import { type Clip, levelledPower, recordedClip, simulatedClip } from "./clips.ts";
import type { Lesson } from "./fit.ts";
import { hiss, madeUpNoise } from "./noises.ts";
import { fillAt, type LabelledPour, withSound } from "./pour_set.ts";
import { psnnRLoss } from "./psnn_r_loss.ts";

export interface Material {
  pours: LabelledPour[];
  noisePaths: string[];
  simulatedPours: number;
  seed: number;
}

export interface Course {
  network: Network;
  lesson: Lesson;
}

export async function psnnRCourse({ pours, noisePaths, simulatedPours, seed }: Material): Promise<Course> {
  if (!pours.length && !simulatedPours) {
    throw new InputError("There is nothing to train on. Give --data or --simulated.");
  }
  const byContainer = new Map<string, Clip[]>(pours.map(({ containerName }) => [containerName, []]));
  for await (const [pour, samples] of withSound(pours)) {
    byContainer.get(pour.containerName)!.push(recordedClip(pour, samples));
  }
  const recordedNoises = [];
  for (const [path, sound] of decodeInTurn(noisePaths)) {
    const samples = await wholeSound(sound);
    if (samples.length < SAMPLE_RATE_HZ) throw new InputError(`${path} is under a second long. Give a longer noise.`);
    recordedNoises.push(levelledPower(samples));
  }
  const noiseCount = Math.min(600, 8 + Math.round((pours.length + simulatedPours) / 4));
  const stock = {
    recorded: [...byContainer.values()],
    simulated: Array.from({ length: simulatedPours }, (_, i) => simulatedClip(seed, i)),
    recordedNoises,
    madeUpNoises: Array.from({ length: noiseCount }, (_, i) => levelledPower(madeUpNoise(seed, i))),
    hiss: levelledPower(hiss(seed)),
  };
  const loss = (random: Random, weights: Tensors): tf.Scalar => psnnRLoss(random, stock, weights);
  return {
    network: { architecture: "psnn-r" },
    lesson: { shapes: PSNN_R_SHAPES, peakRate: 0.003, weightDecay: 0.08, loss },
  };
}

interface LabelledWindow {
  logMel: Float32Array;
  weightClass: number;
  isPouring: boolean;
}

const PAPER_BATCH = 64;

function normalisationOf(windows: LabelledWindow[]): Normalisation {
  const { bands } = MEL_BANDS;
  const perBand = (of: (value: number, band: number) => number): number[] => {
    const sums = new Array<number>(bands).fill(0);
    for (const { logMel } of windows) logMel.forEach((value, i) => sums[i % bands] += of(value, i % bands));
    return sums.map((sum) => sum * bands / (windows.length * MEL_WINDOW_SIZE));
  };
  const mean = perBand((value) => value);
  return {
    mean,
    spread: perBand((value, band) => (value - mean[band]) ** 2).map((variance) => Math.sqrt(variance) + 1e-3),
  };
}

export async function psnnACourse({ pours }: Material): Promise<Course> {
  const names = [...new Set(pours.map(({ containerName }) => containerName))];
  if (!names.length) throw new InputError("psnn-a learns one container from recordings of it. Give --data DIR.");
  if (names.length > 1) {
    throw new InputError(
      `psnn-a learns one container, and the data has ${names.length}. Add --only container=${names[0]}.`,
    );
  }
  const { container, row } = pours[0];
  if (!container) {
    throw new InputError(`${row}: a weight needs a cup's sizes. Fill in top_mm, bottom_mm and height_mm.`);
  }
  const trainedFor = { container, densityGPerMl: CONTENTS.water.densityGPerMl };
  const classes = classCount(trainedFor);
  const windows: LabelledWindow[] = [];
  for await (const [pour, samples] of withSound(pours)) {
    const logMel = logPower(bandPowerOf(samples, MEL_BANDS));
    for (let count = 1; count * MEL_WINDOW_SIZE <= logMel.length; count++) {
      const endS = count * WINDOW_S;
      windows.push({
        logMel: logMel.subarray((count - 1) * MEL_WINDOW_SIZE, count * MEL_WINDOW_SIZE),
        weightClass: Math.round(fillAt(pour, endS) * capacityMl(container) * trainedFor.densityGPerMl / CLASS_G),
        isPouring: endS > pour.startS && endS - WINDOW_S < pour.endS,
      });
    }
  }
  const normalisation = normalisationOf(windows);
  for (const window of windows) window.logMel = normalised(window.logMel, normalisation);

  const loss = (random: Random, weights: Tensors): tf.Scalar => {
    const batch = Array.from({ length: PAPER_BATCH }, () => random.pick(windows));
    const features = new Float32Array(PAPER_BATCH * MEL_WINDOW_SIZE);
    batch.forEach(({ logMel }, i) => features.set(logMel, i * MEL_WINDOW_SIZE));
    const [logits, pouringLogit] = tf.split(psnnA(weights, features), [classes, 1], 1);
    const oneHot = tf.oneHot(batch.map(({ weightClass }) => weightClass), classes, 1, 0, "float32");
    const pouring = batch.map(({ isPouring }) => [Number(isPouring)]);
    return tf.add(tf.losses.softmaxCrossEntropy(oneHot, logits), tf.losses.sigmoidCrossEntropy(pouring, pouringLogit));
  };
  const lesson = { shapes: psnnAShapes(classes), peakRate: 0.002, weightDecay: 0, loss };
  return { network: { architecture: "psnn-a", trainedFor, normalisation }, lesson };
}
