/**
 * What may have left the source since a sensor last vouched for a flow. Silence is no proof that nothing flows, so
 * this runs on the tilt alone, and no sensor can talk it down.
 */
import type { Setup, SourceBelief } from "../messages.ts";
import { headMm, lipAt, lipFlowMlPerS } from "../physics/lip.ts";
import { TICK_S } from "../units.ts";

/** How much may go unweighed because the stream has stuck, and what share of the container may go unheard. */
const STUTTER_ML = { liquid: 20, grain: 80 };
const UNHEARD_SHARE = 0.17;

export class UnseenFlow {
  ml = 0;
  #mlPerS = 0;
  #unweighedMl = 0;
  #source: SourceBelief | null = null;

  constructor(private readonly setup: Setup) {}

  vouch(source: SourceBelief | null): void {
    this.#source = source && { ...source };
    this.ml = this.#mlPerS = this.#unweighedMl = 0;
  }

  tick(tiltDeg: number): void {
    const source = this.#source;
    if (!source) return;
    const lip = lipAt(this.setup, tiltDeg);
    // Below this head it may well have stuck.
    const stickingMm = this.setup.content.reposeDeg ? 5 : 1.5;
    this.#mlPerS = headMm(lip, source.heldMl) > stickingMm ? lipFlowMlPerS(lip, source.heldMl, source.lipRatio) : 0;
    source.heldMl -= this.#mlPerS * TICK_S / source.sizeRatio;
    this.ml += this.#mlPerS * TICK_S;
  }

  /** The scale has spoken, and has not vouched. A slow one is judged only then, unless the rim is near. */
  missedByScale(): void {
    this.#unweighedMl = this.ml;
  }

  isTooMuchUnweighed(roomMl: number): boolean {
    const { content, lagS } = this.setup;
    const stutterMl = STUTTER_ML[content.reposeDeg ? "grain" : "liquid"] + this.#mlPerS * lagS.scale;
    return this.#unweighedMl > stutterMl || (this.ml > 10 && this.ml + 0.6 * this.#mlPerS > 0.7 * roomMl);
  }

  /** By ear the estimate coasts on the tilt, and so keeps clear of the rim by itself. */
  isTooMuchUnheard(holdsMl: number): boolean {
    return this.ml > UNHEARD_SHARE * holdsMl;
  }
}
