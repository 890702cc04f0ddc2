/** Turns the machine's mode and the estimate into a tilt. It steers the flow; the angle follows from the source's law. */
import { breakingHeadDegOf } from "../estimation/process.ts";
import type { Estimate, Mode, Setup } from "../messages.ts";
import { approach, clamp, lerp } from "../numbers.ts";
import { type FlowLaw, headForFlowDeg, mmPerDegOf } from "../physics/flow_law.ts";
import { TICK_S } from "../units.ts";
import { splashlessFlowGPerS, wantedFlowGPerS } from "./flow.ts";
import { planOf } from "./plan.ts";
import { searchDegPerS } from "./search.ts";

/** Tuned on simulated seeds below 100,000. */
export const STEERING = {
  /** Under less head a stream stalls. Under more, a kettle would pour from its lid. */
  leastHeadMm: 2.4,
  mostHeadDeg: 20,
  /** Faster than this, the onset would run away from the arm. */
  onsetDegPerS: 9,
  /** Nearer to a flooded neck's flow, the head would grow without bound. */
  floodedShare: 0.8,
  /** At a sudden sound the search goes back to where it was this long before. */
  noticingS: 0.12,
  /** While it waits, the source is held this far short of where it had got to. */
  waitingDeg: 8,
};

export class Controller {
  #heldBackG: number;
  #tiltDeg = 0;
  #furthestDeg = 0;
  #waitFromDeg = 0;
  /** Where the search stands still while the model judges a sudden sound. */
  #heldDeg: number | null = null;

  constructor(private readonly setup: Setup) {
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
    const splashlessGPerS = splashlessFlowGPerS(this.setup, estimate);
    const searchDeg = TICK_S * searchDegPerS(this.setup, estimate, splashlessGPerS);
    this.#heldDeg = estimate.mayHaveBegun ? this.#heldDeg ?? tiltDeg - STEERING.noticingS * searchDeg / TICK_S : null;
    const searchedDeg = Math.min(this.#tiltDeg + searchDeg, this.#heldDeg ?? Infinity);
    if (!law) return searchedDeg;
    // A stream that has stalled may start again at any tilt, just like the first.
    const mayHaveParted = estimate.isStalled || estimate.wholeChance < 0.5;
    // A law that has been fitted badly asks for a leap. So the head grows into the untried no faster than in the search.
    const drainingDeg = TICK_S * estimate.flowGPerS / law.gPerDeg;
    const mostDeg = mayHaveParted ? Math.max(law.onsetDeg, searchedDeg) : this.#furthestDeg + searchDeg + drainingDeg;
    return Math.min(this.#steeredDeg(law, estimate, splashlessGPerS), mostDeg);
  }

  #steeredDeg(law: FlowLaw, estimate: Estimate, splashlessGPerS: number): number {
    const { arm } = estimate;
    const wantedGPerS = Math.min(
      wantedFlowGPerS(this.setup, estimate, splashlessGPerS, this.#heldBackG),
      STEERING.onsetDegPerS * law.gPerDeg,
    );
    const flowGPerS = Math.min(wantedGPerS, STEERING.floodedShare * law.floodedGPerS);
    // The arm will get there only after its lag, and by then the source holds less.
    const leadDeg = arm.lagS * Math.min(estimate.flowGPerS, flowGPerS) / law.gPerDeg;
    const holdingDeg = STEERING.leastHeadMm / mmPerDegOf(law.gPerDeg, this.setup.content);
    const leastHeadDeg = lerp(
      Math.max(holdingDeg, breakingHeadDegOf(this.setup, law.gPerDeg)),
      holdingDeg,
      estimate.wholeChance,
    );
    // Only more head shows that a source floods later than was thought. This much is safe even if it never does.
    const probingDeg = headForFlowDeg({ ...law, floodedGPerS: Infinity }, wantedGPerS);
    const headDeg = clamp(Math.max(probingDeg, headForFlowDeg(law, flowGPerS)), leastHeadDeg, STEERING.mostHeadDeg);
    // An arm that has stalled gets commands that run further and further ahead of it, which gives it away.
    return law.onsetDeg + leadDeg + headDeg - arm.offsetDeg;
  }
}
