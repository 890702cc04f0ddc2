/** The state of a pour, and how it moves on. */
import type { Setup } from "../messages.ts";
import { clamp, interpolate } from "../numbers.ts";
import { flowGPerS, type FlowLaw, mmPerDegOf, REFERENCE_HEAD_DEG } from "../physics/flow_law.ts";
import type { Kalman, Vector } from "./kalman.ts";
import { CONTAINER, CONTENT, MODEL, PERSON, SCALE, SOURCE } from "./parameters.ts";

/** Equal poles, which together stand for any mixture of delay and smoothing. */
export const SCALE_POLES = 4;

/** The parts of the state. */
export const STATE = {
  /** What has left the source and its lip. */
  pouredG: 0,
  /** What clings to the lip, and will drip once the flow ends. */
  tailG: 1,
  /** A robot's flow law. The logarithms are of ratios to the hypothesis's own curves. */
  onsetDeg: 2,
  logGPerDeg: 3,
  logReference: 4,
  exponent: 5,
  /** How much of a small tilt back is lost in the gears. */
  backlashShare: 6,
  /** A person's flow, which is a random walk. */
  flowGPerS: 7,
  logScaleLagS: 8,
  startFill: 9,
  logCapacityG: 10,
  /** Each model's lasting error, in units of its own sigma. */
  audioBias: 11,
  visionBias: 12,
  logFloodedGPerS: 13,
  /** Once nothing more is kept: the grams that each g/s presses on the pan. None if the source is empty. */
  jetS: 14,
  /** 1 for a whole stream, and 0 for one that surface tension has parted. It has no variance. */
  isWhole: 15,
  /** The first of the weight on its way to the display, after each of the scale's poles. The last is what it shows. */
  laggedG: 16,
  shownG: 15 + SCALE_POLES,
} as const;
export const STATE_SIZE: number = STATE.shownG + 1;

const partsNamed = (...names: (keyof typeof STATE)[]): number[] => names.map((name) => STATE[name]);
const DRAINING_PARTS = partsNamed(
  "tailG",
  "onsetDeg",
  "logGPerDeg",
  "logReference",
  "exponent",
  "logFloodedGPerS",
  "backlashShare",
  "flowGPerS",
);
const AMOUNT_PARTS = [STATE.pouredG, ...Array.from({ length: SCALE_POLES }, (_, pole) => STATE.laggedG + pole)];
const SENSING_PARTS = [...AMOUNT_PARTS, ...partsNamed("logScaleLagS", "audioBias", "visionBias")];
/** What `fillOf` depends on. */
export const FILL_PARTS: number[] = partsNamed("pouredG", "startFill", "logCapacityG");

/** The logarithms of a law's two sizes, for each degree of onset. */
export interface LawCurves {
  logGPerDeg: Float64Array;
  logReference: Float64Array;
  /** How far the law strays from them while the onset advances by one degree. */
  sigmaPerRootDeg: number;
  /** Of the head, once the opening is flooded: a half for a spout, and 0 for a neck that must also let air in. */
  floodedExponent: number;
}

/** The measured tilt, and how far it has come back since it last went forward, up to the gears' play. */
export interface Pose {
  tiltDeg: number;
  slackDeg: number;
  /** A person has no measured tilt. This is the rate at which their flow should be falling, by what they were told. */
  easingPerS?: number;
}

export function poseAfter({ tiltDeg: beforeDeg, slackDeg }: Pose, tiltDeg: number): Pose {
  return { tiltDeg, slackDeg: clamp(slackDeg + beforeDeg - tiltDeg, 0, SOURCE.backlashDeg) };
}

/** What makes the flow: a source's law, a person, or nothing. */
export type Driver = LawCurves | "person" | null;

export const isLaw = (driver: Driver): driver is LawCurves => driver !== null && driver !== "person";

const OIL_MM2_PER_S = 70;
/** Below about this flow a stream breaks into drips. */
const DRIPPING_G_PER_S = 1;
const FIRST_DROPS_G = 5;

/** What drips after the flow: as earlier pours showed, or else by the viscosity. */
export function tailOf({ content, learned }: Pick<Setup, "content" | "learned">): { tailG: number; tailS: number } {
  // A draining film grows as about the cube root of the viscosity.
  const thickness = Math.cbrt((content.viscosityMm2PerS ?? 1) / OIL_MM2_PER_S);
  const tailG = content.reposeDeg ? 0 : CONTENT.oilTailMl * content.densityGPerMl * thickness;
  return { tailG: learned?.tailG ?? tailG, tailS: CONTENT.oilTailS * thickness };
}

export const fillOf = (state: Vector, addedG = 0): number =>
  state[STATE.startFill] + (state[STATE.pouredG] + addedG) * Math.exp(-state[STATE.logCapacityG]);

/** How fast the scale's display is rising. */
export const shownGPerS = (state: Vector): number =>
  (state[STATE.shownG - 1] - state[STATE.shownG]) * SCALE_POLES * Math.exp(-state[STATE.logScaleLagS]);

const onsetDegOf = (state: Vector, { slackDeg }: Pose): number =>
  state[STATE.onsetDeg] - state[STATE.backlashShare] * slackDeg;

export const HEAD_PARTS: number[] = partsNamed("onsetDeg", "backlashShare");
export const headDegOf = (state: Vector, pose: Pose): number => pose.tiltDeg - onsetDegOf(state, pose);

export function lawOf(state: Vector, curves: LawCurves, pose: Pose): FlowLaw {
  const onsetDeg = state[STATE.onsetDeg];
  return {
    onsetDeg: onsetDegOf(state, pose),
    gPerDeg: gPerDegOf(state, curves),
    referenceGPerS: Math.exp(state[STATE.logReference] + interpolate(curves.logReference, onsetDeg)),
    exponent: state[STATE.exponent],
    floodedGPerS: Math.exp(state[STATE.logFloodedGPerS]) *
      Math.max(1, (pose.tiltDeg - onsetDeg) / REFERENCE_HEAD_DEG) ** curves.floodedExponent,
  };
}

export function flowOf(state: Vector, driver: Driver, pose: Pose): number {
  if (!driver) return 0;
  if (driver === "person") return state[STATE.flowGPerS];
  return state[STATE.isWhole] * flowGPerS(lawOf(state, driver, pose), pose.tiltDeg);
}

const roughnessOf = ({ content }: Setup): number => content.reposeDeg ? SOURCE.grainRoughness : 1;

/** The head at which a flow is expected to start. */
export const breakingHeadDegOf = (setup: Setup, gPerDeg: number): number =>
  SOURCE.breakingHeadMm * Math.sqrt(roughnessOf(setup)) / mmPerDegOf(gPerDeg, setup.content);

export const gPerDegOf = (state: Vector, curves: LawCurves): number =>
  Math.exp(state[STATE.logGPerDeg] + interpolate(curves.logGPerDeg, state[STATE.onsetDeg]));

export class Process {
  readonly #tail: ReturnType<typeof tailOf>;
  readonly #roughness: number;

  constructor(private readonly setup: Setup) {
    this.#tail = tailOf(setup);
    this.#roughness = roughnessOf(setup);
  }

  /** The head below which a whole stream parts, or above which a parted one starts. */
  thresholdDeg(state: Vector, curves: LawCurves): number {
    const gPerDeg = gPerDegOf(state, curves);
    return state[STATE.isWhole]
      ? SOURCE.partingHeadMm / mmPerDegOf(gPerDeg, this.setup.content)
      : breakingHeadDegOf(this.setup, gPerDeg);
  }

  /** For a forecast, which no sensor corrects: the stream parts and starts at the very heads that are expected. */
  switchStream(state: Vector, driver: Driver, pose: Pose): void {
    if (isLaw(driver)) state[STATE.isWhole] = Number(headDegOf(state, pose) > this.thresholdDeg(state, driver));
  }

  /** Lets the source drain for a while. */
  drain(state: Vector, driver: Driver, pose: Pose, durationS: number): void {
    let leavingG = 0;
    if (driver === "person") {
      leavingG = state[STATE.flowGPerS] * durationS;
      state[STATE.flowGPerS] *= Math.exp(-(pose.easingPerS ?? 0) * durationS);
    } else if (driver) {
      const headDeg = headDegOf(state, pose);
      if (state[STATE.isWhole] && headDeg > 0) {
        const law = lawOf(state, driver, pose);
        // Implicit, as what leaves lowers the head that drives it.
        const explicitG = flowGPerS(law, pose.tiltDeg) * durationS;
        leavingG = explicitG / (1 + explicitG / (law.gPerDeg * headDeg));
        state[STATE.onsetDeg] += leavingG / law.gPerDeg;
      }
    }
    const { tailG, tailS } = this.#tail;
    const dripping = Math.exp(-Math.abs(leavingG) / durationS / DRIPPING_G_PER_S);
    const clingingG = tailG && driver !== "person" &&
      leavingG / 3 * (1 - state[STATE.tailG] / tailG) / (1 + leavingG / 3 / tailG) -
        dripping * state[STATE.tailG] * durationS / tailS;
    state[STATE.tailG] += clingingG || 0;
    state[STATE.pouredG] += leavingG - (clingingG || 0);
  }

  predict(filter: Kalman, driver: Driver, pose: Pose, durationS: number): void {
    const { state } = filter;
    const [beforeG, beforeDeg, beforeTailG] = [state[STATE.pouredG], state[STATE.onsetDeg], state[STATE.tailG]];
    if (!driver && !beforeG) return;
    const decay = Math.exp(-durationS / MODEL.biasTimeS);
    if (driver || beforeTailG) filter.predict(DRAINING_PARTS, (state) => this.drain(state, driver, pose, durationS));
    filter.predict(SENSING_PARTS, (state) => {
      // By the trapezoid rule, which adds no smoothing of its own. Its input is half a step ahead.
      const poleS = (Math.exp(state[STATE.logScaleLagS]) + durationS / 2) / SCALE_POLES;
      const share = durationS / (durationS / 2 + poleS);
      let inputG = state[STATE.pouredG];
      for (let pole = STATE.laggedG; pole <= STATE.shownG; pole++) {
        const changeG = share * (inputG - state[pole]);
        inputG = (state[pole] += changeG) - changeG / 2;
      }
      state[STATE.audioBias] *= decay;
      state[STATE.visionBias] *= decay;
    });
    filter.addNoise(STATE.audioBias, 1 - decay ** 2);
    filter.addNoise(STATE.visionBias, 1 - decay ** 2);
    if (!state[STATE.pouredG]) return;
    const flow = Math.abs(state[STATE.pouredG] - beforeG) / durationS;
    // Drips are far less regular than a stream.
    const dripGPerS = Math.max(0, beforeTailG - state[STATE.tailG]) / durationS;
    const waverGPerS = Math.hypot(this.#roughness * SOURCE.waverShare * flow, dripGPerS, SCALE.noiseG);
    filter.addNoise(STATE.pouredG, waverGPerS ** 2 * durationS);
    // A model's level already rests on all that it has heard, so its early guesses must not pin an unknown capacity.
    if (filter.varianceOf(STATE.logCapacityG) > (2 * CONTAINER.describedSigma) ** 2) {
      const logGrowth = flow * durationS / (Math.abs(state[STATE.pouredG]) + FIRST_DROPS_G);
      filter.addNoise(STATE.logCapacityG, CONTAINER.forgettingSigma ** 2 * logGrowth);
    }
    if (driver === "person") {
      const usualGPerS = Math.exp(state[STATE.logCapacityG]) / PERSON.usualPourS;
      filter.addNoise(STATE.flowGPerS, (PERSON.waverShare * (flow + usualGPerS) / 2) ** 2 * durationS);
    } else if (driver) {
      const advanceDeg = state[STATE.onsetDeg] - beforeDeg;
      const variance = driver.sigmaPerRootDeg ** 2 * advanceDeg;
      // Only a scale can follow what a degree lets out closely. By ear, the freedom would go to fit mishearings.
      filter.addNoise(STATE.logGPerDeg, (this.setup.sensors.includes("scale") ? 2 : 1) * variance);
      filter.addNoise(STATE.logReference, variance);
      filter.addNoise(STATE.exponent, variance / 4);
      filter.addNoise(STATE.onsetDeg, variance);
    }
  }
}

/** A wild reading must not leave a state that no source or scale could have. */
export function keepPossible(state: Vector): void {
  const bound = (part: number, least: number, most: number): number => state[part] = clamp(state[part], least, most);
  // Nothing flows back, so a container that is lifted off must not pass for a flow. A zero may be a little off.
  for (const part of AMOUNT_PARTS) bound(part, -SCALE.holdG, Infinity);
  bound(STATE.logGPerDeg, -3, 2.5);
  // A narrow opening cannot pour freely at first. Such a law is a step, which fits anything and stalls the pour.
  const logFlooded = bound(STATE.logFloodedGPerS, 2.3, 7);
  bound(STATE.logReference, -3.5, Math.min(2.5, logFlooded - 3));
  bound(STATE.exponent, 1, 4);
  bound(STATE.backlashShare, 0, 1.5);
  bound(STATE.flowGPerS, 0, Infinity);
  bound(STATE.logScaleLagS, -2.8, 0.8);
  bound(STATE.startFill, 0, 1);
}
