/** The flow to ask for: as much as the container can take, and less as the target nears. */
import type { Estimate, Setup } from "../messages.ts";
import { clamp } from "../numbers.ts";
import { capacityMl, headspaceMm, mouthMm } from "../physics/container.ts";
import { ruleOf } from "./plan.ts";

/**
 * The quickest that a container is filled; the time that what is left would always take, as the flow tapers; and the
 * flow at the end, by which every error of timing is multiplied. The audio model needs time, and enough to hear.
 */
export const PACES = {
  weighed: { fillingS: 4, taperS: 0.65, finishMlPerS: 6 },
  heard: { fillingS: 8, taperS: 0.5, finishMlPerS: 15 },
  /** A grain may slide all at once, and needs enough to keep sliding. */
  grain: { fillingS: 10, taperS: 1.8, finishMlPerS: 10 },
};

/** Tuned on simulated seeds below 100,000. */
export const FLOW = {
  /** The taper aims short by this many standard deviations, as an overshoot cannot be taken back. */
  marginSigmas: 2.6,
  /** A scale that is later than this sees less of the taper in time, which is drawn out to make up for it. */
  promptScaleS: 0.4,
  /** A wider stream misses the mouth, and a harder one splashes back over the rim. */
  mlPerSPerMouthMm: 1.25,
  atRimMlPerS: 25,
  mlPerSPerHeadspaceMm: 1.1,
  /** A container that is only taken to have been empty is trusted with this share of its headspace. */
  assumedHeadspaceShare: 0.3,
  /** An unknown container may hold little more than it has taken, so the flow at most adds that again in this time. */
  unknownDoublingS: 2,
};

/** The paper holds one flow until it reads the target: this share of the container a second. */
const STEADY_FILL_PER_S = 1 / 12;

export function splashlessFlowGPerS(setup: Setup, estimate: Estimate): number {
  const { capacityG, roomG, fill, fillHigh, pouredG, stillToLandG, isStartAssumed } = estimate;
  const { container, content: { densityGPerMl, reposeDeg }, isContainerKnown, hasStandInShape } = setup;
  const leastG = clamp(Math.max(pouredG + roomG, roomG / Math.max(0.1, 1 - fill)), capacityG / 10, capacityG);
  const size = isContainerKnown ? 1 : Math.cbrt(leastG / densityGPerMl / capacityMl(container));
  // An unknown shape may be a bottle.
  const narrowing = isContainerKnown && !hasStandInShape ? 1 : 0.5;
  // What splashes out of a part-full container would pass for a weak source, and be made up for by more tilt.
  const roomShare = isStartAssumed && !reposeDeg ? FLOW.assumedHeadspaceShare : 1;
  const mlPerS = Math.min(
    FLOW.mlPerSPerMouthMm * narrowing * size * mouthMm(container),
    FLOW.atRimMlPerS +
      FLOW.mlPerSPerHeadspaceMm * roomShare * size * headspaceMm(container, fillHigh + stillToLandG / capacityG),
  );
  // A grain's bursts reach three times its mean flow, which is then gentle enough for any start.
  return mlPerS * densityGPerMl / (reposeDeg ? 3 : 1);
}

/** It tapers towards the aim less `heldBackG`. */
export function wantedFlowGPerS(setup: Setup, estimate: Estimate, splashlessGPerS: number, heldBackG: number): number {
  const hasScale = setup.sensors.includes("scale");
  const { content, lagS, isContainerKnown } = setup;
  const { aimG, progressG, stillToLandG, roomG, capacityG, pouredG, pouredSigmaG } = estimate;
  const { fillingS, taperS, finishMlPerS } = PACES[content.reposeDeg ? "grain" : hasScale ? "weighed" : "heard"];
  const steadyGPerS = STEADY_FILL_PER_S * capacityG;
  const finishGPerS = Math.min(finishMlPerS * content.densityGPerMl, steadyGPerS);
  const gentleGPerS = isContainerKnown || !hasScale ? Infinity : pouredG / FLOW.unknownDoublingS;
  const mostGPerS = Math.max(finishGPerS, Math.min(capacityG / fillingS, gentleGPerS, splashlessGPerS));
  if (ruleOf(setup) !== "predict") return Math.min(mostGPerS, steadyGPerS);
  const marginG = hasScale ? FLOW.marginSigmas * pouredSigmaG : 0;
  const lateS = hasScale ? 1.2 * Math.max(0, lagS.scale - FLOW.promptScaleS) : 0;
  const leftG = Math.min(aimG - heldBackG - progressG - marginG, roomG) - stillToLandG;
  return clamp(leftG / (taperS + lateS) + finishGPerS / 2, finishGPerS, mostGPerS);
}
