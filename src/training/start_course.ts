/** What `psnn-r`'s judge of the start is taught, once the ear that it listens through has been. */
import * as tf from "@tensorflow/tfjs-core";
import { EAR_SHAPES } from "../../models/ear.ts";
import { blankStartMemory, CLUES, judge, START_SHAPES } from "../../models/start.ts";
import { type Tensors, tensorsOf } from "../../models/weights.ts";
import { clamp } from "../numbers.ts";
import { Random } from "../random.ts";
import { firstWeights, type Lesson } from "./fit.ts";
import { type StartExample, startExample, type StartStock } from "./start_examples.ts";
import type { Attempt } from "./study.ts";

const MOST_STEPS = 5000;
/** It learns a few thousand by heart, and goes on gaining from more. Making them is most of its cost. */
const POURS_PER_STEP = 4;
const SEQUENCES = 48;
const MOST_WINDOWS = 72;
const DROPOUT = 0.2;
/** To miss a start of this much is to end far off. */
const GRAVE_FILL = 0.25;
const FILL_IMPORTANCE = 4;

function startLoss(random: Random, examples: StartExample[], weights: Tensors): tf.Scalar {
  const rows = SEQUENCES * clamp(Math.max(...examples.map(({ poured }) => poured.length)), 1, MOST_WINDOWS);
  const clues = new Float32Array(rows * CLUES);
  const [fills, counts] = [new Float32Array(rows), new Float32Array(rows)];
  examples.forEach(({ clues: own, poured, startFill }, sequence) =>
    poured.slice(0, MOST_WINDOWS).forEach((share, window) => {
      const row = window * SEQUENCES + sequence;
      for (let i = 0; i < CLUES; i++) {
        if (!random.chance(DROPOUT)) clues[row * CLUES + i] = own[window * CLUES + i] / (1 - DROPOUT);
      }
      fills[row] = startFill;
      // Little is decided on the first splash.
      counts[row] = clamp(share / 0.15, 0.1, 1) * (startFill ? Math.min(1.5, startFill / GRAVE_FILL) : 1);
    })
  );
  const column = (values: Float32Array): tf.Tensor => tf.tensor(values, [rows, 1]);
  const [logOdds, fill] = tf.split(judge(weights, { clues, memory: blankStartMemory(SEQUENCES) }).outputs, 2, 1);
  const isPrefilled = column(fills.map(Math.sign));
  // The fill is the one that it would be, if the container was not empty.
  const fillLoss = tf.mul(FILL_IMPORTANCE, tf.abs(tf.sub(fill, column(fills))));
  const losses = tf.add(tf.softplus(logOdds), tf.mul(isPrefilled, tf.sub(fillLoss, logOdds)));
  return tf.div(tf.sum(tf.mul(losses, column(counts))), SEQUENCES * MOST_WINDOWS / 2);
}

/** `from` is the judge to adapt, as its ear has changed. */
export function startAttempt(
  stock: StartStock,
  earSteps: number,
  seed: number,
  from?: Float32Array,
): Omit<Attempt, "network"> {
  const steps = Math.min(MOST_STEPS, Math.ceil(earSteps / 4));
  // Each is made when it is first drawn, so that training can be stopped meanwhile.
  const made = new Map<number, StartExample>();
  const lesson: Lesson = {
    shapes: START_SHAPES,
    loss: (random, weights, learned) => {
      const earWeights = tensorsOf(EAR_SHAPES, learned!);
      const make = (index: number): StartExample => startExample(new Random(seed, `start ${index}`), stock, earWeights);
      const drawn = Array.from({ length: SEQUENCES }, () => random.integer(1, POURS_PER_STEP * steps));
      return startLoss(random, drawn.map((index) => made.getOrInsertComputed(index, make)), weights);
    },
    ...from ? { peakRate: 0.0003, weightDecay: 0 } : { peakRate: 0.003, weightDecay: 0.1 },
  };
  return { setting: "start", start: () => from?.slice() ?? firstWeights(START_SHAPES, seed), lesson, steps };
}
