/** What each sensor says of a hypothesis. Each function corrects its filter, and adds the log likelihood to its weight. */
import { lerp } from "../numbers.ts";
import { AS_GOOD_AS_EMPTY_FILL, branchOf, type Hypothesis } from "./hypotheses.ts";
import { MODEL, SCALE } from "./parameters.ts";
import { FILL_PARTS, fillOf, keepPossible, SCALE_POLES, shownGPerS, STATE } from "./process.ts";

export interface Weighing {
  addedG: number;
  atS: number;
  stepG: number;
  /** It is the very reading that came before. */
  isRepeat: boolean;
}

/** Whether a window sounded like a pour. */
export interface Detection {
  isHeard: boolean;
  /** The model had next to no doubt of it. */
  isSure: boolean;
  /** How many windows in a row before it did. */
  streak: number;
}

export interface LevelReading {
  by: "audio" | "vision";
  fill: number;
  /** From a model that tells them apart: the fill given each start, and the log likelihood ratio of the second. */
  starts?: { ifEmpty: number; ifPrefilled: number; logRatio: number };
  sigmaFill: number;
  /** When it was true. */
  atS: number;
}

/** Of Student's t, less a constant that is near that of a normal distribution. */
const logKernel = (squaredSigmas: number): number =>
  -(MODEL.degreesOfFreedom + 1) / 2 * Math.log1p(squaredSigmas / MODEL.degreesOfFreedom);

/** Readings within this many sigmas leave no room for a knock. */
const PLAIN_SIGMAS = 4;

/** Gives the share of the innovation that moved the amount, and a branch on which the reading is a knock instead. */
export function weigh(
  hypothesis: Hypothesis,
  weighing: Weighing,
  nowS: number,
): { gain: number; knocked?: Hypothesis } {
  const { addedG, atS, stepG, isRepeat } = weighing;
  const { filter, driver, fault, unseen, knockedAtS } = hypothesis;
  if (fault === "stuck") {
    if (!isRepeat) hypothesis.logWeight = -Infinity;
    return { gain: 0 };
  }
  const { state } = filter;
  const poleS = Math.exp(state[STATE.logScaleLagS]) / SCALE_POLES;
  // A stream shakes the pan, and presses on it, even if the container can hold no more of it.
  const streamGPerS = shownGPerS(unseen?.filter.state ?? state);
  const jetGPerS = unseen ? streamGPerS - unseen.endedAtGPerS : 0;
  const shakeG = SCALE.noiseShare * streamGPerS / (unseen ? 2 : 1);
  const projection = filter.project(
    [STATE.shownG, STATE.shownG - 1, STATE.jetS],
    (state) => lerp(state[STATE.shownG], state[STATE.shownG - 1], (atS - nowS) / poleS) + state[STATE.jetS] * jetGPerS,
  );
  // No scale is quite these poles, which shows while the flow changes.
  const bendG = state[STATE.shownG - 2] - 2 * state[STATE.shownG - 1] + state[STATE.shownG];
  // A weight between two steps flickers by a whole one, which is no first flow.
  const roundingVariance = stepG ** 2 / (driver || fault ? 12 : 3);
  const variance = projection.variance + SCALE.noiseG ** 2 + roundingVariance + shakeG ** 2 + (bendG / 4) ** 2 +
    (isRepeat ? SCALE.holdG ** 2 : 0);
  const innovationG = addedG - projection.mean;
  const squaredSigmas = innovationG ** 2 / variance;
  let knocked: Hypothesis | undefined;
  if (knockedAtS !== null || (squaredSigmas > PLAIN_SIGMAS ** 2 && !isRepeat)) {
    const density = 1 / (Math.PI * SCALE.knockG * (1 + (innovationG / SCALE.knockG) ** 2));
    const logWeight = hypothesis.logWeight + Math.log(density * (knockedAtS === null ? SCALE.knockChance : 1));
    knocked = branchOf(hypothesis, { logWeight, knockedAtS: knockedAtS ?? nowS });
    // A weight that is far off does not end a knock.
    if (knockedAtS !== null) hypothesis.logWeight -= squaredSigmas / 2;
    hypothesis.knockedAtS = null;
  }
  // A repeat says only that the weight is near, so it has a chance where a new reading has a density.
  hypothesis.logWeight += logKernel(squaredSigmas) - (isRepeat ? 0 : Math.log(2 * Math.PI * variance) / 2) -
    Math.max(0, squaredSigmas - PLAIN_SIGMAS ** 2) / 20;
  filter.update(projection, innovationG, variance);
  keepPossible(state);
  return { gain: projection.covariance[STATE.pouredG] / variance, knocked };
}

/** `audibility` is from 0, for no flow, to 1. Any other sound is the likelier to go on, the longer it has lasted. */
export function detect(hypothesis: Hypothesis, { isHeard, isSure, streak }: Detection, audibility: number): void {
  const { falseAlarmChance, firstHeardChance, stillHeardChance } = MODEL;
  const chance = streak
    ? lerp(Math.min(stillHeardChance, streak / (streak + 1)), stillHeardChance, audibility)
    : lerp(falseAlarmChance, firstHeardChance, audibility);
  hypothesis.logWeight += Math.log(isHeard ? chance : 1 - chance);
  if (isSure) hypothesis.logWeight += Math.log(lerp(1, MODEL.sureRatio, Math.min(1, 2 * audibility)));
}

/** Gives the share of the innovation that moved the fill. */
export function readLevel(
  hypothesis: Hypothesis,
  { by, fill: eitherFill, starts, sigmaFill, atS }: LevelReading,
  flowGPerS: number,
  nowS: number,
): number {
  const { filter, container: { startFill } } = hypothesis;
  const isPrefilled = startFill > AS_GOOD_AS_EMPTY_FILL;
  const fill = starts ? isPrefilled ? starts.ifPrefilled : starts.ifEmpty : eitherFill;
  // The model's odds are of all that it has heard, so the newest take the place of the last.
  if (starts && isPrefilled) {
    hypothesis.logWeight += starts.logRatio - hypothesis.startLogRatio;
    hypothesis.startLogRatio = starts.logRatio;
  }
  const bias = by === "audio" ? STATE.audioBias : STATE.visionBias;
  const projection = filter.project(
    [...FILL_PARTS, bias],
    (state) => fillOf(state, flowGPerS * (atS - nowS)) + sigmaFill * state[bias],
  );
  const variance = projection.variance + sigmaFill ** 2 / 2;
  const innovation = fill - projection.mean;
  const squaredSigmas = innovation ** 2 / variance;
  hypothesis.logWeight += logKernel(squaredSigmas) - Math.log(variance) / 2;
  const before = fillOf(filter.state);
  const outlying = Math.max(1, (MODEL.degreesOfFreedom + squaredSigmas) / (MODEL.degreesOfFreedom + 1));
  filter.update(projection, innovation, variance * outlying);
  keepPossible(filter.state);
  return (fillOf(filter.state) - before) / innovation || 0;
}
