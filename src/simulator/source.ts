/** The true source. It differs from the controller's model of it in size, lip, slosh and surface tension. */
import { capacityMl, cup } from "../physics/container.ts";
import type { Content } from "../physics/contents.ts";
import { retainedMl, type Source, surfaceMm2, weirFactor } from "../physics/source.ts";
import { Drift, type Random } from "../random.ts";
import { GRAVITY_MM_PER_S2, RADIANS_PER_DEGREE, TICK_S } from "../units.ts";

export const sourceMl = ({ diameterMm, heightMm }: Source): number =>
  capacityMl(cup("", diameterMm, diameterMm, heightMm));

export class PouringSource {
  heldMl: number;
  readonly #shape: Source;
  readonly #drawn;
  readonly #wobble: Drift;
  #isFlowing = false;
  #breakingHeadMm: number;
  #slosh = { mm: 0, mmPerS: 0 };

  /** It starts with at least `leastMl`, and at most 85 % full. */
  constructor(private readonly random: Random, nominal: Source, private readonly content: Content, leastMl: number) {
    const isGrain = content.reposeDeg > 0;
    this.#shape = {
      diameterMm: nominal.diameterMm * random.between(0.95, 1.05),
      heightMm: nominal.heightMm * random.between(0.95, 1.05),
    };
    const mostMl = 0.85 * sourceMl(this.#shape);
    this.heldMl = random.between(Math.min(leastMl, mostMl), mostMl);
    this.#drawn = {
      lipRatio: random.between(0.7, 1.3),
      // 2 for a round rim; a spout is nearer to a straight lip's 1.5.
      headExponent: random.between(1.6, 2),
      partingHeadMm: random.between(0.8, 1.6),
      reposeDeg: isGrain ? random.between(30, 35) : 0,
      breakingRangeMm: (isGrain ? [3, 7] : [2, 4]) as [number, number],
      unsteadiness: isGrain ? 0.6 : 0.06,
    };
    this.#wobble = new Drift(random, isGrain ? 0.2 : 0.5);
    this.#breakingHeadMm = random.between(...this.#drawn.breakingRangeMm);
  }

  /** Moves on one tick, and gives what left over the lip. */
  step(tiltDeg: number, degPerS: number): number {
    const drawn = this.#drawn;
    const slopeDeg = tiltDeg - drawn.reposeDeg;
    const aboveMl = this.heldMl - retainedMl(this.#shape, slopeDeg);
    // Past the horizontal, the last of it gathers at the lip.
    const gatheredMm = Math.max(0, slopeDeg - 90);
    const headMm = 1000 * aboveMl / surfaceMm2(this.#shape, slopeDeg) + gatheredMm + this.#sloshMm(degPerS);
    const isFlowing = headMm > (this.#isFlowing ? drawn.partingHeadMm : this.#breakingHeadMm);
    if (this.#isFlowing && !isFlowing) this.#breakingHeadMm = this.random.between(...drawn.breakingRangeMm);
    this.#isFlowing = isFlowing;
    const unsteady = Math.exp(drawn.unsteadiness * this.#wobble.step(TICK_S));
    if (!isFlowing) return 0;
    const weirMlPerS = weirFactor(this.#shape, slopeDeg) * 25 * (headMm / 5) ** drawn.headExponent;
    const leavingMl = Math.min(this.heldMl, drawn.lipRatio * unsteady * weirMlPerS * TICK_S);
    this.heldMl -= leavingMl;
    return leavingMl;
  }

  /** A liquid's surface lags a change in the arm's speed, and then rocks. */
  #sloshMm(degPerS: number): number {
    if (this.content.reposeDeg) return 0;
    const radiusMm = this.#shape.diameterMm / 2;
    const radiansPerS = Math.sqrt(1.84 * GRAVITY_MM_PER_S2 / radiusMm);
    const slosh = this.#slosh;
    slosh.mmPerS -= TICK_S * radiansPerS * (radiansPerS * slosh.mm + 0.15 * slosh.mmPerS);
    slosh.mm += TICK_S * (slosh.mmPerS - radiusMm * degPerS * RADIANS_PER_DEGREE);
    return slosh.mm;
  }
}
