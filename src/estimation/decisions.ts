/** What the bank's posterior says must be done: where the rim may be, and what has gone wrong. */
import { UNWEIGHED_TOLERANCE_FILL } from "../control/goal.ts";
import type { Estimate, Setup } from "../messages.ts";
import { bisect, clamp, logOdds, NORMAL_SLOPE, sigmoid } from "../numbers.ts";
import type { Condition } from "../safety/conditions.ts";
import type { Bank } from "./bank.ts";
import type { Kalman } from "./kalman.ts";
import { DECISIONS, SCALE, SOURCE, USUAL_LAWS } from "./parameters.ts";
import { type ContainerPrior, type Hypothesis, logSum } from "./hypotheses.ts";
import { headForFlowDeg } from "../physics/flow_law.ts";
import { breakingHeadDegOf, FILL_PARTS, fillOf, headDegOf, isLaw, lawOf, type Pose, STATE } from "./process.ts";

const FILL_PRECISION = 2e-4;

/** For any chance, the fill that is exceeded with it once `addedG` more has landed. */
function fillQuantiles({ healthy }: Bank, addedG: number): (chance: number) => number {
  const total = logSum(healthy);
  const parts = healthy.filter(({ logWeight }) => logWeight > total - 10).map(({ filter, logWeight }) => {
    const { mean, variance } = filter.project(FILL_PARTS, (state) => fillOf(state, addedG));
    return { mean, slope: NORMAL_SLOPE / (Math.sqrt(variance) + 1e-4), weight: Math.exp(logWeight - total) };
  });
  const chanceAbove = (fill: number): number => {
    let sum = 0;
    for (const { mean, slope, weight } of parts) sum += weight * sigmoid(slope * (mean - fill));
    return sum;
  };
  return (chance) => {
    // A mixture's quantile lies between those of its parts.
    const fills = parts.map(({ mean, slope }) => mean - logOdds(chance) / slope);
    return bisect(Math.min(...fills), Math.max(...fills), (fill) => chanceAbove(fill) < chance, FILL_PRECISION);
  };
}

/** The fill's 90 % interval, and how much more may leave the source before a spill becomes likely. */
export function roomOf(bank: Bank): Pick<Estimate, "fillLow" | "fillHigh" | "roomG"> {
  const probeG = Math.exp(bank.leader.filter.state[STATE.logCapacityG]) / 20;
  const [now, later] = [0, probeG].map((addedG) => fillQuantiles(bank, addedG));
  const highest = now(DECISIONS.spillChance);
  const roomG = probeG * (1 - highest) / Math.max(0.01, later(DECISIONS.spillChance) - highest);
  return { fillLow: now(0.95), fillHigh: now(0.05), roomG };
}

export interface Diagnosis {
  condition: Condition | "source-empty" | null;
  /** The sensors disagree, so the source should stop flowing until they have been sorted out. */
  shouldWait: boolean;
  isStalled?: boolean;
}

interface Senses {
  /** The scale's last reading, or null if no scale steers. */
  weighedG: number | null;
  /** The scale told how full the container began, and its size is known. */
  isStartWeighed: boolean;
  /** A pour has been heard for long enough that the scale should show it. */
  isHeard: boolean;
  /** And surely still is, as the last drips of an empty source are not. */
  isSurelyHeard: boolean;
  /** How far the source is tilted past the furthest at which the weight still rose. Infinite for a person. */
  furtherDeg: number;
  pose: Pose;
  nowS: number;
}

export function diagnose(
  bank: Bank,
  setup: Setup,
  { weighedG, isStartWeighed, isHeard, isSurelyHeard, furtherDeg, pose, nowS }: Senses,
): Diagnosis {
  const { hypotheses, leader: { filter: { state }, knockedAtS } } = bank;
  if (knockedAtS !== null && weighedG !== null) {
    // A robot holds off until the knock is over. A person cannot be made to, so must stop if the container is lifted.
    const isLifted = setup.pourer === "hand" && weighedG < -SCALE.knockG / 5;
    const isDisturbed = isLifted || nowS - knockedAtS > SCALE.longestKnockS;
    return { condition: isDisturbed ? "scale-disturbed" : null, shouldWait: true };
  }
  const total = logSum(hypotheses);
  const [ended, stuck] = ["ended", "stuck"].map((fault) => hypotheses.find((each) => each.fault === fault));
  const [endedChance, stuckChance] = [ended, stuck].map((each) => each ? Math.exp(each.logWeight - total) : 0);
  const capacityG = Math.exp(state[STATE.logCapacityG]);
  if (weighedG === null) {
    const unheardG = ended ? state[STATE.pouredG] - ended.filter.state[STATE.pouredG] : 0;
    const isEmpty = endedChance > DECISIONS.conditionChance && unheardG > UNWEIGHED_TOLERANCE_FILL * capacityG;
    return { condition: isEmpty ? "source-empty" : null, shouldWait: false };
  }
  const unweighedG = ((stuckChance > endedChance ? stuck : ended?.unseen)?.filter.state[STATE.shownG] ?? 0) - weighedG;
  const stallG = DECISIONS.unweighedG * (setup.content.reposeDeg ? SOURCE.grainRoughness / 2 : 1);
  const spareG = capacityG * (1 - fillOf(state)) / 2;
  // A stream that is heard has not stalled.
  const allowedG = clamp(isHeard ? 0 : spareG, stallG / 3, stallG);
  // A stream that has broken starts again only at a steeper tilt.
  const headDeg = ended && isLaw(ended.unseen!.driver) ? headDegOf(ended.unseen!.filter.state, pose) : 0;
  const mayBeBroken = !(isHeard && isSurelyHeard) &&
    Math.max(furtherDeg, headDeg) < 2 * breakingHeadDegOf(setup, USUAL_LAWS.cup.mlPerDeg * setup.content.densityGPerMl);
  const chance = endedChance + stuckChance;
  // With room to spare, a flow that seems to have ended spills nothing while it is made sure of.
  const isUrgent = stuckChance > endedChance || !isStartWeighed || unweighedG > spareG;
  const leastChance = isUrgent ? 1 - DECISIONS.conditionChance : DECISIONS.conditionChance;
  const isSure = chance > leastChance && chance * unweighedG > allowedG && !mayBeBroken;
  return {
    condition: !isSure
      ? null
      : stuckChance > endedChance || (isHeard && isSurelyHeard)
      ? "not-arriving"
      : "source-empty",
    shouldWait: false,
    isStalled: endedChance > 0.05,
  };
}

/** The capacity and start that give the fill's posterior mean, or what was told of them if that is likelier than not. */
export function containerOf(
  { healthy, leader }: Bank,
): Pick<ContainerPrior, "capacityG" | "startFill" | "isEstimated"> {
  const alike = healthy.filter(({ driver }) => !driver === !leader.driver);
  const { estimated = [], told = [] } = Object.groupBy(
    alike,
    ({ container }) => container.isEstimated ? "estimated" : "told",
  );
  if (!estimated.length || logSum(told) > logSum(estimated)) return told[0].container;
  const total = logSum(estimated);
  const meanOf = (of: (filter: Kalman) => number): number =>
    estimated.reduce((sum, { filter, logWeight }) => sum + Math.exp(logWeight - total) * of(filter), 0);
  const fillPerG = meanOf((filter) =>
    Math.exp(filter.varianceOf(STATE.logCapacityG) / 2 - filter.state[STATE.logCapacityG])
  );
  return { capacityG: 1 / fillPerG, startFill: meanOf(({ state }) => state[STATE.startFill]), isEstimated: true };
}

/** Over the leader's rivals: the final amount's mean, less the leader's own, and its standard deviation. */
export function mixtureOf(
  { rivals }: Bank,
  finalG: (hypothesis: Hypothesis) => number,
): { offsetG: number; sigmaG: number; wholeChance: number } {
  const total = logSum(rivals);
  const finalsG = rivals.map(finalG);
  const expected = (of: (finalG: number, hypothesis: Hypothesis) => number): number =>
    rivals.reduce((sum, rival, i) => sum + Math.exp(rival.logWeight - total) * of(finalsG[i], rival), 0);
  const meanG = expected((finalG) => finalG);
  const variance = expected((finalG, { filter }) => filter.varianceOf(STATE.pouredG) + (finalG - meanG) ** 2);
  return {
    offsetG: meanG - finalsG[0],
    sigmaG: Math.sqrt(variance),
    wholeChance: expected((_, { filter }) => filter.state[STATE.isWhole]),
  };
}

/** The rival to steer by: one that pours so freely that a surge beyond what it predicts is unlikely. */
export function freestRival({ rivals, leader }: Bank, pose: Pose, hasScale: boolean): Hypothesis {
  const tiltDeg = ({ filter, driver }: Hypothesis): number => {
    if (!isLaw(driver)) return 0;
    const law = lawOf(filter.state, driver, pose);
    return law.onsetDeg + headForFlowDeg(law, Math.min(20, law.floodedGPerS / 2));
  };
  const total = logSum(rivals);
  const sorted = rivals.map((rival) => ({ rival, tiltDeg: tiltDeg(rival) })).sort((a, b) => a.tiltDeg - b.tiltDeg);
  let chance = 0;
  const free = sorted.find(({ rival }) =>
    (chance += Math.exp(rival.logWeight - total)) >= DECISIONS.surgeChance[hasScale ? "weighed" : "heard"]
  );
  return free && free.tiltDeg < tiltDeg(leader) - 0.5 ? free.rival : leader;
}
