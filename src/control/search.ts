/** How fast to tilt while nothing flows yet. How full the source is stays unknown until it does. */
import { knownLaw, thinnessOf } from "../estimation/hypotheses.ts";
import { breakingHeadDegOf } from "../estimation/process.ts";
import type { Estimate, Setup } from "../messages.ts";
import { clamp } from "../numbers.ts";
import { REFERENCE_HEAD_DEG } from "../physics/flow_law.ts";

/** Tuned on simulated seeds below 100,000. */
export const SEARCH = {
  /** The freest that a source is feared to pour at the reference head: a brimming saucepan, for a container of this size. */
  freestMlPerS: 300,
  usualCapacityMl: 600,
  /** A wide source is all but empty at a steep tilt, so one that has not yet poured there is this much less free. */
  steepShare: 0.15,
  /** A source may be this much freer than its sizes or earlier pours say: where a spill is at stake, and a mere miss. */
  knownMargin: 3,
  amountMargin: 1.5,
  /** From the first flow until it is noticed: by its first splash, by a model, and by a scale besides its lag. */
  splashS: 0.2,
  hearingS: 0.35,
  weighingS: 0.25,
  /** However soon it is noticed, the flow from a wide source grows for this long, as its surface lags the arm. */
  sloshingS: 0.3,
  /** What the feared source may let out meanwhile: a share of what is to be poured, and of the flow that splashes. */
  amountShare: 0.25,
  flowShare: 1.15,
  /** What surface tension lets go at once, however slow the search, from a source that is not known. */
  burstG: 12,
  /** From one that is, this share of what it held back. */
  burstShare: 0.5,
  /** However small the target, the arm may go this much further before it acts, and is never slower than that. */
  leastHeadDeg: 1.5,
  leastDegPerS: 1.5,
};

/**
 * The arm goes on tilting until the first flow has been noticed and acted on. The surge that this lets out must be a
 * small part of the target, and below `mostGPerS`, even from a source that is not the one described.
 */
export function searchDegPerS(setup: Setup, estimate: Estimate, mostGPerS: number): number {
  const { aimG, progressG, roomG, capacityG, arm, tiltDeg, isHearing } = estimate;
  const { lagS, content: { densityGPerMl, reposeDeg } } = setup;
  const otherLagS = setup.sensors.includes("scale") ? lagS.scale : SEARCH.hearingS;
  // A return is faster than the search, so it overtakes the arm before the whole lag is over.
  const noticingS = isHearing ? SEARCH.splashS : SEARCH.weighingS + otherLagS;
  const [delayS, peakDelayS] = [noticingS, Math.max(noticingS, SEARCH.sloshingS)].map((s) => 0.75 * arm.lagS + s);
  // A large container is filled from a large source, whose flow grows a little less than its volume.
  const size = Math.max(1, capacityG / densityGPerMl / SEARCH.usualCapacityMl) ** 0.8;
  const steepness = clamp((tiltDeg - reposeDeg - 10) / 45, 0, 1);
  const fearedGPerS = SEARCH.freestMlPerS * densityGPerMl * size * SEARCH.steepShare ** steepness *
    Math.sqrt(thinnessOf(setup));
  const known = knownLaw(setup, tiltDeg);
  const knownGPerS = known?.referenceGPerS ?? fearedGPerS;
  const headDeg = (peakGPerS: number, margin: number): number =>
    REFERENCE_HEAD_DEG * Math.sqrt(peakGPerS / clamp(fearedGPerS, knownGPerS, margin * knownGPerS));
  // The flow goes as the square of the head, so the surge averages a third of its peak.
  const peakGPerS = (leftG: number, burstG: number): number =>
    3 * SEARCH.amountShare * Math.max(0, leftG - burstG) / delayS;
  const burstG = known ? SEARCH.burstShare * known.gPerDeg * breakingHeadDegOf(setup, known.gPerDeg) : SEARCH.burstG;
  const spillDeg = headDeg(Math.min(peakGPerS(roomG, SEARCH.burstG), SEARCH.flowShare * mostGPerS), SEARCH.knownMargin);
  const missDeg = headDeg(peakGPerS(aimG - progressG, burstG), SEARCH.amountMargin);
  return Math.max(
    SEARCH.leastDegPerS,
    SEARCH.leastHeadDeg / delayS,
    Math.min(spillDeg / peakDelayS, missDeg / delayS),
  );
}
