/**
 * `psnn-r`'s judge of how full a container was before a robot's pour. A bowl that starts part full can sound just like
 * an empty one. What gives it away is how its sound changes for what has been poured, and the ear is not told that.
 */
import * as tf from "@tensorflow/tfjs-core";
import type { Details, Setup, Window } from "../src/messages.ts";
import { clamp, sigmoid } from "../src/numbers.ts";
import { capacityMl } from "../src/physics/container.ts";
import { retainedMl } from "../src/physics/source.ts";
import { CHANNELS, LOG_BANDS } from "../src/signal/contrasts.ts";
import { chanceOf, EAR_STATE_SIZES, type EarState } from "./ear.ts";
import { gru } from "./gru.ts";
import { inputTensor, livePass } from "./trace.ts";
import { dense, layer, type Shapes, type Tensors } from "./weights.ts";

export type Pouring = Pick<Setup, "container" | "content" | "source" | "sensors">;
export type Start = Pick<Details, "prefilled" | "startFill">;
type Measured = Pick<Window, "weightG" | "tiltDeg">;

/** The ear keeps little of the sound's broad shape, so that is passed on too, in this many parts. */
const BROAD_BANDS = 8;
const RIG_CLUES = 10;
export const CLUES: number = EAR_STATE_SIZES.summary + EAR_STATE_SIZES.memory + EAR_STATE_SIZES.outputs +
  BROAD_BANDS * CHANNELS + RIG_CLUES;
const LEAST_POURING = 0.1;
/** The slowest scale speaks every fifth window. */
const STALE_WINDOWS = 7;
/** It is taught with half of the containers part full. In use few are, but it is worse to miss one than to invent one. */
const USUAL_LOG_ODDS = -1;
const UNITS = 48;

export const START_SHAPES: Shapes = {
  ...layer("start/clues", [CLUES, 64]),
  ...layer("start/gates", [64, 3 * UNITS]),
  "start/memory/kernel": [UNITS, 3 * UNITS],
  ...layer("start/head", [UNITS, 32]),
  ...layer("start/output", [32, 2]),
};

/** What the judge is told of each window, in training and in the live loop. */
export class Clues {
  readonly #holdsMl: number;
  #tiltDeg = 0;
  #tareG: number | null = null;
  #weighedMl = 0;
  #unweighedWindows = Infinity;

  constructor(private readonly told: Pouring) {
    this.#holdsMl = capacityMl(told.container);
  }

  /** To be called for every window. It gives null for one in which nothing seems to be poured. */
  next(state: EarState, measured: Measured): Float32Array | null {
    const { content } = this.told;
    const rig = [...this.#byTilt(measured), ...this.#byScale(measured), content.reposeDeg / 16];
    if (chanceOf(state.outputs, "pouring") < LEAST_POURING) return null;
    const broad = new Float32Array(BROAD_BANDS * CHANNELS);
    const bandsEach = LOG_BANDS.bands / BROAD_BANDS;
    state.features.forEach((value, i) =>
      broad[Math.floor(i / CHANNELS / bandsEach) * CHANNELS + i % CHANNELS] += value / bandsEach
    );
    const outputs = state.outputs.map((output) => output / 3);
    return Float32Array.of(...state.summary, ...state.memory, ...outputs, ...broad, ...rig, content.foamFill ? 2 : 0);
  }

  #byTilt({ tiltDeg }: Measured): number[] {
    const { source, content: { reposeDeg } } = this.told;
    const beforeDeg = this.#tiltDeg;
    if (Number.isFinite(tiltDeg)) this.#tiltDeg = tiltDeg!;
    const turn = clamp(this.#tiltDeg - beforeDeg, -3, 3);
    if (!source) return [turn, 0, 0, 0];
    const sweptMl = retainedMl(source, beforeDeg - reposeDeg) - retainedMl(source, this.#tiltDeg - reposeDeg);
    return [turn, 1, ...this.#flow(sweptMl)];
  }

  /** A scale that does not steer has no say here either. */
  #byScale({ weightG }: Measured): number[] {
    const beforeMl = this.#weighedMl;
    if (Number.isFinite(weightG) && this.told.sensors.includes("scale")) {
      this.#weighedMl = (weightG! - (this.#tareG ??= weightG!)) / this.told.content.densityGPerMl;
      this.#unweighedWindows = 0;
    } else if (++this.#unweighedWindows >= STALE_WINDOWS) return [0, 0, 0, 0];
    return [1, 6 * clamp(this.#weighedMl / this.#holdsMl, 0, 1), ...this.#flow(this.#weighedMl - beforeMl)];
  }

  /** The level rises by the share of the container, and the loudness by the millilitres. */
  #flow(windowMl: number): number[] {
    return [clamp(60 * windowMl / this.#holdsMl, -3, 4), Math.log(clamp(windowMl, 0.3, 50))];
  }
}

export const blankStartMemory = (sequences: number): Float32Array => new Float32Array(sequences * UNITS);

/** Rows go step by step, as the ear's do. The outputs are the log odds of a start that is not empty, and its fill. */
export function judge(
  weights: Tensors,
  input: { clues: Float32Array; memory: Float32Array },
): { outputs: tf.Tensor; memories: tf.Tensor } {
  const x = dense(weights, "start/clues", inputTensor(input.clues, [input.clues.length / CLUES, CLUES]), "relu");
  const memories = gru(dense(weights, "start/gates", x, "linear"), weights["start/memory/kernel"], input.memory);
  return {
    outputs: dense(weights, "start/output", dense(weights, "start/head", memories, "relu"), "linear"),
    memories,
  };
}

const liveJudge = livePass<"clues" | "memory">((weights, inputs) => {
  const { outputs, memories } = judge(weights, inputs);
  return [outputs, memories];
});

/** One trial's judge, to be given every window in order. It has no word until something is poured. */
export function openJudge(weights: Tensors, told: Pouring): (state: EarState, measured: Measured) => Start | null {
  const gathered = new Clues(told);
  const memory = blankStartMemory(1);
  // The first pass is by far the slowest, and must not come at the first flow.
  liveJudge(weights, { clues: new Float32Array(CLUES), memory });
  let start: Start | null = null;
  return (state, measured) => {
    const clues = gathered.next(state, measured);
    if (!clues) return start;
    const [[logOdds, startFill], memories] = liveJudge(weights, { clues, memory });
    memory.set(memories);
    return start = { prefilled: sigmoid(logOdds + USUAL_LOG_ODDS), startFill: clamp(startFill, 0, 1) };
  };
}
