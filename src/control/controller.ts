/** Turns the machine's mode and the estimate into a tilt. It steers the flow; the angle follows from the source's law. */
import { breakingHeadDegOf } from "../estimation/process.ts";
import type { Estimate, Mode, Setup } from "../messages.ts";
import { approach, clamp, lerp } from "../numbers.ts";
import { capacityMl, headspaceMm, mouthMm } from "../physics/container.ts";
import { type FlowLaw, headForFlowDeg } from "../physics/flow_law.ts";
import { TICK_S } from "../units.ts";
import { planOf, ruleOf } from "./plan.ts";
import { searchDegPerS } from "./search.ts";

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
export const STEERING = {
  /** The taper aims short by this many standard deviations, as an overshoot cannot be taken back. */
  marginSigmas: 2.2,
  /** A scale that is later than this sees less of the taper in time, which is drawn out to make up for it. */
  promptScaleS: 0.4,
  /** Under less head a stream stalls. Under more, a kettle would pour from its lid. */
  leastHeadDeg: 2,
  mostHeadDeg: 20,
  /** Faster than this, the onset would run away from the arm. */
  onsetDegPerS: 9,
  /** Nearer to a flooded neck's flow, the head would grow without bound. */
  floodedShare: 0.8,
  /** A wider stream misses the mouth, and a harder one splashes back over the rim. */
  mlPerSPerMouthMm: 1.25,
  atRimMlPerS: 25,
  mlPerSPerHeadspaceMm: 1.1,
  /** A container that is only taken to have been empty is trusted with this share of its headspace. */
  assumedHeadspaceShare: 0.3,
  /** An unknown container may hold little more than it has taken, so the flow at most adds that again in this time. */
  unknownDoublingS: 2,
  /** While it waits, the source is held this far short of where it had got to. */
  waitingDeg: 8,
};

/** The paper holds one flow until it reads the target: this share of the container a second. */
const STEADY_FILL_PER_S = 1 / 12;

export class Controller {
  readonly #hasScale: boolean;
  #heldBackG: number;
  #tiltDeg = 0;
  #furthestDeg = 0;
  #waitFromDeg = 0;
  /** Where the search stands still while the model judges a sudden sound. */
  #heldDeg: number | null = null;

  constructor(private readonly setup: Setup) {
    this.#hasScale = setup.sensors.includes("scale");
    this.#heldBackG = planOf(setup).heldBackG;
  }

  step(mode: Mode, estimate: Estimate): number {
    const { forwardDegPerS, returnDegPerS, maxTiltDeg } = this.setup.limits;
    const wantedDeg = clamp(this.#wantedDeg(mode, estimate), 0, maxTiltDeg);
    const degPerS = wantedDeg > this.#tiltDeg ? forwardDegPerS : returnDegPerS;
    this.#tiltDeg = approach(this.#tiltDeg, wantedDeg, degPerS * TICK_S);
    this.#furthestDeg = Math.max(this.#furthestDeg, this.#tiltDeg);
    return this.#tiltDeg;
  }

  #wantedDeg(mode: Mode, estimate: Estimate): number {
    if (mode === "return") this.#heldBackG = 0;
    if (mode === "rest" || mode === "return") return 0;
    const { law, shouldWait, tiltDeg } = estimate;
    if (shouldWait) {
      return Math.min(this.#waitFromDeg, (law?.onsetDeg ?? Infinity) + STEERING.waitingDeg / 2) - STEERING.waitingDeg;
    }
    this.#waitFromDeg = tiltDeg;
    const searchDeg = TICK_S * searchDegPerS(this.setup, estimate, this.#splashlessGPerS(estimate));
    this.#heldDeg = estimate.mayHaveBegun ? this.#heldDeg ?? tiltDeg : null;
    const searchedDeg = Math.min(this.#tiltDeg + searchDeg, this.#heldDeg ?? Infinity);
    if (!law) return searchedDeg;
    // A stream that has stalled may start again at any tilt, just like the first.
    const mayHaveParted = estimate.isStalled || estimate.wholeChance < 0.5;
    // A law that has been fitted badly asks for a leap. So the head grows into the untried no faster than in the search.
    const drainingDeg = TICK_S * estimate.flowGPerS / law.gPerDeg;
    const mostDeg = mayHaveParted ? Math.max(law.onsetDeg, searchedDeg) : this.#furthestDeg + searchDeg + drainingDeg;
    return Math.min(this.#steeredDeg(law, estimate), mostDeg);
  }

  #steeredDeg(law: FlowLaw, estimate: Estimate): number {
    const { arm } = estimate;
    const wantedGPerS = Math.min(this.#wantedGPerS(estimate), STEERING.onsetDegPerS * law.gPerDeg);
    const flowGPerS = Math.min(wantedGPerS, STEERING.floodedShare * law.floodedGPerS);
    // The arm will get there only after its lag, and by then the source holds less.
    const leadDeg = arm.lagS * Math.min(estimate.flowGPerS, flowGPerS) / law.gPerDeg;
    const leastHeadDeg = lerp(
      Math.max(STEERING.leastHeadDeg, breakingHeadDegOf(this.setup, law.gPerDeg)),
      STEERING.leastHeadDeg,
      estimate.wholeChance,
    );
    // Only more head shows that a source floods later than was thought. This much is safe even if it never does.
    const probingDeg = headForFlowDeg({ ...law, floodedGPerS: Infinity }, wantedGPerS);
    const headDeg = clamp(Math.max(probingDeg, headForFlowDeg(law, flowGPerS)), leastHeadDeg, STEERING.mostHeadDeg);
    // An arm that has stalled gets commands that run further and further ahead of it, which gives it away.
    return law.onsetDeg + leadDeg + headDeg - arm.offsetDeg;
  }

  #splashlessGPerS({ capacityG, roomG, fill, fillHigh, pouredG, stillToLandG, isStartAssumed }: Estimate): number {
    const { container, content: { densityGPerMl, reposeDeg }, isContainerKnown, hasStandInShape } = this.setup;
    const leastG = clamp(Math.max(pouredG + roomG, roomG / Math.max(0.1, 1 - fill)), capacityG / 10, capacityG);
    const size = isContainerKnown ? 1 : Math.cbrt(leastG / densityGPerMl / capacityMl(container));
    // An unknown shape may be a bottle.
    const narrowing = isContainerKnown && !hasStandInShape ? 1 : 0.5;
    // What splashes out of a part-full container would pass for a weak source, and be made up for by more tilt.
    const roomShare = isStartAssumed && !reposeDeg ? STEERING.assumedHeadspaceShare : 1;
    const mlPerS = Math.min(
      STEERING.mlPerSPerMouthMm * narrowing * size * mouthMm(container),
      STEERING.atRimMlPerS +
        STEERING.mlPerSPerHeadspaceMm * roomShare * size * headspaceMm(container, fillHigh + stillToLandG / capacityG),
    );
    // A grain's bursts reach three times its mean flow, which is then gentle enough for any start.
    return mlPerS * densityGPerMl / (reposeDeg ? 3 : 1);
  }

  #wantedGPerS(estimate: Estimate): number {
    const { content, lagS, isContainerKnown } = this.setup;
    const { aimG, progressG, stillToLandG, roomG, capacityG, pouredG, pouredSigmaG } = estimate;
    const { fillingS, taperS, finishMlPerS } =
      PACES[content.reposeDeg ? "grain" : this.#hasScale ? "weighed" : "heard"];
    const steadyGPerS = STEADY_FILL_PER_S * capacityG;
    const finishGPerS = Math.min(finishMlPerS * content.densityGPerMl, steadyGPerS);
    const gentleGPerS = isContainerKnown || !this.#hasScale ? Infinity : pouredG / STEERING.unknownDoublingS;
    const mostGPerS = Math.max(
      finishGPerS,
      Math.min(capacityG / fillingS, gentleGPerS, this.#splashlessGPerS(estimate)),
    );
    if (ruleOf(this.setup) !== "predict") return Math.min(mostGPerS, steadyGPerS);
    const marginG = this.#hasScale ? STEERING.marginSigmas * pouredSigmaG : 0;
    const lateS = this.#hasScale ? 1.5 * Math.max(0, lagS.scale - STEERING.promptScaleS) : 0;
    const leftG = Math.min(aimG - this.#heldBackG - progressG - marginG, roomG) - stillToLandG;
    return clamp(leftG / (taperS + lateS) + finishGPerS / 2, finishGPerS, mostGPerS);
  }
}
