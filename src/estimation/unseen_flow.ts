/**
 * What may have left the source since a sensor last vouched for a flow. Silence is no proof that nothing flows, so
 * this runs on the tilt alone, and no sensor can talk it down.
 */
import type { Setup, SourceBelief } from "../messages.ts";
import { headMm, lipAt, lipFlowMlPerS } from "../physics/lip.ts";
import { TICK_S } from "../units.ts";

export class UnseenFlow {
  ml = 0;
  mlPerS = 0;
  #source: SourceBelief | null = null;

  constructor(private readonly setup: Setup) {}

  vouch(source: SourceBelief | null): void {
    this.#source = source && { ...source };
    this.ml = this.mlPerS = 0;
  }

  tick(tiltDeg: number): void {
    const source = this.#source;
    if (!source) return;
    const lip = lipAt(this.setup, tiltDeg);
    // Below this head it may well have stuck.
    const stickingMm = this.setup.content.reposeDeg ? 5 : 1.5;
    this.mlPerS = headMm(lip, source.heldMl) > stickingMm ? lipFlowMlPerS(lip, source.heldMl, source.lipRatio) : 0;
    source.heldMl -= this.mlPerS * TICK_S / source.sizeRatio;
    this.ml += this.mlPerS * TICK_S;
  }
}
