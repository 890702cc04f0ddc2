/** The table of hypotheses. Whatever the set-up says of the rig is one of them, and never the only one. */
import type { Setup } from "../messages.ts";
import { interpolate, lerp } from "../numbers.ts";
import { cylinderLaw, type FlowLaw, OPEN_ML_PER_S } from "../physics/flow_law.ts";
import { fallTimeS } from "../physics/source.ts";
import { capacityG, inGrams } from "../physics/target.ts";
import { Kalman } from "./kalman.ts";
import { CONTAINER, CONTENT, PERSON, SCALE, SOURCE, USUAL_LAWS } from "./parameters.ts";
import { breakingHeadDegOf, type Driver, type LawCurves, type Pose, STATE, STATE_SIZE } from "./process.ts";

export const AS_GOOD_AS_EMPTY_FILL = 0.1;
const TORRICELLI_EXPONENT = 0.5;

/** How large the container is, and how full it began. */
export interface ContainerPrior {
  chance: number;
  capacityG: number;
  capacitySigma: number;
  startFill: number;
  startSigmaFill: number;
  /** Its size or its start is only what the sound and the picture make of it. */
  isEstimated: boolean;
}

/** How the flow comes. */
export interface FlowPrior {
  chance: number;
  driver: NonNullable<Driver>;
  exponent: number;
  floodedGPerS: number;
  sigma: number;
}

export interface Hypothesis {
  filter: Kalman;
  logWeight: number;
  container: ContainerPrior;
  /** What it has in common with its branches. */
  origin: symbol;
  /** Null before the flow, and once it has `ended`. */
  driver: Driver;
  /** `ended`: nothing more arrives, as the source is empty or the container runs over. `stuck`: the scale is. */
  fault: "ended" | "stuck" | null;
  /** Once it has `ended`: the pour as it would have gone on, which no sensor corrects, and its flow at the end. */
  unseen?: Pick<Hypothesis, "filter" | "driver"> & { endedAtGPerS: number };
  /** What the audio model's odds on the start have added to its weight. */
  startLogRatio: number;
  /** When the scale's readings stopped being of the pour, if they have. */
  knockedAtS: number | null;
}

/** `startG` is what the scale says that the container holds, if its empty weight is known. */
export function containerPriors(setup: Setup, startG: number | null): ContainerPrior[] {
  const { isContainerKnown, container, content, model } = setup;
  const { describedSigma, slipChance, smallestMl, largestMl } = CONTAINER;
  const usualCapacitiesMl = [0, 1, 2, 3].map((step) => smallestMl * (largestMl / smallestMl) ** (step / 3));
  const startFills = [1 / 3, 2 / 3];
  // Each shares the gaps with its neighbours, as a triangular distribution would.
  const [capacitySigma, startSigmaFill] = [Math.log(largestMl / smallestMl) / 3, 1 / 3].map((gap) =>
    gap / Math.sqrt(6)
  );
  const describedG = capacityG(container, content);
  const start = { startFill: Math.min(1, (startG ?? 0) / describedG), startSigmaFill: 0 };
  const described = { ...start, chance: 1, capacityG: describedG, capacitySigma: describedSigma, isEstimated: false };
  // With no level to go by, no other can be told apart from this one.
  if (!model || (model.tellsOnlyFull && isContainerKnown)) return [described];
  const resized = (capacityG: number, chance: number): ContainerPrior => (
    { ...start, startFill: Math.min(1, (startG ?? 0) / capacityG), chance, capacityG, capacitySigma, isEstimated: true }
  );
  const sizes = isContainerKnown
    ? [described]
    : usualCapacitiesMl.map((capacityMl) => resized(capacityMl * content.densityGPerMl, 1));
  // A doubt that the ear can never settle would only stop every pour short.
  const otherChance = (startG === null && !setup.isLevelInaudible ? CONTAINER.notEmptyChance : slipChance) /
    startFills.length;
  return [
    ...sizes,
    ...isContainerKnown ? [resized(describedG, slipChance)] : [],
    // A container that only sounds emptier than it weighs is no reason to pour more.
    ...sizes.flatMap((size) =>
      startFills.filter((startFill) => startFill > size.startFill).map((startFill) => ({
        ...size,
        chance: otherChance,
        startFill,
        startSigmaFill,
        isEstimated: true,
      }))
    ),
  ];
}

function curvesOf(
  lawAt: (onsetDeg: number) => Pick<FlowLaw, "gPerDeg" | "referenceGPerS">,
  maxTiltDeg: number,
  sigmaPerRootDeg: number,
  floodedExponent = 0,
): LawCurves {
  const laws = Array.from({ length: Math.ceil(maxTiltDeg) + 1 }, (_, onsetDeg) => lawAt(onsetDeg));
  return {
    logGPerDeg: Float64Array.from(laws, ({ gPerDeg }) => Math.log(gPerDeg)),
    logReference: Float64Array.from(laws, ({ referenceGPerS }) => Math.log(referenceGPerS)),
    sigmaPerRootDeg,
    floodedExponent,
  };
}

/** Between the laws that earlier pours showed, and holding the first and the last beyond them. */
function learnedLaw(laws: FlowLaw[], onsetDeg: number): FlowLaw {
  const below = laws.findLast((law) => law.onsetDeg <= onsetDeg) ?? laws[0];
  const above = laws.find((law) => law.onsetDeg > onsetDeg) ?? below;
  const share = above === below ? 0 : (onsetDeg - below.onsetDeg) / (above.onsetDeg - below.onsetDeg);
  const between = (key: keyof FlowLaw): number => lerp(below[key], above[key], share);
  return {
    onsetDeg,
    gPerDeg: between("gPerDeg"),
    referenceGPerS: between("referenceGPerS"),
    exponent: between("exponent"),
    floodedGPerS: between("floodedGPerS"),
  };
}

/** What is left of a thin liquid's flow, at this content's viscosity. */
export const thinnessOf = ({ content }: Pick<Setup, "content">): number =>
  1 / (1 + (content.viscosityMm2PerS ?? 0) / CONTENT.halvingViscosityMm2PerS);

/** A viscous sheet's flow grows with its depth by this much more of a power than a weir's. */
const thickened = (exponent: number, setup: Setup): number => exponent + 1.5 * (1 - thinnessOf(setup));

/** By earlier pours, or else by the source's sizes. Null if there are neither. */
export function knownLaw(setup: Setup, onsetDeg: number): FlowLaw | null {
  if (setup.learned?.laws.length) return learnedLaw(setup.learned.laws, onsetDeg);
  const law = setup.source && cylinderLaw(setup.source, setup.content, onsetDeg);
  return law &&
    { ...law, referenceGPerS: thinnessOf(setup) * law.referenceGPerS, exponent: thickened(law.exponent, setup) };
}

/** The laws from sizes or earlier pours come first, if there are any, and the more closely trusted before the other. */
export function flowPriors(setup: Setup): FlowPrior[] {
  if (setup.pourer === "hand") return [{ chance: 1, driver: "person", exponent: 0, floodedGPerS: 0, sigma: 0 }];
  const { content: { densityGPerMl }, limits: { maxTiltDeg } } = setup;
  const isKnown = Boolean(knownLaw(setup, maxTiltDeg / 2));
  const wantedG = inGrams(setup.target, setup.content, capacityG(setup.container, setup.content));
  // A flooded source hides its size. Taken too small, it is tilted ever further, and cannot be slowed in time.
  // By ear such a prior is hardly corrected, and would only make a trickle pass for a flow.
  const size = setup.sensors.includes("scale") ? Math.max(1, wantedG / densityGPerMl / SOURCE.usualPourMl) : 1;
  const usual = Object.entries(USUAL_LAWS).map(
    ([kind, { mlPerDeg, referenceMlPerS, floodedMlPerS = OPEN_ML_PER_S }], _, { length }) => {
      const law = {
        gPerDeg: mlPerDeg * size * densityGPerMl,
        referenceGPerS: referenceMlPerS * Math.sqrt(size) * densityGPerMl * thinnessOf(setup),
      };
      const chance = (isKnown ? 1 - SOURCE.knownChance : 1) / length;
      return {
        chance,
        driver: curvesOf(() => law, 0, SOURCE.sigmaPerRootDeg, kind === "spout" ? TORRICELLI_EXPONENT : 0),
        exponent: thickened(SOURCE.exponent, setup),
        floodedGPerS: floodedMlPerS * densityGPerMl,
        sigma: SOURCE.usualSigma,
      };
    },
  );
  if (!isKnown) return usual;
  const knownWithin = (by: Setup, sigma: number, sigmaPerRootDeg: number, share: number): FlowPrior => {
    const { exponent, floodedGPerS } = knownLaw(by, maxTiltDeg / 2)!;
    const driver = curvesOf((onsetDeg) => knownLaw(by, onsetDeg)!, maxTiltDeg, sigmaPerRootDeg);
    return { chance: share * SOURCE.knownChance, driver, exponent, floodedGPerS, sigma };
  };
  const closely = (by: Setup, share: number): FlowPrior =>
    knownWithin(by, SOURCE.knownSigma, SOURCE.knownSigmaPerRootDeg, share);
  const roughly = (share: number): FlowPrior =>
    knownWithin(setup, SOURCE.usualSigma / 2, SOURCE.sigmaPerRootDeg, share);
  // Only a scale is precise enough to fit a law that is roughly right.
  if (!setup.sensors.includes("scale")) {
    // With no level to go by either, no other can be told apart from this one.
    return setup.model?.tellsOnlyFull ? [closely(setup, 1 / SOURCE.knownChance)] : [closely(setup, 1), ...usual];
  }
  // An earlier pour's fit is no more than roughly right, so it does not take the place of the sizes.
  return setup.source
    ? [closely({ ...setup, learned: undefined }, 2 / 3), roughly(1 / 3), ...usual]
    : [roughly(1), ...usual];
}

/** The head under which a flow of this law begins, near this tilt. */
export const onsetHeadDeg = (setup: Setup, { driver }: FlowPrior, tiltDeg: number): number =>
  breakingHeadDegOf(setup, Math.exp(interpolate((driver as LawCurves).logGPerDeg, tiltDeg)));

function withContainer(filter: Kalman, container: ContainerPrior): Kalman {
  filter.reset(STATE.startFill, container.startFill, container.startSigmaFill);
  filter.reset(STATE.logCapacityG, Math.log(container.capacityG), container.capacitySigma);
  return filter;
}

/** The same flows, of which no level has been read, into another container. */
export function movedInto(container: ContainerPrior, hypotheses: Hypothesis[]): Hypothesis[] {
  const origins = new Map<symbol, symbol>();
  return hypotheses.map((hypothesis) => ({
    ...hypothesis,
    container,
    filter: withContainer(hypothesis.filter.copy(), container),
    origin: origins.getOrInsert(hypothesis.origin, Symbol()),
    logWeight: hypothesis.logWeight + Math.log(container.chance / hypothesis.container.chance),
  }));
}

/** A hypothesis that nothing has flowed, or with `flow`, that it begins now, at this pose. */
export function hypothesisOf(
  setup: Setup,
  container: ContainerPrior,
  onset?: { flow: FlowPrior; pose: Pose },
): Hypothesis {
  const [state, sigmas] = [new Float64Array(STATE_SIZE), new Float64Array(STATE_SIZE)];
  const believe = (part: number, mean: number, sigma: number): void =>
    void ([state[part], sigmas[part]] = [mean, sigma]);
  believe(STATE.logScaleLagS, Math.log(Math.max(0.1, setup.lagS.scale)), SCALE.lagSigma);
  // A jet presses with the weight of what is in the air.
  believe(STATE.jetS, fallTimeS(setup.gapMm) / 2, fallTimeS(setup.gapMm) / 2);
  believe(STATE.audioBias, 0, 1);
  believe(STATE.visionBias, 0, 1);
  if (onset?.flow.driver === "person") {
    const usualGPerS = container.capacityG / PERSON.usualPourS;
    believe(STATE.flowGPerS, usualGPerS, PERSON.waverShare * usualGPerS);
  } else if (onset) {
    const { flow: { exponent, floodedGPerS, sigma }, pose } = onset;
    const headDeg = onsetHeadDeg(setup, onset.flow, pose.tiltDeg);
    believe(STATE.onsetDeg, pose.tiltDeg - headDeg, headDeg * Math.hypot(SOURCE.thresholdSigma, sigma / 3));
    believe(STATE.logGPerDeg, 0, sigma);
    // Sizes say less of the lip than of the volume.
    believe(STATE.logReference, 0, Math.hypot(sigma, 2 * SOURCE.knownSigma));
    believe(STATE.exponent, exponent, SOURCE.usualSigma / 2);
    believe(STATE.logFloodedGPerS, Math.log(floodedGPerS), SOURCE.usualSigma);
    believe(STATE.isWhole, 1, 0);
    believe(STATE.backlashShare, 0.3, 0.4);
  }
  const logWeight = Math.log(container.chance * (onset?.flow.chance ?? 1));
  const driver = onset?.flow.driver ?? null;
  return {
    filter: withContainer(Kalman.of(state, sigmas), container),
    logWeight,
    container,
    origin: Symbol(),
    driver,
    fault: null,
    startLogRatio: 0,
    knockedAtS: null,
  };
}

export const branchOf = (hypothesis: Hypothesis, changes: Partial<Hypothesis>): Hypothesis => (
  { ...hypothesis, filter: hypothesis.filter.copy(), ...changes }
);

export function logSum(hypotheses: Pick<Hypothesis, "logWeight">[]): number {
  const most = hypotheses.reduce((most, { logWeight }) => Math.max(most, logWeight), -Infinity);
  return most + Math.log(hypotheses.reduce((sum, { logWeight }) => sum + (Math.exp(logWeight - most) || 0), 0));
}

/** Scales their weights, all alike, to this total. */
export function setLogSum(hypotheses: Hypothesis[], logWeight: number): void {
  const change = logWeight - logSum(hypotheses);
  for (const hypothesis of hypotheses) hypothesis.logWeight += change;
}
