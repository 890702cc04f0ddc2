/**
 * Surface tension keeps a stream whole or parted, and switches it at once. So each flow is followed by two filters, one
 * for each state, that pass weight to each other: an interacting multiple model.
 */
import { NORMAL_SLOPE, sigmoid } from "../numbers.ts";
import { branchOf, type Hypothesis, logSum } from "./hypotheses.ts";
import { SOURCE } from "./parameters.ts";
import { HEAD_PARTS, headDegOf, isLaw, type LawCurves, type Pose, type Process, STATE } from "./process.ts";

/** A state with less of its flow's log weight than this is not worth a filter. */
const NEGLIGIBLE = 7;

/** The stream of any other is only forecast, as no sensor corrects it. */
export const hasBothStates = ({ driver, fault, knockedAtS }: Partial<Hypothesis>): boolean =>
  isLaw(driver!) && fault === null && knockedAtS === null;

export function switchStreams(hypotheses: Hypothesis[], process: Process, pose: Pose, durationS: number): Hypothesis[] {
  const switched = hypotheses.filter((hypothesis) => !hasBothStates(hypothesis));
  for (const states of Map.groupBy(hypotheses.filter(hasBothStates), ({ origin }) => origin).values()) {
    const leastLogWeight = logSum(states) - NEGLIGIBLE;
    const branches = states.flatMap((state) => split(state, process, pose, durationS, leastLogWeight));
    for (const alike of Map.groupBy(branches, ({ filter }) => filter.state[STATE.isWhole]).values()) {
      if (!(logSum(alike) < leastLogWeight)) switched.push(alike.reduce(merged));
    }
  }
  return switched;
}

/** Into a branch that has switched and one that has not. Either tells something of the head. */
function split(
  hypothesis: Hypothesis,
  process: Process,
  pose: Pose,
  durationS: number,
  leastLogWeight: number,
): Hypothesis[] {
  const { filter, driver, logWeight } = hypothesis;
  const isWhole = filter.state[STATE.isWhole];
  const thresholdDeg = process.thresholdDeg(filter.state, driver as LawCurves);
  const beyond = filter.project(HEAD_PARTS, (state) => (isWhole ? -1 : 1) * (headDegOf(state, pose) - thresholdDeg));
  const slope = NORMAL_SLOPE / Math.sqrt(beyond.variance + (SOURCE.thresholdSigma * thresholdDeg) ** 2);
  const beyondChance = sigmoid(slope * beyond.mean);
  const chance = SOURCE.switchingPerS * durationS * beyondChance;
  if (logWeight + Math.log(chance) < leastLogWeight) return [hypothesis];
  // The chance's first and second derivatives.
  const first = chance * (1 - beyondChance) * slope;
  const second = first * (1 - 2 * beyondChance) * slope;
  const switched = branchOf(hypothesis, { logWeight: logWeight + Math.log(chance) });
  switched.filter.state[STATE.isWhole] = 1 - isWhole;
  switched.filter.condition(beyond, first / chance, second / chance);
  hypothesis.logWeight += Math.log(1 - chance);
  filter.condition(beyond, -first / (1 - chance), -second / (1 - chance));
  return [hypothesis, switched];
}

function merged(hypothesis: Hypothesis, other: Hypothesis): Hypothesis {
  hypothesis.logWeight = logSum([hypothesis, other]);
  hypothesis.filter.mix(other.filter, Math.exp(other.logWeight - hypothesis.logWeight));
  return hypothesis;
}
